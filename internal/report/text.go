package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/base/phrase"
	"github.com/lensreview/lensreview/review"
)

// page is a plain report being written. Every line passes through line, so nothing in it can act on a terminal or a
// CI runner.
type page struct{ strings.Builder }

func (p *page) line(text string) {
	p.WriteString(strings.TrimRight(Line(strings.ReplaceAll(text, "\t", "    ")), " ") + "\n")
}

// block writes untrusted text with a bar before each line, so that no line can pass for one of ours.
func (p *page) block(label, text string) {
	for line := range strings.Lines(strings.TrimSpace(text)) {
		p.line("  │ " + label + strings.TrimRight(line, "\r\n"))
		label = strings.Repeat(" ", len([]rune(label)))
	}
}

func (p *page) section(title string, lines []string) {
	if len(lines) == 0 {
		return
	}
	p.line("")
	p.line(title)
	for _, line := range lines {
		p.line("  " + line)
	}
}

// Text returns the plain report of a record. Its last line is the verdict's.
func Text(r *review.Record, g Gate) string {
	var p page
	p.line(heading(r))
	if headline := g.Headline(); headline != "" {
		p.line(headline)
	}
	if progress := ProgressSince(nil, r); r.Round > 1 && !progress.IsZero() {
		p.line(progress.String())
	}
	p.overview(r.Overview)
	for _, f := range grouped(r.Failing(review.Nit)) {
		p.finding(&f)
	}
	p.section("Dismissed", dismissals(r))
	p.section("Waived (these can run, and were not read)", lists.Map(r.Waivers, Waiver))
	p.section("Fixed since the last round", lists.Map(r.Fixed, fixedLine))
	p.section("Deferred (these do not count)", lists.Map(r.Deferred, deferral))
	p.section(ParseErrorsTitle(r), ParseErrors(r))
	if len(r.Files) > 0 {
		p.section("Lenses", lists.Map(r.Lenses, lensLine))
		p.section("Checks", lists.Map(r.Checks, checkLine))
	}
	p.section("Read by no lens", unreadLines(r))
	p.section("Missing", lists.Map(r.Missing, func(m string) string { return "- " + m }))
	p.line("")
	if r.Usage.Requests > 0 {
		p.line(usageLine(r.Usage))
	}
	p.line(VerdictLine(r, g))
	return p.String()
}

// Brief returns the short summary that is printed when the workbench closes.
func Brief(r *review.Record, g Gate) string {
	var p page
	for _, m := range r.Missing {
		p.line("missing: " + m)
	}
	if len(r.ParseErrors) > 0 {
		p.line(ParseErrorsTitle(r))
	}
	if len(r.Files) > 0 {
		p.line(heading(r))
	}
	p.line(VerdictLine(r, g))
	return p.String()
}

func heading(r *review.Record) string {
	line := Extent(r)
	if r.Branch != "" {
		line = r.Branch + ": " + line
	}
	if r.Round > 1 {
		line += fmt.Sprintf(", round %d", r.Round)
	}
	return "lensreview  " + line
}

// grouped reorders findings so that those about the same concern follow the first of them.
func grouped(findings []review.Finding) []review.Finding {
	first := map[string]int{}
	for i, f := range slices.Backward(findings) {
		first[cmp.Or(f.Group, f.ID)] = i
	}
	slices.SortStableFunc(findings, func(a, b review.Finding) int {
		return first[cmp.Or(a.Group, a.ID)] - first[cmp.Or(b.Group, b.ID)]
	})
	return findings
}

func (p *page) finding(f *review.Finding) {
	p.line("")
	p.line(Summary(f))
	p.line("  " + strings.Join(marks(f), " · "))
	marker := "> "
	if f.Removed {
		marker = "- "
	}
	p.block(marker, f.Quote)
	p.block("", f.Body)
	p.block("fix: ", f.Fix)
	p.block("note: ", f.Triage.Note)
	for _, m := range f.Members {
		if isElsewhere(f, m) {
			p.block(fmt.Sprintf("%s, %s: ", m.Lens, MemberPlace(f, m)), m.Title)
		} else if m.Title != f.Title {
			p.block(m.Lens+": ", m.Title)
		}
	}
	if v := f.Verification; v != nil {
		p.block("verifier: ", v.Reason)
		p.block("evidence: ", v.Quote)
	}
	p.proof(f.Proof)
}

// Summary puts a finding on one line, with its id.
func Summary(f *review.Finding) string {
	return fmt.Sprintf("%s  %s  %s  [%s]", f.Severity, Place(f), f.Title, f.ID)
}

