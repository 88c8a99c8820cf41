package ui

import (
	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/base/phrase"
)

// summaryLines draws what the change does, in at most h lines under the lenses.
func (s *shared) summaryLines(h int) []string {
	o := s.state.Record.Overview
	if o == nil || o.Summary == "" || h == 0 {
		return nil
	}
	more := s.keyHint("overview", "overview")
	w := s.width - 2
	lines := wrap(safe(o.Summary), w-len(" K overview "))
	if len(lines) > h {
		lines = lines[:h]
		lines[h-1] += "…"
	}
	lines[len(lines)-1] = spread(lines[len(lines)-1], more, w)
	return prefixed(" ", lines)
}

// writeOverview writes what the change does, where its risk lies, and its files in the order in which to read them.
func (p *diffPane) writeOverview(s *sheet) {
	t, w := s.theme, min(s.w, proseWidth)
	if o := s.state.Record.Overview; o != nil && o.Summary != "" {
		s.heading("What it does")
		s.lines = append(s.lines, paragraphs(o.Summary, w)...)
		if o.Risk != "" {
			s.heading("Where the risk lies")
			s.lines = append(s.lines, paragraphs(o.Risk, w)...)
		}
	} else {
		const none = "No model has summed this change up. Its files are in the plain order."
		s.lines = lists.Map(wrap(none, w), t.Muted.Paint)
	}
	for _, g := range p.groups {
		s.heading(g.Name + ", " + phrase.Count(len(g.Files), "file"))
		for _, path := range g.Files {
			f := p.whole.files[p.whole.byPath[path]]
			s.lines = append(s.lines, spread(clipPath(safe(path), w-16), t.lineCounts(f.added, f.removed), min(w, 72)))
		}
	}
}
