package engine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lensreview/lensreview/internal/base/hint"
	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/base/phrase"
	"github.com/lensreview/lensreview/review"
)

// Price is what the first requests of a review would cost at some depth.
type Price struct {
	Depth  review.Depth
	Tokens int
	// USD is 0 if the user has given no price for the model.
	USD float64
}

func (p Price) String() string {
	text := fmt.Sprintf("about %s tokens", phrase.Thousands(p.Tokens))
	if p.USD > 0 {
		text += fmt.Sprintf(" ($%.2f)", max(p.USD, 0.01))
	}
	return text
}

func (p *plan) add(price *Price, model string, tokens int) {
	price.Tokens += tokens
	price.USD += float64(tokens) * p.inputPrices[model] / 1e6
}

func (p *plan) priceOf(tasks []review.Task) Price {
	price := Price{Depth: p.rules.Depth}
	for _, t := range tasks {
		p.add(&price, t.Model, Tokens(t.Prompt))
	}
	return price
}

// estimate prices a depth without building its prompts. It returns false for options that make no sense.
func (p *plan) estimate(change *review.Change, depth review.Depth) (price Price, ok bool) {
	rules := p.rules
	rules.Depth, price.Depth = depth, depth
	bytes, err := review.EstimateInput(change, rules)
	for name, n := range bytes {
		p.add(&price, name, n/bytesPerToken)
	}
	return price, err == nil
}

// mayBeLarge reports whether a review would need the user's yes if each of so many lenses read all of the change.
func mayBeLarge(change *review.Change, lenses int) bool {
	const perLine = 8 // its number and its marker
	bytes, lines := readableSize(change)
	return (bytes+lines*perLine)*lenses/bytesPerToken > askAbove
}

func (p *plan) askIfLarge(change *review.Change, ask func([]Price) error) error {
	if own, ok := p.estimate(change, p.rules.Depth); ok && own.Tokens > askAbove {
		return ask(p.withCheaperDepths(change, own))
	}
	return nil
}

// withCheaperDepths returns the review's own price, and then those of the lower depths that would cost less.
func (p *plan) withCheaperDepths(change *review.Change, own Price) []Price {
	prices := []Price{own}
	depths := []review.Depth{review.DepthFull, review.DepthStandard, review.DepthQuick}
	for _, depth := range depths[slices.Index(depths, own.Depth)+1:] {
		if price, ok := p.estimate(change, depth); ok && price.Tokens < own.Tokens {
			prices = append(prices, price)
		}
	}
	return prices
}

// awaitYes asks about a large review that is not yet planned, and waits for the answer. It takes the lock itself.
func (r *round) awaitYes(prices []Price) error {
	if !r.opts.Attended {
		return errTooLarge(prices)
	}
	r.update(func() {
		r.phase, r.prices = Asking, prices
		r.publish()
	})
	select {
	case <-r.yes:
		return nil
	case <-r.ctx.Done():
		return r.ctx.Err()
	}
}

// errTooLarge is the error of a large review that nobody can be asked about. prices starts with its own.
func errTooLarge(prices []Price) error {
	ways := lists.Map(prices[1:], func(p Price) string { return fmt.Sprintf("--depth %s starts with %s", p.Depth, p) })
	return hint.With(fmt.Errorf("this review would send about %d input tokens, and above %d it needs a budget",
		prices[0].Tokens, askAbove),
		"give one with --budget-tokens, or send less: "+strings.Join(append(ways, "or name --lens, or some paths"),
			"; "))
}

// Proceed is the user's answer in phase [Asking]: the depth of one of the state's prices.
func (s *Session) Proceed(depth review.Depth) {
	s.mu.Lock()
	r := s.round
	isOwn := r.phase == Asking && depth == r.prices[0].Depth
	isOther := r.phase == Asking && !isOwn
	switch {
	case isOwn && r.run == nil:
		r.agreed, r.phase = true, Checking
		close(r.yes)
		r.publish()
	case isOwn:
		r.agreed = true
		r.step()
	case isOther:
		s.next.Depth = depth
		s.isAgreed = true
	}
	s.mu.Unlock()
	if isOther {
		s.Again()
	}
}
