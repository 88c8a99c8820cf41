package forge

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lensreview/lensreview/internal/base/lazy"
	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/base/phrase"
	"github.com/lensreview/lensreview/internal/report"
	"github.com/lensreview/lensreview/review"
)

const (
	// automated is the phrase by which other tools recognise a comment that a program wrote.
	automated = "🤖 Automated comment by"
	note      = "> " + automated + " lensreview"
	// largestBody is a limit in bytes. It keeps a body within the least of the forges' limits, GitHub's 65,536
	// characters.
	largestBody = 65000
	// longestEdit is the most that the user may write, in bytes. It leaves room for escapes and for the marker.
	longestEdit = 24000
)

// command matches a line that GitLab would run as a quick action, as some bots on other forges do too.
var command = lazy.Regexp(`(?m)^([^\S\n]*)(/\w[\w-]*(?:[^\S\n]|$))`)

// withoutCommands puts a zero-width space before each line such as "/merge". It does so in code blocks too, since
// readers of commands disagree on where those end. GitLab drops carriage returns before it looks, so they go first.
func withoutCommands(body string) string {
	return command().ReplaceAllString(strings.ReplaceAll(body, "\r", ""), "$1\u200b$2")
}

func paragraphs(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(s string) bool { return s == "" }), "\n\n")
}

// postable returns the fields of a finding that a comment shows or stores in its marker, cut to size.
func postable(f *review.Finding) review.Finding {
	return review.Finding{
		ID: f.ID, File: f.File, Line: f.Line, Severity: f.Severity, Lens: f.Lens, Tags: f.Tags, Category: f.Category,
		Rule: f.Rule, Title: phrase.Clip(f.Title, 300), Body: phrase.Clip(f.Body, 3000),
		Fix: phrase.Clip(f.Fix, 1000), Quote: phrase.Clip(f.Quote, 4000), Removed: f.Removed, Commit: f.Commit,
		Blocking: f.Blocking, Verification: outcome(f), Triage: review.Triage{State: review.Open},
	}
}

func outcome(f *review.Finding) *review.Verification {
	if f.Verification == nil {
		return nil
	}
	return &review.Verification{Outcome: f.Verification.Outcome}
}

func severityMark(s review.Severity) string { return "**" + string(s) + "**" }

// explanation returns a finding's body and fix in Markdown. What the user has edited is not cut short.
func (e *entry) explanation() string {
	f := postable(&e.Finding)
	f.Proof = e.Proof // it is shown, and is in no marker
	if e.edited {
		f.Body = e.Body
	}
	return report.Explanation(&f)
}

// threadBody returns the comment that opens a finding's thread. suggestion is Markdown, and may be empty.
func threadBody(e *entry, suggestion string) string {
	f := postable(&e.Finding)
	opening := note
	if e.edited {
		opening += ", edited before posting"
	}
	footer := "<sub>" + report.Inline(phrase.Clip(strings.Join(f.Tags, ", "), 300)+" · "+f.ID) + "</sub>"
	return paragraphs(opening, severityMark(f.Severity)+" "+report.Inline(f.Title), e.explanation(), suggestion,
		e.conflict(), footer, marker(threadMarker, threadMemo{Finding: f, Edited: e.edited}))
}

// ownBody returns the user's own comment as they wrote it, after a heading that may be empty.
func ownBody(e *entry, heading string) string {
	return paragraphs(heading, e.Title, e.Body,
		marker(threadMarker, threadMemo{Finding: postable(&e.Finding), Own: true}))
}

func (e *entry) conflict() string {
	if len(e.against) == 0 {
		return ""
	}
	return "This fix goes against an open thread: " + strings.Join(e.against[:min(len(e.against), 3)], ", ")
}

// regraded returns a thread's comment with another severity.
func (t thread) regraded(to review.Severity) string {
	text, _ := cutMarker(t.Body)
	text = strings.Replace(text, severityMark(t.finding.Severity), severityMark(to), 1)
	t.finding.Severity = to
	return paragraphs(text, marker(threadMarker, threadMemo{Finding: t.finding, Edited: t.edited}))
}

// closedAt returns a thread's comment, marked as resolved.
func (t thread) closedAt(head string) string {
	text, _ := cutMarker(t.Body)
	memo := threadMemo{Finding: t.finding, Edited: t.edited, Closed: true}
	return paragraphs(text, "✅ Resolved at "+head, marker(threadMarker, memo))
}

