package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/checks/consent"
	"github.com/lensreview/lensreview/internal/code/edit"
	"github.com/lensreview/lensreview/internal/fix"
	"github.com/lensreview/lensreview/internal/git/capture"
	"github.com/lensreview/lensreview/internal/prove"
	"github.com/lensreview/lensreview/internal/workspace"
	"github.com/lensreview/lensreview/review"
)

// Proofs say which findings are proved without being asked for one by one, and how their tests may run.
type Proofs struct {
	prove.Options
	// Serious proves each HIGH or CRITICAL finding of a model's, once the review has otherwise ended. IDs names others.
	Serious bool
	IDs     []string
	// Of, unless it is nil, is the stored review of this very change. Only the prover and the verifier are then asked,
	// and only its findings are brought up to date.
	Of *review.Record
}

// proofQueue is a round's work on proofs. One piece of it runs at a time, since tests take the whole machine.
type proofQueue struct {
	lab     *prove.Lab
	waiting []proofWork
	// current is the id of the work under way, or "".
	current string
	// taken holds the findings that the options have been applied to.
	taken map[string]bool
	proverLog
}

// proofWork is a finding to prove, or a proved test to run again.
type proofWork struct {
	id string
	// do runs without the lock.
	do func() review.Proof
}

func (q *proofQueue) isBusy() bool { return q.current != "" || len(q.waiting) > 0 }

// ids returns those of the work that has not ended.
func (q *proofQueue) ids() []string {
	ids := lists.Map(q.waiting, func(w proofWork) string { return w.id })
	if q.current != "" {
		ids = slices.Insert(ids, 0, q.current)
	}
	return ids
}

func (r *round) newLab() *prove.Lab {
	how := r.opts.Proofs.Options
	if r.opts.Attended {
		how.Ask = nil // the screen asks
	}
	return prove.New(r.opts.Workspace, r.snapshot, how)
}

// reruns returns the work of running again the tests that earlier rounds have proved. It needs no lock.
func (r *round) reruns(lab *prove.Lab, run *review.Run) (all []proofWork) {
	proofs := run.Reruns()
	for _, id := range slices.Sorted(maps.Keys(proofs)) {
		all = append(all, proofWork{id, func() review.Proof { return lab.Rerun(r.ctx, proofs[id]) }})
	}
	return all
}

// startProofs queues a planned round's reruns, without the lock. A host would take the wait for the end of its tasks,
// so there they are run at once.
func (r *round) startProofs(run *review.Run) proofQueue {
	q := proofQueue{lab: r.newLab(), taken: map[string]bool{}}
	q.waiting = r.reruns(q.lab, run)
	r.s.work.Go(func() {
		<-r.ctx.Done()
		r.update(func() {}) // whoever holds the lock may still start a test
		r.proving.Wait()
		_ = q.lab.Close() // what cannot be removed is in the temporary folder
	})
	if r.opts.host != "" {
		for _, w := range q.waiting {
			_ = run.KeepProof(w.id, w.do()) // a rerun is never refused
		}
		q.waiting = nil
	}
	return q
}

// advanceProofs queues the findings that the options name, once the review has settled, and starts the next piece.
func (r *round) advanceProofs() {
	q := &r.proofs
	if wanted := r.opts.Proofs; (wanted.Serious || len(wanted.IDs) > 0) && r.idle() && r.gateway != nil {
		for _, f := range r.run.Record().Findings {
			if !q.taken[f.ID] && r.wantsProof(&f) {
				r.queueProof(f)
			}
		}
	}
	if q.current != "" || len(q.waiting) == 0 || r.ctx.Err() != nil {
		return
	}
	w := q.waiting[0]
	q.current, q.waiting = w.id, q.waiting[1:]
	r.proving.Add(1)
	r.spawn(func() {
		defer r.proving.Done()
		proof := w.do()
		r.update(func() {
			q.current = ""
			q.ended(proof)
			if err := r.run.KeepProof(w.id, proof); !errors.Is(err, review.ErrNoSuchFinding) {
				r.notice(err)
			}
			r.step()
		})
	})
}

// wantsProof reports whether the options call for a finding to be proved. Unless the cache is off, one that is proved
// is left alone, and so is one whose test has run on this change and that is not named.
func (r *round) wantsProof(f *review.Finding) bool {
	p := cmp.Or(f.Proof, new(review.Proof))
	isProved := p.Outcome == review.Proved && (p.Rerun == nil || p.Rerun.Outcome != review.CouldNotRun)
	if slices.ContainsFunc(r.opts.Proofs.IDs, f.Has) {
		return r.opts.Fresh || !isProved
	}
	hasRun := p.Outcome != "" && p.Outcome != review.CouldNotRun
	return r.opts.Proofs.Serious && IsSerious(f) && (r.opts.Fresh || !hasRun)
}

