package ui

import (
	"fmt"
	"slices"
	"time"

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
	found                        int
	// lens is nil for the checks.
	lens *review.LensEntry
}

func (m *model) cards() []card {
	var cards []card
	for i := range m.state.Record.Lenses {
		cards = append(cards, m.lensCard(&m.state.Record.Lenses[i]))
	}
	for i := range m.state.Personal.Lenses {
		c := m.lensCard(&m.state.Personal.Lenses[i])
		c.name += " (personal)"
		cards = append(cards, c)
	}
	if len(m.state.Record.Checks) > 0 && len(m.state.Record.Files)+len(cards) > 0 {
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
		set("↻", t.Warn, fmt.Sprintf("%s, in %d s", cause, s), "try "+try+" "+left, fmt.Sprintf("wait %d s", s))
	case e.Status == review.LensRunning:
		set(m.spinner(), t.Accent, "running", "try "+try+" "+left, try+" "+left)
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
			found, c.found = fmt.Sprint(*e.Findings, " found"), *e.Findings
		}
		set("✓", t.Good, "ok  "+found, fmt.Sprintf("try %s %s", try, elapsed(e.ElapsedMS)), found)
		if e.Cached {
			c.detail = "cached"
		}
	case e.Basis == review.NotApplicable:
		set("–", t.Muted, "not applicable", c.reason, "n/a")
	case e.Basis == review.Routed:
		set("–", t.Muted, "routed", c.reason, "routed")
	case e.Status == review.LensSkipped && !e.Required:
		set("–", t.Muted, "skipped", c.reason, "skipped")
	case e.Status == review.LensSkipped:
		set("!", t.Warn, "skipped", c.reason, "skipped")
	case e.Status == review.LensCouldNotRun:
		set("○", t.Muted, "not run", c.reason, "not run")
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
	c := card{name: "checks", icon: "✓", pen: m.theme.Good, found: found, brief: fmt.Sprint(found, " found")}
	c.status = "ok  " + c.brief
	c.detail = fmt.Sprint(statuses[review.CheckRan], " ran")
	c.reason = nonzero(statuses[review.CheckUnavailable], "unavailable")
	if n := len(m.state.Checking); n > 0 {
		c.icon, c.pen, c.status = m.spinner(), m.theme.Accent, fmt.Sprint(n, " running")
	}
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
	case !m.failed(m.review.RetryLens(c.lens.Lens)):
		m.say("Retrying %s", c.name)
	}
}

func elapsed(ms int64) string {
	if ms < 9950 {
		return fmt.Sprintf("%.1f s", float64(ms)/1000)
	}
	return countdown(time.Duration(ms) * time.Millisecond)
}
