package engine

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/lensreview/lensreview/internal/base/hint"
	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/review"
)

// Preview is what the author of a lens wants to know.
type Preview struct {
	Matches []review.Match
	// Compared says that this round and an earlier one have both ended. Came and Went are the findings that only
	// one of them has.
	Compared   bool
	Came, Went []review.Finding
}

// previewHistory remembers the findings of a preview's last two finished rounds.
type previewHistory struct {
	last             *round
	findings, before []review.Finding
	rounds           int
	// fault is why the working tree's lenses cannot be loaded just now.
	fault error
}

func (r *round) preview(state *State) *Preview {
	p, t := &Preview{Matches: r.run.Matches()}, &r.s.previews
	if t.fault != nil {
		state.Notices = append([]string{hint.Sentence(t.fault)}, state.Notices...)
	}
	if r.phase != Done {
		return p
	}
	if t.last != r {
		t.last = r
		t.before = t.findings
		t.rounds++
	}
	t.findings = slices.Concat(state.Record.Findings, state.Personal.Findings)
	p.Compared = t.rounds > 1
	if p.Compared {
		p.Came, p.Went = absentFrom(t.before, t.findings), absentFrom(t.findings, t.before)
	}
	return p
}

// absentFrom returns the findings that the others lack.
func absentFrom(others, findings []review.Finding) []review.Finding {
	return lists.Without(findings, func(f review.Finding) bool {
		return f.FromCheck() ||
			slices.ContainsFunc(others, func(o review.Finding) bool { return o.Has(f.ID) || f.Has(o.ID) })
	})
}

// followLenses starts a new round, and says so, if a previewed lens has been saved since this one began. It takes
// the lock itself.
func (r *round) followLenses() bool {
	if r.s.opts.Reload == nil {
		return false
	}
	now, err := r.s.opts.Reload(r.ctx)
	r.update(func() {
		if t := &r.s.previews; fmt.Sprint(err) != fmt.Sprint(t.fault) {
			t.fault = err
			r.publish()
		}
	})
	before := r.snapshot.Team
	if err != nil ||
		reflect.DeepEqual(before.Lenses, now.Team.Lenses) && reflect.DeepEqual(before.Policy, now.Team.Policy) {
		return false
	}
	r.s.Again()
	return true
}