// next returns the summary's memo with a round added. Posting the same head again replaces its round.
func (last summaryMemo) next(head string, record *review.Record) summaryMemo {
	const mostRounds, longestLine = 30, 200
	m := summaryMemo{
		Round: last.Round + 1, Head: head, Fingerprint: record.Fingerprint,
		Rounds: last.Rounds[max(len(last.Rounds)-mostRounds, 0):],
	}
	if head == last.Head && len(m.Rounds) > 0 {
		m.Round = last.Round
		m.Rounds = m.Rounds[:len(m.Rounds)-1]
	}
	m.Rounds = append(slices.Clone(m.Rounds),
		fmt.Sprintf("Round %d at %.7s · %s", m.Round, head, report.VerdictLine(record, report.Gate{})))
	for i, line := range m.Rounds {
		m.Rounds[i] = phrase.Clip(line, longestLine)
	}
	return m
}

// overview returns the part of the summary that has the verdict.
func overview(record *review.Record, gate review.Severity) string {
	text := report.Coverage(record, report.Judge(record, gate))
	if len(text) > longestEdit {
		text = text[:strings.LastIndexByte(text[:longestEdit], '\n')] + "\n\n(cut short)"
	}
	// The table is folded, or it would push the findings a screen down. Folding after the cut keeps it closed.
	blocks := strings.Split(text, "\n\n")
	for i, block := range blocks {
		if strings.HasPrefix(block, "|") {
			blocks[i] = paragraphs("<details><summary>Lenses and checks</summary>", block, "</details>")
		}
	}
	return paragraphs(blocks...)
}

// summaryBody returns the summary comment. Findings that do not fit are only counted, and the cached answers in the
// marker get whatever room is left. The user's own findings are not listed, since the summary is automated.
func summaryBody(p *plan, memo summaryMemo, moved bool, seal func(map[string]json.RawMessage) string) string {
	const roomForText = 44000
	status := fmt.Sprintf("Round %d, at %s.", memo.Round, memo.Head)
	if moved {
		status += " **The pull request has been pushed to since, and that is not reviewed.**"
	}
	entries := lists.Filter(p.entries, func(e entry) bool { return !e.leftOut && !e.isOwn() })
	if unlisted := len(p.entries) - len(entries); unlisted > 0 {
		status += " The verdict also counts " + phrase.Count(unlisted, "finding") + " not listed here."
	}
	text := paragraphs(note, p.overview, status)
	if len(entries) > 0 {
		text += "\n\n### Findings\n"
	}
	for i, e := range entries {
		item := "\n" + e.item(len(text) < roomForText*2/3)
		if len(text)+len(item) > roomForText {
			text += fmt.Sprintf("\n- and %d more; run `lensreview pr` to see them all", len(entries)-i)
			break
		}
		text += item
	}
	if earlier := memo.Rounds[:len(memo.Rounds)-1]; len(earlier) > 0 {
		text += "\n\n<details><summary>Earlier rounds</summary>\n"
		for _, line := range earlier {
			text += "\n- " + report.Inline(line)
		}
		text += "\n\n</details>"
	}
	for keys := slices.Sorted(maps.Keys(memo.Readings)); ; keys = keys[:len(keys)*3/4] {
		maps.DeleteFunc(memo.Readings, func(key string, _ json.RawMessage) bool {
			_, kept := slices.BinarySearch(keys, key)
			return !kept
		})
		memo.Seal = seal(memo.Readings)
		if body := paragraphs(text, marker(summaryMarker, memo)); len(body) <= largestBody || len(keys) == 0 {
			return body
		}
	}
}

// item returns a finding's entry in the summary. With roomy, a finding that has no thread is explained in full.
func (e *entry) item(roomy bool) string {
	f := postable(&e.Finding)
	line := "- " + report.Headline(&f)
	switch {
	case e.opens != nil:
		return line + " · commented inline"
	case e.thread != nil && e.thread.Resolved:
		return line + " · [its thread is resolved](" + e.thread.URL + "), but it is still found"
	case e.thread != nil:
		return line + " · [still open](" + e.thread.URL + ")"
	case !roomy && !e.edited:
		return line
	}
	var quote string
	if f.Quote != "" {
		quote = report.Fenced("", strings.ReplaceAll(f.Quote, "<!--", "<! --"))
	}
	return line + "\n  > " + strings.ReplaceAll(paragraphs(quote, e.explanation(), e.conflict()), "\n", "\n  > ")
}
