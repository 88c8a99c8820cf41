package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lensreview/lensreview/internal/agent/events"
	"github.com/lensreview/lensreview/internal/app"
	"github.com/lensreview/lensreview/internal/base/hint"
	"github.com/lensreview/lensreview/internal/engine"
	"github.com/lensreview/lensreview/internal/forge"
	"github.com/lensreview/lensreview/internal/git/capture"
	"github.com/lensreview/lensreview/internal/report"
	"github.com/lensreview/lensreview/internal/workspace"
)

func reviewCommand(c *call) *cobra.Command {
	open := func(t workspace.Target) (app.Change, error) { return c.env.OpenReview(c.ctx, t, c.preview) }
	cmd := c.onChange("lensreview [PATH...]", "Review the local change with checks and model lenses",
		cobra.ArbitraryArgs, open, func(change app.Change) error { return runReview(c, change.Options(), nil) },
		reviewFlags)
	cmd.Long = `Review the local change: the branch's commits, staged and unstaged edits, and new files.
On a terminal this opens the workbench; anywhere else it prints a report.

Exit codes: 0 passed, 1 findings, 2 could not run, 3 incomplete.`
	cmd.Flags().BoolVar(&c.preview, "preview", false, "try the working tree's lenses and policy; nothing is recorded")
	insteadIf(cmd, "mcp", "the same as lensreview mcp", c.serveMCP)
	run := cmd.RunE
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		err := run(cmd, args)
		if errors.Is(err, capture.ErrUnknownPath) || errors.Is(err, capture.ErrNoRepository) {
			return mistyped(cmd, args, err)
		}
		return err
	}
	return cmd
}

// pullRequest is a pull request under review.
type pullRequest struct {
	*forge.PullRequest
	// post is --post, and onScreen says that the workbench shows its notices.
	post, onScreen bool
}

func prCommand(c *call) *cobra.Command {
	var pr pullRequest
	var kind string
	notify := func(line string) {
		if !pr.onScreen {
			c.warn(line)
		}
	}
	run := func() (err error) {
		if pr.post && (c.preview || c.dryRun) {
			return c.misuse("--post cannot go with --preview or --dry-run, which post nothing")
		}
		pr.PullRequest, err = c.env.OpenPullRequest(c.ctx, strings.Join(c.args, ""), kind, notify)
		if err != nil {
			return err
		}
		opts, err := c.env.PullRequestOptions(c.ctx, pr.PullRequest, c.preview)
		if err != nil {
			return err
		}
		pr.Gate = c.floor(opts.Workspace)
		return runReview(c, opts, &pr)
	}
	cmd := c.command("pr [NUMBER|URL]", "Review a pull request on GitHub, GitLab or Gitea, without checking it out",
		cobra.MaximumNArgs(1), run, reviewFlags)
	cmd.Flags().StringVar(&kind, "forge", "",
		"the remote's host is this `FORGE`, and may be sent its token: github, gitlab or gitea")
	cmd.Flags().BoolVar(&pr.post, "post", false, "post the review when it ends, with no workbench")
	cmd.Flags().BoolVar(&c.preview, "preview", false,
		"try the working tree's lenses on a pull request of your own; nothing is recorded")
	return cmd
}

// runReview reviews on the workbench, or else prints a report. pr is nil for a local change.
func runReview(c *call, opts engine.Options, pr *pullRequest) error {
	w := opts.Workspace
	stream, err := openEvents(c, w)
	if err != nil {
		return err
	}
	if stream != nil {
		defer closeEvents(c, stream)
		opts.Observe = func(state engine.State) {
			if state.Phase == engine.Reviewing || state.Phase == engine.Done {
				stream.Send(events.Update{
					Record: state.Record, Provisional: state.Phase != engine.Done, Touches: w.Store.Touches(),
				})
			}
		}
	}
	if c.eventsFile == "-" { // the report makes way for the events
		c.stdout = c.stderr
		c.format = cmp.Or(c.format, "text")
	}
	switch {
	case c.dryRun:
		return dryRun(c, opts)
	case wantsWorkbench(c) && (pr == nil || !pr.post):
		opts.Attended = true
		return runWorkbench(c, opts, pr, nil)
	}
	opts.IsSeen = isTerminal(c.stdout.file) && !c.env.IsAgent
	state := c.env.Run(c.ctx, opts)
	record, err := c.env.Outcome(state)
	if err != nil {
		return err
	}
	if pr != nil {
		for _, line := range pr.Conflicts(record, state.Change) {
			c.warn(line)
		}
		if pr.post {
			outcome, err := pr.Post(c.ctx, record, state.Change, forge.Choice{})
			if err != nil {
				outcome = "not posted: " + hint.Sentence(err)
			}
			c.tell(outcome)
		}
	}
	unrecorded := report.Personal(state.Personal)
	if state.Preview != nil {
		unrecorded = report.Matches(state.Preview.Matches) + unrecorded
	}
	if c.format.isText() {
		c.print(unrecorded)
	} else {
		fmt.Fprint(c.stderr, unrecorded)
	}
	c.printRecord(w, record)
	return nil
}
