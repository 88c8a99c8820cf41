package ui

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/lensreview/lensreview/internal/engine"
	"github.com/lensreview/lensreview/review"
	"github.com/lensreview/lensreview/theme"
)

// lensPanes is the cursor among the lens panes.
type lensPanes struct {
	name string
	// across is how many cards lie between one column and the next.
	across int
}

// A card is what a pane says of a lens, the verifier or the checks.
type card struct {
	name, icon string
	pen        theme.Pen
	// status, detail and model are a boxed pane's lines, and brief is all that a small one has room for.
	status, detail, model, brief string
	reason                       string
	// lens is nil for the checks.
	lens *review.LensEntry
}

func (m *model) cards() []card {
	var cards []card
	for i := range m.state.Record.Lenses {
		cards = append(cards, m.lensCard(&m.state.Record.Lenses[i]))
	}
	if len(m.state.Record.Checks) > 0 {
		cards = append(cards, m.checksCard())
	}
	if m.state.Verifier != nil {
		cards = append(cards, m.lensCard(m.state.Verifier))
	}
	return cards
}

func (m *model) lensCard(e *review.LensEntry) card {
	t := m.theme
	c := card{name: safe(e.Lens), model: safe(e.Model), reason: safe(e.Reason), lens: e}
	try := fmt.Sprintf("%d/%d", e.Attempt, e.MaxAttempts)
	wait := slices.IndexFunc(m.state.Waits, func(w engine.Wait) bool { return w.Lens == e.Lens })
	left := countdown(e.ExpiresAt.Sub(m.Now()))
	set := func(icon string, pen theme.Pen, status, detail, brief string) {
		c.icon, c.pen, c.status, c.detail, c.brief = icon, pen, status, detail, brief
	}
	switch {
	case wait >= 0:
		w := m.state.Waits[wait]
		cause, s := safe(w.Cause), secondsLeft(w.Until.Sub(m.Now()))
		set("↻", t.Warn, fmt.Sprintf("%s, in %d s", cause, s), "try "+try+"  "+left, fmt.Sprintf("%s, %d s", cause, s))
	case e.Status == review.LensRunning:
		set(m.spinner(), t.Accent, "running", "try "+try+"  "+left, try+" "+left)
		if e.Parts > 1 {
			c.status = fmt.Sprintf("part %d/%d", min(e.PartsDone+1, e.Parts), e.Parts)
		}
	case e.Status == review.LensQueued:
		set("·", t.Muted, "queued", c.reason, "queued")
	case e.Status == review.LensOK && e.Relabeled:
		set("!", t.Warn, "relabeled", "not covered", "relabeled")
	case e.Status == review.LensOK:
		found := "done"
		if e.Findings != nil {
			found = fmt.Sprint(*e.Findings, " found")
		}
		set("✓", t.Good, "ok  "+found, fmt.Sprintf("try %s %.1f s", try, float64(e.ElapsedMS)/1000), found)
		if e.Cached {
			c.detail = "cached"
		}
	case e.Basis == review.NotApplicable:
		set("–", t.Muted, "not needed", c.reason, "n/a")
	case e.Basis == review.Routed:
		set("–", t.Muted, "routed", c.reason, "routed")
	case e.Status == review.LensSkipped && !e.Required:
		set("–", t.Muted, "skipped", c.reason, "skipped")
	case e.Status == review.LensSkipped:
		set("!", t.Warn, "skipped", c.reason, "skipped")
	case e.Status == review.LensCouldNotRun:
		set("!", t.Warn, "not run", c.reason, "not run")
	default:
		status := safe(string(e.Status))
		set("✗", t.Bad, status, c.reason, status)
		if e.Attempt > 0 {
			c.status += " " + try
		}
	}
	return c
}

func (m *model) checksCard() card {
	statuses, found := map[review.CheckStatus]int{}, 0
	for _, c := range m.state.Record.Checks {
		statuses[c.Status]++
		if c.Findings != nil {
			found += *c.Findings
		}
	}
	broken := statuses[review.CheckFailed] + statuses[review.CheckExpired]
	c := card{name: "checks", icon: "✓", pen: m.theme.Good, brief: fmt.Sprint(found, " found")}
	c.status = "ok  " + c.brief
	c.detail = fmt.Sprint(statuses[review.CheckRan], " ran")
	c.reason = nonzero(statuses[review.CheckUnavailable], "unavailable")
	if broken > 0 {
		c.icon, c.pen, c.brief = "✗", m.theme.Bad, nonzero(broken, "failed")
		c.status = c.brief
	}
	if c.reason != "" {
		c.detail, c.model = c.reason, c.detail
	}
	return c
}

