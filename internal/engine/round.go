package engine

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/lensreview/lensreview/internal/base/hint"
	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/checks/external"
	"github.com/lensreview/lensreview/internal/report"
	"github.com/lensreview/lensreview/internal/store"
	"github.com/lensreview/lensreview/internal/workspace"
	"github.com/lensreview/lensreview/lenses"
	"github.com/lensreview/lensreview/review"
)

// round is the review of one capture. Its methods need the session's lock, but for those that say otherwise.
type round struct {
	s *Session
	// opts are the session's, with what the user has chosen since.
	opts   Options
	store  *store.Store
	ctx    context.Context
	cancel context.CancelFunc

	phase Phase
	// faults are the notices about the model. A retry takes them away, and they come back if they still hold.
	notices, faults []string
	// snapshot is nil in phase Capturing, and plan is zero until phase Checking ends.
	snapshot *workspace.Snapshot
	plan
	// saved is the record that is shown in place of a run.
	saved *review.Record

	// held lists the tasks that are not yet sent, and requests those that are, by the task's id.
	held     []review.Task
	requests map[int]*request
	// arrived counts the replies that are waiting for the lock.
	arrived atomic.Int32
	// agreed says that the size of the review needs no more asking about.
	agreed bool
	// yes is closed when the user agrees to a review that is not yet planned.
	yes    chan struct{}
	prices []Price
	limits promptLimits
	// splits is by lens.
	splits map[string]*splitting
	// stored says that a record of this round has reached the disk.
	stored bool
	// isSaving says that a goroutine is writing the records that wait.
	isSaving bool
	saver    *store.Saver

	checks slowChecks
	proofs proofQueue
	// proving counts the goroutines that use the proofs' lab.
	proving sync.WaitGroup

	// stale says that the files no longer match, and staleAtEnd that they did not when the lenses finished.
	stale, staleAtEnd bool
	// closing says that finish is comparing the files with the snapshot.
	closing bool
}

func (s *Session) newRound() *round {
	r := &round{
		s: s, store: s.opts.Workspace.Store, requests: map[int]*request{}, splits: map[string]*splitting{},
		limits: newPromptLimits(s.opts.ContextTokens), opts: s.next, agreed: s.isAgreed, yes: make(chan struct{}),
	}
	s.isAgreed = false
	r.ctx, r.cancel = context.WithCancel(s.ctx)
	return r
}

func (r *round) now() time.Time { return r.s.opts.Clock.Now() }

// spawn runs f, which does not hold the lock, in a goroutine of the session.
func (r *round) spawn(f func()) {
	r.s.work.Go(func() {
		if err := Recover(f); err != nil {
			r.update(func() { r.fail(err) })
		}
	})
}

// update takes the lock and runs f, unless the round has ended.
func (r *round) update(f func()) {
	r.s.mu.Lock()
	defer r.s.mu.Unlock()
	if r.ctx.Err() == nil {
		f()
	}
}

func (r *round) fail(err error) {
	r.phase = Broken
	r.cancel()
	r.s.feed.publish(State{Phase: Broken, Err: err})
}

// begin captures, checks and plans, without the lock, and then takes the first step.
func (r *round) begin(then func(*review.Run) error) {
	on := milestones{captured: func(snapshot *workspace.Snapshot) {
		r.update(func() {
			r.phase = Checking
			r.snapshot = snapshot
			r.notices = slices.Clone(snapshot.Notices)
			r.publish()
		})
	}}
	if !r.agreed && r.opts.BudgetTokens == 0 {
		on.isLarge = r.awaitYes
	}
	p, err := prepare(r.ctx, r.opts, r.limits, on)
	var proofs proofQueue
	if err == nil && r.ctx.Err() == nil {
		proofs = r.startProofs(p.run)
	}
	r.update(func() {
		if err != nil {
			r.fail(err)
			return
		}
		r.plan, r.proofs = p, proofs
		r.saver = r.store.Saver(r.snapshot.Target.Series(&r.snapshot.Change))
		r.notices = append(r.notices, p.warnings...)
		if r.hasCompleteRecord() {
			r.say("a complete review of these very files is kept, and this one does not replace it; lensreview show " +
				"opens it")
		}
		r.run.Checked(p.slow.Held.Withheld()...)
		r.startBatch(p.slow.Ready)
		if then != nil {
			r.notice(then(r.run))
		}
		r.step()
	})
	r.store.Trim(r.now())
}

// step sends what is ready, cancels what is no longer awaited, and stores and publishes the result.
func (r *round) step() {
	r.dispatch()
	if r.phase == Broken {
		return
	}
	r.advanceProofs()
	for id, q := range r.requests {
		if !r.run.Live(q.task) {
			delete(r.requests, id)
			q.cancel(nil)
		}
	}
	if r.phase != Asking && !r.idle() {
		r.phase = Reviewing
	}
	if r.idle() && r.phase != Done && !r.closing {
		r.closing = true
		r.spawn(r.finish)
	}
	r.publish()
	r.save()
}

