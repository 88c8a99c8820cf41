package engine

import (
	"errors"
	"slices"

	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/checks/external"
	"github.com/lensreview/lensreview/review"
)

// slowChecks is the progress of a round's outside programs.
type slowChecks struct {
	// batches counts those under way, and ended the others. running names the tools that have not reported.
	batches, ended int
	running        []string
}

func (r *round) startBatch(b external.Batch) {
	r.run.Checked(b.Unfinished()...)
	if len(b.Running()) == 0 {
		return
	}
	r.checks.batches++
	r.checks.running = slices.Concat(r.checks.running, b.Running())
	r.spawn(func() {
		notices := b.Run(r.ctx, func(result review.CheckResult) {
			r.update(func() {
				r.checks.running = lists.Without(r.checks.running, func(tool string) bool {
					return tool == result.Tool
				})
				r.run.Checked(result)
				r.step()
			})
		})
		r.update(func() {
			for _, notice := range notices {
				r.say(notice)
			}
			r.checks.batches--
			r.checks.ended++
			r.step()
		})
	})
}

// idle reports whether every lens, check and proof has ended.
func (r *round) idle() bool { return r.run.Done() && r.checks.batches == 0 && !r.proofs.isBusy() }

// Consent is the user's answer to [State.Consent]. It is kept for later reviews, and a yes starts the checks that
// waited.
func (s *Session) Consent(yes bool) (State, error) {
	return s.act(func(r *round) error {
		plan := &r.slow
		if plan.Question == nil {
			return errors.New("no check is waiting for consent")
		}
		if err := plan.Question.Answer(yes); err != nil {
			return err
		}
		if yes {
			plan.Question = nil
			r.startBatch(plan.Held)
		} else {
			refused := *plan.Question
			refused.Refused = true
			plan.Question = &refused
		}
		r.step()
		return nil
	})
}
