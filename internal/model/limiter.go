package model

import (
	"context"
	"slices"
	"sync"
)

// limiter bounds the requests in flight. When the server refuses one while it
// serves others, their number becomes the bound, which then creeps back up.
type limiter struct {
	mu                  sync.Mutex
	jobs, limit, active int
	// streak counts the requests served since the limit last moved.
	streak int
	queue  []chan struct{}
	until  Wait
}

func newLimiter(jobs int) *limiter { return &limiter{jobs: jobs, limit: jobs} }

// acquire waits for a place, in order of arrival. A caller whose deadline is already running goes first.
func (l *limiter) acquire(ctx context.Context, urgent bool) error {
	admitted := make(chan struct{})
	l.update(func() {
		at := len(l.queue)
		if urgent {
			at = 0
		}
		l.queue = slices.Insert(l.queue, at, admitted)
	})
	select {
	case <-admitted:
		return nil
	case <-ctx.Done():
		l.update(func() {
			if i := slices.Index(l.queue, admitted); i >= 0 {
				l.queue = slices.Delete(l.queue, i, i+1)
			} else {
				l.active--
			}
		})
		return ctx.Err()
	}
}

func (l *limiter) release() { l.update(func() { l.active-- }) }

// refused gives up the place of a request that met a rate limit. If it was
// alone, the limit is not on how many run at once, and a lower bound would not help.
func (l *limiter) refused() {
	l.update(func() {
		l.active--
		l.limit, l.streak = min(l.limit, l.active), 0
		if l.active == 0 {
			l.limit = l.jobs
		}
	})
}

func (l *limiter) served() {
	l.update(func() {
		if l.streak++; l.streak >= 2*l.limit && l.limit < l.jobs {
			l.limit, l.streak = l.limit+1, 0
		}
	})
}

// pause asks every caller to send nothing until w is over.
func (l *limiter) pause(w Wait) {
	l.update(func() {
		if w.Until.After(l.until.Until) {
			l.until = w
		}
	})
}

func (l *limiter) paused() Wait {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.until
}

// update makes a change under the lock, then admits all who fit.
func (l *limiter) update(change func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	change()
	for ; len(l.queue) > 0 && l.active < l.limit; l.queue = l.queue[1:] {
		l.active++
		close(l.queue[0])
	}
}
