package ui

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/review"
	"github.com/lensreview/lensreview/theme"
)

// hasFix reports whether a finding comes with its own fix. One from an older record has a replacement and no edit.
func hasFix(f *review.Finding) bool { return f.Edit != nil || f.Replacement != "" }

// showFix shows the fix for a finding, and writes it only after a yes.
func (a findingActions) showFix(f *review.Finding) {
	record, finding := a.state.Record, *f
	a.openWhenReady("Working out the fix", func() (overlay, error) {
		patch, err := a.Desk.Fix(a.ctx, &record, finding)
		answer := func(yes, withTest bool) {
			a.overlay = nil
			if yes && !a.failed(patch.Write(withTest)) {
				a.say("Written; %s takes it back, and %s reviews again", a.keys.first("undo"), a.keys.first("again"))
			}
		}
		shown := newPager(a.shared, "Make this edit?", func(s *sheet) {
			s.fact("tried", patch.Tried)
			if writePatch(s, patch.Diff); patch.Test != "" {
				s.heading("The test, which t also writes")
				writePatch(s, patch.Test)
			}
		})
		return &confirmation{
			pager: shown, yes: "write it", no: "leave it", answer: func(yes bool) { answer(yes, false) },
			third: binding{func() { answer(true, true) }, when(patch.Test != "", "write it, and keep the test")},
		}, err
	})
}

// writePatch wraps long lines instead of cutting them, so that the user sees all that would be written.
func writePatch(s *sheet, diff string) {
	pens := map[byte]theme.Pen{'+': s.theme.Good, '-': s.theme.Bad, '@': s.theme.Muted}
	for line := range strings.Lines(safeText(diff)) {
		parts := strings.Split(ansi.Hardwrap(strings.TrimSuffix(line, "\n"), s.w, true), "\n")
		s.lines = append(s.lines, lists.Map(parts, pens[line[0]].Paint)...)
	}
}
