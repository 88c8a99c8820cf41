package ui

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/lensreview/lensreview/theme"
)

// A rect is an area of the screen, in cells.
type rect struct{ x, y, w, h int }

func (r rect) contains(x, y int) bool { return x >= r.x && x < r.x+r.w && y >= r.y && y < r.y+r.h }

// A pane is a titled area: a box where there is room, else only a rule above.
type pane struct {
	rect
	boxed, focused bool
}

func (p pane) inner() rect {
	if p.boxed {
		return rect{p.x + 2, p.y + 1, p.w - 4, p.h - 2}
	}
	return rect{p.x + 1, p.y + 1, p.w - 2, p.h - 1}
}

// frame draws the pane around body, with a title at the left of its top edge and a note at the right.
func (p pane) frame(t *theme.Theme, title, note string, body []string) []string {
	edge := t.Faint
	if p.focused {
		edge, title = t.Accent, t.Accent.Paint("▸ ")+title
	}
	if p.boxed {
		return box(edge, title, note, exactly(body, p.h-2), p.w)
	}
	lines := []string{topEdge(edge, "─", title, note, "─", p.w)}
	for _, line := range exactly(body, p.h-1) {
		lines = append(lines, " "+fit(line, p.w-2)+" ")
	}
	return lines
}

func box(edge theme.Pen, title, note string, body []string, w int) []string {
	side := edge.Paint("│")
	lines := []string{topEdge(edge, "╭", title, note, "╮", w)}
	for _, line := range body {
		lines = append(lines, side+" "+fit(line, w-4)+" "+side)
	}
	return append(lines, edge.Paint("╰"+rule(w-2)+"╯"))
}

func topEdge(edge theme.Pen, left, title, note, right string, w int) string {
	if note != "" {
		note = " " + clip(note, w/2) + " "
	}
	room := w - 2 - ansi.StringWidth(note)
	if title = clip(title, room); title != "" && ansi.StringWidth(title) <= room-2 {
		title = " " + title + " "
	}
	return edge.Paint(left) + title + edge.Paint(rule(w-2-ansi.StringWidth(title+note))) + note + edge.Paint(right)
}

func rule(w int) string { return strings.Repeat("─", max(w, 0)) }

// centred puts lines in the middle of an area.
func centred(r rect, lines ...string) []string {
	out := make([]string, max(r.h-len(lines), 0)/2)
	for _, line := range lines {
		out = append(out, spaces((r.w-ansi.StringWidth(line))/2)+line)
	}
	return out
}

// beside joins two columns of equal height.
func beside(left, right []string) []string {
	for i := range left {
		left[i] += right[i]
	}
	return left
}

// A scroller is a window onto lines.
type scroller struct {
	top int
	// subject is what the lines are about. A new one starts at the top.
	subject string
}

func (s *scroller) move(by int) { s.top = max(s.top+by, 0) }

// window returns the lines in view, and a note on how much is below them.
func (s *scroller) window(subject string, lines []string, h int) (inView []string, note string) {
	if subject != s.subject {
		*s = scroller{subject: subject}
	}
	s.top = clamp(s.top, 0, len(lines)-h)
	end := min(s.top+h, len(lines))
	if end < len(lines) {
		note = fmt.Sprintf("↓ %d more", len(lines)-end)
	}
	return lines[s.top:end], note
}

// follow returns the first of n rows to show in h lines, so that the cursor is in view with a row to spare.
func follow(top, cursor, n, h int) int {
	margin := min(1, (h-1)/2)
	return clamp(clamp(top, cursor+margin-h+1, cursor-margin), 0, n-h)
}

// cursorRow draws a row of a list, with a marker and a tint if the cursor is on it.
func (m *model) cursorRow(text string, w int, current bool) string {
	if !current {
		return "  " + text
	}
	return m.theme.Selected.Paint(m.theme.Accent.Paint("▸ ") + fit(text, w-2))
}
