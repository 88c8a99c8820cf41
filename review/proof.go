package review

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lensreview/lensreview/internal/base/prompt"
	"github.com/lensreview/lensreview/review/internal/place"
)

// Proof is what came of trying to show a finding with a test. A run keeps proofs and weighs them, and runs no test.
type Proof struct {
	Outcome ProofOutcome `json:"outcome"`
	// Reason says why it has that outcome.
	Reason string `json:"reason,omitempty"`
	// Test is zero if none was written.
	Test ProofTest `json:"test,omitzero"`
	// Command is the runner's, without its arguments. Output is the end of what it printed on the change.
	Command string `json:"command,omitempty"`
	Output  string `json:"output,omitempty"`
	// Change is the fingerprint of the change that the test ran on. The run sets it.
	Change string `json:"change,omitempty"`
	// Rerun is what came of running a proved test again on a later change, or nil.
	Rerun *ProofRerun `json:"rerun,omitempty"`
}

// ProofRerun is a later run of a proved test. Its fields are as in [Proof], and its outcome is never [Proved].
type ProofRerun struct {
	Outcome ProofOutcome `json:"outcome"`
	Reason  string       `json:"reason,omitempty"`
	Output  string       `json:"output,omitempty"`
	Change  string       `json:"change,omitempty"`
}

// ProofTest is a new test file, with the name of the test in it.
type ProofTest struct {
	Path    string `json:"path"`
	Name    string `json:"name"`
	Content string `json:"content"`
}

// ProofOutcome says how far a test bears a finding out.
type ProofOutcome string

// The outcomes of a proof.
const (
	// Proved says that the test fails on the change, passes without the fault, and asserts wanted behaviour.
	Proved ProofOutcome = "proved"
	// Reproduced says only that it fails, and NotReproduced that it passes.
	Reproduced    ProofOutcome = "reproduced"
	NotReproduced ProofOutcome = "not-reproduced"
	CouldNotRun   ProofOutcome = "could-not-run"
)

func (p *Proof) clone() *Proof {
	if p == nil {
		return nil
	}
	c := *p
	if p.Rerun != nil {
		c.Rerun = new(*p.Rerun)
	}
	return &c
}

func (p *Proof) is(o ProofOutcome) bool { return p != nil && p.Outcome == o }

func (r *ProofRerun) is(o ProofOutcome) bool { return r != nil && r.Outcome == o }

// Reruns returns the proofs that a run with [Options.RerunProofs] is waiting for, by the id to give [Run.KeepProof].
// Give each back with its Rerun set.
func (r *Run) Reruns() map[string]Proof {
	proofs := map[string]Proof{}
	for id := range r.tracker.awaitedReruns {
		proofs[id] = *r.tracker.proofOf(id).clone()
	}
	return proofs
}

// KeepProof gives a finding its proof, whose text must have been masked. A proof that could not run does not replace
// one that is proved. If a new test passes, the verifier reads the finding again, and is shown that.
func (r *Run) KeepProof(id string, p Proof) error {
	t := r.tracker
	defer r.advance()
	if p.Rerun != nil {
		t.takeRerun(id, p.clone())
		r.changed()
		return nil
	}
	c := r.merged().clusters[id]
	if c == nil || c[0].Unanchored {
		return fmt.Errorf("%w: %q", ErrNoSuchFinding, id)
	}
	entry := c[0].entry
	if p.Outcome == CouldNotRun && t.proofOf(entry).is(Proved) {
		return nil
	}
	p.Change = r.change.Fingerprint
	t.proofs[entry] = &p
	delete(t.awaitedReruns, entry)
	r.changed()
	if p.Outcome == NotReproduced && c[0].fromModel() && len(r.opts.Ladder) > 0 {
		return r.RetryFinding(id, "")
	}
	return nil
}

// proofOf returns an entry's latest proof, whichever change it was made on, or nil.
func (t *tracker) proofOf(id string) *Proof {
	if p := t.proofs[id]; p != nil {
		return p
	}
	return t.entries[id].Proof
}

// proofHere returns as much of an entry's proof as holds for this change. Of an earlier change's, only one that is
// proved is still of use.
func (t *tracker) proofHere(id string) *Proof {
	p := t.proofOf(id).clone()
	if p == nil || p.Change != t.change.Fingerprint && p.Outcome != Proved {
		return nil
	}
	if p.Rerun != nil && p.Rerun.Change != t.change.Fingerprint {
		p.Rerun = nil
	}
	return p
}

