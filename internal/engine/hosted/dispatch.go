package hosted

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/engine"
	"github.com/lensreview/lensreview/review"
)

// dispatch is one task as the agent knows it. Its exported fields survive a restart.
type dispatch struct {
	// ID is the lens's name, with "#2" and so on for further parts, and Attempt counts the dispatches under it.
	ID      string `json:"id"`
	Attempt int    `json:"attempt"`
	// Key finds the same task in a run that is planned anew.
	Key string `json:"key"`
	// Announced says that the agent was told of it at the start, and fetches its prompt itself.
	Announced bool      `json:"announced"`
	Started   time.Time `json:"started,omitzero"`
	Answers   []answer  `json:"answers,omitempty"`

	// task is nil when the run needs it no more: its answer was cached before a restart.
	task *review.Task
}

type answer struct {
	At     time.Time `json:"at"`
	Output string    `json:"output"`
}

func (d *dispatch) awaited(run engine.Tasks) bool { return d.task != nil && run.Live(*d.task) }

func (d *dispatch) answered(output string) bool {
	return slices.ContainsFunc(d.Answers, func(a answer) bool { return a.Output == output })
}

// start starts the clock, unless it runs already, and returns the deadline.
func (d *dispatch) start(run engine.Tasks, now time.Time) time.Time {
	d.Started = cmp.Or(d.Started, now)
	return run.Start(*d.task, d.Started).UTC().Truncate(time.Millisecond)
}

// dispatches are a review's, oldest first.
type dispatches []*dispatch

// catchUp expires the tasks that are overdue, and gives an id to each task that is ready. A task that was dispatched
// before a restart gets its old id back, and its answers are replayed.
func (all *dispatches) catchUp(run engine.Tasks, now time.Time) {
	for {
		run.Expire(now)
		tasks := run.Next()
		if len(tasks) == 0 {
			return
		}
		// Retries come first, so that a new batch of the verifier's cannot take a retry's id.
		slices.SortStableFunc(tasks, func(a, b review.Task) int { return min(b.Attempt, 2) - min(a.Attempt, 2) })
		for _, t := range tasks {
			key := fmt.Sprintf("%s %d %s", t.Lens, t.Attempt, t.Scope)
			i := slices.IndexFunc(*all, func(d *dispatch) bool { return d.task == nil && d.Key == key })
			if i < 0 {
				id := all.name(run, t)
				*all = append(*all, &dispatch{ID: id, Attempt: len(all.under(id)) + 1, Key: key, task: &t})
				continue
			}
			d := (*all)[i]
			d.task = &t
			if !d.Started.IsZero() {
				run.Start(t, d.Started)
			}
			for _, a := range d.Answers {
				run.Answer(t, a.Output, a.At)
			}
		}
	}
}

// name returns the id of a task's earlier attempts, else the first of its lens's ids that is free.
// The verifier's are free again once answered; a lens's parts keep theirs.
func (all dispatches) name(run engine.Tasks, t review.Task) string {
	for _, d := range slices.Backward(all) {
		if d.task != nil && d.task.SamePart(t) {
			return d.ID
		}
	}
	for n, id := 2, t.Lens; ; n, id = n+1, fmt.Sprintf("%s#%d", t.Lens, n) {
		if !slices.ContainsFunc(all.under(id), func(d *dispatch) bool {
			return t.Role != review.RoleVerifier && t.Role != review.RoleEditor || d.awaited(run)
		}) {
			return id
		}
	}
}

func (all dispatches) under(id string) dispatches {
	return lists.Without(all, func(d *dispatch) bool { return d.ID != id })
}

// find returns an id's dispatch of that attempt, or with attempt 0 its newest.
func (all dispatches) find(id string, attempt int) (*dispatch, error) {
	under := all.under(id)
	switch {
	case len(under) == 0:
		var ids []string
		for _, d := range all {
			ids = append(ids, d.ID)
		}
		slices.Sort(ids)
		return nil, fmt.Errorf("this review has no agent %q; it has: %s", id, strings.Join(slices.Compact(ids), ", "))
	case attempt < 0 || attempt > len(under):
		return nil, fmt.Errorf("%s has no attempt %d; its newest is %d", id, attempt, len(under))
	}
	return under[cmp.Or(attempt, len(under))-1], nil
}
