package ui

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/report"
	"github.com/lensreview/lensreview/review"
)

// previewTable draws which lenses match in a preview, and what the last save of a lens changed, in at most h lines.
func previewTable(s *shared, h int) []string {
	t, p, w := s.theme, s.state.Preview, s.width
	if p == nil || h < 3 {
		return nil
	}
	lines := report.MatchTable(p.Matches)
	lines[0] = t.Muted.Paint(lines[0])
	note := "save a lens to run it again"
	if p.Compared {
		changes := joinAll(", ", nonzero(len(p.Came), "came"), nonzero(len(p.Went), "went"))
		note = cmp.Or(changes, "the same findings as before")
	}
	came := lists.Map(prefixed("+ ", lists.Map(p.Came, previewLine)), t.Good.Paint)
	went := lists.Map(prefixed("− ", lists.Map(p.Went, previewLine)), t.Bad.Paint)
	lines = slices.Concat(lines, came, went)
	if len(lines) > h-1 {
		lines = append(lines[:h-2], s.keyHint("summary", "the rest"))
	}
	lines = slices.Insert(lines, 0, spread(t.Bold.Paint("Lens matches"), t.Accent.Paint("preview: "+note), w-2))
	return lists.Map(lines, func(line string) string { return " " + clip(line, w-2) })
}

func previewLine(f review.Finding) string {
	return safe(strings.Join(f.Tags, ", ") + "  " + location(&f) + "  " + f.Title)
}
