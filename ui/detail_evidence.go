package ui

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/base/phrase"
	"github.com/lensreview/lensreview/internal/report"
	"github.com/lensreview/lensreview/review"
)

// evidence returns the sections below a finding: its proof, its replacement, the verifier's reason, merged reports and
// tensions. Code is w cells wide, and text is textWidth cells wide.
func (p *detailPane) evidence(row listRow, w, textWidth int) (lines []string) {
	t, f := p.theme, row.finding
	section := func(title string, body ...[]string) {
		lines = slices.Concat(lines, []string{"", title}, slices.Concat(body...))
	}
	text := func(markdown string) []string {
		if strings.TrimSpace(markdown) == "" {
			return nil
		}
		return prefixed("  ", p.markdown(markdown, textWidth-2))
	}
	other := func(heading, title, body, fix string) {
		titleLines := prefixed("  ", lists.Map(wrap(safe(title), textWidth-2), t.Bold.Paint))
		section(heading, titleLines, text(explanation(&review.Finding{Body: body, Fix: fix})))
	}
	lines = p.proof(f, w, textWidth)
	if hasFix(f) && row.kind != fixedRow {
		section(t.heading("Proposed replacement"), p.replacement(f, w))
	}
	if v := f.Verification; v != nil && v.Reason+v.Quote != "" {
		var quote []string
		if v.Quote != "" {
			quote = prefixed("  │ ", paragraphs(phrase.Clip(v.Quote, maxLineBytes), textWidth-4))
		}
		section(t.heading("Verifier")+"  "+p.outcome(v), text(v.Reason), lists.Map(quote, t.Muted.Paint))
	}
	if f.EditorReason != "" && (len(f.Members) > 1 || row.why == review.DeferFolded) {
		heading := "Why these reports are one problem"
		if row.why == review.DeferFolded {
			heading = "Why it is folded"
		}
		section(t.heading(heading), text(f.EditorReason))
	}
	for _, member := range f.Members {
		if member.Lens != f.Lens || member.Body != f.Body {
			facts := t.Muted.Paint(safe(fmt.Sprintf("  %s · %s", member.Severity, report.MemberPlace(f, member))))
			other(t.heading("Also from "+safe(member.Lens))+facts, member.Title, member.Body, member.Fix)
		}
	}
	for _, id := range f.Tensions {
		for i := range p.state.Record.Findings {
			if g := &p.state.Record.Findings[i]; g.Has(id) {
				other((t.Bold + t.Warn).Paint("In tension with "+safe(g.Lens)), g.Title, g.Body, g.Fix)
			}
		}
	}
	return lines
}

// replacement draws a finding's fix as a diff.
func (p *detailPane) replacement(f *review.Finding, w int) []string {
	beyondQuote := !f.FromCheck() && f.EndLine-f.Line > strings.Count(f.Quote, "\n")
	if e := f.Edit; e != nil && (f.Replacement == "" || beyondQuote) {
		// There are no whole lines to compare: they are too long, are not UTF-8, or go beyond the quote.
		at := *f
		at.Line = e.Line
		return p.snippet(&at, e.Old, e.New, w)
	}
	// A quote may have lost its first indent. That difference is not part of the proposal, so put the indent back.
	quote := f.Quote
	if quote == strings.TrimLeft(quote, " \t") {
		quote = strings.TrimSuffix(f.Replacement, strings.TrimLeft(f.Replacement, " \t")) + quote
	}
	return p.snippet(f, quote, f.Replacement, w)
}

// outcome says what the verifier concluded. It returns "" if v is nil.
func (p *detailPane) outcome(v *review.Verification) string {
	if v == nil {
		return ""
	}
	switch v.Outcome {
	case review.Confirmed:
		return p.theme.Good.Paint("✓ verified") + when(v.Was != "", ", raised from "+safe(string(v.Was)))
	case review.Downgraded:
		return "downgraded from " + safe(string(v.Was))
	case review.Fixed:
		return p.theme.Good.Paint("fixed")
	case review.Pending:
		return p.theme.Accent.Paint("being verified")
	}
	return p.theme.Warn.Paint(safe(string(v.Outcome)))
}
