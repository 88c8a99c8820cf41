package ui

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"
)

// A pager is an overlay of text to scroll through.
type pager struct {
	*shared
	frame
	scroller
	title string
	// write produces the text. It is called again only when the width, the theme or the review's state changes.
	write      func(*sheet)
	writtenFor pagerKey
	// In a sectioned text, the keys for the next and the previous hunk go to the lines in sections.
	sectioned bool
	sections  []int
	// extra holds the actions that work in this pager too, with their labels for its footer.
	extra bindings
}

type pagerKey struct {
	width, seq int
	theme      styles
}

func newPager(s *shared, title string, write func(*sheet)) *pager {
	return &pager{shared: s, title: title, write: write}
}

// opensPager reports whether an action opens a pager, which the same key then closes.
func opensPager(action string) bool {
	return action == "help" || action == "summary" || action == "overview"
}

func (p *pager) press(key tea.KeyMsg) {
	switch name := p.keys.action(key); {
	case name == "next-hunk":
		if i, _ := slices.BinarySearch(p.sections, p.top+1); i < len(p.sections) {
			p.top = p.sections[i]
		}
	case name == "previous-hunk":
		i, _ := slices.BinarySearch(p.sections, p.top)
		p.top = append([]int{0}, p.sections...)[i]
	case name == "back", name == "quit", name == "open", opensPager(name):
		p.overlay = nil
	default:
		p.move(distance(name, p.height))
		if b, ok := p.extra[name]; ok {
			b.run()
		}
	}
}

func (p *pager) layout() {
	p.focused = true
	in := p.inner()
	if key := (pagerKey{in.w, p.state.Seq, p.theme}); key != p.writtenFor {
		s := sheet{shared: p.shared, w: in.w}
		p.write(&s)
		p.lines, p.sections = s.lines, s.sections
		p.writtenFor = key
	}
	p.limitScroll(in.h)
}

func (p *pager) view() []string {
	lines, more := p.window(p.inner().h)
	return p.draw(p.theme, p.theme.Bold.Paint(p.title), p.theme.Muted.Paint(more), lines)
}

func (p *pager) footer() []string {
	twoKeys := func(a, b, label string) string { return p.theme.hint(p.keys.first(a)+" "+p.keys.first(b), label) }
	hints := []string{
		p.keyHint("back", "close"),
		twoKeys("down", "up", "scroll"),
		when(p.sectioned, twoKeys("previous-hunk", "next-hunk", "section")),
	}
	return []string{p.hintLine(append(hints, footer{p.shared}.hints(p.extra)...)...)}
}

// A confirmation is a pager whose text the user answers with y or n.
type confirmation struct {
	*pager
	// These are the labels of the answers, and of closing it unanswered. later may be empty.
	yes, no, later string
	answer         func(yes bool)
	// third, unless it has no label, is one more answer, which is given with t.
	third binding
}

func (c *confirmation) press(key tea.KeyMsg) {
	text, name := key.String(), c.keys.action(key)
	switch {
	case text == "y" || text == "n":
		c.answer(text == "y")
	case text == "t" && c.third.label != "":
		c.third.run()
	case opensPager(name): // here that would drop the question unseen
		c.say("Press y to %s, or n to %s", c.yes, c.no)
	default:
		c.pager.press(key)
	}
}

func (c *confirmation) footer() []string {
	later := when(c.later != "", c.keyHint("back", c.later))
	third := when(c.third.label != "", c.theme.hint("t", c.third.label))
	return []string{c.hintLine(c.theme.hint("y", c.yes), third, c.theme.hint("n", c.no), later)}
}

// A sheet builds the text of a pager, w cells wide. Its methods make outside text safe to draw.
type sheet struct {
	*shared
	w        int
	lines    []string
	sections []int
}

func (s *sheet) heading(text string) {
	if len(s.lines) > 0 {
		s.lines = append(s.lines, "")
	}
	s.lines = append(s.lines, topEdge(s.theme.Faint, "─", s.theme.heading(safe(text)), "", "─", s.w))
}

// fact adds a labelled value, unless it is empty.
func (s *sheet) fact(label, value string) {
	if value == "" {
		return
	}
	indent := min(18, s.w/3)
	for _, line := range paragraphs(value, s.w-indent) {
		s.lines = append(s.lines, s.theme.Muted.Paint(fit(safe(label), indent-1))+" "+line)
		label = ""
	}
}

// list adds a heading and its items, unless there are none.
func (s *sheet) list(heading string, items []string) {
	if len(items) > 0 {
		s.heading(heading)
	}
	for _, item := range items {
		bullet := "• "
		for _, line := range paragraphs(item, s.w-2) {
			s.lines = append(s.lines, bullet+line)
			bullet = "  "
		}
	}
}

// plainText returns the function that writes text to a sheet as wrapped paragraphs.
func plainText(text string) func(*sheet) {
	return func(s *sheet) { s.lines = paragraphs(text, s.w) }
}
