package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lensreview/lensreview/internal/app"
	"github.com/lensreview/lensreview/internal/engine"
	"github.com/lensreview/lensreview/internal/git/capture"
	"github.com/lensreview/lensreview/internal/receipt"
	"github.com/lensreview/lensreview/internal/report"
	"github.com/lensreview/lensreview/review"
)

func showCommand(c *call) *cobra.Command {
	run := func(change app.Change) (err error) {
		var record *review.Record
		isOwn := true
		if len(c.args) == 1 {
			record, isOwn, err = change.NamedRecord(c.args[0])
		} else {
			record, err = change.Record(c.ctx)
		}
		if err != nil {
			return err
		}
		opts := change.Options()
		if notice := change.ExportNotice(c.ctx, record); notice != "" && len(c.args) == 0 {
			opts.Notices = []string{notice}
			c.warn(notice)
		}
		snapshot := change.SnapshotOf(c.ctx, record)
		if wantsWorkbench(c) {
			if !isOwn {
				report.Disown(record)
			}
			return runWorkbench(c, opts, nil, engine.Open(opts, *record, snapshot))
		}
		if snapshot == nil && change.Repo != nil {
			c.warn("this record is not of the files as they are now; lensreview verify says how they differ")
		}
		c.printRecord(change.Workspace, record)
		return nil
	}
	return c.onChange("show [RECORD|ROUND]", "Open or print a record, or a round of the log; no request is made",
		cobra.MaximumNArgs(1),
		c.env.OpenRecords, run, recordFlags)
}

// exported says where a record went.
type exported struct {
	Place       string         `json:"place"`
	Fingerprint string         `json:"fingerprint"`
	Verdict     review.Verdict `json:"verdict"`
}

func exportCommand(c *call) *cobra.Command {
	to := app.Destination{Stdout: c.stdout.JSON()}
	export := func(change app.Change) error {
		if to.Push && to.File != "" || !to.Push && to.Remote != "" {
			return c.misuse("a record goes to a file with -o, or to a remote with --push and --remote")
		}
		if to.PerBranch && (to.Push || to.File != "") {
			return c.misuse("--per-branch names the file itself, and cannot go with -o or --push")
		}
		record, place, err := change.Export(c.ctx, to)
		if bool(c.json) && place != "" {
			return printJSON(c, exported{place, record.Fingerprint, record.Verdict}, err)
		}
		if place != "" {
			c.say(fmt.Sprintf("exported %s, for %s", place, report.Extent(record)),
				report.VerdictLine(record, report.Gate{}))
		}
		return err
	}
	short := "Write the record of the change to " + capture.RecordPath + ", to be committed; or push it"
	cmd := c.onChange("export [PATH...]", short, cobra.ArbitraryArgs, c.env.Open, export, jsonFlag)
	f := cmd.Flags()
	f.StringVarP(&to.File, "output", "o", "", "write to `FILE` instead, or - for stdout")
	f.BoolVar(&to.Push, "push", false, "push it as a ref of its own instead, so that no branch holds it")
	f.StringVar(&to.Remote, "remote", "", "push to `REMOTE` (default: where the branch is pushed)")
	f.BoolVar(&to.PerBranch, "per-branch", false,
		"write a file of the branch's own instead, and remove those of merged work")
	f.BoolVar(&to.Sign, "sign", false, "sign it with your git SSH signing key")
	insteadIf(cmd, "schema", "print the JSON Schema of a record, and do nothing else", func() error {
		c.printTo(to.Stdout, review.RecordSchema())
		return nil
	})
	return cmd
}

func verifyCommand(c *call) *cobra.Command {
	var from receipt.Sources
	// args separates the record's file from the paths after "--".
	args := func(cmd *cobra.Command, args []string) error {
		if dash := cmd.ArgsLenAtDash(); dash >= 0 {
			args, c.target.Paths = args[:dash], args[dash:]
		}
		from.File = strings.Join(args, "")
		c.target.Head, c.target.Commit = c.target.Commit, "" // here --commit is the whole work up to that commit
		return cobra.MaximumNArgs(1)(cmd, args)
	}
	run := func(change app.Change) error {
		verified, err := receipt.Verify(c.ctx, change.Workspace, change.Target, from)
		printVerified(c, verified)
		return err
	}
	cmd := c.onChange("verify [RECORD] [-- PATH...]", "Check a record against the change, with no model and no key",
		args, c.env.Open, run, recordFlags)
	cmd.Flag("commit").Usage = "check the work as committed at `REV`, whatever the working tree holds"
	cmd.Flags().StringVar(&from.Remote, "remote", "",
		"fetch a pushed record from `REMOTE`, a name or a URL (default: where the branch is pushed)")
	return cmd
}

// printVerified prints a verified record, unless it is nil.
func printVerified(c *call, verified *receipt.Verified) {
	if verified == nil {
		return
	}
	for _, note := range verified.Notes {
		c.tell(note)
	}
	if !c.format.isText() { // a format for annotations has no place for them
		for _, waiver := range verified.Record.Waivers {
			c.warn("waived: " + report.Waiver(waiver))
		}
	}
	c.printRecord(verified.Workspace, verified.Record)
	if c.format.isText() && isTerminal(c.stdout.file) { // the first line may have scrolled away
		outcome := "and its review passed"
		if c.exit != report.ExitPassed {
			outcome = "but its review did not pass"
		}
		c.say("The record matches the change, " + outcome + ".")
	}
}
