package engine

import (
	"cmp"
	"sync"
	"sync/atomic"

	"github.com/lensreview/lensreview/review"
)

// save has the record stored in the background. A failure ends the round, rather than let it go on spending.
func (r *round) save() {
	if len(r.snapshot.Files) == 0 || r.s.opts.Workspace.Preview {
		return
	}
	record, opts := r.record(), r.s.opts
	r.s.scribe.note(func() error {
		return opts.Workspace.Store.Save(*cmp.Or(r.better(&record), &record), opts.Target.Series(&r.snapshot.Change))
	})
	r.spawn(func() {
		if err := r.s.scribe.flush(); err != nil {
			r.update(func() { r.fail(err) })
		}
	})
}

// canStore waits for the round's first write, so that no answer is paid for that could not be kept.
func (r *round) canStore() bool {
	if !r.stored {
		r.save()
		if err := r.s.scribe.flush(); err != nil {
			r.fail(err)
			return false
		}
		r.stored = true
	}
	return true
}

// better returns the complete record of the same change that a run with no model leaves in place of its own, or nil.
// It needs no lock once the run is planned.
func (r *round) better(record *review.Record) *review.Record {
	if !r.lacksModel(record) {
		return nil
	}
	kept, err := r.s.opts.Workspace.Store.Record(record.Fingerprint)
	if err != nil || kept == nil || kept.Status != review.StatusComplete {
		return nil
	}
	return kept
}

// scribe writes records off the session's lock, in order. Of several that wait, only the newest is written.
type scribe struct {
	waiting atomic.Pointer[func() error]

	writing sync.Mutex
	// err is from the last write.
	err error
}

func (s *scribe) note(write func() error) { s.waiting.Store(&write) }

// flush returns once the newest record is on disk, or says why it is not.
func (s *scribe) flush() error {
	s.writing.Lock()
	defer s.writing.Unlock()
	if write := s.waiting.Swap(nil); write != nil {
		s.err = (*write)()
	}
	return s.err
}
