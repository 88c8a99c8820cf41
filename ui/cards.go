package ui

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/base/phrase"
	"github.com/lensreview/lensreview/internal/engine"
	"github.com/lensreview/lensreview/review"
	"github.com/lensreview/lensreview/theme"
)

// A card is what the lens pane says about a lens, the verifier or the checks.
type card struct {
	cardStatus
	name, model, reason string
	found               int
	// lens is nil for the checks.
	lens *review.LensEntry
}

type cardStatus struct {
	icon string
	pen  theme.Pen
	// status and detail are the first two lines of a box. short replaces them where there is little room.
	status, detail, short string
}

// makeCards brings the cards up to date with the review's state and with the clock.
func (p *lensPane) makeCards() {
	s := &p.state
	p.cards = nil
	for _, name := range s.Planning {
		p.addLensCard(&review.LensEntry{Lens: name, Status: review.LensQueued}, "")
	}
	for i := range s.Record.Lenses {
		p.addLensCard(&s.Record.Lenses[i], "")
	}
	for i := range s.Personal.Lenses {
		p.addLensCard(&s.Personal.Lenses[i], " (personal)")
	}
	if len(s.Record.Checks) > 0 && len(s.Record.Files)+len(p.cards) > 0 {
		p.cards = append(p.cards, p.checksCard())
	}
	if s.Editor != nil {
		p.addLensCard(s.Editor, "")
	}
	if s.Verifier != nil {
		p.addLensCard(s.Verifier, "")
	}
	if s.Prover != nil {
		p.cards = append(p.cards, p.proverCard(s.Prover))
	}
}

func (p *lensPane) addLensCard(e *review.LensEntry, suffix string) {
	c := card{p.lensStatus(e), safe(e.Lens) + suffix, safe(e.Model), safe(e.Reason), 0, e}
	if e.Findings != nil {
		c.found = *e.Findings
	}
	p.cards = append(p.cards, c)
}

func (p *lensPane) lensStatus(e *review.LensEntry) cardStatus {
	t, reason := p.theme, safe(e.Reason)
	try := fmt.Sprintf("%d/%d", e.Attempt, e.MaxAttempts)
	progress := try + " " + countdown(e.ExpiresAt.Sub(p.Now()))
	wait := slices.IndexFunc(p.state.Waits, func(w engine.Wait) bool { return w.Lens == e.Lens })
	switch {
	case wait >= 0:
		w := p.state.Waits[wait]
		left := fmt.Sprint(secondsLeft(w.Until.Sub(p.Now())), " s")
		return cardStatus{"↻", t.Warn, safe(w.Cause) + ", in " + left, "try " + progress, "wait " + left}
	case e.Status == review.LensRunning:
		status := p.activity(e.Lens)
		if e.Parts > 1 {
			status = fmt.Sprintf("part %d/%d", min(e.PartsDone+1, e.Parts), e.Parts)
		}
		return cardStatus{p.spinner(), t.Accent, status, "try " + progress, progress}
	case e.Status == review.LensQueued:
		return cardStatus{"·", t.Muted, "queued", reason, "queued"}
	case e.Status == review.LensOK && e.Relabeled:
		return cardStatus{"!", t.Warn, "relabeled", "not covered", "relabeled"}
	case e.Status == review.LensOK:
		found, detail := cmp.Or(foundText(e.Findings), "done"), "cached"
		if !e.Cached {
			detail = "try " + try + " " + elapsed(e.ElapsedMS)
		}
		return cardStatus{"✓", t.Good, "ok  " + found, detail, found}
	case e.Basis == review.NotApplicable:
		return cardStatus{"–", t.Muted, "not applicable", reason, "n/a"}
	case e.Basis == review.LeftOut:
		return cardStatus{"–", t.Muted, "left out", "at this depth", "left out"}
	case e.Basis == review.Routed:
		return cardStatus{"–", t.Muted, "routed", reason, "routed"}
	case e.Status == review.LensSkipped && !e.Required:
		return cardStatus{"–", t.Muted, "skipped", reason, "skipped"}
	case e.Status == review.LensSkipped:
		return cardStatus{"!", t.Warn, "skipped", reason, "skipped"}
	case e.Status == review.LensCouldNotRun:
		return cardStatus{"○", t.Muted, "not run", reason, "not run"}
	}
	status := safe(string(e.Status))
	return cardStatus{"✗", t.Bad, status + when(e.Attempt > 0, " "+try), reason, status}
}

// activity says what the model is doing for a lens that is running.
func (p *lensPane) activity(lens string) string {
	at, begun := lists.Find(p.state.Activity, func(at engine.Activity) bool { return at.Lens == lens })
	switch {
	case !begun:
		return "running"
	case at.Writing:
		return "writing " + phrase.Thousands(at.Tokens)
	case at.Tokens > 0:
		return "thinking " + phrase.Thousands(at.Tokens)
	case at.Lookups > 0:
		return phrase.Count(at.Lookups, "look-up")
	}
	return "thinking"
}

func (p *lensPane) checksCard() card {
	c := card{name: "checks"}
	statuses := map[review.CheckStatus]int{}
	for _, check := range p.state.Record.Checks {
		statuses[check.Status]++
		if check.Findings != nil {
			c.found += *check.Findings
		}
	}
	found := foundText(&c.found)
	detail := fmt.Sprint(statuses[review.CheckRan], " ran")
	c.reason = nonzero(statuses[review.CheckUnavailable], "unavailable")
	if c.reason != "" {
		c.model = detail // the checks have no model, so the count moves down to that line
		detail = c.reason
	}
	switch failed := nonzero(statuses[review.CheckFailed]+statuses[review.CheckExpired], "failed"); {
	case failed != "":
		c.cardStatus = cardStatus{"✗", p.theme.Bad, failed, detail, failed}
	case len(p.state.Checking) > 0:
		running := fmt.Sprint(len(p.state.Checking), " running")
		c.cardStatus = cardStatus{p.spinner(), p.theme.Accent, running, detail, found}
	default:
		c.cardStatus = cardStatus{"✓", p.theme.Good, "ok  " + found, detail, found}
	}
	return c
}

// foundText returns a count of findings as "3 found", or "" if there is no count.
func foundText(n *int) string {
	if n == nil {
		return ""
	}
	return fmt.Sprint(*n, " found")
}

func elapsed(ms int64) string {
	if ms < 9950 {
		return fmt.Sprintf("%.1f s", float64(ms)/1000)
	}
	return countdown(time.Duration(ms) * time.Millisecond)
}
