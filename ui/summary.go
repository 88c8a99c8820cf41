package ui

import (
	"cmp"
	"fmt"

	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/base/phrase"
	"github.com/lensreview/lensreview/internal/report"
	"github.com/lensreview/lensreview/review"
)

// writeSummary writes in full what the header and the banners may cut short.
func writeSummary(s *sheet) {
	r, b := &s.state.Record, banners{s.shared}
	covered, of := r.Covered()
	s.fact("verdict", string(r.Verdict))
	s.fact("status", string(r.Status))
	s.fact("gate", cmp.Or(s.state.gate.Headline(), "passes")+"; the gate is "+string(s.FailOn))
	s.fact("lenses", fmt.Sprintf("%d of %d covered", covered, of))
	s.fact("unread", phrase.Count(s.state.unreadFiles, "file"))
	s.fact("base", joinAll(" at ", r.BaseRef, r.BaseSHA))
	s.fact("depth", string(r.Depth))
	s.fact("focus", r.Focus)
	s.fact("danger", string(r.Danger))
	s.fact("usage", report.Usage(r.Usage))
	if p := s.state.Preview; p != nil {
		s.list("Lens matches", report.MatchTable(p.Matches))
		s.list("Came with the last save", lists.Map(p.Came, previewLine))
		s.list("Went with the last save", lists.Map(p.Went, previewLine))
	}
	s.list("To fix or dismiss", lists.Map(report.Decisive(r, s.FailOn), func(f review.Finding) string {
		return fmt.Sprintf("%s %s: %s (%s)", f.Severity, location(&f), f.Title, stateOf(&f))
	}))
	s.list("Notices", b.notices())
	s.list("Why it is incomplete", s.state.whyIncomplete())
	s.list(report.ParseErrorsTitle(r), report.ParseErrors(r))
	var uncovered []string
	for _, e := range r.Lenses {
		if !e.Covered {
			uncovered = append(uncovered, joinAll(": ", e.Lens, string(e.Status), e.Reason))
		}
	}
	s.list("Lenses that are not covered", uncovered)
	s.list("Lines that no reviewer read", lists.Map(r.Unread, review.Span.String))
	s.list("Excluded files", excludedFiles(r))
	s.list("Waived files", lists.Map(r.Waivers, report.Waiver))
}

func excludedFiles(r *review.Record) (lines []string) {
	for _, e := range report.Excluded(r) {
		lines = append(lines, e.Path+": "+e.Reason)
	}
	return lines
}