func marks(f *review.Finding) []string {
	all := []string{"by " + strings.Join(f.Tags, ", ")}
	if f.Blocking {
		all = append(all, "blocking")
	}
	if v := f.Verification; v != nil && v.Was != "" && v.Outcome == review.Downgraded {
		all = append(all, fmt.Sprintf("downgraded from %s", v.Was))
	} else if v != nil && v.Was != "" {
		all = append(all, fmt.Sprintf("%s, raised from %s", v.Outcome, v.Was))
	} else if v != nil {
		all = append(all, string(v.Outcome))
	}
	if f.Proof != nil && f.Proof.Outcome == review.Proved {
		all = append(all, string(review.Proved))
	}
	if f.Old {
		all = append(all, "there before the change")
	}
	switch f.History {
	case "", review.HistoryNew:
	case review.HistoryCarried:
		all = append(all, "carried from an earlier round")
	default:
		all = append(all, string(f.History))
	}
	if f.AddedIn != "" {
		all = append(all, fmt.Sprintf("from commit %.8s", f.AddedIn))
	}
	if f.EditedSince {
		all = append(all, "edited since it was reported")
	}
	if f.Triage.State == review.Accepted {
		all = append(all, "accepted")
	}
	if f.Group != "" && f.Group != f.ID {
		all = append(all, "the same concern as "+f.Group)
	}
	if len(f.Tensions) > 0 {
		all = append(all, "pulls against "+strings.Join(f.Tensions, ", "))
	}
	return all
}

func dismissals(r *review.Record) (lines []string) {
	for _, f := range r.Findings {
		if t := f.Triage; t.State == review.Dismissed {
			lines = append(lines, Summary(&f), "  "+dismissal(t))
		}
	}
	return lines
}

func dismissal(t review.Triage) string {
	if t.Source == review.FromReceipt {
		t.By += " (in the branch's receipt)"
	}
	return fmt.Sprintf("by %s on %s: %s", t.By, t.At.Format(time.DateOnly), cmp.Or(t.Reason, "no reason given"))
}

// Waiver says in one line which file was waived, by whom and why.
func Waiver(w review.Waiver) string {
	return w.Path + ", " + dismissal(review.Triage{Reason: w.Reason, By: w.By, At: w.At})
}

func deferral(d review.Deferred) string { return Summary(&d.Finding) + "  (" + string(d.Reason) + ")" }

func lensLine(e review.LensEntry) string {
	status, facts := lensFacts(e)
	return fmt.Sprintf("%-16s %-15s %s", e.Lens, status, facts)
}

func lensFacts(e review.LensEntry) (status, details string) {
	status = strings.ReplaceAll(string(e.Status), "_", " ")
	if e.Basis == review.NotApplicable || e.Basis == review.Routed || e.Basis == review.LeftOut {
		status = strings.ReplaceAll(string(e.Basis), "-", " ")
	}
	var facts []string
	if e.Findings != nil && e.Status == review.LensOK {
		facts = append(facts, phrase.Count(*e.Findings, "finding"))
	}
	if e.Relabeled {
		facts = append(facts, "relabeled")
	}
	if e.Cached {
		facts = append(facts, "cached")
	}
	if e.Parts > 0 {
		facts = append(facts, fmt.Sprintf("%d/%d parts", e.PartsDone, e.Parts))
	}
	if e.Attempt > 0 && e.MaxAttempts > 0 {
		facts = append(facts, fmt.Sprintf("try %d/%d", e.Attempt, e.MaxAttempts))
	}
	if e.Scope != nil && !e.Scope.Full {
		facts = append(facts, "on "+phrase.Count(len(e.Scope.Spans), "place"))
	}
	facts = slices.DeleteFunc(append(facts, e.Model, e.Reason), func(s string) bool { return s == "" })
	return status, strings.Join(facts, ", ")
}

func checkLine(c review.Check) string {
	return fmt.Sprintf("%-16s %-15s %s", c.Tool, c.Status, checkFacts(c))
}

func checkFacts(c review.Check) string {
	if c.Findings == nil {
		return c.Reason
	}
	return strings.TrimSuffix(phrase.Count(*c.Findings, "finding")+", "+c.Reason, ", ")
}

// unreadLines lists the excluded files, and the others that no lens read unless the review is of checks alone.
func unreadLines(r *review.Record) []string {
	var lines []string
	excluded := map[string]bool{}
	for _, e := range Excluded(r) {
		lines = append(lines, "- "+e.Path+" ("+e.Reason+")")
		excluded[e.Path] = true
	}
	for _, name := range r.OldNames {
		excluded[name] = true
	}
	for _, s := range r.Unread {
		if !r.ChecksOnly && !excluded[s.Path] {
			lines = append(lines, "- "+s.String())
		}
	}
	return firstLines(lines)
}

// Excluded returns the files that no lens reads. A renamed one is there once, by its new name.
func Excluded(r *review.Record) []review.Exclusion {
	return lists.Without(r.Excluded, func(e review.Exclusion) bool {
		_, isOld := slices.BinarySearch(r.OldNames, e.Path)
		return isOld
	})
}

func firstLines(lines []string) []string {
	const most = 30
	if len(lines) > most {
		return append(lines[:most:most], fmt.Sprintf("and %d more; --format json lists them all", len(lines)-most))
	}
	return lines
}
