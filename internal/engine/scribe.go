package engine

import (
	"sync"
	"sync/atomic"
)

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
