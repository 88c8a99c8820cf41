package engine

import (
	"fmt"
	"slices"

	"github.com/lensreview/lensreview/internal/model"
	"github.com/lensreview/lensreview/lenses"
	"github.com/lensreview/lensreview/review"
)

const (
	// askAbove is the estimate of input tokens above which a review needs the user's yes, or a budget.
	askAbove = 500_000
	// usualLimit is the largest prompt for a model whose context is not known.
	usualLimit = 100_000
	// bytesPerToken is as in [model.EstimateTokens].
	bytesPerToken = 4

	stageBudget = "budget"
)

// Tokens estimates a prompt's size.
func Tokens(p lenses.Prompt) int { return model.EstimateTokens(p.Shared) + model.EstimateTokens(p.Own) }

// promptLimits knows the largest prompt that each model takes, in estimated tokens.
type promptLimits struct {
	stated  int
	learned map[string]int
}

func newPromptLimits(contextTokens int) promptLimits {
	l := promptLimits{stated: usualLimit, learned: map[string]int{}}
	if contextTokens > 0 {
		l.stated = contextTokens - min(contextTokens/4, 8192) // the rest is for the answer
	}
	return l
}

func (l promptLimits) of(model string) int {
	if learned, ok := l.learned[model]; ok {
		return min(learned, l.stated)
	}
	return l.stated
}

func (l promptLimits) fits(model string, p lenses.Prompt) bool { return Tokens(p) <= l.of(model) }

// learn lowers a model's limit after it refused a task as too large. fits is the provider's limit, or 0 to guess
// one. The limit never falls below the size of a small prompt, in case the provider's figure is wrong.
func (l promptLimits) learn(refused review.Task, fits int) {
	const least, leastGuess = 2000, 3000
	if fits == 0 {
		fits = max(Tokens(refused.Prompt)*3/4, leastGuess)
	}
	l.learned[refused.Model] = min(max(fits, least), l.of(refused.Model))
}

// dispatch sends the tasks that are ready, as far as the user has agreed to pay for them.
func (r *round) dispatch() {
	if r.gateway == nil {
		return // no model is chosen, or a host takes the tasks
	}
	for stopped := true; stopped; {
		r.held = append(slices.DeleteFunc(r.held, func(t review.Task) bool { return !r.run.Live(t) }), r.run.Next()...)
		if r.opts.Proofs.Of != nil && r.skipLenses() {
			continue
		}
		if !r.affordable() || len(r.held) > 0 && !r.canStore() {
			return
		}
		stopped = r.sendHeld()
	}
}

// affordable reports whether the held tasks may go without asking. If not, it asks, or ends the round.
// Most large reviews have been asked about by now. This catches those that the estimate took for smaller.
func (r *round) affordable() bool {
	if r.agreed || r.s.opts.BudgetTokens > 0 {
		return true
	}
	price := r.priceOf(r.held)
	if price.Tokens <= askAbove {
		// At depth quick the router's plan is yet to be priced.
		r.agreed = len(r.held) > 0 && r.held[0].Role != review.RoleRouter
		return true
	}
	if r.phase != Asking {
		r.prices = r.withCheaperDepths(&r.snapshot.Change, price)
	}
	r.phase = Asking
	if !r.opts.Attended {
		r.fail(errTooLarge(r.prices))
	}
	return false
}

// sendHeld sends the held tasks, and reports whether any was split or stopped by the budget, which may have
// readied others. Under a budget, optional lenses wait for what the required ones leave.
func (r *round) sendHeld() (stopped bool) {
	if r.phase == Asking {
		r.phase = Reviewing
	}
	budget, held := r.s.opts.BudgetTokens, r.held
	r.held = nil
	for _, t := range held {
		if budget > 0 && !t.Required && r.awaitsRequired() || r.awaitsScout(t) {
			r.held = append(r.held, t)
		} else if !r.limits.fits(t.Model, t.Prompt) {
			r.run.Split(t, "not sent, since the model has refused a prompt of this size", r.now())
			stopped = true
		} else if err := r.send(t); err != nil {
			r.run.Abandon(t, review.LensCouldNotRun, err.Error())
			if !isDispensable(t) {
				r.run.Setback(stageBudget, fmt.Sprintf("the budget of %d tokens stopped some requests", budget))
			}
			stopped = true
		}
	}
	return stopped
}

func (r *round) awaitsRequired() bool {
	for _, q := range r.requests {
		if q.task.Required && r.run.Live(q.task) {
			return true
		}
	}
	return false
}
