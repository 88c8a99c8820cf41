package prove

import (
	"context"
	"errors"
	"fmt"

	"github.com/lensreview/lensreview/internal/base/classify"
	"github.com/lensreview/lensreview/internal/base/hint"
	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/base/phrase"
	"github.com/lensreview/lensreview/internal/code/edit"
	"github.com/lensreview/lensreview/internal/prove/runner"
	"github.com/lensreview/lensreview/internal/workspace/testbed"
	"github.com/lensreview/lensreview/review"
)

// This file runs a test that has been proved: in a later round, and to try a patch.

var errForeign = hint.With(errors.New("its test was not made in this clone, so it is not run"),
	"lensreview prove --no-cache makes one")

func (l *Lab) known(ctx context.Context, t review.ProofTest, mayAsk bool) (e experiment, err error) {
	e = experiment{Lab: l, test: t}
	if !l.madeHere(t).Read() {
		return e, errForeign
	}
	if e.project, err = runner.For(l.snapshot, t.Path); err == nil {
		e.bed, err = l.admit(ctx, e.project, mayAsk)
	}
	return e, err
}

// Rerun runs a proved test on the lab's change, and returns the proof with the result. The test counts as passing only
// if it does so twice. Nobody is asked for consent.
func (l *Lab) Rerun(ctx context.Context, p review.Proof) review.Proof {
	e, err := l.known(ctx, p.Test, false)
	o := observation{err: err}
	if err == nil {
		o = e.run(ctx, version{})
	}
	if o.passes {
		o.err = e.repeat(ctx, version{}, true)
	}
	now := e.proof(o)
	p.Rerun = &review.ProofRerun{Outcome: now.Outcome, Reason: now.Reason, Output: now.Output}
	return p
}

// Rejection is the error for a patch that has been tried, and has failed.
type Rejection struct {
	Why string
	// Output is the runner's.
	Output string
}

func (r *Rejection) Error() string { return r.Why }

// Try runs a proved finding's test with a patch, and the nearest existing tests without it and with it. It returns a
// line that says what passed, or else an error, which is a [Rejection] if the patch is at fault.
func (l *Lab) Try(ctx context.Context, f *review.Finding, patch edit.Plan) (string, error) {
	e, err := l.known(ctx, f.Proof.Test, true)
	if err != nil {
		return "", fmt.Errorf("its patch cannot be tried: %s", hint.Sentence(err))
	}
	patched := version{edits: filesOf(patch)}
	switch o := e.run(ctx, patched); {
	case o.err != nil:
		return "", &Rejection{fmt.Sprintf("with the patch, %s gives no result: %v", e.test.Name, o.err), o.output}
	case !o.passes:
		return "", &Rejection{fmt.Sprintf("with the patch, %s still fails", e.test.Name), o.output}
	}
	nearest := lists.Without(e.project.Nearest(f.File), func(name string) bool { return name == e.test.Path })
	alone := e.test.Name + " passes with the patch; no existing test near it passed before"
	if len(nearest) == 0 && !e.project.HasInlineTests() {
		return alone, nil
	}
	before, err := e.project.Run(ctx, e.bed, e.project.Job(e.job(version{}), nearest, ""))
	if err != nil {
		return "", fmt.Errorf("its patch cannot be tried, since the nearest tests do not end: %w", err)
	} else if len(before.Passed()) == 0 {
		return alone, nil
	}
	after, err := e.project.Run(ctx, e.bed, e.project.Job(e.job(patched), nearest, ""))
	if err != nil {
		why := "with the patch, the nearest tests do not end: " + err.Error()
		return "", &Rejection{why, l.shown(after.Output)}
	}
	if lost := after.Lost(before); len(lost) > 0 {
		why := "the patch breaks " + l.snapshot.Masker.Text(phrase.Some(lost, 5, ", "))
		return "", &Rejection{why, l.shown(after.Output)}
	}
	passed := fmt.Sprintf("%s passes with the patch, and so do the nearest tests that passed before (%d)", e.test.Name,
		len(before.Passed()))
	tests := lists.Filter(lists.Map(patch, func(f edit.File) string { return f.Path }), classify.IsTest)
	if len(tests) > 0 {
		passed += ", but the patch itself edits " + phrase.Some(tests, 3, ", ")
	}
	return passed, nil
}

func filesOf(patch edit.Plan) []testbed.File {
	return lists.Map(patch, func(f edit.File) testbed.File { return testbed.File{Path: f.NewPath, Text: f.After} })
}
