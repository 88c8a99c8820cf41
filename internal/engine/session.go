// Package engine carries a review out: it captures, checks, sends each task of a
// [review.Run] to a model, keeps every deadline, and stores the record as it goes.
//
// It never waits for a screen. Whoever watches asks for the newest [State].
package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/lensreview/lensreview/internal/checks/external"
	"github.com/lensreview/lensreview/internal/model"
	"github.com/lensreview/lensreview/internal/prove"
	"github.com/lensreview/lensreview/internal/sys/clock"
	"github.com/lensreview/lensreview/internal/workspace"
	"github.com/lensreview/lensreview/review"
)

// Options say what to review, and how.
type Options struct {
	Workspace *workspace.Workspace
	Target    workspace.Target
	// SpecFile says what the change was asked to do.
	SpecFile string
	// Focus is a concern that the user adds to the review.
	Focus string
	// Notices are shown with those of the review.
	Notices []string
	// Amend, unless it is nil, adds what is known of the change from outside the repository.
	Amend func(*review.Change, *review.Options)
	// Reload is nil except in a preview, where it returns the workspace with the lenses as they are now.
	Reload func(context.Context) (*workspace.Workspace, error)
	// Models is asked at the start of each round, so that a choice made meanwhile takes effect.
	Models func() (Models, error)

	// Depth overrides the team's, and Picked the choice of lenses.
	Depth  review.Depth
	Picked []string
	// Gate overrides the team's least severity that fails the review.
	Gate review.Severity
	// Attempts and Timeout have [review.Options]' defaults.
	Attempts int
	Timeout  time.Duration
	// ContextTokens is the models' context, and BudgetTokens the most that a round may use. Zero is unknown, and no
	// limit.
	ContextTokens, BudgetTokens int
	// Language is that of the findings' text, or "" to leave it to the model.
	Language string
	// Fresh reads no cached answer.
	Fresh bool
	// Checks are the slow ones, which run beside the lenses. The caller owns their language servers.
	Checks external.Options
	Proofs Proofs

	// Attended says that a user is watching, who can be asked, and is told when the files change.
	Attended bool
	// IsSeen says that the user will see the report, although they are not watching.
	IsSeen bool
	// Observe, unless it is nil, is shown each state as it is published. It must not wait for anything.
	Observe func(State)
	Clock   clock.Clock

	// host names the agent that answers the tasks of a [Hosted] review. Models is then not asked.
	host string
}

// Models is the user's choice. With an empty ladder there is none.
type Models struct {
	Asker  model.Asker
	Ladder []string
	// Effort is "" for the default. An answer is not reused at another effort.
	Effort model.Effort
	Pins   map[string]review.Pin
	// CachesStart is as in [review.Options].
	CachesStart func(model string) bool
	// InputPrices holds the US dollars for a million input tokens, by model, where the user has given them.
	InputPrices map[string]float64
}

// For returns the model of a role that has no tasks in a review: the one that it is pinned to, or else the strongest.
func (m Models) For(role string) string {
	pin := m.Pins[role]
	return cmp.Or(pin.Model, m.Ladder[min(max(cmp.Or(pin.Rung, len(m.Ladder)), 1), len(m.Ladder))-1])
}

// Session is a review under way, through any number of rounds. Its methods are safe for concurrent use.
type Session struct {
	opts Options
	ctx  context.Context
	stop context.CancelFunc
	// work counts the session's goroutines.
	work sync.WaitGroup

	// mu guards round, everything in it, and the fields down to previews.
	mu    sync.Mutex
	round *round
	// next holds the options of the next round, and isAgreed says that the user has agreed to its price.
	next     Options
	isAgreed bool
	undo     []undoStep
	previews previewHistory

	feed   feed
	writer recordWriter
}

// Start begins a review in the background.
func Start(opts Options) *Session {
	s := newSession(opts)
	s.Again()
	if opts.Attended {
		s.work.Go(s.watch)
	}
	return s
}

// Open returns a session that shows a saved record and sends nothing. The snapshot is the record's change, or nil
// if that is gone.
func Open(opts Options, record review.Record, snapshot *workspace.Snapshot) *Session {
	if record.Preview {
		opts.Workspace = opts.Workspace.ForPreview()
	}
	s := newSession(opts)
	r := s.newRound()
	r.phase = Done
	r.saved = &record
	r.notices = opts.Notices
	r.snapshot = snapshot
	r.stale = snapshot == nil
	s.round = r
	r.publish()
	return s
}

func newSession(opts Options) *Session {
	s := &Session{opts: opts, next: opts}
	s.feed.observe = opts.Observe
	s.ctx, s.stop = context.WithCancel(context.Background())
	return s
}

// After waits for a state with a Seq above seen, and returns the newest.
func (s *Session) After(ctx context.Context, seen int) (State, error) { return s.feed.after(ctx, seen) }

// Again captures the change and reviews it again. Whatever the last round still has in flight is cancelled.
func (s *Session) Again() { s.again(nil) }

// again starts a round, and calls then on its run before anything is sent.
func (s *Session) again(then func(*review.Run) error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ctx.Err() != nil || s.round != nil && s.round.saved != nil {
		return
	}
	r := s.newRound()
	if s.round != nil {
		s.round.halt("the change is being reviewed again")
	}
	s.round = r
	r.publish()
	r.spawn(func() { r.begin(then) })
}

// Close cancels every request, waits for the session's goroutines, and returns the last state.
// Its phase is Done, unless the review broke or had not begun. An attended session looks at the files once more.
func (s *Session) Close() State {
	s.mu.Lock()
	s.round.halt("the review was stopped")
	if s.round.phase == Done {
		s.round.publish()
	}
	s.stop()
	s.mu.Unlock()
	s.work.Wait()
	if s.opts.Attended {
		s.lookOnceMore()
	}
	return s.feed.newest()
}

// Attempts returns every attempt of a lens, the router, the verifier or the prover.
func (s *Session) Attempts(lens string) []review.Attempt {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.round.run == nil {
		return nil
	}
	if lens == prove.Role && len(s.round.proofs.attempts) > 0 {
		return slices.Clone(s.round.proofs.attempts)
	}
	return s.round.run.Attempts(lens)
}

// Recover runs f, and turns its panic into an error, so that a fault of ours cannot leave the terminal raw.
func Recover(f func()) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("internal error: %v", p)
		}
	}()
	f()
	return nil
}
