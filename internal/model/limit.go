package model

import (
	"cmp"
	"fmt"
	"sync"
	"time"
)

// usageLimitPhrases are those of an allowance that is used up for hours or days, which no retry can outwait.
func usageLimitPhrases() []string {
	return []string{
		"usage limit", "usage_limit", "hit your limit", "session limit", "weekly limit", "spend limit", "spend_limit",
		"daily quota", "per day", "perday", "per-day", "exhausted your capacity", "terminalquotaerror",
		"daily limit", "monthly limit", "monthly quota", "per month", "key limit exceeded", "budget_exceeded",
		"budget has been exceeded",
	}
}

// usageLimit returns the error for an allowance that is used up. said is what the provider reported, and resets is
// zero if no time was given apart from that.
func usageLimit(said error, resets time.Time) *FatalError {
	name := "a usage limit was reached"
	if !resets.IsZero() {
		name += ", which resets at " + resets.UTC().Format("2006-01-02 15:04 MST")
	}
	return &FatalError{
		Err: fmt.Errorf("%s: %w", name, said), summary: name,
		remedy: "review again once it has reset, which asks only for what is missing; or choose another provider",
	}
}

// usedUp returns the failure for a usage limit, with its end in any of the ways that providers say it.
func (c errorResponse) usedUp(err error) *transient {
	t := c.transient(&transient{error: err, usedUp: true})
	if t.after > 0 && t.after <= time.Minute {
		if c.header.Get("Retry-After") != "" {
			return c.rateLimited(err) // the message only mentions a longer allowance, or that one is nearly back
		}
		t.after = 0 // Gemini's body gives some seconds even for a daily quota
	}
	for _, unit := range []string{"Requests", "Tokens"} {
		if c.header.Get("X-Ratelimit-Remaining-"+unit) == "0" {
			wait, _ := time.ParseDuration(c.header.Get("X-Ratelimit-Reset-" + unit))
			t.after = max(t.after, wait)
		}
		if c.header.Get("Anthropic-Ratelimit-"+unit+"-Remaining") == "0" && t.until.IsZero() {
			t.until, _ = time.Parse(time.RFC3339, c.header.Get("Anthropic-Ratelimit-"+unit+"-Reset"))
		}
	}
	stamp := cmp.Or(
		number(c.header.Get("Anthropic-Ratelimit-Unified-Reset"), `^(\d{10})$`),
		number(c.header.Get("X-Ratelimit-Reset"), `^(\d{10})(?:\d{3})?$`),
		number(c.body, `(?i)"(?:resets_?at|x-ratelimit-reset)": ?"?(\d{10})(?:\d{3})?\b`),
	)
	if stamp > 0 {
		t.until = time.Unix(int64(stamp), 0)
	}
	return t
}

func (c errorResponse) rateLimited(err error) *transient {
	return c.transient(&transient{error: err, cause: "rate limited", busy: true, limited: true})
}

// stops passes a fatal error on to the requests that were waiting for their turn when it came, so that they are not
// sent only to meet it too. A request that is made afterwards, such as a retry of the user's, is sent.
type stops struct {
	mu      sync.Mutex
	byModel map[string]*FatalError
}

func (s *stops) newest(model string) *FatalError {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.byModel[model]
}

func (s *stops) add(model string, err *FatalError) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.byModel[model] = err
}
