// Package prove has a model write a test for a finding, and runs it in the sandbox to see whether the finding is real.
//
// The model chooses only the test's path, name and text. A test is [review.Proved] only if it fails every time on the
// change, passes every time on the base or with the fix, and the verifier agrees with what it asserts. All text that
// the package returns is masked.
package prove

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/lensreview/lensreview/internal/base/classify"
	"github.com/lensreview/lensreview/internal/base/hint"
	"github.com/lensreview/lensreview/internal/checks/consent"
	"github.com/lensreview/lensreview/internal/prove/runner"
	"github.com/lensreview/lensreview/internal/store"
	"github.com/lensreview/lensreview/internal/workspace"
	"github.com/lensreview/lensreview/internal/workspace/testbed"
	"github.com/lensreview/lensreview/review"
)

// Options say how tests may be run.
type Options struct {
	// RunChecks gives consent for this run. Otherwise Ask, unless it is nil, is asked for any that is lacking.
	RunChecks bool
	Ask       func(*consent.Question) bool
	// Timeout is the time that each run of a test has.
	Timeout time.Duration
	// Open returns the place where tests run. It is nil except in this program's own tests.
	Open func() (Bed, error)
}

// Bed is a [testbed.Bed].
type Bed interface {
	runner.Bed
	Close() error
}

// Lab runs tests on one snapshot. It starts nothing until a test is to run, and must then be closed. It is safe for
// concurrent use.
type Lab struct {
	Options
	workspace *workspace.Workspace
	snapshot  *workspace.Snapshot

	mu  sync.Mutex
	bed Bed
	// isDeclined keeps the user from being asked about each finding in turn.
	isDeclined bool
}

// New returns the lab for a snapshot.
func New(w *workspace.Workspace, s *workspace.Snapshot, opts Options) *Lab {
	return &Lab{Options: opts, workspace: w, snapshot: s}
}

// Close removes the copies and the build cache.
func (l *Lab) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.bed == nil {
		return nil
	}
	bed := l.bed
	l.bed = nil
	return bed.Close()
}

// ErrNoConsent means that the user has not agreed to the running of a model's tests.
var ErrNoConsent = hint.With(errors.New("running a test that a model wrote has not been agreed to"),
	"pass --run-checks, or agree once by running lensreview prove on a terminal")

// projectOf returns the project whose tests can show a finding. For one that is in no source file, such as a template,
// that is the project of another changed file.
func (l *Lab) projectOf(f *review.Finding) (runner.Project, error) {
	switch {
	case l.snapshot.Target.Piped:
		return runner.Project{}, testbed.ErrPiped
	case f.Commit != "":
		return runner.Project{}, errors.New("it is in an earlier commit, and not in the files as they are")
	}
	p, err := runner.For(l.snapshot, f.File)
	if err == nil || classify.IsSource(f.File) {
		return p, err
	}
	for _, changed := range l.snapshot.Readable() {
		if p, err := runner.For(l.snapshot, changed.Path()); err == nil {
			return p, nil
		}
	}
	return p, err
}

// Question returns what the user must agree to before a finding can be proved, or nil.
func (l *Lab) Question(ctx context.Context, f *review.Finding) (*consent.Question, error) {
	p, err := l.projectOf(f)
	if err != nil {
		return nil, nil //nolint:nilerr // nothing would run, and the proof says why
	}
	return l.question(ctx, p)
}

func (l *Lab) question(ctx context.Context, p runner.Project) (*consent.Question, error) {
	if l.RunChecks {
		return nil, nil
	}
	command := fmt.Sprintf("%s (tests that a model writes, in a sandbox)", p.Command())
	q, err := consent.QuestionFor(ctx, l.workspace, l.snapshot, []string{command})
	if q != nil {
		q.Sandboxed = true
	}
	return q, err
}

// admit returns the bed, if there is a sandbox and the project's tests may run in it.
func (l *Lab) admit(ctx context.Context, p runner.Project, mayAsk bool) (_ Bed, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.bed == nil {
		if l.bed, err = l.open(ctx); err != nil {
			return nil, err
		}
	}
	q, err := l.question(ctx, p)
	switch {
	case err != nil || q == nil:
		return l.bed, err
	case !mayAsk || l.Ask == nil || l.isDeclined:
		return nil, ErrNoConsent
	}
	if l.isDeclined = !l.Ask(q); l.isDeclined {
		return nil, ErrNoConsent
	}
	return l.bed, nil
}

func (l *Lab) open(ctx context.Context) (Bed, error) {
	if l.Open != nil {
		return l.Open()
	}
	bed, err := testbed.Open(ctx, l.workspace, l.snapshot)
	if err != nil {
		return nil, err
	}
	return bed, nil
}

// madeHere returns the note that says that a test was proved in this clone. No change, receipt or post can plant one.
func (l *Lab) madeHere(t review.ProofTest) store.Note[bool] {
	return store.FolderNote[bool](l.workspace.Store, "proofs", fmt.Sprintf("%q", t))
}

func (l *Lab) couldNotRun(err error) review.Proof {
	return review.Proof{Outcome: review.CouldNotRun, Reason: l.snapshot.Masker.Text(hint.Sentence(err))}
}
