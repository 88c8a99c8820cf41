package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/lensreview/lensreview/internal/app"
	"github.com/lensreview/lensreview/internal/report"
	"github.com/lensreview/lensreview/internal/workspace"
	"github.com/lensreview/lensreview/review"
)

// proofs is what prove prints as JSON.
type proofs struct {
	Findings []review.Finding `json:"findings"`
}

func proveCommand(c *call) *cobra.Command {
	open := func(t workspace.Target) (app.Change, error) { return c.env.OpenReview(c.ctx, t, false) }
	run := func(change app.Change) error {
		findings, err := change.Prove(c.ctx, typedIDs(c.args))
		if err != nil {
			return err
		}
		c.exitIf(slices.ContainsFunc(findings, func(f review.Finding) bool {
			return f.Proof == nil || f.Proof.Outcome == review.CouldNotRun
		}), report.ExitIncomplete)
		if c.json {
			return printJSON(c, proofs{append([]review.Finding{}, findings...)}, nil)
		}
		c.print(report.Proofs(findings))
		return nil
	}
	return c.onChange("prove [ID...]", "Have a test written for some findings, or for the serious ones, and run it",
		cobra.ArbitraryArgs, open, run, modelFlags, timeoutFlag, languageFlag, budgetFlag, noCacheFlag, runChecksFlag,
		jsonFlag)
}
