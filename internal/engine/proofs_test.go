package engine

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/git/gittest"
	"github.com/lensreview/lensreview/internal/model/modeltest"
	"github.com/lensreview/lensreview/internal/prove"
	"github.com/lensreview/lensreview/internal/workspace/testbed"
	"github.com/lensreview/lensreview/review"
)

// trial is a repository with a HIGH finding, a model that writes a test for it, and a stand-in for go test.
type trial struct {
	t      *testing.T
	repo   *gittest.Repo
	server *modeltest.Server
	// action is how the test ends on the change. On the base it passes.
	action atomic.Pointer[string]
	runs   atomic.Int32
	// isQuiet keeps the lenses from reporting the finding again.
	isQuiet atomic.Bool
	seen    int
}

func newTrial(t *testing.T) *trial {
	tr := &trial{t: t, repo: shop(t)}
	tr.repo.Write("go.mod", "module shop\n")
	tr.server = modeltest.New(t, func(r modeltest.Request) modeltest.Response {
		switch {
		case r.Role == prove.Role:
			return modeltest.Answer(
				`{"test": {"path": "sum_test.go", "name": "TestSum", "content": "func TestSum() {}"}}`)
		case strings.Contains(r.Prompt, "verifier of a test"):
			return modeltest.Answer(`{"id": "f-1", "outcome": "confirmed", "reason": "A sum must not panic."}`)
		case tr.isQuiet.Load():
			return sound(r)
		}
		return findsBug(r)
	})
	return tr
}

func (tr *trial) Close() error { return nil }

func (tr *trial) Run(_ context.Context, job testbed.Job) (r testbed.Result, _ error) {
	tr.runs.Add(1)
	action := *tr.action.Load()
	if job.AtBase {
		action = "pass"
	}
	r.Stdout = fmt.Appendf(nil, "{\"Action\":\"run\",\"Test\":\"TestSum\"}\n{\"Action\":%q,\"Test\":\"TestSum\"}",
		action)
	if action == "fail" {
		r.Exit = 1
	}
	return r, nil
}

func (tr *trial) options(action string) Options {
	tr.action.Store(&action)
	tr.runs.Store(0)
	tr.seen = len(tr.server.Requests())
	opts := options(tr.t, tr.repo, tr.server.URL)
	opts.Proofs.Options = prove.Options{RunChecks: true, Open: func() (prove.Bed, error) { return tr, nil }}
	return opts
}

// proved returns a trial whose finding has been proved.
func proved(t *testing.T) *trial {
	tr := newTrial(t)
	opts := tr.options("fail")
	opts.Proofs.Serious = true
	state := reviewed(t, opts)
	expect(t, "the outcome", state.Record.Findings[0].Proof.Outcome, review.Proved)
	expect(t, "the requests", state.Record.Usage.Requests, len(tr.server.Requests()))
	tr.isQuiet.Store(true)
	return tr
}

func (tr *trial) write(loop string) {
	tr.repo.Write("sum.go",
		"package shop\n\nfunc Sum(prices []int) (n int) {\n\t"+loop+"\n\t\tn += prices[i]\n\t}\n\treturn n\n}\n")
}

// after reviews the change with the loop written in another way.
func (tr *trial) after(loop, action string) review.Record {
	tr.write(loop)
	return reviewed(tr.t, tr.options(action)).Record
}

// askedOf returns what a role has been sent in the latest review.
func (tr *trial) askedOf(role string) string {
	asked := lists.Filter(tr.server.Requests()[tr.seen:], func(r modeltest.Request) bool { return r.Role == role })
	return strings.Join(lists.Map(asked, modeltest.Request.Text), "\n")
}

const mendedLoop = "for i := 0; i < len(prices); i++ {"

func TestAProofIsKeptAndCostsNothingAgain(t *testing.T) {
	tr := proved(t)
	opts := tr.options("fail")
	opts.Proofs.Serious = true
	record := reviewed(t, opts).Record
	expect(t, "the test", record.Findings[0].Proof.Test.Name, "TestSum")
	expect(t, "runs and requests", int(tr.runs.Load())+record.Usage.Requests, 0)
}

