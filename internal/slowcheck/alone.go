package slowcheck

import (
	"context"
	"slices"

	"github.com/lensreview/lensreview/internal/consent"
	"github.com/lensreview/lensreview/internal/workspace"
	"github.com/lensreview/lensreview/review"
)

// Alone captures a target and runs every check on it, the built-in ones too. The record is not stored. ask is as for [Run].
func Alone(ctx context.Context, w *workspace.Workspace, t workspace.Target, opts Options, ask func(*consent.Question) bool) (review.Record, []string, error) {
	snapshot, err := w.Capture(ctx, t)
	if err != nil {
		return review.Record{}, nil, err
	}
	results, notices, err := Run(ctx, &Subject{Options: opts, Workspace: w, Target: t, Snapshot: snapshot}, ask)
	if err != nil {
		return review.Record{}, nil, err
	}
	record, err := w.Check(ctx, snapshot, opts.All, results...)
	return record, slices.Concat(snapshot.Notices, notices), err
}
