package workspace

import (
	"context"
	"fmt"

	"github.com/lensreview/lensreview/internal/capture"
	"github.com/lensreview/lensreview/internal/checks"
	"github.com/lensreview/lensreview/review"
)

// Snapshot is a captured change. All that it exports has its secrets masked and its credentials files withheld.
type Snapshot struct {
	review.Change
	// Notices tell the user what the change does not cover.
	Notices []string
	// Untracked lists the changed files that the index lacks.
	Untracked []string

	raw *capture.Change
}

func (s *Snapshot) check(ctx context.Context, all bool) ([]review.CheckResult, error) {
	commits, err := s.raw.Commits(ctx)
	if err != nil {
		return nil, err
	}
	in := checks.Input{Change: s.raw.Change, Withheld: capture.IsCredentials, All: all}
	for _, commit := range commits {
		diff, err := s.raw.CommitDiff(ctx, commit)
		if err != nil {
			return nil, fmt.Errorf("commit %.12s: %w", commit.ID, err)
		}
		in.Commits = append(in.Commits, checks.Commit{SHA: commit.ID, Diff: diff})
	}
	return checks.Builtin(ctx, in), ctx.Err()
}

// files yields each file that a lens may read, unmasked. Nothing that it yields may leave the process.
func (s *Snapshot) files(yield func(path, text string) bool) {
	paths, _ := s.raw.Paths() // with no list there is nothing to search, which only finds less
	for _, path := range paths {
		if capture.IsCredentials(path) {
			continue
		}
		if text, ok := s.raw.Read(path); ok && !yield(path, text) {
			return
		}
	}
}

func (s *Snapshot) texts(yield func(string) bool) {
	s.files(func(_, text string) bool { return yield(text) })
}
