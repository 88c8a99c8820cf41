package ui

import (
	"fmt"
	"slices"

	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/report"
	"github.com/lensreview/lensreview/review"
	"github.com/lensreview/lensreview/theme"
)

// proseWidth is the widest that a box of prose gets.
const proseWidth = 104

// detailPane shows the finding under the list's cursor, with its code and its evidence.
type detailPane struct {
	paneBase
	scroller
	listPane *listPane
	diffPane *diffPane
	// shownID is the finding in the scroller. Another finding starts at the top.
	shownID string
	// opposed caches, by finding, the open threads of the pull request that its fix goes against.
	opposed  map[string][]string
	snippets map[snippetKey]*document
}

func (p *detailPane) load() { p.opposed = map[string][]string{} }

func (p *detailPane) finding() (*review.Finding, string) { return p.listPane.finding() }

func (p *detailPane) canFocus() bool { return len(p.listPane.list.rows) > 0 }

func (p *detailPane) bindings() bindings {
	return bindings{"context": {run: func() {
		p.diffPane.diff.toFinding(p.listPane.list.current().finding)
		p.diffPane.moreContext()
	}}}
}

// layout builds the finding's text, because its length limits how far the pane can scroll.
func (p *detailPane) layout() {
	l, in := &p.listPane.list, p.inner()
	p.addZone(zone{in, p, wheelLines, func(int) {}})
	row := l.current()
	if row.finding == nil {
		return
	}
	if row.id() != p.shownID {
		p.shownID = row.id()
		p.top = 0
	}
	p.lines = p.text(row, in.w, in.h)
	p.limitScroll(in.h)
	// Render the next finding's Markdown now, so that it is not shown as plain text first.
	if next := l.cursor + 1; next < len(l.rows) && l.rows[next].finding != nil {
		p.markdown(explanation(l.rows[next].finding), min(in.w, proseWidth)-4)
	}
}

func (p *detailPane) view() []string {
	t, in, row := p.theme, p.inner(), p.listPane.list.current()
	if row.finding == nil {
		lines := lists.Map(wrap(aboutRow(row), min(in.w, 60)), t.Muted.Paint)
		return p.draw(t, "", "", centred(in, lines...))
	}
	lines, more := p.window(in.h)
	if more != "" && !p.focused {
		more = p.keyHint("open", more)
	}
	return p.draw(t, t.Bold.Paint(clipPath(location(row.finding), p.w-24)), t.Muted.Paint(more), lines)
}

// aboutRow explains a row of the list that is not a finding.
func aboutRow(row listRow) string {
	switch {
	case row.kind == noRow:
		return "The finding that was here is gone. Move the cursor to choose another."
	case row.holds == personalRow:
		return "These come from your personal lenses. They do not count, are not verified, and are in no record."
	case row.holds == fixedRow:
		return "These findings have been fixed since your last look. Each shows the edit that fixed it."
	}
	return "Deferred findings do not count: the editor folded them, their quote was not found, the lens was unsure, " +
		"the verifier refuted them, or their lines passed an earlier round."
}

// text returns everything about a finding. The code around it fills whatever room is left in h lines.
func (p *detailPane) text(row listRow, w, h int) []string {
	t, f := p.theme, row.finding
	lines := append(lists.Map(wrap(safe(f.Title), w), t.Bold.Paint), p.facts(f, w))
	lines = append(lines, p.status(row, w)...)
	if h >= 18 {
		lines = append(lines, "")
	}
	boxWidth := min(w, proseWidth)
	note := box(t.severity(f.Severity), "", "", p.markdown(explanation(f), boxWidth-4), boxWidth)
	evidence := p.evidence(row, w, boxWidth)

	if r := f.Resolution; r != nil && r.Diff != "" {
		return slices.Concat(lines, p.fixingEdit(f, w), note, evidence)
	}
	doc := p.diffPane.whole
	from, to, exact := doc.locate(f)
	if !exact || row.kind == fixedRow || row.why == review.DeferUnanchored {
		return slices.Concat(lines, p.snippet(f, f.Quote, "", w), note, evidence)
	}
	const maxFlagged = 30
	to = min(to, from+maxFlagged)
	flagged := p.codeRows(doc, from, to+1, w, t.severity(f.Severity).Paint("▌"))
	spare := h - len(lines) - len(flagged) - len(note) - len(evidence)
	first, end := doc.bounds(doc.rows[from].file)
	above := p.codeRows(doc, max(from-clamp(spare/2, min(h/8, 3), 12), first+1), from, w, "")
	below := p.codeRows(doc, to+1, min(to+1+max(spare-len(above), 0), end), w, "")
	return slices.Concat(lines, above, flagged, note, below, evidence)
}

// facts returns the line that says how severe a finding is and who reported it.
func (p *detailPane) facts(f *review.Finding, w int) string {
	t := p.theme
	return t.Muted.Paint(joinAll(" · ",
		t.severityLabel(f),
		reportedBy(f),
		when(f.Blocking, t.Bad.Paint("blocking")),
		when(f.Old, "there before the change"),
		p.outcome(f.Verification),
		p.proofMark(f),
		when(p.state.Record.Round > 1, safe(string(f.History))),
		when(f.Commit != "", "in commit "+safe(f.Commit[:min(len(f.Commit), 8)])),
		when(f.AddedIn != "", "commit "+safe(f.AddedIn[:min(len(f.AddedIn), 8)])),
		when(f.Confidence > 0 && w >= 70, fmt.Sprintf("confidence %.0f%%", f.Confidence*100)),
	))
}

// status returns the lines that say whether a finding counts, and what was decided about it.
func (p *detailPane) status(row listRow, w int) (lines []string) {
	t, f := p.theme, row.finding
	add := func(pen theme.Pen, text, why string) {
		lines = append(lines, lists.Map(wrap(safe(text+when(why != "", ": "+why)), w), pen.Paint)...)
	}
	for _, url := range p.opposedThreads(f) {
		add(t.Warn, "Its fix goes against an open thread", url)
	}
	if f.EditedSince {
		add(t.Warn, "Its lines have been edited since it was reported, and no model has looked again", "")
	}
	// A pull request's author or an agent may have made the decision.
	by := when(f.Triage.By != "", " by "+f.Triage.By) + when(f.Triage.Source != "", ", in the branch's receipt")
	switch {
	case row.kind == deferredRow:
		add(t.Warn, "Deferred, so it does not count", string(row.why))
	case row.kind == personalRow:
		add(t.Accent, "Personal, so it does not count", "")
	case row.kind == fixedRow:
		add(t.Good, "✔ Fixed", report.WhyFixed(f))
	case stateOf(f) == review.Accepted:
		add(t.Good, "✓ Accepted"+by, joinAll("; ", f.Triage.Reason, f.Triage.Note))
	case f.Lens == review.UserLens && f.Triage.Reason == report.Done:
		add(t.Good, "✔ Done"+by, "")
	case stateOf(f) == review.Dismissed:
		add(t.Muted, "✗ Dismissed"+by, f.Triage.Reason)
	}
	return lines
}

func (p *detailPane) opposedThreads(f *review.Finding) []string {
	if p.Pull == nil || p.state.Change == nil {
		return nil
	}
	if _, known := p.opposed[f.ID]; !known {
		p.opposed[f.ID] = p.Pull.Against(p.state.Change, *f)
	}
	return p.opposed[f.ID]
}
