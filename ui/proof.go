package ui

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/engine"
	"github.com/lensreview/lensreview/internal/report"
	"github.com/lensreview/lensreview/review"
	"github.com/lensreview/lensreview/theme"
)

// prove has a test written for a finding, after asking for any consent that is lacking.
func (a findingActions) prove(f *review.Finding) {
	id, title := f.ID, f.Title
	a.background(func() (func(), error) {
		q, err := a.review.Prove(id)
		if q == nil {
			return func() { a.sayWhileBusy("Proving: %s", title) }, err
		}
		answer := func(yes bool) {
			a.overlay = nil
			if yes && !a.failed(q.Answer(true)) {
				a.prove(&review.Finding{ID: id, Title: title})
			}
		}
		return func() {
			question := newPager(a.shared, "Run a model's tests?", plainText(strings.Join(q.Lines(), "\n")))
			a.overlay = &confirmation{pager: question, yes: "yes, in this repository", no: "no", answer: answer}
		}, err
	})
}

func (s *reviewState) isProving(f *review.Finding) bool {
	return s.Prover != nil && slices.ContainsFunc(s.Prover.Open, f.Has)
}

func (p *lensPane) proverCard(at *engine.Prover) card {
	t, e := p.theme, &at.Entry
	c := card{name: e.Lens, model: safe(e.Model), reason: safe(e.Reason), found: at.Proved, lens: e}
	switch proved := fmt.Sprint(at.Proved, " proved"); e.Status {
	case review.LensRunning:
		detail := joinAll(", ", fmt.Sprintf("%d of %d", at.Done+1, at.Done+len(at.Open)),
			when(e.Attempt > 0, fmt.Sprintf("try %d/%d", e.Attempt, e.MaxAttempts)))
		c.cardStatus = cardStatus{p.spinner(), t.Accent, at.Step, detail, at.Step}
	case review.LensOK:
		c.cardStatus = cardStatus{"✓", t.Good, "ok  " + proved, fmt.Sprint(at.Done, " tried"), proved}
	default:
		c.cardStatus = p.lensStatus(e)
	}
	return c
}

// proofMark says in a word or two what a finding's proof came to. It returns "" if there is none.
func (p *detailPane) proofMark(f *review.Finding) string {
	switch t := p.theme; {
	case p.state.isProving(f):
		return t.Accent.Paint("being tested")
	case f.Proof == nil:
		return ""
	case f.Proof.Outcome == review.Proved:
		return t.Good.Paint("✓ proved")
	}
	return p.theme.Warn.Paint(safe(strings.ReplaceAll(string(f.Proof.Outcome), "-", " ")))
}

// proof returns the sections for a finding's test and its output. Long lines are wrapped, so that all of it is seen.
func (p *detailPane) proof(f *review.Finding, w, textWidth int) []string {
	t, proof := p.theme, f.Proof
	if proof == nil {
		return nil
	}
	prose := func(text string) []string { return prefixed("  ", paragraphs(text, textWidth-2)) }
	verbatim := func(text string, pen theme.Pen) []string {
		wrapped := ansi.Hardwrap(safeText(strings.TrimRight(text, "\n")), max(w-4, 1), true)
		return prefixed(t.Faint.Paint("  │ "), lists.Map(strings.Split(wrapped, "\n"), pen.Paint))
	}
	lines := append([]string{"", t.heading("Proof") + "  " + p.proofMark(f)}, prose(proof.Reason)...)
	if proof.Rerun != nil {
		lines = append(lines, prose("In this round: "+report.RerunLine(proof))...)
	}
	if proof.Test.Name == "" {
		return lines
	}
	return slices.Concat(lines, []string{"", t.heading("Test")}, prose(report.TestLine(proof)),
		verbatim(proof.Test.Content, ""), []string{"", t.heading("Output")},
		verbatim(report.ProofOutput(proof), t.Muted))
}
