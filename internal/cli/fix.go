package cli

import (
	"github.com/spf13/cobra"

	"github.com/lensreview/lensreview/internal/base/visible"
	"github.com/lensreview/lensreview/internal/checks/external"
	"github.com/lensreview/lensreview/internal/fix"
	"github.com/lensreview/lensreview/internal/report"
	"github.com/lensreview/lensreview/internal/workspace"
)

func fixCommand(c *call) *cobra.Command {
	var write, undo, auto, format, agent, keepTest bool
	var rounds int
	run := func() error {
		switch isRepeated := c.cmd.Flags().Changed("rounds"); {
		case isRepeated && (!agent || rounds < 1):
			return c.misuse("--rounds goes with --agent, and must be above 0")
		case agent && (undo || auto || format):
			return c.misuse("--agent cannot go with --undo, --auto or --format-code")
		case keepTest && (agent || undo || auto || format):
			return c.misuse("--keep-test cannot go with --agent, --undo, --auto or --format-code")
		case agent:
			return sendToAgent(c, rounds)
		}
		if len(c.args) > 0 && (undo || auto || format) || undo && (auto || format) || auto && format {
			return c.misuse("give ids, --undo, --auto or --format-code, and only one of them")
		}
		change, err := c.env.Open(c.target)
		if err != nil {
			return err
		}
		var p fix.Proposal
		switch {
		case undo:
			return undoFix(c, change.Workspace)
		case auto:
			p, err = change.Fixer().Auto(c.ctx, c.target)
		case format:
			p, err = change.Fixer().Format(c.ctx, c.target, external.AnyFormatters)
		default:
			p, err = change.Fix(c.ctx, typedIDs(c.args))
			if err == nil && len(c.args) == 0 && len(p.Plan) == 0 && len(p.Left) == 0 {
				c.warn("with no id, fix takes the accepted findings; accept one, or name it: lensreview fix ID")
			}
		}
		if err != nil {
			return err
		}
		if keepTest {
			p = p.WithTests()
		}
		c.exitIf(len(p.Left) > 0 && !auto, report.ExitFindings)
		return showFix(c, change.Workspace, p, write)
	}
	cmd := c.command("fix [ID...]",
		"Show the fixes for some findings, or for the accepted ones; exit 1 if one has none",
		cobra.ArbitraryArgs, run, effortFlags, runChecksFlag, jsonFlag, failOnFlag)
	f := cmd.Flags()
	f.BoolVar(&write, "write", false, "make the edits")
	f.BoolVar(&keepTest, "keep-test", false, "also add the test of each proved finding to the repository")
	f.BoolVar(&agent, "agent", false, "send them to your agent_command instead, and review again when it ends")
	f.IntVar(&rounds, "rounds", 0, "with --agent, also send what fails the gate, and repeat up to `N` times")
	f.BoolVar(&undo, "undo", false, "take back the last edits that were made")
	f.BoolVar(&auto, "auto", false, "use up to 5 quick fixes of language servers, where there is no choice")
	f.BoolVar(&format, "format-code", false, "format the changed lines")
	return cmd
}

func showFix(c *call, w *workspace.Workspace, p fix.Proposal, write bool) error {
	for _, left := range p.Left {
		c.warn(left.String())
	}
	for _, tried := range p.Tried {
		c.warn(tried)
	}
	last := "Nothing was written; add --write."
	if len(p.Tests) > 0 {
		last = "Nothing was written; add --write, and --keep-test to add the test too."
	}
	if len(p.Plan) == 0 {
		last = "There is nothing to change."
	} else if write {
		if err := p.Write(w); err != nil {
			return err
		}
		last = "Written. Take it back with lensreview fix --undo."
	}
	diff := p.Plan.Diff(w.Masker())
	if c.json {
		return printJSON(c, fixed{diff, write && len(p.Plan) > 0, append([]fix.Unfixed{}, p.Left...), p.Tried}, nil)
	}
	c.print(visible.Text(diff) + last + "\n")
	return nil
}

type fixed struct {
	Diff    string        `json:"diff"`
	Written bool          `json:"written"`
	Left    []fix.Unfixed `json:"left"`
	Tried   []string      `json:"tried,omitempty"`
}

func undoFix(c *call, w *workspace.Workspace) error {
	back, err := fix.Undo(w)
	if err != nil {
		return err
	}
	if c.json {
		return printJSON(c, fixed{back.Diff(w.Masker()), true, []fix.Unfixed{}, nil}, nil)
	}
	for _, f := range back {
		c.say("Restored " + f.Path)
	}
	return nil
}
