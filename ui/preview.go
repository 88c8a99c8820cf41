package ui

import (
	"slices"
	"strings"

	"github.com/lensreview/lensreview/internal/report"
	"github.com/lensreview/lensreview/review"
)

// drawMatches draws a preview's table, and what the last save changed, in at most h lines.
func (m *model) drawMatches(w, h int) []string {
	t, p := m.theme, m.state.Preview
	if p == nil || h < 3 {
		return nil
	}
	lines := report.MatchTable(p.Matches)
	lines[0] = t.Muted.Paint(lines[0])
	note := "preview: save a lens to run it again"
	if p.Compared {
		note = "preview: " + joinFitting([]string{nonzero(len(p.Came), "came"), nonzero(len(p.Went), "went")}, ", ", w)
		if len(p.Came)+len(p.Went) == 0 {
			note += "the same findings as before"
		}
	}
	lines = slices.Concat(lines, each(moved("+ ", p.Came), t.Good.Paint), each(moved("− ", p.Went), t.Bad.Paint))
	if len(lines) > h-1 {
		lines = append(lines[:h-2], m.keyHint("summary", "the rest"))
	}
	lines = slices.Insert(lines, 0, spread(t.Bold.Paint("Lens matches"), t.Accent.Paint(note), w-2))
	return each(lines, func(line string) string { return " " + clip(line, w-2) })
}

// listMatches adds the same to a sheet, in full.
func (m *model) listMatches(s *sheet) {
	if p := m.state.Preview; p != nil {
		s.list("Lens matches", report.MatchTable(p.Matches))
		s.list("Came with the last save", moved("", p.Came))
		s.list("Went with the last save", moved("", p.Went))
	}
}

func moved(mark string, findings []review.Finding) (lines []string) {
	for _, f := range findings {
		lines = append(lines, mark+safe(strings.Join(f.Tags, ", ")+"  "+place(&f)+"  "+f.Title))
	}
	return lines
}
