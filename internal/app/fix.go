package app

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/lensreview/lensreview/internal/base/hint"
	"github.com/lensreview/lensreview/internal/base/phrase"
	"github.com/lensreview/lensreview/internal/code"
	"github.com/lensreview/lensreview/internal/engine"
	"github.com/lensreview/lensreview/internal/fix"
	"github.com/lensreview/lensreview/review"
)

// Fixer returns a fixer for the change's working tree. It has no model.
func (c Change) Fixer() *fix.Fixer {
	fx := &fix.Fixer{Workspace: c.Workspace, Checks: c.Checks, Ask: c.env.Consent, Language: c.env.Language()}
	fx.Trials = new(c.env.proofOptions())
	fx.Servers = func() (*code.Servers, error) { return c.env.codeServers(c.Root(), fx.Ask) }
	return fx
}

// Fix proposes fixes for the findings with some ids, or with no ids for the accepted ones. It tells the user what
// the model used.
func (c Change) Fix(ctx context.Context, ids []string) (p fix.Proposal, err error) {
	client, ladder, err := c.env.Connect()
	if err != nil {
		return p, err
	}
	record, findings, err := c.findings(ctx, ids)
	if err != nil {
		return p, err
	}
	fx := c.Fixer()
	gateway := engine.NewGateway(client, c.Options())
	if client != nil {
		fx.Asker, fx.Model = gateway, c.modelFor("fixer", ladder)
	}
	p, err = fx.Propose(ctx, record, findings)
	if u := gateway.Usage(); u.Requests > 0 {
		c.env.Warn(fmt.Sprintf("the fixer used %s and %d tokens", phrase.Count(u.Requests, "request"),
			u.InputTokens+u.OutputTokens))
	}
	return p, err
}

// findings returns those with some ids, or with no ids the accepted ones, and their record. It looks in the latest
// review, and then among the findings of the checks, which are not stored.
func (c Change) findings(ctx context.Context, ids []string) (*review.Record, []review.Finding, error) {
	record, err := c.Store.Latest()
	if err != nil {
		return nil, nil, err
	}
	findings, err := findingsOf(record, ids)
	if record == nil || err != nil {
		record = new(review.Record)
		if *record, _, err = c.Check(ctx); err == nil {
			findings, err = findingsOf(record, ids)
		}
	}
	return record, findings, err
}

// findingsOf returns the findings that have the ids, or with no ids the accepted ones. The record may be nil.
func findingsOf(record *review.Record, ids []string) (findings []review.Finding, _ error) {
	all := slices.Clone(cmp.Or(record, &review.Record{}).Findings)
	if len(ids) == 0 {
		return slices.DeleteFunc(all, func(f review.Finding) bool { return f.Triage.State != review.Accepted }), nil
	}
	for _, id := range ids {
		i := slices.IndexFunc(all, func(f review.Finding) bool { return f.Has(id) })
		if i < 0 {
			return nil, hint.With(fmt.Errorf("there is no finding %q", id),
				"lensreview show and lensreview check list the ids; nothing was changed")
		}
		findings = append(findings, all[i])
	}
	return findings, nil
}
