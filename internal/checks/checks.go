// Package checks runs the built-in checks on a snapshot, and gives the options that every review of it starts from.
// The packages below it hold the checks themselves.
package checks

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/lensreview/lensreview/internal/checks/builtin"
	"github.com/lensreview/lensreview/internal/checks/rules"
	"github.com/lensreview/lensreview/internal/code/syntax"
	"github.com/lensreview/lensreview/internal/config/folder"
	"github.com/lensreview/lensreview/internal/git/capture"
	"github.com/lensreview/lensreview/internal/secret"
	"github.com/lensreview/lensreview/internal/workspace"
	"github.com/lensreview/lensreview/lenses"
	"github.com/lensreview/lensreview/review"
)

// Purpose is what a snapshot is judged for. It decides how much of the store is used.
type Purpose int

const (
	// Audit checks a record, which states its own decisions.
	Audit Purpose = iota
	// ChecksOnly runs no lens, and leaves out the findings that the user wrote.
	ChecksOnly
	// Finish judges a record that an agent wrote.
	Finish
	// Review continues from the previous round, and uses the cache.
	Review
)

// Request is what the caller adds to a snapshot's options.
type Request struct {
	For Purpose
	// All keeps the findings of checks that the change did not introduce.
	All bool
	// Chosen holds the user's choices, such as the models and the number of attempts.
	Chosen review.Options
	// Trees, unless it is nil, shares the parses of the changed files.
	Trees *syntax.Trees
	// Notify, unless it is nil, is told if the previous round or the committed receipt cannot be used.
	Notify func(string)
}

// Options puts together the options for judging a snapshot: the user's choices, the team's policy, the results of
// the built-in checks, and what the store remembers.
func Options(ctx context.Context, w *workspace.Workspace, s *workspace.Snapshot, req Request) (review.Options, error) {
	opts := Unchecked(w, s, req.Chosen)
	var err error
	opts.Checks, err = runBuiltin(ctx, s, req)
	if err == nil {
		recall(ctx, &opts, w, s, req)
	}
	return opts, err
}

// Unchecked is the quick part of [Options]: it adds the team's policy to the user's choices.
func Unchecked(w *workspace.Workspace, s *workspace.Snapshot, opts review.Options) review.Options {
	opts.Lenses = maskedLenses(w, s.Masker)
	opts.Policy = new(w.Team.Policy)
	opts.Depth = cmp.Or(opts.Depth, w.Team.Depth)
	opts.Preview = w.Team.Draft
	opts.Editor, opts.Gate = true, cmp.Or(opts.Gate, w.Team.FailOn)
	opts.CheckEdit = newEditChecker(s).check
	opts.Repository = s.Texts
	opts.Mask = s.Masker.Text
	return opts
}

// recall adds to some options what earlier reviews and decisions have left.
func recall(ctx context.Context, opts *review.Options, w *workspace.Workspace, s *workspace.Snapshot, req Request) {
	notify := func(err error, consequence string) {
		if err != nil && req.Notify != nil {
			req.Notify(err.Error() + consequence)
		}
	}
	var err error
	opts.Waivers, opts.Ledger = w.Store.Waivers(), w.Ledger(s)
	if req.For != Audit {
		opts.Receipt, err = w.CommittedReceipt(ctx, s)
		notify(err, "")
	}
	switch req.For {
	case ChecksOnly:
		opts.Policy.ChecksOnly = true
	case Review:
		opts.Cache = w.Store.Cache()
		opts.Previous, err = w.Store.Previous(&s.Change, s.Target.Series)
		notify(err, "; this review starts afresh, and keeps your decisions")
	}
}

// Record returns the record of the built-in checks and some slow ones, with the decisions made so far. It is not
// stored.
func Record(
	ctx context.Context, w *workspace.Workspace, s *workspace.Snapshot, all bool, slow ...review.CheckResult,
) (review.Record, error) {
	run, err := Run(ctx, w, s, all)
	if err != nil {
		return review.Record{}, err
	}
	run.Checked(slow...)
	record := run.Record()
	record.Findings = slices.DeleteFunc(record.Findings, func(f review.Finding) bool {
		return f.Lens == review.UserLens
	})
	record.Apply(nil) // derives the verdict again
	return record, nil
}

// Run returns a review by the built-in checks alone.
func Run(ctx context.Context, w *workspace.Workspace, s *workspace.Snapshot, all bool) (*review.Run, error) {
	opts, err := Options(ctx, w, s, Request{For: ChecksOnly, All: all})
	if err != nil {
		return nil, err
	}
	return review.NewRun(&s.Change, opts)
}

// runBuiltin runs the checks that need no outside program.
func runBuiltin(ctx context.Context, s *workspace.Snapshot, req Request) ([]review.CheckResult, error) {
	var commits []capture.Commit
	if !s.Target.Scan {
		var err error
		if commits, err = s.Commits(ctx); err != nil {
			return nil, err
		}
	}
	in := builtin.Input{Change: s.Raw().Change, Masked: s.Change, Masker: s.Masker, All: req.All}
	for _, commit := range commits {
		diff, err := s.Raw().CommitDiff(ctx, commit)
		if err != nil {
			return nil, fmt.Errorf("commit %.12s: %w", commit.ID, err)
		}
		in.Commits = append(in.Commits, builtin.Commit{SHA: commit.ID, Diff: diff})
	}
	results := withoutDraftEdits(s, builtin.Run(ctx, in))
	if s.Target.Scan {
		// With no change, no configuration has been edited.
		results = slices.DeleteFunc(results, func(r review.CheckResult) bool { return r.Tool == "scanner-config" })
	}
	structure := rules.Input{ReadOld: s.UnmaskedOld, Paths: s.Paths, Team: ruleFolders(s), Trees: req.Trees}
	return append(results, builtin.Rules(ctx, in, structure)), ctx.Err()
}

// ruleFolders returns the folders of the team's structural rules. Later ones win.
func ruleFolders(s *workspace.Snapshot) (all []folder.Folder) {
	add := func(parent folder.Folder, dir string) {
		if sub, err := parent.Sub(dir); err == nil {
			all = append(all, sub)
		}
	}
	add(s.Team.Root, "rules/tree-sitter-queries")
	for _, f := range s.Team.Folders {
		add(f, "rules")
	}
	return all
}

// withoutDraftEdits drops, in a preview, the reminders that the policy has been edited: that is what is being tried.
func withoutDraftEdits(s *workspace.Snapshot, results []review.CheckResult) []review.CheckResult {
	for i, result := range results {
		if s.Team.Draft && result.Tool == "scanner-config" {
			results[i].Findings = slices.DeleteFunc(result.Findings, func(f review.Finding) bool {
				return s.Team.IsPolicyFile(f.File)
			})
		}
	}
	return results
}

func maskedLenses(w *workspace.Workspace, masker *secret.Masker) []lenses.Lens {
	all := slices.Clone(w.Team.Lenses)
	for i := range all {
		if l := &all[i]; l.IsCustom() {
			l.Brief, l.Description = masker.Text(l.Brief), masker.Text(l.Description)
		}
	}
	return all
}
