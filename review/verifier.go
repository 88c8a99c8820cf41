package review

import (
	"errors"
	"fmt"
	"slices"

	"github.com/lensreview/lensreview/diffparse"
	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/base/phrase"
)

// batchSize is the most findings that one request to the verifier holds. One that comes without its code takes a
// third of a place.
const batchSize = 10

func (v *verifier) isFull(p *part) bool {
	withCode := len(lists.Filter(p.claims, v.needsCode))
	return withCode+(len(p.claims)-withCode)/3 >= batchSize
}

// verifier has serious findings read a second time. It is a stage, and that stage's one job.
// Its maps are keyed by the keys of reports.
type verifier struct {
	workQueue
	rulings map[string]ruling
	// holders says which part last took each report. Only that part may rule on it.
	holders map[string]*claimHolder
	// asked holds the reports that the user wants verified again, and notes what they said.
	asked map[string]bool
	notes map[string]string
	// rungs holds the rung on which each report was last verified.
	rungs map[string]int
	// lookedUp holds the reports that the cache has been asked about.
	lookedUp map[string]bool
}

// claim is a finding that a part asks about, with the models' reports behind it.
type claim struct {
	Finding
	reports cluster
	holder  *claimHolder
	// edits are those made since the finding was last looked at, and quoteThen is its code at that time.
	edits     []diffparse.File
	quoteThen string
	// edited holds those of its entries that are older than the edits.
	edited map[string]bool
}

// claimHolder points to the part that holds a claim. It follows the claim when that part is split.
type claimHolder struct{ part *part }

func startVerifier(r *Run) stage {
	r.verifier = &verifier{
		workQueue: workQueue{run: r, name: Verifier},
		rulings:   map[string]ruling{}, holders: map[string]*claimHolder{}, asked: map[string]bool{},
		notes: map[string]string{}, rungs: map[string]int{}, lookedUp: map[string]bool{},
	}
	return r.verifier
}

func (v *verifier) jobs() []job { return []job{v} }

// advance batches the findings that await verification, and whose lens has ended.
func (v *verifier) advance() {
	if !v.run.sawSerious && !v.run.tracker.hasDoubts && len(v.asked) == 0 {
		return // nothing can await it, so the findings need not be merged yet
	}
	if v.run.editor.isAwaited() {
		return // each problem is verified once, when it is known what the problems are
	}
	m := v.run.merged()
	filling := map[string]*part{} // by model
	for _, f := range m.pending() {
		reports := lists.Without(m.clusters[f.ID], (*report).FromCheck)
		if v.run.tracker.awaitsRerun(reports) {
			continue
		}
		c := v.claimOf(f, reports, m)
		if l := v.run.lenses.named(f.Lens); l != nil && l.busy() && !v.asked[reports[0].key] || v.underway(c) {
			continue
		}
		model := v.nextModel(reports[0])
		if filling[model] == nil || v.isFull(filling[model]) {
			filling[model] = addPart(v, model)
		}
		p := filling[model]
		c.holder = &claimHolder{p}
		p.claims = append(p.claims, c)
		for _, rep := range reports {
			v.holders[rep.key] = c.holder
		}
	}
	for _, p := range v.parts {
		if p.model == "" && p.open() {
			p.giveUp(LensCouldNotRun, noModel)
		}
	}
}

func (v *verifier) claimOf(f Finding, reports cluster, m *merged) claim {
	c := claim{Finding: f, reports: reports, edited: map[string]bool{}}
	for _, rep := range reports {
		e := m.entries[rep.entry]
		if e.known == nil || e.known.from.Change == "" && !e.needsRecheck {
			continue
		}
		if edits := v.run.tracker.editsSince(e.known.from.lastOpen()); len(edits) > 0 {
			if c.edits == nil {
				c.edits, c.quoteThen = edits, e.known.from.Reports[0].Quote
			}
			c.edited[rep.entry] = true
		}
	}
	return c
}

// underway reports whether an open part already asks about the claim, at the same severity.
func (v *verifier) underway(c claim) bool {
	return slices.ContainsFunc(c.reports, func(rep *report) bool {
		holder := v.holders[rep.key]
		_, ruled := v.rulings[rep.key]
		return holder != nil && holder.part.open() && !ruled && rep.Severity == c.Severity
	})
}

