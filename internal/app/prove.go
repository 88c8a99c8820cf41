package app

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/lensreview/lensreview/internal/base/hint"
	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/base/phrase"
	"github.com/lensreview/lensreview/internal/engine"
	"github.com/lensreview/lensreview/internal/prove"
	"github.com/lensreview/lensreview/review"
)

// proofOptions say how a model's tests may run. That a pull request is the user's own is no consent to those.
func (e *Env) proofOptions() prove.Options {
	opts := e.Review.Proofs.Options
	opts.RunChecks, opts.Ask, opts.Timeout = e.Checks.RunChecks, e.Consent, e.Review.Timeout
	return opts
}

// Prove has tests written for the findings of the latest review that have some ids, or with no ids for the serious
// ones. It returns those findings as they then are, and tells the user what the model used.
func (c Change) Prove(ctx context.Context, ids []string) ([]review.Finding, error) {
	record, err := c.Record(ctx)
	if err != nil {
		return nil, err
	}
	wanted, err := findingsOf(record, ids)
	if len(ids) == 0 {
		wanted = lists.Filter(record.Findings, func(f review.Finding) bool { return engine.IsSerious(&f) })
	}
	if err != nil || len(wanted) == 0 {
		return nil, err
	}
	snapshot := c.SnapshotOf(ctx, record)
	if snapshot == nil {
		return nil, hint.With(errors.New("the latest review is not of the files as they are now"),
			"review them again, with --prove")
	}
	if client, _, err := c.env.Connect(); client == nil {
		return nil, errors.Join(err, engine.ErrNeedsModel)
	}
	c.Target, c.Checks.Sources = snapshot.Target, nil
	opts := c.Options()
	opts.Depth, opts.Proofs.Serious, opts.Proofs.IDs, opts.Proofs.Of = record.Depth, len(ids) == 0, ids, record
	after, err := c.env.Outcome(c.env.Run(ctx, opts))
	if err != nil {
		return nil, err
	}
	if before, u := record.Usage, after.Usage; u.Requests > before.Requests {
		c.env.Warn(fmt.Sprintf("the proofs used %s and %d tokens", phrase.Count(u.Requests-before.Requests, "request"),
			u.InputTokens+u.OutputTokens-before.InputTokens-before.OutputTokens))
	}
	if ctx.Err() != nil {
		return nil, errors.New("stopped; the proofs that had ended are kept")
	}
	all := slices.Concat(after.Findings, lists.Map(after.Deferred, func(d review.Deferred) review.Finding {
		return d.Finding
	}))
	return lists.Filter(all, func(f review.Finding) bool {
		return slices.ContainsFunc(wanted, func(w review.Finding) bool { return f.Has(w.ID) })
	}), nil
}