// IsSerious reports whether a finding is among those that [Proofs.Serious] proves.
func IsSerious(f *review.Finding) bool {
	return f.Severity.AtLeast(review.High) && !f.FromCheck() && f.Triage.State != review.Dismissed
}

func (r *round) queueProof(f review.Finding) {
	record := r.record()
	p := &prove.Prover{
		Lab: r.proofs.lab, Asker: r.gateway, Language: r.opts.Language,
		Model: r.models.For(prove.Role), Verifier: r.models.For(review.Verifier),
		Observe: func(try prove.Try) {
			r.update(func() {
				r.proofs.observe(&f, try, r.now())
				r.publish()
			})
		},
	}
	fixer := &fix.Fixer{
		Workspace: r.opts.Workspace, Asker: r.gateway, Model: r.models.For("fixer"), Language: r.opts.Language,
	}
	p.Fix = func(ctx context.Context, f review.Finding) (edit.Plan, error) {
		tree := workspace.Target{Request: capture.Request{Paths: r.opts.Target.Paths}}
		if f.FromCheck() || !r.opts.Workspace.Matches(ctx, tree, record.BaseSHA, record.Fingerprint) {
			return nil, errors.New("the fixer is asked only about a model's finding in the working tree")
		}
		proposal, err := fixer.Propose(ctx, &record, []review.Finding{f})
		if err == nil && len(proposal.Left) > 0 {
			err = errors.New(proposal.Left[0].Why)
		}
		return proposal.Plan, err
	}
	r.proofs.taken[f.ID], r.proofs.model = true, p.Model
	r.proofs.waiting = append(r.proofs.waiting, proofWork{f.ID, func() review.Proof { return p.Prove(r.ctx, f) }})
}

// Prove has a test written for a finding, in the background. If the user must first agree to that, it only returns
// the question.
func (s *Session) Prove(id string) (*consent.Question, error) {
	var f review.Finding
	var asked *round
	_, err := s.act(func(r *round) error {
		var ok bool
		f, ok = lists.Find(r.record().Findings, func(f review.Finding) bool { return f.Has(id) })
		switch asked = r; {
		case r.run == nil:
			return errSaved
		case !ok:
			return errors.New("only a finding that counts can be proved")
		case r.gateway == nil:
			return ErrNeedsModel
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if q, err := asked.proofs.lab.Question(asked.ctx, &f); q != nil || err != nil {
		return q, err
	}
	_, err = s.act(func(r *round) error {
		if r != asked {
			return errNotYet
		} else if slices.Contains(r.proofs.ids(), f.ID) {
			return fmt.Errorf("%s is already being proved", f.ID)
		}
		r.queueProof(f)
		r.step()
		return nil
	})
	return nil, err
}

// withFindingsOf returns a stored review with its findings as a later run has them, and what that has used.
func withFindingsOf(stored, later review.Record) review.Record {
	isListed := func(f review.Finding) bool {
		has := func(other review.Finding) bool { return other.Has(f.ID) }
		return slices.ContainsFunc(later.Findings, has) || slices.ContainsFunc(later.Fixed, has) ||
			slices.ContainsFunc(later.Deferred, func(d review.Deferred) bool { return has(d.Finding) })
	}
	later.Findings = append(later.Findings, lists.Without(stored.Findings, isListed)...)
	later.Fixed = append(later.Fixed, lists.Without(stored.Fixed, isListed)...)
	later.Deferred = append(later.Deferred,
		lists.Without(stored.Deferred, func(d review.Deferred) bool { return isListed(d.Finding) })...)
	stored.Findings, stored.Deferred, stored.Fixed = later.Findings, later.Deferred, later.Fixed
	stored.Usage.Add(later.Usage)
	stored.Apply(nil)
	return stored
}

// skipLenses gives up the held tasks that are not the verifier's, and reports whether there were any.
func (r *round) skipLenses() bool {
	others := lists.Filter(r.held, func(t review.Task) bool { return t.Role != review.RoleVerifier })
	for _, t := range others {
		r.run.Abandon(t, review.LensSkipped, "only proofs were asked for")
	}
	return len(others) > 0
}
