package cli

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/lensreview/lensreview/internal/app"
	"github.com/lensreview/lensreview/internal/base/hint"
	"github.com/lensreview/lensreview/internal/receipt"
	"github.com/lensreview/lensreview/internal/report"
	"github.com/lensreview/lensreview/review"
)

func triageCommand(c *call) *cobra.Command {
	var reason, note string
	var remember bool
	noteFlag := func(_ *call, f *pflag.FlagSet) {
		f.StringVar(&note, "note", "", "say how it is to be fixed, in `TEXT` for the fixer and for your agent")
	}
	rememberFlag := func(_ *call, f *pflag.FlagSet) {
		f.BoolVar(&remember, "remember", false, "tell later reviews of related code the reason")
	}
	reasonFlag := func(_ *call, f *pflag.FlagSet) {
		f.StringVar(&reason, "reason", "", "say why, in `TEXT` that the record keeps")
	}
	decide := func(change app.Change) error {
		state := receipt.Verbs()[c.cmd.Name()]
		record, decisions, err := change.Decide(c.ctx, typedIDs(c.args), change.Triage(state, reason, note), remember)
		if errors.Is(err, review.ErrReasonNeeded) {
			return hint.With(err, `add --reason "why it is not a problem"; nothing was changed`)
		}
		if err != nil {
			return err
		}
		if c.json {
			return printJSON(c, decided{record.Verdict, decisions}, nil)
		}
		for _, d := range decisions {
			c.say(string(state) + "  " + report.Summary(&d))
		}
		sayStanding(c, change, record)
		return nil
	}
	waive := func(change app.Change) error {
		if err := change.UsersOnly("changing a waiver"); err != nil {
			return err
		}
		state, outcome := review.Dismissed, "waived"
		if c.cmd.Name() == "unwaive" {
			state, outcome = review.Open, "no longer waived"
		} else if strings.TrimSpace(reason) == "" {
			return hint.With(errors.New("a waiver needs a reason"), `add --reason "why it can be trusted unread"`)
		}
		triage := change.Triage(state, reason, "")
		waivers, record, err := receipt.Waive(c.ctx, change.Workspace, change.Target, c.args, triage)
		for _, waiver := range waivers {
			c.say(outcome + "  " + waiver.Path)
		}
		if record != nil {
			sayStanding(c, change, record)
		}
		return err
	}
	verb := func(use, short string, run func(app.Change) error, groups ...flagGroup) *cobra.Command {
		return c.onChange(use, short, cobra.MinimumNArgs(1), c.env.OpenRecords, run, groups...)
	}
	return group("triage", "Accept, dismiss or reopen findings by id, or waive files that cannot be read",
		verb("accept ID...", "Mark findings as real; they count until they are fixed", decide, reasonFlag, noteFlag,
			jsonFlag),
		verb("dismiss ID...", "Stop findings from counting; HIGH, CRITICAL and blocking ones need --reason", decide,
			reasonFlag, rememberFlag, jsonFlag),
		verb("reopen ID...", "Take back the decisions on findings", decide, reasonFlag, jsonFlag),
		verb("waive PATH...", "Let files that cannot be read pass, as they are now; needs --reason", waive, reasonFlag),
		verb("unwaive PATH...", "Take back the waivers of files", waive),
	)
}

type decided struct {
	Verdict  review.Verdict   `json:"verdict"`
	Findings []review.Finding `json:"findings"`
}

// typedIDs reads ids as they may be pasted from a report.
func typedIDs(typed []string) (ids []string) {
	for _, id := range typed {
		ids = append(ids, strings.ToLower(strings.Trim(id, "[] ")))
	}
	return ids
}

// sayStanding prints a record's verdict, after the reason why it still fails the gate if it does.
func sayStanding(c *call, change app.Change, record *review.Record) {
	if headline := report.Judge(record, c.floor(change.Workspace)).Headline(); headline != "" {
		c.say(headline)
	}
	c.say(report.VerdictLine(record, report.Gate{}))
}