// usualModel returns the model that is pinned for the verifier, or else the higher of rung 2 and the reporter's rung.
func (v *verifier) usualModel(rep *report) (model string, rung int) {
	rung = defaultRung
	if l := v.run.lenses.named(rep.Lens); l != nil {
		rung = max(rung, l.rung)
	}
	return v.run.opts.modelFor(Verifier, rung)
}

// nextModel returns the model that verifies a report now. Each retry by the user climbs a rung, where there is one.
func (v *verifier) nextModel(rep *report) string {
	model, rung := v.usualModel(rep)
	if v.asked[rep.key] && rung > 0 {
		model, rung = v.run.opts.modelOnRung(max(rung, v.rungs[rep.key]) + 1)
	}
	v.rungs[rep.key] = rung
	return model
}

// ended marks the claims that a part did not settle as unverified.
func (v *verifier) ended(p *part) {
	for _, c := range p.claims {
		v.rule(c, ruling{Verification: Verification{Outcome: Unverified, Reason: p.reason}})
	}
}

// RetryFinding has a fresh verifier read a model's finding, a rung up where there is one, with the user's note.
// A finding whose quote was never found has its lens retried instead.
func (r *Run) RetryFinding(id, note string) error {
	c := r.merged().clusters[id]
	switch {
	case c == nil:
		return fmt.Errorf("%w: %q", ErrNoSuchFinding, id)
	case !c[0].fromModel():
		return errors.New("only a model's finding can be verified; " +
			"this one stands until the code changes or you dismiss it")
	case len(r.opts.Ladder) == 0:
		return ErrNoModel
	case c[0].Unanchored:
		return r.RetryLens(c[0].Lens)
	}
	m := r.merged()
	for _, id := range lists.SortedSet(lists.Map(c, func(rep *report) string { return rep.entry })) {
		r.tracker.reopen(m.entries[id])
	}
	for _, rep := range c {
		if rep.fromModel() {
			r.verifier.reopen(rep.key)
			r.verifier.asked[rep.key], r.verifier.notes[rep.key] = true, r.opts.Mask(note)
		}
	}
	r.resume()
	return nil
}

// reopen forgets the ruling on a report, and keeps the cache from giving it again.
func (v *verifier) reopen(key string) {
	delete(v.rulings, key)
	delete(v.holders, key)
	v.lookedUp[key] = true
}

// retry queues again the findings that were left unverified.
func (v *verifier) retry() error {
	before := len(v.rulings)
	for key, ruling := range v.rulings {
		if ruling.Outcome == Unverified {
			v.reopen(key)
		}
	}
	if len(v.rulings) == before {
		return errors.New("the verifier has left nothing unverified; retry a finding to have it read again")
	}
	v.parts = slices.DeleteFunc(v.parts, func(p *part) bool {
		failed := !p.open() && p.status != LensOK
		if failed {
			v.retired = append(v.retired, p.attempts...)
		}
		return failed
	})
	return nil
}

// VerifierProgress returns where the verifier stands, or nil while it has had nothing to do.
func (r *Run) VerifierProgress() *LensEntry {
	if len(r.verifier.parts) == 0 {
		return nil
	}
	e := r.verifier.progress()
	e.Required, e.Covered = true, e.Status == LensOK
	return &e
}

// record derives the stage's status from the findings, so that it is right whether their rulings are new or cached.
func (v *verifier) record(rec *Record) {
	stage := Stage{Stage: stageVerify, Status: StageSkipped, Reason: "no finding needed it"}
	left, why := 0, "the verifier has not finished"
	for _, f := range rec.Findings {
		switch f.outcome() {
		case "":
		case Unverified:
			left++
			why = f.Verification.Reason
		case Pending:
			left++
		default:
			stage.Status, stage.Reason = StageOK, ""
		}
	}
	if left > 0 {
		stage.Status, stage.Reason = StageFailed, phrase.Count(left, "finding")+" unverified: "+why
	}
	rec.Stages = append(rec.Stages, stage)
}
