package ui

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/review"
	"github.com/lensreview/lensreview/theme"
)

// lensPane shows a card for each lens: as boxes if all of them fit, and otherwise as a grid of one-line cells.
type lensPane struct {
	paneBase
	cards []card
	// chosen is the name of the card under the cursor.
	chosen string

	// cells holds the areas of the visible cards, which start at cards[first]. Their y counts from the pane's top.
	cells []rect
	first int
	// across is how far the cursor moves to reach the next column, and gap is the space between the grid's columns.
	across, gap int
	// folded holds the lines that stand for the cards, while those are not shown.
	folded []string
}

// A cell of the grid has a marker, an icon, a name and a short status, with a space on each side of the name.
const (
	shortWidth       = 9
	widthBesidesName = 4 + shortWidth
)

func (p *lensPane) cursor() int {
	return max(slices.IndexFunc(p.cards, func(c card) bool { return c.name == p.chosen }), 0)
}

// current returns the card under the cursor. It returns the zero card if there are none.
func (p *lensPane) current() card {
	if len(p.cards) == 0 {
		return card{}
	}
	return p.cards[p.cursor()]
}

func (p *lensPane) canFocus() bool { return len(p.cards) > 0 }

func (p *lensPane) move(by int) {
	if len(p.cards) > 0 {
		p.chosen = p.cards[clamp(p.cursor()+by, 0, len(p.cards)-1)].name
	}
}

func (p *lensPane) finding() (*review.Finding, string) {
	return nil, "the cursor is on a lens; " + p.keys.first("focus") + " goes to the findings"
}

func (p *lensPane) bindings() bindings {
	b := bindings{"open": {p.inspect, "inspect"}, "retry": {p.retry, when(p.state.canRetry(), "retry")}}
	b.pair("right", "left", func(dir int) { p.move(dir * p.across) })
	return b
}

func (p *lensPane) retry() {
	if c := p.current(); c.lens == nil {
		p.refuse("checks run with the whole review; " + p.keys.first("again") + " starts it again")
	} else if p.state.Prover != nil && c.lens == &p.state.Prover.Entry {
		p.refuse(p.keys.first("prove") + " on a finding has it proved again")
	} else if !p.failed(p.review.RetryLens(c.lens.Lens)) {
		p.sayWhileBusy("Retrying %s", c.name)
	}
}

// layout places the cards, and sets the pane's height to what they take.
// With the focus, the pane takes one more line, to describe the card under the cursor in full.
func (p *lensPane) layout() {
	const minBoxWidth = 17
	p.cells, p.folded = nil, nil
	if len(p.cards) == 0 || p.h == 0 {
		p.h = 0
		return
	}
	if !p.wantsRoom(p.height - 2) {
		p.layoutFolded()
		return
	}
	rows := ceilDiv(len(p.cards), p.w/minBoxWidth)
	if rows == 1 && len(p.cards) > 7 && p.h >= 10 {
		rows = 2 // wider boxes can say more
	}
	p.boxed = rows*4 <= p.h
	p.first = 0
	if p.boxed {
		p.layoutBoxes(rows)
	} else {
		p.layoutGrid()
	}
	if p.focused {
		p.h++
	}
	for i, cell := range p.cells {
		name := p.cards[p.first+i].name
		cell.y += p.y
		// The first click on a card chooses it, and the second inspects it.
		p.addZone(zone{cell, p, 1, func(int) {
			if p.focused && p.chosen == name {
				p.inspect()
			}
			p.chosen = name
		}})
	}
}

func (p *lensPane) layoutBoxes(rows int) {
	const maxBoxWidth = 42
	columns, h := ceilDiv(len(p.cards), rows), min(p.h/rows, 5)
	span := min(p.w, columns*maxBoxWidth)
	for i := range p.cards {
		x := i % columns * span / columns
		p.cells = append(p.cells, rect{x, i / columns * h, (i%columns+1)*span/columns - x, h})
	}
	p.across = 1
	p.h = rows * h
}

