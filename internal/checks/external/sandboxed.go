package external

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/lensreview/lensreview/internal/base/hint"
	"github.com/lensreview/lensreview/internal/sys/proc"
	"github.com/lensreview/lensreview/internal/sys/sandbox"
	"github.com/lensreview/lensreview/internal/sys/toolchain"
	"github.com/lensreview/lensreview/internal/workspace"
	"github.com/lensreview/lensreview/internal/workspace/testbed"
)

// sandboxOffer is added to the consent question on someone else's pull request.
const sandboxOffer = "--sandbox runs the repository's lint and test commands in a sandbox instead"

func (s *Input) mayOfferSandbox() bool {
	return s.Target.PullRequest != nil && s.Target.PullRequest.Foreign && !s.Sandbox
}

// runSandboxed runs a program on a copy of a snapshot, in the sandbox. It is shown the toolchain of each language that
// the snapshot has a project in. It also returns the path by which the program knew the copy.
func runSandboxed(
	ctx context.Context, w *workspace.Workspace, s *workspace.Snapshot, words []string, shown string,
) (proc.Result, string, error) {
	bed, err := testbed.Open(ctx, w, s)
	if err != nil {
		return proc.Result{}, "", errors.New(hint.Sentence(err))
	}
	defer bed.Close()
	job := testbed.Job{
		Dir: ".", Args: words, Readable: []string{words[0]}, Limits: sandbox.Limits{Time: commandDeadline},
	}
	if first, _, _ := strings.Cut(shown, " "); !strings.Contains(first, "/") {
		if program, err := proc.Find(first); err == nil {
			job.Readable = append(job.Readable, program)
		}
	}
	for _, row := range toolchain.Table() {
		if slices.ContainsFunc(s.Paths(), func(name string) bool {
			return slices.Contains(row.Manifests, name[strings.LastIndex(name, "/")+1:])
		}) {
			job.Languages = append(job.Languages, row.Language)
		}
	}
	result, err := bed.Run(ctx, job)
	return result.Result, result.Root, err
}