func TestAProvedTestThatPassesFixesItsFindingWithNoModel(t *testing.T) {
	tr := proved(t)
	record := tr.after(mendedLoop, "pass")
	expect(t, "open findings", len(record.Findings), 0)
	expect(t, "the evidence", record.Fixed[0].Resolution.By, review.ByTest)
	expect(t, "the verifier's prompt", tr.askedOf(review.Verifier), "")

	tr.repo.Write("tax.go", "package shop\n\nconst tax = 21\n")
	record = tr.after(mendedLoop, "pass")
	expect(t, "findings that are open or newly fixed", len(record.Findings)+len(record.Fixed), 0)

	tr.repo.Write("tax.go", "package shop\n\nconst tax = 22\n")
	record = tr.after(mendedLoop, "fail")
	expect(t, "findings that an edit elsewhere has brought back", len(record.Findings), 1)
}

func TestAProvedFindingWhoseFileLeavesTheChangeIsStillTested(t *testing.T) {
	tr := newTrial(t)
	tr.write(mendedLoop)
	tr.repo.Git("add", "sum.go")
	tr.repo.Git("commit", "-qm", "Add the sum")
	tr.write(loopLine)
	opts := tr.options("fail")
	opts.Proofs.Serious = true
	expect(t, "the outcome", reviewed(t, opts).Record.Findings[0].Proof.Outcome, review.Proved)
	tr.isQuiet.Store(true)
	expect(t, "the evidence", tr.after(mendedLoop, "pass").Fixed[0].Resolution.By, review.ByTest)
}

func TestAHostGetsItsTasksOnceTheTestsHaveRunAgain(t *testing.T) {
	tr := proved(t)
	tr.write(mendedLoop)
	hosted := StartHosted(tr.options("pass"), "an agent")
	defer hosted.Close()
	state, err := hosted.Wait(t.Context(), Reviewing)
	must(t, err)
	expect(t, "the evidence", state.Record.Fixed[0].Resolution.By, review.ByTest)
}

func TestInEveryOtherCaseTheVerifierDecidesAndIsShownTheResult(t *testing.T) {
	for _, tt := range []struct{ loop, action, shown string }{
		{"for i := 0; i <= len(prices)+0; i++ {", "fail", "after the edits: reproduced"},
		{mendedLoop, "skip", "after the edits: could-not-run. it was skipped"},
		{"switch {\n\tdefault:", "fail", "after the edits: reproduced"}, // nothing is left of its line
	} {
		tr := proved(t)
		record := tr.after(tt.loop, tt.action)
		expect(t, "open findings", len(record.Findings), 1)
		expect(t, "the ruling", record.Findings[0].Verification.Outcome, review.Confirmed)
		expect(t, tt.shown, strings.Contains(tr.askedOf(review.Verifier), tt.shown), true)
	}
}

func TestATestThatPassesIsToldToTheVerifierAndLowersNothing(t *testing.T) {
	tr := newTrial(t)
	stored := reviewed(t, tr.options("pass")).Record
	opts := tr.options("pass")
	opts.Fresh, opts.Proofs.Serious, opts.Proofs.Of = true, true, &stored
	record := reviewed(t, opts).Record
	f := record.Findings[0]
	expect(t, "the outcome", f.Proof.Outcome, review.NotReproduced)
	expect(t, "the severity", f.Severity, review.High)
	expect(t, "the status", record.Status, review.StatusComplete)
	expect(t, "the verifier is told", strings.Contains(tr.askedOf(review.Verifier), "outcome: not-reproduced"), true)
	expect(t, "the lenses' prompts", tr.askedOf("lens"), "")
}

func TestTheWorkbenchAsksBeforeItProves(t *testing.T) {
	tr := newTrial(t)
	opts := tr.options("fail")
	opts.Proofs.RunChecks = false
	s := begin(t, opts)
	id := until(t, s, done).Record.Findings[0].ID
	q, err := s.Prove(id)
	must(t, err)
	expect(t, "the prover's prompt", tr.askedOf(prove.Role), "")
	must(t, q.Answer(true))
	q, err = s.Prove(id)
	must(t, err)
	expect(t, "a second question", q, nil)
	state := until(t, s, func(s State) bool { return done(s) && s.Prover != nil })
	expect(t, "findings proved", state.Prover.Proved, 1)
	expect(t, "the attempt has its answer", strings.Contains(s.Attempts(prove.Role)[0].Answer, "TestSum"), true)
}
