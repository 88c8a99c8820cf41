package runner

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/sys/toolchain"
	"github.com/lensreview/lensreview/internal/workspace/testbed"
)

// Status is what became of a test.
type Status int

// The statuses. A Broken test did not get as far as its own code, as when its fixture failed.
const (
	Broken Status = iota
	Skipped
	Failed
	Passed
)

// Case is one test in a runner's report.
type Case struct {
	// ID tells it from the others. Name is its own name, without its class, its group or its parameters.
	ID, Name string
	Status   Status
}

// Report is what a runner said.
type Report struct {
	Cases []Case
	Exit  int
	// Output is all that it printed. It is not masked.
	Output string
}

// Job completes a job so that it runs some test files, given from the root. With a name, it need run only that test.
func (p Project) Job(job testbed.Job, files []string, name string) testbed.Job {
	dir := p.startsIn()
	own := lists.Map(files, func(file string) string {
		rest, _ := inside(dir, file)
		return rest
	})
	job.Args = strings.Fields(p.kind.command)
	if p.own != "" {
		job.Args = []string{"sh", "-c", p.own + ` "$@"`, "sh"}
	} else if job.Args[0] == "python" { // some systems have only python3
		job.Args[0] = "python3"
	}
	job.Args = append(job.Args, p.kind.arguments(p, own, name)...)
	job.Dir, job.Languages = dir, []toolchain.Language{p.kind.language}
	if p.kind.reports != "" {
		job.Reports = path.Join(dir, p.kind.reports)
	}
	return job
}

// Bed runs jobs. It is a [testbed.Bed], except in tests.
type Bed interface {
	Run(context.Context, testbed.Job) (testbed.Result, error)
}

// Run runs a job from [Project.Job]. The report has the output even if there is an error.
func (p Project) Run(ctx context.Context, bed Bed, job testbed.Job) (Report, error) {
	result, err := bed.Run(ctx, job)
	r := Report{Exit: result.Exit, Output: string(result.Stdout)}
	if p.kind.text != nil {
		r.Output = p.kind.text(result.Stdout)
	}
	if p.kind.reports == "" {
		result.Reports = [][]byte{result.Stdout}
	}
	for _, data := range result.Reports {
		r.Cases = append(r.Cases, p.kind.read(data)...)
	}
	r.Output = strings.TrimSpace(ansi.Strip(strings.TrimSpace(r.Output) + "\n" + string(result.Stderr)))
	if result.Root != "" {
		r.Output = strings.NewReplacer("file://"+result.Root+"/", "", result.Root+"/", "", result.Root, ".").
			Replace(r.Output)
	}
	return r, err
}

// Passes reports whether the test of some name passed or failed. It is an error if it did neither for certain: the
// report must have the test once, and the exit code must agree with it.
func (r Report) Passes(name string) (bool, error) {
	named := lists.Filter(r.Cases, func(c Case) bool { return c.Name == name })
	has := func(s Status) bool { return slices.ContainsFunc(named, func(c Case) bool { return c.Status == s }) }
	const notFound = 127
	switch ids := lists.SortedSet(lists.Map(named, func(c Case) string { return c.ID })); {
	case len(named) == 0 && r.Exit == notFound:
		return false, errors.New("its runner is not installed")
	case len(named) == 0 && r.Exit != 0:
		return false, errors.New("it does not build or load")
	case len(named) == 0:
		return false, fmt.Errorf("no test named %q ran", name)
	case len(ids) < len(named):
		return false, errors.New("the runner's report has it more than once")
	case has(Broken):
		return false, errors.New("its set-up failed")
	case has(Failed) && r.Exit == 0:
		return false, errors.New("it is reported to fail, but the runner's exit code is 0")
	case has(Failed):
		return false, nil
	case has(Skipped):
		return false, errors.New("it was skipped")
	case r.Exit != 0:
		return false, fmt.Errorf("it is reported to pass, but the runner's exit code is %d", r.Exit)
	}
	return true, nil
}

// Lost returns the ids of the tests that passed in an earlier report, and do not in this one.
func (r Report) Lost(before Report) (ids []string) {
	passed := map[string]int{}
	for _, c := range r.Cases {
		if c.Status == Passed {
			passed[c.ID]++
		}
	}
	for _, c := range before.Passed() {
		if passed[c.ID]--; passed[c.ID] < 0 {
			ids = append(ids, c.ID)
		}
	}
	return ids
}

// Passed returns the tests that passed.
func (r Report) Passed() []Case {
	return lists.Filter(r.Cases, func(c Case) bool { return c.Status == Passed })
}
