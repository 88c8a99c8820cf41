package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/lensreview/lensreview/internal/capture"
	"github.com/lensreview/lensreview/internal/engine"
	"github.com/lensreview/lensreview/internal/hint"
	"github.com/lensreview/lensreview/internal/receipt"
	"github.com/lensreview/lensreview/internal/report"
	"github.com/lensreview/lensreview/internal/store"
	"github.com/lensreview/lensreview/internal/workspace"
	"github.com/lensreview/lensreview/review"
)

func (a *app) recordCommands() []*cobra.Command {
	return []*cobra.Command{a.showCommand(), a.exportCommand(), a.verifyCommand()}
}

// openForRecords is open for commands that need only a record, which a review outside any repository also leaves.
func (a *app) openForRecords(target *targetFlags) (*workspace.Workspace, workspace.Target, error) {
	w, t, err := a.open(target, nil)
	if errors.Is(err, capture.ErrNoRepository) && !target.given() {
		w, err = workspace.Outside()
	}
	return w, t, err
}

func (a *app) showCommand() *cobra.Command {
	var target targetFlags
	var output outputFlags
	cmd := &cobra.Command{
		Use:   "show [RECORD]",
		Short: "Open or print a record; no request is made",
		Args:  arguments(cobra.MaximumNArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			w, t, err := a.openForRecords(&target)
			if err != nil {
				return err
			}
			var record *review.Record
			if len(args) == 1 {
				record, err = store.ReadRecord(args[0])
			} else {
				record, err = recordToShow(ctx, w, t, target.given())
			}
			if err != nil {
				return err
			}
			snapshot := changeOf(ctx, w, t, record)
			if a.wantsWorkbench(&output) {
				opts := engine.Options{Workspace: w, Target: t, Clock: a.clock}
				return a.workbench(ctx, w, &output, nil, func() *engine.Session { return engine.Open(opts, *record, snapshot) })
			}
			if snapshot == nil && w.Repo != nil {
				a.warn("this record is not of the files as they are now; lensreview verify says how they differ")
			}
			return a.conclude(&output, w, record)
		},
	}
	target.register(cmd)
	output.register(cmd)
	return cmd
}

// recordToShow returns the record of the change that the user named. With none named it
// is the latest, unless that is another branch's and this one's change has a record.
func recordToShow(ctx context.Context, w *workspace.Workspace, t workspace.Target, named bool) (*review.Record, error) {
	latest, err := w.Store.Latest()
	switch {
	case named:
	case err != nil:
		return nil, err
	case w.Repo == nil && latest == nil:
		return nil, hint.With(capture.ErrNoRepository, "run it in a repository, or name a record's file")
	case w.Repo == nil:
		return latest, nil
	case latest != nil:
		if branch, _, _ := w.Repo.Head(); branch == latest.Branch || latest.BaseSHA == "" {
			return latest, nil
		}
	}
	m, err := receipt.Current(ctx, w, t)
	if errors.Is(err, receipt.ErrNoMatch) && !named && latest != nil {
		return latest, nil
	}
	if err != nil {
		return nil, err
	}
	return m.Record, nil
}

// changeOf returns the change that a record is of, if the target, the index or HEAD still holds it.
func changeOf(ctx context.Context, w *workspace.Workspace, t workspace.Target, record *review.Record) *workspace.Snapshot {
	ways := []workspace.Target{t}
	if w.Repo == nil && !t.Piped {
		return nil
	}
	if !t.Fixed() && record.BaseSHA != "" {
		staged, committed := t.From(record.BaseSHA), t.From(record.BaseSHA)
		staged.Staged, committed.Head = true, "HEAD"
		ways = append(ways, t.From(record.BaseSHA), staged, committed)
	}
	for _, way := range ways {
		if id, err := w.Identify(ctx, way); err == nil && id.Fingerprint == record.Fingerprint {
			snapshot, _ := w.Capture(ctx, way) // without it, the record is shown alone
			return snapshot
		}
	}
	return nil
}

// exportFlags say where a record goes.
type exportFlags struct {
	file, remote       string
	push, sign, schema bool
}

