package prove

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/lensreview/lensreview/internal/base/patch"
	"github.com/lensreview/lensreview/internal/base/prompt"
	"github.com/lensreview/lensreview/internal/code"
	"github.com/lensreview/lensreview/internal/code/edit"
	"github.com/lensreview/lensreview/internal/model"
	"github.com/lensreview/lensreview/internal/prove/runner"
	"github.com/lensreview/lensreview/review"
)

// Role is the role of the model that writes tests, and Tries the number of tests that it may write for one finding.
const (
	Role  = "prover"
	Tries = 3
)

// Prover has tests written for the findings of a lab's change.
type Prover struct {
	*Lab
	// Asker is the engine's way to Model, which writes the tests, and to Verifier, which judges them.
	Asker           model.Asker
	Model, Verifier string
	// Language is that in which the models give their reasons, or "".
	Language string
	// Fix returns a model's patch for a finding. It may be nil.
	Fix func(context.Context, review.Finding) (edit.Plan, error)
	// Observe is told of each try as it begins, as its answer comes, and as it ends.
	Observe func(Try)
}

// Try is how far one try has come.
type Try struct {
	Number         int
	Prompt, Answer string
	// Result is nil until it has ended.
	Result *review.Proof
}

// inquiry is the work on one finding.
type inquiry struct {
	*Prover
	finding review.Finding
	project runner.Project
	bed     Bed
	// fix returns the version that may have the finding fixed. It is nil if there can be none.
	fix func() (version, error)
}

// Prove returns the best proof that the model's tries come to. It asks no model unless a test could be run.
func (p *Prover) Prove(ctx context.Context, f review.Finding) review.Proof {
	f.Proof = nil
	q := &inquiry{Prover: p, finding: f}
	var err error
	if q.project, err = p.projectOf(&f); err == nil {
		q.bed, err = p.admit(ctx, q.project, true)
	}
	if err != nil {
		return p.couldNotRun(err)
	}
	q.fix = q.candidateFix(ctx)
	req := q.request(ctx, Role, p.Model, q.question(ctx))
	req.Schema = prompt.ProverSchema()
	var best review.Proof
	for number := 1; number <= Tries; number++ {
		try := Try{Number: number, Prompt: req.Tail}
		if number > 1 {
			try.Prompt = req.History[len(req.History)-1].Text
		}
		proof, isFinal := q.try(ctx, req, &try)
		try.Result = &proof
		p.Observe(try)
		if rank(proof) >= rank(best) {
			best = proof
		}
		if isFinal || ctx.Err() != nil {
			break
		}
		req.History = append(req.History, model.Message{From: model.Assistant, Text: try.Answer},
			model.Message{From: model.User, Text: feedback(proof)})
	}
	return best
}

// rank orders proofs by how much they say.
func rank(p review.Proof) int {
	if p.Test.Name == "" {
		return 0
	}
	return 1 + slices.Index([]review.ProofOutcome{
		review.CouldNotRun, review.NotReproduced, review.Reproduced, review.Proved,
	}, p.Outcome)
}

func (q *inquiry) request(ctx context.Context, role, name, text string) model.Request {
	return model.Request{
		Role: role, Model: name, Masker: q.snapshot.Masker, Tail: text + prompt.Language(q.Language),
		Tools: code.New(q.workspace, q.snapshot).Lookups(ctx, ""), MaxToolCalls: code.MostLookups,
	}
}

// try asks for one test, and runs it. isFinal says that another try would not help.
func (q *inquiry) try(ctx context.Context, req model.Request, try *Try) (_ review.Proof, isFinal bool) {
	q.Observe(*try)
	said, err := q.Asker.Ask(ctx, req)
	if err != nil {
		return q.couldNotRun(fmt.Errorf("the prover gave no answer: %w", err)), true
	}
	try.Answer = q.snapshot.Masker.Text(said.Content)
	q.Observe(*try)
	test, reason, err := readTest(said.Content)
	if err == nil && test == (review.ProofTest{}) {
		return q.couldNotRun(errors.New("the prover wrote no test: " + cmp.Or(reason, "it gave no reason"))), true
	}
	e := experiment{Lab: q.Lab, bed: q.bed, test: test}
	if err == nil {
		e.project, err = q.check(test)
	}
	if err != nil {
		return q.couldNotRun(fmt.Errorf("the prover's answer cannot be used: %w", err)), false
	}
	proof, passing := e.conduct(ctx, q.fix)
	if passing == nil {
		return proof, false
	}
	// The verifier is asked once. Were it asked about test after test, one would get through in the end.
	return q.judge(ctx, proof, *passing), true
}

// candidateFix returns the finding's own edit, or the fixer's patch if it has none. That is worked out only when a
// test needs it, and once for all tries.
func (q *inquiry) candidateFix(ctx context.Context) func() (version, error) {
	name, plan := "with the proposed fix", q.ownEdit
	if q.finding.Edit == nil {
		if q.Fix == nil {
			return nil
		}
		name, plan = "with the fixer's patch", func() (edit.Plan, error) { return q.Fix(ctx, q.finding) }
	}
	return sync.OnceValues(func() (version, error) {
		p, err := plan()
		return version{name: name, edits: filesOf(p), patch: p.Diff(q.snapshot.Masker)}, err
	})
}

func (q *inquiry) ownEdit() (edit.Plan, error) {
	name := q.finding.File
	shown, _ := q.snapshot.Read(name)
	text, _ := q.snapshot.Unmasked(name)
	splice, err := edit.Locate(patch.Edit(*q.finding.Edit), shown, text)
	if err != nil {
		return nil, err
	}
	after, err := edit.Spliced(text, []edit.Splice{splice})
	return edit.Plan{{Path: name, NewPath: name, Before: text, After: after}}, err
}

// judge asks the verifier whether a test that tells two versions apart asserts what is wanted.
func (q *inquiry) judge(ctx context.Context, p review.Proof, passing version) review.Proof {
	req := q.request(ctx, review.Verifier, q.Verifier, q.testimony(ctx, p, passing))
	req.Schema = prompt.VerifierSchema()
	said, err := q.Asker.Ask(ctx, req)
	var isWanted bool
	var reason string
	if err == nil {
		isWanted, reason, err = readJudgement(said.Content)
	}
	if err == nil && isWanted {
		err = q.madeHere(p.Test).Update(func(isOurs *bool) { *isOurs = true })
	}
	switch {
	case err != nil:
		p.Reason += ", but the verifier's word on it is missing: " + err.Error()
	case !isWanted:
		p.Reason += ", but the verifier does not accept it: " + reason
	default:
		p.Outcome, p.Reason = review.Proved, p.Reason+". The verifier: "+reason
	}
	p.Reason = q.snapshot.Masker.Text(p.Reason)
	return p
}
