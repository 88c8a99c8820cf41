package prove

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lensreview/lensreview/internal/base/charset"
	"github.com/lensreview/lensreview/internal/base/phrase"
	"github.com/lensreview/lensreview/internal/prove/runner"
	"github.com/lensreview/lensreview/internal/sys/sandbox"
	"github.com/lensreview/lensreview/internal/workspace/testbed"
	"github.com/lensreview/lensreview/review"
)

// experiment is one test, with the means to run it.
type experiment struct {
	*Lab
	bed     Bed
	project runner.Project
	test    review.ProofTest
}

// version is a state of the code. The zero version is the change.
type version struct {
	// name completes "it passes …".
	name   string
	atBase bool
	// edits are the files that a patch changes, and patch is its diff.
	edits []testbed.File
	patch string
}

var theBase = version{name: "on the base", atBase: true}

// observation is one run of a test. err is set if it neither passed nor failed.
type observation struct {
	passes bool
	output string
	err    error
}

func (e experiment) job(v version) testbed.Job {
	return testbed.Job{AtBase: v.atBase, Files: slices.Clip(v.edits), Limits: sandbox.Limits{Time: e.Timeout}}
}

func (e experiment) run(ctx context.Context, v version) (o observation) {
	job := e.job(v)
	job.Files = append(job.Files, testbed.File{Path: e.test.Path, Text: e.test.Content})
	report, err := e.project.Run(ctx, e.bed, e.project.Job(job, []string{e.test.Path}, e.test.Name))
	if o.output, o.err = e.shown(report.Output), err; err == nil {
		o.passes, o.err = report.Passes(e.test.Name)
	}
	return o
}

// shown masks some output and then cuts out its middle, so that no secret is cut in half before it is found.
func (l *Lab) shown(output string) string {
	const start, end = 2500, 1500
	output = l.snapshot.MaskOutput(charset.Escape(output))
	if len(output) <= start+end {
		return output
	}
	return phrase.Cut(output, start) + "\n…\n" + strings.ToValidUTF8(output[len(output)-end:], "")
}

var errFlaky = errors.New("it is flaky: it both passes and fails on the same code")

// repeat runs the test again on some code, and returns an error unless it ends as it did before.
func (e experiment) repeat(ctx context.Context, v version, passed bool) error {
	o := e.run(ctx, v)
	if o.err == nil && o.passes != passed {
		return errFlaky
	}
	return o.err
}

// proof returns the proof that a run on the change amounts to by itself.
func (e experiment) proof(o observation) review.Proof {
	p := review.Proof{Outcome: review.Reproduced, Reason: "it fails"}
	switch {
	case o.err != nil:
		p = e.couldNotRun(o.err)
	case o.passes:
		p = review.Proof{Outcome: review.NotReproduced, Reason: "it passes"}
	}
	p.Test, p.Command, p.Output = e.test, e.snapshot.Masker.Text(e.project.Command()), o.output
	return p
}

// conduct runs the test on the change and, if it fails there, looks for a version on which it passes. It returns the
// proof so far, which is at best reproduced, and that version if there is one. fix may be nil.
func (e experiment) conduct(ctx context.Context, fix func() (version, error)) (review.Proof, *version) {
	first := e.run(ctx, version{})
	if first.err == nil && !first.passes {
		first.err = e.repeat(ctx, version{}, false)
	}
	p := e.proof(first)
	if p.Outcome != review.Reproduced {
		return p, nil
	}
	versions := []func() (version, error){func() (version, error) { return theBase, nil }}
	if fix != nil {
		versions = append(versions, fix)
	}
	var findings []string
	for _, next := range versions {
		v, err := next()
		if err != nil {
			findings = append(findings, "there is no fix to try: "+err.Error())
			continue
		}
		switch o := e.run(ctx, v); {
		case o.err != nil:
			findings = append(findings, fmt.Sprintf("%s, %v", v.name, o.err))
		case !o.passes:
			findings = append(findings, "it also fails "+v.name)
		default:
			if first.err = e.confirm(ctx, v); first.err != nil {
				return e.proof(first), nil
			}
			p.Reason = "it fails on the change, and passes " + v.name
			return p, &v
		}
	}
	p.Reason = e.snapshot.Masker.Text("it fails on the change; " + strings.Join(findings, "; "))
	return p, nil
}

// confirm goes on running a test on both versions, so that chance cannot pass for proof. It does so once, and up to
// four times while that is quick. A test that tosses a coin then gets through once in 2,048 times.
func (e experiment) confirm(ctx context.Context, passing version) error {
	const mostRounds, quick = 4, 6 * time.Second
	began := time.Now()
	for round := 0; round == 0 || round < mostRounds && time.Since(began) < quick; round++ {
		if err := e.repeat(ctx, passing, true); err != nil {
			return err
		}
		if err := e.repeat(ctx, version{}, false); err != nil {
			return err
		}
	}
	return nil
}
