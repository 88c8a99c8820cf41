package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lensreview/lensreview/internal/hint"
	"github.com/lensreview/lensreview/internal/receipt"
	"github.com/lensreview/lensreview/internal/report"
	"github.com/lensreview/lensreview/internal/workspace"
	"github.com/lensreview/lensreview/review"
)

func (a *app) triageCommand() *cobra.Command {
	return group("triage", "Accept, dismiss or reopen findings by id",
		a.decideCommand("accept", review.Accepted, "Mark findings as real; they count until they are fixed"),
		a.decideCommand("dismiss", review.Dismissed, "Stop findings from counting; HIGH, CRITICAL and blocking ones need --reason"),
		a.decideCommand("reopen", review.Open, "Take back the decisions on findings"),
	)
}

func (a *app) decideCommand(verb string, state review.TriageState, short string) *cobra.Command {
	var target targetFlags
	var reason string
	cmd := &cobra.Command{
		Use: verb + " ID...", Short: short, Args: arguments(cobra.MinimumNArgs(1)),
		RunE: func(cmd *cobra.Command, ids []string) error {
			w, t, err := a.openForRecords(&target)
			if err != nil {
				return err
			}
			for i := range ids {
				ids[i] = strings.ToLower(strings.Trim(ids[i], "[] "))
			}
			record, stored, err := recordHolding(cmd.Context(), w, t, ids[0])
			if err != nil {
				return err
			}
			return a.decide(w, record, stored, ids, w.Triage(state, reason, a.clock.Now()))
		},
	}
	target.register(cmd)
	cmd.Flags().StringVar(&reason, "reason", "", "say why, in `TEXT` that the record keeps")
	return cmd
}

// decide makes every decision, or none.
func (a *app) decide(w *workspace.Workspace, record *review.Record, stored bool, ids []string, triage review.Triage) error {
	var decisions []review.Finding
	for _, id := range ids {
		d, err := record.Decision(id, triage)
		switch {
		case errors.Is(err, review.ErrReasonNeeded):
			return hint.With(err, `add --reason "why it is not a problem"; nothing was changed`)
		case err != nil:
			return hint.With(err, "lensreview show lists the findings with their ids; nothing was changed")
		}
		decisions = append(decisions, d)
	}
	all, err := w.Store.Decide(decisions...)
	if err != nil {
		return err
	}
	record.Apply(all)
	if stored {
		if err := w.Store.Rewrite(record.Fingerprint); err != nil {
			return err
		}
	}
	for _, d := range decisions {
		a.say(fmt.Sprintf("%s  %s  %s  %s  [%s]", triage.State, d.Severity, report.Place(&d), d.Title, d.ID))
	}
	a.say(report.VerdictLine(record, report.Gate{}))
	return nil
}

// recordHolding returns the record that has a finding: the target's, else the latest, else
// that of the checks on the target or the index, which lensreview check shows and does not store.
func recordHolding(ctx context.Context, w *workspace.Workspace, t workspace.Target, id string) (record *review.Record, stored bool, err error) {
	holds := func(r *review.Record) bool {
		return r != nil && slices.ContainsFunc(r.Findings, func(f review.Finding) bool { return f.Has(id) })
	}
	if w.Repo != nil || t.Piped {
		m, err := receipt.Current(ctx, w, t)
		if err != nil && !errors.Is(err, receipt.ErrNoMatch) {
			return nil, false, err
		}
		if err == nil && holds(m.Record) {
			return m.Record, true, nil
		}
	}
	latest, err := w.Store.Latest()
	if err != nil || holds(latest) {
		return latest, true, err
	}
	staged := t
	staged.Staged = true
	for _, t := range []workspace.Target{t, staged} {
		if w.Repo == nil && !t.Piped {
			break
		}
		if snapshot, err := w.Capture(ctx, t); err == nil {
			if checked, err := w.Check(ctx, snapshot, false); err == nil && holds(&checked) {
				return &checked, false, nil
			}
		}
	}
	if latest == nil {
		return nil, false, hint.With(fmt.Errorf("%w: %q", review.ErrNoSuchFinding, id), "nothing has been reviewed here yet; run lensreview")
	}
	return latest, true, nil
}
