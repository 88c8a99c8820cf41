package engine

import (
	"fmt"
	"slices"
	"time"

	"github.com/lensreview/lensreview/internal/prove"
	"github.com/lensreview/lensreview/review"
)

// proverLog is what the prover has done in a round, in the form that a screen shows a lens's work in.
type proverLog struct {
	model    string
	attempts []review.Attempt
	// results holds those of the findings and the reruns that have ended.
	results []review.Proof
}

func (l *proverLog) observe(f *review.Finding, try prove.Try, now time.Time) {
	if try.Answer == "" && try.Result == nil {
		place := review.Span{Path: f.File, Start: f.Line, End: max(f.Line, f.EndLine)}
		l.attempts = append(l.attempts, review.Attempt{
			Number: try.Number, Scope: review.Scope{Spans: []review.Span{place}}, Status: review.LensRunning,
			Model: l.model, Started: now, Prompt: try.Prompt,
		})
	}
	a := &l.attempts[len(l.attempts)-1]
	a.Answer = try.Answer
	if p := try.Result; p != nil {
		a.Status, a.Reason, a.Ended = review.LensOK, fmt.Sprintf("%s: %s", p.Outcome, p.Reason), now
		if p.Outcome == review.CouldNotRun {
			a.Status = review.LensFailed
		}
	}
}

func (l *proverLog) ended(p review.Proof) {
	if r := p.Rerun; r != nil {
		p.Outcome, p.Reason = r.Outcome, r.Reason
	}
	l.results = append(l.results, p)
}

// Prover is how far the prover has come.
type Prover struct {
	// Entry has its model, its status and its try.
	Entry review.LensEntry
	// Step is what it is doing, such as "writing", while it is running.
	Step string
	// Open holds the ids of the findings that it has yet to finish, the one under way first.
	Open []string
	// Done counts those that it has finished, and Proved those of them that it has proved.
	Done, Proved int
}

// progress returns nil while the prover has had nothing to do.
func (q *proofQueue) progress() *Prover {
	if !q.isBusy() && len(q.results) == 0 {
		return nil
	}
	p := &Prover{Open: q.ids(), Done: len(q.results), Step: "testing", Entry: review.LensEntry{
		Lens: prove.Role, Model: q.model, Status: review.LensOK, MaxAttempts: prove.Tries,
	}}
	for _, result := range q.results {
		if p.Entry.Reason = result.Reason; result.Outcome == review.Proved {
			p.Proved++
		}
	}
	if n := len(q.attempts); n > 0 && q.attempts[n-1].Status == review.LensRunning {
		p.Entry.Attempt = q.attempts[n-1].Number
		if q.attempts[n-1].Answer == "" {
			p.Step = "writing"
		}
	}
	if q.isBusy() {
		p.Entry.Status, p.Entry.Reason = review.LensRunning, ""
	} else if !slices.ContainsFunc(q.results, func(p review.Proof) bool { return p.Outcome != review.CouldNotRun }) {
		p.Entry.Status = review.LensCouldNotRun
	}
	return p
}
