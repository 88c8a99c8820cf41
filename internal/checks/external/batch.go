package external

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/lensreview/lensreview/internal/checks/builtin"
	"github.com/lensreview/lensreview/internal/checks/consent"
	"github.com/lensreview/lensreview/review"
)

const (
	defaultDeadline = 2 * time.Minute
	unfinished      = "the review was stopped before it finished"
)

// Batch is a group of checks that start together.
type Batch struct {
	input  *Input
	checks []PlannedCheck
}

// Running returns the names of the checks that will start a program.
func (b Batch) Running() (tools []string) {
	for _, c := range b.checks {
		if c.Run != nil {
			tools = append(tools, c.Tool)
		}
	}
	return tools
}

// Unfinished returns the placeholder results that a record shows until the checks report.
func (b Batch) Unfinished() []review.CheckResult { return b.skipped(unfinished) }

// Withheld returns the results that a record shows when the user has not agreed to run the checks.
func (b Batch) Withheld() []review.CheckResult {
	reason := consent.ErrWithheld.Error() + "; " + consent.Remedy
	if len(b.checks) > 0 && b.input.mayOfferSandbox() {
		reason += "; " + sandboxOffer
	}
	return b.skipped(reason)
}

func (b Batch) skipped(reason string) (results []review.CheckResult) {
	for _, c := range b.checks {
		results = append(results,
			builtin.Ended(c.Tool, cmp.Or(c.Status, review.CheckSkipped), cmp.Or(c.Reason, reason)))
	}
	return results
}

// Run runs the checks in parallel, and calls report, from any goroutine, as each one ends. The notices name the files
// that the checks left in the working tree.
func (b Batch) Run(ctx context.Context, report func(review.CheckResult)) (notices []string) {
	return b.run(ctx, func(_ int, result review.CheckResult) { report(result) })
}

func (b Batch) run(ctx context.Context, report func(int, review.CheckResult)) (notices []string) {
	if len(b.Running()) == 0 {
		return nil
	}
	s := b.input
	workDir, err := openWorkDir(ctx, s.Workspace, s.Target, s.Snapshot)
	var running sync.WaitGroup
	for i, c := range b.checks {
		switch {
		case c.Run == nil:
		case err != nil:
			report(i, builtin.Ended(c.Tool, review.CheckFailed, "there is no folder to run it in: "+err.Error()))
		default:
			running.Go(func() { report(i, builtin.LimitSize(c.run(ctx, workDir))) })
		}
	}
	running.Wait()
	if err != nil {
		return nil
	}
	notices, err = workDir.Close(ctx)
	if err != nil {
		notices = append(notices, "cannot tidy up after the checks: "+err.Error())
	}
	return notices
}

func (c PlannedCheck) run(ctx context.Context, workDir *WorkDir) (result review.CheckResult) {
	defer builtin.RecoverInto(&result, c.Tool)
	deadline := cmp.Or(c.Deadline, defaultDeadline)
	timed, cancel := context.WithTimeout(ctx, deadline)
	defer cancel()
	result, err := c.Run(timed, workDir)
	switch {
	case ctx.Err() != nil:
		return builtin.Ended(c.Tool, review.CheckSkipped, unfinished)
	case timed.Err() != nil, errors.Is(err, context.DeadlineExceeded):
		return builtin.Ended(c.Tool, review.CheckExpired, fmt.Sprintf("no answer within %s", deadline))
	case err != nil:
		result.Status = review.CheckFailed
		result.Reason = err.Error()
	}
	result.Tool = c.Tool
	result.Status = cmp.Or(result.Status, review.CheckRan)
	return result
}