func (a *app) exportCommand() *cobra.Command {
	var target targetFlags
	var to exportFlags
	cmd := &cobra.Command{
		Use:   "export [PATH...]",
		Short: "Write the record of the change to " + capture.RecordPath + ", to be committed; or push it",
		RunE: func(cmd *cobra.Command, paths []string) error {
			if to.schema {
				return a.print(review.RecordSchema())
			}
			if to.push && to.file != "" || !to.push && to.remote != "" {
				return usageError(cmd, errors.New("a record goes to a file with -o, or to a remote with --push and --remote"))
			}
			w, t, err := a.open(&target, paths)
			if err != nil {
				return err
			}
			m, err := receipt.Current(cmd.Context(), w, t)
			if err != nil {
				return err
			}
			return a.export(cmd.Context(), w, m, to)
		},
	}
	target.register(cmd)
	cmd.Flags().StringVarP(&to.file, "output", "o", "", "write to `FILE` instead, or - for stdout")
	cmd.Flags().BoolVar(&to.push, "push", false, "push it as a ref of its own instead, so that no branch holds it")
	cmd.Flags().StringVar(&to.remote, "remote", "", "push to `REMOTE` (default: where the branch is pushed)")
	cmd.Flags().BoolVar(&to.schema, "schema", false, "print the JSON Schema of a record, and do nothing else")
	cmd.Flags().BoolVar(&to.sign, "sign", false, "sign it with your git SSH signing key")
	return cmd
}

func (a *app) export(ctx context.Context, w *workspace.Workspace, m *receipt.Match, to exportFlags) (err error) {
	data := m.Record.Encode()
	if to.sign {
		if data, err = m.Sign(ctx, w.Repo); err != nil {
			return err
		}
	}
	var place string
	var warnings []string
	switch {
	case to.push:
		place, err = receipt.Push(ctx, w.Repo, to.remote, m.Record.Fingerprint, data)
	case to.file == "-":
		err = a.print(string(data))
	default:
		place, warnings, err = receipt.Write(w, data, to.file)
	}
	if err != nil {
		return err
	}
	for _, warning := range append(receipt.Warnings(ctx, w, m), warnings...) {
		a.warn("warning: " + warning)
	}
	if place != "" {
		a.say(fmt.Sprintf("exported %s, for the change against %s", place, m.Record.BaseRef))
		a.say(report.VerdictLine(m.Record, report.Gate{}))
	}
	return nil
}

func (a *app) verifyCommand() *cobra.Command {
	var target targetFlags
	var output outputFlags
	var from receipt.Sources
	cmd := &cobra.Command{
		Use:   "verify [RECORD] [-- PATH...]",
		Short: "Check a record against the change, with no model and no key",
		RunE: func(cmd *cobra.Command, args []string) error {
			var paths []string
			if dash := cmd.ArgsLenAtDash(); dash >= 0 {
				args, paths = args[:dash], args[dash:]
			}
			if err := arguments(cobra.MaximumNArgs(1))(cmd, args); err != nil {
				return err
			}
			if len(args) == 1 {
				from.File = args[0]
			}
			target.Head, target.Commit = target.Commit, ""
			w, t, err := a.open(&target, paths)
			if err != nil {
				return err
			}
			return a.verify(cmd.Context(), w, t, from, &output)
		},
	}
	target.register(cmd)
	cmd.Flags().Lookup("commit").Usage = "check the work as committed at `REV`, whatever the working tree holds"
	cmd.Flags().StringVar(&from.Remote, "remote", "", "fetch a pushed record from `REMOTE`, a name or a URL (default: where the branch is pushed)")
	output.register(cmd)
	return cmd
}

func (a *app) verify(ctx context.Context, w *workspace.Workspace, t workspace.Target, from receipt.Sources, output *outputFlags) error {
	verified, err := receipt.Verify(ctx, w, t, from)
	if err != nil {
		return err
	}
	for _, note := range verified.Notes {
		a.tell(output, note)
	}
	return a.conclude(output, verified.Workspace, verified.Record)
}
