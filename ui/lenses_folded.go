package ui

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/lensreview/lensreview/internal/base/lists"
)

// hasFault reports whether a lens or a check has failed, or has not done what it was asked.
func (p *lensPane) hasFault() bool {
	return slices.ContainsFunc(p.cards, func(c card) bool { return c.pen == p.theme.Bad || c.pen == p.theme.Warn })
}

// wantsRoom reports whether the cards are worth their room: while lenses run, when one has failed, or when the user
// asks for them. In the files view the diff comes first, unless the window is tall.
func (p *lensPane) wantsRoom(height int) bool {
	return p.onLenses() || (p.state.busy() || p.hasFault()) && (!p.inFiles || height >= 45)
}

// layoutFolded names every lens in at most two lines.
func (p *lensPane) layoutFolded() {
	if p.folded = wrap(strings.Join(p.names(true), "  "), p.w-2); len(p.folded) > 2 {
		p.folded = wrap(strings.Join(p.names(false), " "), p.w-2)
	}
	most := min(2, p.h)
	if len(p.folded) > most {
		p.folded = append(p.folded[:most-1], clip(strings.Join(p.folded[most-1:], " "), p.w-2))
	}
	last := &p.folded[len(p.folded)-1]
	if hint := p.keyHint("lenses", "lenses"); ansi.StringWidth(*last+hint)+4 <= p.w {
		*last = spread(*last, hint, p.w-2)
	}
	p.folded = lists.Map(p.folded, func(line string) string { return " " + strings.ReplaceAll(line, glue, " ") })
	p.h = len(p.folded)
	p.addZone(zone{p.rect, p, 0, func(int) {}})
}

// glue stands for a space at which a line may not break.
const glue = "\u00a0"

// names has each lens with its icon. Those that had nothing to do come last, after the word that they share.
// Without everyIcon, those that ended well share the first one's.
func (p *lensPane) names(everyIcon bool) (names []string) {
	t := p.theme
	var kinds []string
	idle := map[string][]string{}
	for i, c := range p.cards {
		if c.pen != t.Muted {
			found := when(c.found > 0, t.Bold.Paint(fmt.Sprint(glue, c.found)))
			hasIcon := everyIcon || i == 0 || c.icon != p.cards[0].icon || p.state.busy() || p.hasFault()
			names = append(names, when(hasIcon, c.pen.Paint(c.icon)+glue)+c.name+found)
			continue
		}
		if idle[c.short] == nil {
			kinds = append(kinds, c.short)
		}
		idle[c.short] = append(idle[c.short], c.name)
	}
	for _, kind := range kinds {
		words := strings.Fields(strings.Join(idle[kind], ", "))
		names = append(names, t.Muted.Paint(strings.ReplaceAll(kind, " ", glue)+":")+glue+
			strings.Join(lists.Map(words, t.Muted.Paint), " "))
	}
	return names
}
