// Package events writes what is happening as JSON lines, for editors and other tools.
//
// The work only ever replaces "the newest record". A goroutine of the stream's own
// writes what differs from the last one that it wrote, so a slow reader holds nothing
// up, costs no memory, and still ends with the truth.
package events

import (
	"encoding/json"
	"io"
	"sync/atomic"
	"time"

	"github.com/lensreview/lensreview/internal/clock"
	"github.com/lensreview/lensreview/internal/store"
	"github.com/lensreview/lensreview/review"
)

// Update is all that is known at one moment.
type Update struct {
	Record review.Record
	// Provisional says that more is to come of this record.
	Provisional bool
	// Touches are the latest batches of files that lensreview wrote.
	Touches []store.Touch
}

// Stream is a destination of events.
type Stream struct {
	newest atomic.Pointer[Update]
	// wake has a token while newest may be unwritten.
	wake          chan struct{}
	closing, done chan struct{}
	err           error
}

// Open starts a stream. Even open may block, as it does on a pipe with no reader.
// The batches already written, before it starts, are no news.
func Open(open func() (io.WriteCloser, error), c clock.Clock, already []store.Touch) *Stream {
	s := &Stream{wake: make(chan struct{}, 1), closing: make(chan struct{}), done: make(chan struct{})}
	go func() {
		defer close(s.done)
		out, err := open()
		if s.err = err; err != nil {
			return
		}
		defer out.Close()
		w := newWriter(json.NewEncoder(out), c, already)
		for open := true; open && w.err == nil; {
			select {
			case <-s.wake:
			case <-s.closing:
				open = false
			}
			if u := s.newest.Swap(nil); u != nil {
				w.update(u)
			}
		}
		s.err = w.err
	}()
	return s
}

// Send never waits.
func (s *Stream) Send(u Update) {
	s.newest.Store(&u)
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

// Ended is closed once the stream writes no more, as when its reader has gone.
func (s *Stream) Ended() <-chan struct{} { return s.done }

// Close gives the reader a moment to take what is left, and says why the stream ended if it did so early.
func (s *Stream) Close() error {
	close(s.closing)
	select {
	case <-s.done:
		return s.err
	case <-time.After(time.Second):
		return nil
	}
}