// layoutGrid lists the cards down columns. If they still do not fit, it scrolls sideways to the cursor.
func (p *lensPane) layoutGrid() {
	const minCellWidth = 26
	maxColumns := max(p.w/minCellWidth, 1)
	rows := min(ceilDiv(len(p.cards), maxColumns), p.h)
	columns := min(ceilDiv(len(p.cards), rows), maxColumns)
	if p.focused {
		p.first = max(p.cursor()/rows-columns+1, 0) * rows
	}
	shown := p.cards[p.first:min(p.first+rows*columns, len(p.cards))]

	widths, spare := make([]int, columns), p.w
	for i, c := range shown {
		widths[i/rows] = max(widths[i/rows], ansi.StringWidth(c.name)+widthBesidesName)
	}
	for _, w := range widths {
		spare -= w
	}
	for ; spare < 0; spare++ {
		widths[slices.Index(widths, slices.Max(widths))]--
	}
	p.gap = min(spare/columns, 6)
	for i := range shown {
		cell := rect{0, i % rows, widths[i/rows], 1}
		if i >= rows {
			cell.x = p.cells[i-rows].x + p.cells[i-rows].w + p.gap
		}
		p.cells = append(p.cells, cell)
	}
	p.across = rows
	p.h = rows
}

func (p *lensPane) view() []string {
	if p.folded != nil {
		return p.folded
	}
	t := p.theme
	lines := make([]string, p.h)
	cursor := -1
	if p.focused && p.h > 0 {
		cursor = p.cursor()
		c := p.cards[cursor]
		facts := joinAll(" · ", slices.Compact([]string{c.pen.Paint(c.status), c.detail, c.reason, c.model})...)
		lines[p.h-1] = clip(" "+t.Bold.Paint(c.name)+"  "+t.Muted.Paint(facts), p.w)
	}
	for i, cell := range p.cells {
		current := p.first+i == cursor
		if p.boxed {
			paste(lines, cell.y, p.box(p.cards[i], frame{cell, true, current}))
		} else {
			lines[cell.y] += p.gridCell(i, current) + spaces(p.gap)
		}
	}
	return lines
}

func (p *lensPane) box(c card, f frame) []string {
	t := p.theme
	rest := []string{c.detail, c.model}
	if wrapped := wrap(c.detail, f.w-4); c.detail == c.reason && len(wrapped) > 1 && f.h > 4 {
		rest = []string{wrapped[0], strings.Join(wrapped[1:], " ")}
	}
	if ansi.StringWidth(c.status) > f.w-6 {
		c.status = c.short
	}
	status := c.pen.Paint(c.icon) + " " + p.statusPen(c).Paint(c.status)
	return f.draw(t, t.Bold.Paint(p.cardName(c)), "", append([]string{status}, lists.Map(rest, t.Muted.Paint)...))
}

// gridCell draws cell i. If more cards follow the last cell, that cell counts them instead.
func (p *lensPane) gridCell(i int, current bool) string {
	t, c, w := p.theme, p.cards[p.first+i], p.cells[i].w
	name := fit(p.cardName(c), w-widthBesidesName)
	text := c.pen.Paint(c.icon) + " " + name + " " + fit(p.statusPen(c).Paint(c.short), shortWidth)
	switch remaining := len(p.cards) - p.first - i; {
	case current:
		return t.Accent.Paint("▸") + t.Selected.Paint(text)
	case remaining > 1 && i == len(p.cells)-1:
		return " " + fit(t.Muted.Paint(fmt.Sprintf("… %d more", remaining)), w-1)
	}
	return " " + text
}

// statusPen colours a status only if the lens is running or has a problem, so that those stand out.
func (p *lensPane) statusPen(c card) theme.Pen {
	switch {
	case c.pen != p.theme.Good:
		return c.pen
	case c.found > 0:
		return p.theme.Bold
	}
	return p.theme.Muted
}

// cardName dims the name of a lens that had nothing to do.
func (p *lensPane) cardName(c card) string {
	if c.pen == p.theme.Muted {
		return c.pen.Paint(c.name)
	}
	return c.name
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
