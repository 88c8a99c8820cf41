package engine

import (
	"errors"

	"github.com/lensreview/lensreview/internal/base/hint"
	"github.com/lensreview/lensreview/internal/receipt"
	"github.com/lensreview/lensreview/internal/workspace"
	"github.com/lensreview/lensreview/review"
)

var (
	errNotYet = errors.New("the change is still being captured and checked")
	errSaved  = hint.With(errors.New("this is a saved record"), "run lensreview to review the change again")
)

// ErrNeedsModel is [review.ErrNoModel] with its remedy.
var ErrNeedsModel = hint.With(review.ErrNoModel, "choose one with lensreview setup")

// act runs an action of the user's on the round, and returns the state after it.
func (s *Session) act(action func(*round) error) (State, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	err := errNotYet
	if r := s.round; r.phase != Broken && (r.run != nil || r.saved != nil) {
		err = action(r)
	}
	return s.feed.newest(), err
}

// current returns the round, once it is planned. Its run, snapshot, project and gateway no longer change.
func (s *Session) current() (r *round, err error) {
	_, err = s.act(func(current *round) error {
		r = current
		return nil
	})
	return r, err
}

// RetryLens gives a lens, the router or the verifier a new attempt.
func (s *Session) RetryLens(name string) error {
	return s.retry(func(run *review.Run) error { return run.RetryLens(name) })
}

// RetryFinding has a finding verified afresh, against the files as they are now. If they have changed, that takes a
// new round.
func (s *Session) RetryFinding(id, note string) error {
	retry := func(run *review.Run) error { return run.RetryFinding(id, note) }
	current, err := s.current()
	if err != nil {
		return err
	}
	if current.run == nil || current.matches(current.ctx) {
		return s.retry(retry)
	}
	s.again(func(run *review.Run) error {
		if err := retry(run); !errors.Is(err, review.ErrNoSuchFinding) {
			return err
		}
		return nil // its code is gone, and the new round lists it as fixed
	})
	return nil
}

func (s *Session) retry(do func(*review.Run) error) error {
	_, err := s.act(func(r *round) error {
		if r.run == nil {
			return errSaved
		}
		if err := do(r.run); errors.Is(err, review.ErrNoModel) {
			return ErrNeedsModel
		} else if err != nil {
			return err
		}
		r.faults = nil
		r.step()
		return nil
	})
	return err
}

// Export writes the record to where it is committed. It refuses one that no longer matches the files.
func (s *Session) Export() (out Exported, err error) {
	m := new(receipt.Match)
	_, err = s.act(func(r *round) error {
		m.Record, m.Target = new(r.record()), r.opts.Target
		return r.s.writer.flush()
	})
	w := s.opts.Workspace
	switch {
	case err != nil:
		return out, err
	case len(m.Record.Files) == 0:
		return out, errors.New("nothing differs from the base, so there is no record to export")
	case !w.Matches(s.ctx, m.Target, m.Record.BaseSHA, m.Record.Fingerprint):
		return out, hint.With(workspace.ErrChanged, "review again, and then export")
	}
	if err := m.TakeOpenEntries(s.ctx, w); err != nil {
		return out, err
	}
	out.Path, out.Warnings, err = receipt.Write(s.ctx, w, m.Record, w.Masker().RecordJSON(m.Record.Encode()), false)
	out.Warnings = append(out.Warnings, receipt.Warnings(s.ctx, w, m)...)
	return out, err
}
