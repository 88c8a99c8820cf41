package ui

import (
	"fmt"
	"slices"

	tea "github.com/charmbracelet/bubbletea"
)

// A pager is an overlay of text to scroll through.
type pager struct {
	scroller
	title string
	// text is called again only when the width, the theme or the state changes.
	text func(w int) []string
	// actions are those that work here too, by name, with their labels.
	actions []pagerAction

	lines    []string
	drawnFor string
	// In a sectioned text, the keys for the next and previous hunk go to the lines in marks.
	sectioned bool
	marks     []int
}

type pagerAction struct{ name, label string }

func (p *pager) press(m *model, key tea.KeyMsg) tea.Cmd {
	switch a := m.keys.action(key); {
	case a.step != nil:
		p.move(a.step(m))
	case a.name == "next-hunk":
		if i := slices.IndexFunc(p.marks, func(line int) bool { return line > p.top }); i >= 0 {
			p.top = p.marks[i]
		}
	case a.name == "previous-hunk":
		i, _ := slices.BinarySearch(p.marks, p.top)
		p.top = append([]int{0}, p.marks...)[i]
	case slices.Contains([]string{"back", "quit", "open", "help", "summary"}, a.name):
		m.overlay = nil
	case slices.ContainsFunc(p.actions, func(pa pagerAction) bool { return pa.name == a.name }):
		return a.perform(m)
	}
	return nil
}

func (p *pager) draw(m *model, w, h int) []string {
	frame := pane{rect{0, 0, w, h}, true, true}
	in := frame.inner()
	if now := fmt.Sprintf("%d %d %p", w, m.state.Seq, m.theme); now != p.drawnFor {
		p.marks = nil
		p.lines, p.drawnFor = p.text(in.w), now
	}
	lines, more := p.window("", p.lines, in.h)
	return frame.frame(m.theme, m.theme.Bold.Paint(p.title), m.theme.Muted.Paint(more), lines)
}

func (p *pager) footer(m *model) []string {
	hints := []string{m.keyHint("back", "close"), m.hint(m.keys.first("down")+" "+m.keys.first("up"), "scroll")}
	if p.sectioned {
		hints = append(hints, m.hint(m.keys.first("previous-hunk")+" "+m.keys.first("next-hunk"), "section"))
	}
	for _, a := range p.actions {
		hints = append(hints, m.keyHint(a.name, a.label))
	}
	return []string{m.hintLine(hints...)}
}
