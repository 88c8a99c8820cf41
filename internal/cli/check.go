package cli

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/lensreview/lensreview/internal/agent/events"
	"github.com/lensreview/lensreview/internal/app"
	"github.com/lensreview/lensreview/internal/base/hint"
	"github.com/lensreview/lensreview/internal/checks/consent"
	"github.com/lensreview/lensreview/internal/report"
	"github.com/lensreview/lensreview/internal/store"
	"github.com/lensreview/lensreview/review"
)

func checkCommand(c *call) *cobra.Command {
	run := func(change app.Change) error {
		if c.target.Scan && c.target.Named() {
			return c.misuse("--scan reads the working tree, and takes no way of naming a change")
		}
		record, notices, err := change.Check(c.ctx)
		if err != nil {
			return err
		}
		for _, notice := range notices {
			c.warn(notice)
		}
		c.printRecord(change.Workspace, &record)
		return nil
	}
	cmd := c.onChange("check [PATH...]", "Run the deterministic checks alone; exit 1 on a blocking or HIGH finding",
		cobra.ArbitraryArgs, c.env.Open, run, recordFlags, checkFlags)
	cmd.Flags().BoolVar(&c.env.Checks.All, "all", false, "also report what was in the changed files before")
	cmd.Flags().BoolVar(&c.target.Scan, "scan", false, "check every file, changed or not")
	return cmd
}

func watchCommand(c *call) *cobra.Command {
	const usualBudget = 500_000
	var withReviews bool
	var still time.Duration
	run := func(change app.Change) (err error) {
		var reviewing app.Reviewing
		if withReviews {
			reviewing = app.Reviewing{
				Still: max(still, time.Millisecond), Budget: cmp.Or(c.env.Review.BudgetTokens, usualBudget),
			}
			if change, err = change.WithLenses(c.ctx, false); err != nil {
				return err
			}
		}
		if change.Target.Fixed() {
			return hint.With(errors.New("a commit or a diff does not change, so there is nothing to watch"),
				"run lensreview check on it")
		}
		stream, err := openEvents(c, change.Workspace)
		if err != nil {
			return err
		}
		if stream != nil {
			defer closeEvents(c, stream)
		}
		ctx, cancel := context.WithCancel(c.ctx)
		defer cancel()
		if c.eventsFile == "-" { // the watch ends when nobody reads it
			go func() {
				<-stream.Ended()
				cancel()
			}()
		}
		return change.Watch(ctx, reviewing, func(record review.Record, touches []store.Touch) error {
			if stream != nil {
				stream.Send(events.Update{Record: record, Touches: touches})
			}
			if c.eventsFile == "-" {
				return nil
			}
			if isTerminal(c.stdout.file) {
				c.print("\x1b[H\x1b[2J")
			}
			c.print(report.Text(&record, report.Gate{}))
			return c.unprinted
		})
	}
	cmd := c.onChange("watch [PATH...]", "Run the checks again whenever the files change", cobra.ArbitraryArgs,
		c.env.Open, run, checkFlags, eventsFlag, effortFlags)
	cmd.Flags().BoolVar(&withReviews, "review", false,
		"also review when the files are still, within --budget-tokens in all (default 500000)")
	cmd.Flags().DurationVar(&still, "still", 5*time.Second, "review once the files are unchanged for this `TIME`")
	return cmd
}

func consentCommand(c *call) *cobra.Command {
	var forget bool
	run := func(change app.Change) error {
		if forget {
			return c.sayUnless(consent.Forget(change.Workspace), "Forgotten: you will be asked again.")
		}
		q, err := change.Question(c.ctx)
		switch {
		case err != nil || q == nil:
			return c.sayUnless(err, "Nothing is waiting for consent.")
		case !c.canAsk():
			err := errors.New("consent is asked for only on a terminal: " + strings.Join(q.Commands, ", "))
			return hint.With(err, "run this on one, or pass --run-checks to each command")
		case c.env.Consent(q):
			c.say("Agreed. Take it back with lensreview consent --forget.")
		}
		return nil
	}
	cmd := c.onChange("consent", "Agree to the programs that run this repository's code, or take that back",
		cobra.NoArgs, c.env.Open, run)
	cmd.Flags().BoolVar(&forget, "forget", false, "drop every answer that was given in this repository")
	return cmd
}