// finish looks, without the lock, at whether the files still match, and ends the round's work.
func (r *round) finish() {
	stale := !r.matches(r.ctx)
	r.update(func() {
		r.closing = false
		if _, err := r.readStore(); err != nil {
			r.fail(err)
			return
		}
		if !r.idle() { // the user has retried something, or another review has reported what must be verified
			r.step()
			return
		}
		r.phase = Done
		r.stale, r.staleAtEnd = stale, stale
		r.save()
		if err := r.s.writer.flush(); err != nil {
			r.fail(err)
			return
		}
		r.publish()
	})
}

// matches reports whether the files are still those of the snapshot. It needs no lock once the snapshot is set.
func (r *round) matches(ctx context.Context) bool {
	return r.s.opts.Workspace.Matches(ctx, r.snapshot.Target, r.snapshot.BaseSHA, r.snapshot.Fingerprint)
}

// halt ends the round. What was in flight is recorded as cancelled.
func (r *round) halt(reason string) {
	if r.ctx.Err() != nil {
		return
	}
	r.cancel()
	if r.run == nil {
		return
	}
	r.checks = slowChecks{}
	wasProving := r.proofs.isBusy()
	r.proofs.current, r.proofs.waiting = "", nil
	r.slow = external.Plan{}
	if !r.run.Done() || wasProving {
		r.run.Halt(reason)
		r.save()
	}
	r.notice(r.s.writer.flush())
	clear(r.requests)
	r.phase = Done
}

// record returns the review as it stands. It is marked as outdated if the files changed while the lenses ran.
// Later edits do not mark it, since it is still true of the change that it read.
func (r *round) record() review.Record {
	if r.saved != nil {
		return *r.saved
	}
	record := r.run.Record()
	if r.gateway != nil {
		record.Usage = r.gateway.Usage() // it also counts the requests that were no task of the run
	}
	for i, f := range record.Findings {
		if f.Line > 0 && !f.Removed && f.Commit == "" {
			record.Findings[i].AddedIn = r.origins.Commit(f.File, f.Line)
		}
	}
	if stored := r.opts.Proofs.Of; stored != nil && stored.Fingerprint == record.Fingerprint {
		return withFindingsOf(*stored, record)
	}
	if r.staleAtEnd {
		return record.Outdated()
	}
	return record
}

// lacksModel reports whether lenses could not run because the user has chosen no model.
func (r *round) lacksModel(record *review.Record) bool {
	return r.noModel &&
		slices.ContainsFunc(record.Lenses, func(e review.LensEntry) bool { return e.Status == review.LensCouldNotRun })
}

func (r *round) publish() {
	state := State{
		Phase: r.phase, Notices: slices.Concat(r.notices, r.faults), Stale: r.stale, Saved: r.saved != nil,
		Prices: r.prices, Consent: r.slow.Question, Checking: r.checks.running, Activity: r.activity(),
	}
	state.Target, state.CanUndo = r.opts.Target, len(r.s.undo) > 0
	if r.gateway != nil {
		state.Spent, state.IsOverBudget = r.gateway.spent()
	}
	if r.snapshot != nil {
		state.Change, state.ReadBase = &r.snapshot.Change, r.snapshot.ReadBase
	}
	if team := &r.s.opts.Workspace.Team; r.phase == Checking && r.run == nil && !team.Policy.ChecksOnly {
		state.Planning = lists.Map(team.Lenses, func(l lenses.Lens) string { return l.Name })
	}
	if r.run != nil || r.saved != nil {
		state.Record = r.record()
	}
	if r.run != nil {
		if r.stale {
			state.Record = state.Record.Outdated()
		}
		state.Editor = r.run.EditorProgress()
		state.Verifier = r.run.VerifierProgress()
		state.Prover = r.proofs.progress()
		state.Personal = r.run.Personal()
		if state.Record.Preview {
			state.Preview = r.preview(&state)
		}
		state.NoModel = r.lacksModel(&state.Record)
	}
	if r.look.fingerprint != "" || state.Record.Round > 1 {
		state.Progress = new(report.ProgressSince(r.look.record, &state.Record))
	}
	for _, q := range r.requests {
		if !q.wait.Until.IsZero() {
			state.Waits = append(state.Waits, q.wait)
		}
	}
	slices.SortFunc(state.Waits, func(a, b Wait) int {
		return cmp.Or(strings.Compare(a.Lens, b.Lens), a.Until.Compare(b.Until))
	})
	r.s.feed.publish(state)
}

// notice tells the user of an error, once, with its remedy.
func (r *round) notice(err error) {
	if err != nil {
		r.say(hint.Sentence(err))
	}
}

// blame tells the user, once, what is wrong with the model.
func (r *round) blame(line string) { r.faults = appendNew(r.faults, line) }

func (r *round) say(line string) { r.notices = appendNew(r.notices, line) }

func appendNew(lines []string, line string) []string {
	if slices.Contains(lines, line) {
		return lines
	}
	return append(lines, line)
}
