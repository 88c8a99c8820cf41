package external

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/sys/proc"
	"github.com/lensreview/lensreview/internal/workspace"
	"github.com/lensreview/lensreview/review"
)

const commandDeadline = 10 * time.Minute

// command is a lint or test command of the repository, taken from the policy or detected.
type command struct {
	// shown is the command line as the user sees it, and words is the program with its arguments.
	name, shown string
	words       []string
	// tests returns the arguments that select the tests nearest to the change. It is nil unless the command runs tests.
	tests func(files []string) []string
	// noWorkExit is the exit code with which the command says that it found no test to run.
	noWorkExit int
}

// commands is the [Source] for the repository's commands: those that the policy lists or, if it lists none, those that
// are detected.
func commands(s *Input) (all []PlannedCheck) {
	shell := []string{"sh", "-c"}
	if runtime.GOOS == "windows" {
		shell = []string{"cmd", "/c"}
	}
	var list []command
	for _, c := range s.Workspace.Team.Checks {
		list = append(list, command{name: c.Name, shown: c.Command, words: append(slices.Clip(shell), c.Command)})
	}
	if len(list) == 0 {
		list = s.detect()
	}
	for _, c := range list {
		program, err := findProgram(s.Workspace.Root(), c.words[0])
		if err != nil {
			all = append(all, notRun(c.name, review.CheckUnavailable, c.words[0]+" is not installed"))
			continue
		}
		c.words[0] = program
		needingConsent := []string{c.shown}
		if s.Sandbox {
			needingConsent = nil
		}
		all = append(all, PlannedCheck{Tool: c.name, Commands: needingConsent, Deadline: commandDeadline,
			Run: func(ctx context.Context, workDir *WorkDir) (review.CheckResult, error) {
				return c.check(ctx, s, workDir)
			}})
	}
	return all
}

// run runs the command in a folder, and keeps only the diagnostics about files of the snapshot.
func (c command) run(ctx context.Context, s *Input, workDir *WorkDir, snapshot *workspace.Snapshot) (outcome, error) {
	files, args := snapshot.Paths(), c.words[1:]
	if c.tests != nil {
		picked := c.tests(files)
		args = slices.Concat(args, picked)
		if len(picked) == 0 {
			return outcome{}, nil
		}
	}
	var result proc.Result
	var err error
	dir := workDir.Dir
	if s.Sandbox {
		result, dir, err = runSandboxed(ctx, s.Workspace, snapshot, slices.Concat(c.words[:1], args), c.shown)
	} else {
		result, err = proc.Run(ctx, proc.Command{Path: c.words[0], Args: args, Dir: dir, Env: environment(workDir)})
	}
	if result.Exit == c.noWorkExit {
		result.Exit = 0
	}
	o := readOutcome(result, dir, c.tests != nil)
	o.diagnostics = lists.Filter(o.diagnostics, func(r diagnostic) bool {
		_, found := slices.BinarySearch(files, r.file)
		return found
	})
	for i, d := range o.diagnostics {
		o.diagnostics[i].message = s.Snapshot.MaskOutput(d.message)
	}
	if o.exit != 0 {
		o.tail = s.Snapshot.MaskOutput(o.tail)
	}
	return o, err
}

// environment returns the environment for a command, or nil for our own. In a temporary copy it sets PYTHONPATH,
// because an editable install would otherwise make Python import the working tree's code.
func environment(workDir *WorkDir) []string {
	if !workDir.Copy {
		return nil
	}
	folders := append([]string{filepath.Join(workDir.Dir, "src"), workDir.Dir},
		filepath.SplitList(os.Getenv("PYTHONPATH"))...)
	return append(os.Environ(), "PYTHONPATH="+strings.Join(folders, string(filepath.ListSeparator)))
}

// check runs the command on the change. If that does not show which problems are new, it also runs it on the base.
func (c command) check(ctx context.Context, s *Input, workDir *WorkDir) (review.CheckResult, error) {
	const notFound = 127
	now, err := c.run(ctx, s, workDir, s.Snapshot)
	switch {
	case err != nil:
		return review.CheckResult{}, err
	case now.exit == notFound:
		return review.CheckResult{Status: review.CheckUnavailable, Reason: now.tail}, nil
	case now.exit < 0:
		return review.CheckResult{}, fmt.Errorf("a signal ended it: %s", now.tail)
	}
	unplaced := now.exit != 0 && len(now.diagnostics) == 0
	if !unplaced && len(s.needingBase(now.diagnostics)) == 0 {
		return s.classifyAll(c.name, now.diagnostics), nil
	}
	var before outcome
	err = s.atBase(ctx, func(base *WorkDir, snapshot *workspace.Snapshot) (err error) {
		before, err = c.run(ctx, s, base, snapshot)
		return err
	})
	s.markNew(now.diagnostics, s.renamed(before.diagnostics))
	result := s.classifyAll(c.name, now.diagnostics)
	switch {
	case now.exit == 0 || slices.ContainsFunc(now.diagnostics, s.counts):
	case !now.failsAs(before): // diagnostics that the base had too cannot explain a new failure
		result.Findings = append(result.Findings,
			diagnostic{rule: "failed", severity: review.High, message: c.shown + " fails\n" + now.tail}.finding(nil))
	case unplaced:
		message := c.shown + " fails, and was already failing on the base\n" + now.tail
		result.Findings = append(result.Findings,
			diagnostic{rule: "already-failing", severity: review.Low, message: message}.finding(nil))
	default: // an old diagnostic may have stopped the command early, so the reason names it
		first := now.diagnostics[0]
		output, _, _ := strings.Cut(first.message, "\n")
		result.Reason = fmt.Sprintf("it fails, as it did on the base: %s:%d: %s", first.file, first.line, output)
	}
	return result, err
}

// renamed rewrites the paths in the base's diagnostics to the names that those files have after the change.
func (s *Input) renamed(diagnostics []diagnostic) []diagnostic {
	for _, f := range s.Snapshot.Diff.Files {
		if f.OldPath == f.NewPath || f.NewPath == "" || f.Copy {
			continue
		}
		for i := range diagnostics {
			if diagnostics[i].file == f.OldPath {
				diagnostics[i].file = f.NewPath
			}
		}
	}
	return diagnostics
}
