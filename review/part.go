package review

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lensreview/lensreview/diffparse"
	"github.com/lensreview/lensreview/internal/base/prompt"
	"github.com/lensreview/lensreview/review/internal/split"
)

// Attempt is one try of a lens on one part of its scope, or of the verifier on one batch of findings.
type Attempt struct {
	// Number counts the tries at this part, from 1.
	Number int
	// Scope is what the attempt was given to read.
	Scope Scope
	// Status is LensRunning until the attempt ends.
	Status LensStatus
	// Reason says what went wrong.
	Reason string
	// Model names the model that was asked.
	Model string
	// Started, Expires and Ended are zero until each is known.
	Started, Expires, Ended time.Time
	// Prompt is the exact text sent, and Answer the raw text that came back.
	Prompt, Answer string
}

// part is as much of a job as one request holds: some files, or a batch of findings.
type part struct {
	run    *Run
	job    job
	files  []diffparse.File
	claims []claim
	model  string
	// tight leaves the code around the hunks out of the prompt.
	tight bool
	// keepsClaimsTogether says that, to make it smaller, code is left out before its claims are divided.
	keepsClaimsTogether bool

	// result is how the newest attempt ended. While an attempt is queued or running, its status says so.
	result
	// number is that of the newest attempt that was started, and allowed that of the last which may be.
	number, allowed int
	// handedOut says that [Run.Next] has returned the task for the next attempt.
	handedOut bool
	// relabeled says that the lens skipped, and then answered ok with no findings to the same attempt.
	relabeled bool
	attempts  []Attempt
	// read is what a lens or the router has said of the files, over all attempts.
	read reading
	// debts holds the findings of earlier answers that could not be read.
	debts []debt
}

// result is how an attempt ended.
type result struct {
	status LensStatus
	reason string
	// problem and details tell the next attempt what went wrong. With no problem, there is no next attempt.
	problem string
	details []string
}

// failure is the result of an answer that cannot be used.
func failure(reason string) result {
	return result{
		status: LensFailed, reason: reason,
		problem: "Your last answer could not be used. The reason is above.", details: []string{reason},
	}
}

func (p *part) open() bool { return p.status.open() }

// attempt returns nil for an attempt that was not started.
func (p *part) attempt(number int) *Attempt {
	for i := range p.attempts {
		if p.attempts[i].Number == number {
			return &p.attempts[i]
		}
	}
	return nil
}

func (p *part) newest() *Attempt { return p.attempt(p.number) }

// nextTask returns the task for the part's next attempt.
func (p *part) nextTask() Task {
	t := p.job.task(p)
	t.Lens, t.Model, t.Attempt, t.Timeout, t.part = p.job.queue().name, p.model, p.number+1, p.run.opts.Timeout, p
	t.Prompt.Own += prompt.Language(p.run.opts.Language)
	if p.run.opts.sharesStart(p.model) && slices.Contains([]Role{RoleLens, RoleEditor, RoleVerifier}, t.Role) {
		t.Prompt.Schema = prompt.CommonSchema()
		if t.Role == RoleLens {
			t.Prompt.Own += prompt.NotForLenses
		}
	}
	if p.problem != "" {
		// The details may quote the last answer or the change, so they are fenced.
		t.Prompt.Own += "\n# This is a retry\n\n" + prompt.Untrusted(strings.Join(p.details, "\n")) + p.problem +
			"\nAnswer again in full, with the JSON object alone.\n"
	}
	return t
}

// end closes the newest attempt, and queues another if that may help and one is left.
func (p *part) end(res result, now time.Time) {
	res.reason = p.run.opts.maskedClip(res.reason, longestReason)
	if a := p.newest(); a != nil {
		a.Status, a.Reason, a.Ended = res.status, res.reason, now
	}
	p.result, p.handedOut = res, false
	if res.problem != "" && p.number < p.allowed {
		p.status = LensQueued
	} else {
		p.job.ended(p)
	}
	p.run.changed()
}

const longestReason = 500

// giveUp ends a part for good, whether or not its attempt has started.
func (p *part) giveUp(status LensStatus, reason string) {
	reason = p.run.opts.maskedClip(reason, longestReason)
	if a := p.newest(); p.status == LensRunning {
		a.Status, a.Reason = status, reason
	}
	p.status, p.reason, p.handedOut = status, reason, false
	p.job.ended(p)
	p.run.changed()
}

// expire ends the running attempt if its deadline has come.
func (p *part) expire(now time.Time) {
	if p.status == LensRunning && !now.Before(p.newest().Expires) {
		p.end(result{
			status: LensExpired, reason: fmt.Sprintf("no answer within %s", p.run.opts.Timeout),
			problem: "The last attempt ran out of time. Be brief, and put the most serious findings first.",
		}, p.newest().Expires)
	}
}

// grantAttempt queues one more attempt, in place of any that is running.
func (p *part) grantAttempt() {
	if p.status == LensRunning {
		p.giveUp(LensCancelled, "replaced by a retry")
	}
	if p.status != LensQueued {
		p.status, p.handedOut = LensQueued, false
	}
	p.allowed = max(p.allowed, p.number+1)
}

// shrink replaces a queued part with smaller ones, or fails it when it cannot be made smaller.
func (p *part) shrink(reason string) {
	var smaller []*part
	add := func(files []diffparse.File, claims []claim, tight bool) {
		smaller = append(smaller, &part{
			run: p.run, job: p.job, files: files, claims: claims, model: p.model, tight: tight,
			result: result{status: LensQueued}, number: p.number, allowed: p.allowed,
		})
		for _, c := range claims {
			if c.holder != nil {
				c.holder.part = smaller[len(smaller)-1]
			}
		}
	}
	switch first, second := split.Halve(p.files, p.run.groupOf()); {
	case p.keepsClaimsTogether && !p.tight:
		add(nil, p.claims, true)
	case len(p.claims) > 1:
		add(nil, p.claims[:len(p.claims)/2], p.tight)
		add(nil, p.claims[len(p.claims)/2:], p.tight)
	case len(second) > 0 && (len(p.files) > 1 || len(p.files[0].Hunks) > 1 || p.tight):
		add(first, nil, p.tight)
		add(second, nil, p.tight)
	case !p.tight:
		add(p.files, p.claims, true)
	default:
		p.failAsTooLarge(reason)
		return
	}
	smaller[0].read.Reports = p.read.Reports
	smaller[0].debts = p.debts
	q := p.job.queue()
	q.retired = append(q.retired, p.attempts...)
	i := slices.Index(q.parts, p)
	q.parts = slices.Replace(q.parts, i, i+1, smaller...)
	p.status = LensCancelled
}

// failAsTooLarge ends a part that does not fit its model. If it holds only a few lines, then the job's
// instructions are what leaves no room, and its other queued parts fail too, without being tried.
func (p *part) failAsTooLarge(reason string) {
	what := cmp.Or(p.run.change.scopeOf(p.files).String(), "a finding")
	p.giveUp(LensFailed, strings.TrimSuffix(what+" does not fit the model even on its own: "+reason, ": "))
	if len(p.files) == 0 || split.Size(p.files...) > split.Smallest {
		return
	}
	for _, other := range p.job.queue().parts {
		if other.status == LensQueued {
			other.giveUp(LensFailed, p.reason)
		}
	}
}