// bestProof returns the proof of a finding: one of its entries' that is proved, or else the first that they have.
func (t *tracker) bestProof(c cluster) (best *Proof) {
	for _, rep := range c {
		if p := t.proofHere(rep.entry); best == nil || p.is(Proved) && !best.is(Proved) {
			best = p
		}
	}
	return best
}

// passesItsTest reports whether the test that proved an entry passes in this change.
func (t *tracker) passesItsTest(id string) bool {
	p := t.proofOf(id)
	return p.is(Proved) && p.Rerun.is(NotReproduced) && p.Rerun.Change == t.change.Fingerprint
}

// awaitReruns notes the proved tests that have not run on this change. Those that closed their findings are among
// them, since an edit anywhere may have brought the fault back.
func (t *tracker) awaitReruns() {
	for id, k := range t.located {
		p := t.proofHere(id)
		isDue := p.is(Proved) && p.Change != t.change.Fingerprint && (p.Rerun == nil || p.Rerun.is(CouldNotRun))
		if isDue && k.inChange && (k.closedBy == nil || k.closedBy.isFixedByTest()) &&
			t.decision(id).State != Dismissed {
			t.awaitedReruns[id] = true
		}
	}
}

func (t *tracker) awaitsRerun(c cluster) bool {
	return slices.ContainsFunc(c, func(rep *report) bool { return t.awaitedReruns[rep.entry] })
}

// takeRerun keeps the result of a rerun. A finding that its test has closed is opened only by that test failing.
func (t *tracker) takeRerun(id string, p *Proof) {
	k, wasAwaited := t.located[id], t.awaitedReruns[id]
	delete(t.awaitedReruns, id)
	if !wasAwaited || k == nil || k.closedBy != nil && p.Rerun.is(CouldNotRun) {
		return
	}
	p.Rerun.Change = t.change.Fingerprint
	t.proofs[id] = p
	k.closedBy = t.closure(k)
}

func (s *sighting) isFixedByTest() bool { return s.Fix != nil && s.Fix.By == ByTest }

// isOverruled reports whether a sighting was closed by a test that has not passed since.
func (t *tracker) isOverruled(s *sighting, id string) bool {
	p := t.proofOf(id)
	return s.isFixedByTest() && (p == nil || !p.Rerun.is(NotReproduced))
}

// rewritten returns a place for a proved entry whose code has been replaced: the first line of code of the nearest edit
// in its file. Such an entry is not fixed by removal, since its test may still fail. It returns nil for any other.
func (t *tracker) rewritten(e LedgerEntry) []*located {
	s := e.Sightings[len(e.Sightings)-1]
	was := s.Reports[0]
	if !t.proofOf(e.ID).is(Proved) || s.isClosed() || t.decisionOn(&e, s.Code).State == Dismissed ||
		len(t.change.Diff.Files) == 0 || !t.isSameWork(s.Change) && t.previous().Fingerprint != s.Change {
		return nil
	}
	for _, h := range nearestFirst(t.editsSince(s.Change), &was.Finding) {
		isEdited := false
		for _, l := range h.Lines {
			isEdited = isEdited || l.New == 0 || l.Old == 0
			if isEdited && l.New > 0 && h.file.Path() == was.File && strings.TrimSpace(l.Text) != "" {
				at := place.Match{Lines: place.Lines{First: l.New, Last: l.New}, Fate: place.Altered}
				here := found{path: was.File, Match: at, touched: true}
				return []*located{{entry: e, from: s, found: here, inChange: true}}
			}
		}
	}
	return nil
}

// aboutProofs returns the verifier's instructions on proofs, or "" if it is shown none.
func aboutProofs(claims []claim) string {
	if slices.ContainsFunc(claims, func(c claim) bool { return listProof(c.Proof) != "" }) {
		return "\n" + prompt.Tested
	}
	return ""
}

// listProof describes a proof for the verifier. It is "" if there is nothing to weigh.
func listProof(p *Proof) string {
	if p == nil || p.Test.Name == "" || p.is(CouldNotRun) {
		return ""
	}
	text := fmt.Sprintf("a test was written for it, %s in %s:\n%s\nits outcome: %s. %s\n", p.Test.Name,
		prompt.Path(p.Test.Path), p.Test.Content, p.Outcome, p.Reason)
	if r := p.Rerun; r != nil {
		return text + fmt.Sprintf("its outcome after the edits: %s. %s\nits output:\n%s\n", r.Outcome, r.Reason,
			r.Output)
	}
	return text + "its output:\n" + p.Output + "\n"
}