func (m *model) lensCursor(cards []card) int {
	return max(slices.IndexFunc(cards, func(c card) bool { return c.name == m.lenses.name }), 0)
}

func (m *model) moveLens(by int) {
	if cards := m.cards(); len(cards) > 0 {
		m.lenses.name = cards[clamp(m.lensCursor(cards)+by, 0, len(cards)-1)].name
	}
}

// currentCard returns the card under the cursor, if there are any.
func (m *model) currentCard() (card, bool) {
	cards := m.cards()
	if len(cards) == 0 {
		return card{}, false
	}
	return cards[m.lensCursor(cards)], true
}

func (m *model) retryLens() {
	switch c, _ := m.currentCard(); {
	case c.lens == nil:
		m.refuse("checks run with the whole review; " + m.keys.first("again") + " starts it again")
	case !m.failed(m.Review.RetryLens(c.lens.Lens)):
		m.say("Retrying %s", c.name)
	}
}

// drawLenses draws a box for each card if all of them fit in r, else a line for each.
func (m *model) drawLenses(r rect) []string {
	const narrowestBox, widestBox = 18, 34
	cards := m.cards()
	if len(cards) == 0 || r.h == 0 {
		return nil
	}
	rows := ceilDiv(len(cards), r.w/narrowestBox)
	if rows == 1 && len(cards) > 7 && r.h >= 10 {
		rows = 2 // fewer, wider boxes can say more
	}
	if rows*4 > r.h {
		return m.drawLensGrid(cards, r)
	}
	columns, h := ceilDiv(len(cards), rows), min(r.h/rows, 5)
	m.lenses.across = 1
	lines := make([]string, rows*h)
	for i, c := range cards {
		span := min(r.w, columns*widestBox)
		x, y := i%columns*span/columns, i/columns*h
		w := (i%columns+1)*span/columns - x
		for j, line := range m.lensBox(c, w, h, m.focus == onLenses && i == m.lensCursor(cards)) {
			lines[y+j] += line
		}
		m.lensZone(rect{x, r.y + y, w, h}, c)
	}
	return lines
}

func (m *model) lensBox(c card, w, h int, current bool) []string {
	t := m.theme
	rest := []string{c.detail, c.model}
	if c.detail == c.reason && ansi.StringWidth(c.detail) > w-4 && h > 4 {
		rest = wrap(c.detail, w-4)
		rest = []string{rest[0], strings.Join(rest[1:], " ")}
	}
	title := t.Bold.Paint(c.name)
	if c.icon == "–" {
		title = t.Muted.Paint(c.name)
	}
	return pane{rect{w: w, h: h}, true, current}.frame(t, title, "", append([]string{c.pen.Paint(c.icon + " " + c.status)}, each(rest, t.Muted.Paint)...))
}

// drawLensGrid lists the cards down columns, and scrolls sideways if even that is too much.
func (m *model) drawLensGrid(cards []card, r rect) []string {
	const narrowest = 26
	t, cursor := m.theme, m.lensCursor(cards)
	columns := max(r.w/narrowest, 1)
	rows := min(ceilDiv(len(cards), columns), r.h)
	first := max(cursor/rows-columns+1, 0) * rows
	shown := cards[first:min(first+rows*columns, len(cards))]
	m.lenses.across = rows
	w := r.w / columns
	lines := make([]string, rows)
	for i, c := range shown {
		name, marker := c.name, " "
		if c.icon == "–" {
			name = t.Muted.Paint(name)
		}
		pen := c.pen
		if c.icon == "✓" {
			pen = t.Muted
		}
		cell := spread(c.pen.Paint(c.icon)+" "+name, pen.Paint(clip(c.brief, 11)), w-2)
		switch hidden := len(cards) - first - len(shown); {
		case m.focus == onLenses && first+i == cursor:
			marker, cell = t.Accent.Paint("▸"), t.Selected.Paint(cell)
		case hidden > 0 && i == len(shown)-1:
			cell = fit(t.Muted.Paint(fmt.Sprintf("… %d more", hidden+1)), w-2)
		}
		lines[i%rows] += marker + cell + " "
		m.lensZone(rect{i / rows * w, r.y + i%rows, w, 1}, c)
	}
	if c := cards[cursor]; m.focus == onLenses {
		facts := []string{c.name + ": " + c.status, c.detail, c.model}
		lines = append(lines, " "+t.Muted.Paint(clip(joinFitting(facts, " · ", far), r.w-2)))
	}
	return lines
}

// lensZone makes a first click choose a card, and a second inspect it.
func (m *model) lensZone(r rect, c card) {
	m.zones = append(m.zones, zone{r, onLenses, func(int) {
		if m.focus == onLenses && m.lenses.name == c.name {
			m.inspect()
		}
		m.lenses.name = c.name
	}})
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
