package review

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/lenses"
)

// lensStage chooses the lenses of a run, and grants their requests for one another.
type lensStage struct {
	run *Run
	all []*lensJob
}

// startLenses decides, for every lens, whether it runs now, waits for the router, or is excused.
func startLenses(r *Run) stage {
	s := &lensStage{run: r}
	r.lenses = s
	if !r.needsModel() {
		return s
	}
	opts, subject, whole := &r.opts, r.subject(r.readable), r.change.whole()
	for _, lens := range opts.Lenses {
		required, picked := r.policy.required(lens, subject), slices.Contains(opts.Picked, lens.Name)
		unrouted := opts.runsUnrouted(lens)
		scope, isNeeded := s.scopeFor(lens, subject)
		if r.isEstimate && opts.Depth == DepthStandard && !isNeeded && !required && !picked {
			continue // it would only be listed as left out, and its triggers are slow on a large change
		}
		wanted := required || picked || len(opts.Picked) == 0 && unrouted && (isNeeded || lens.Activates(subject))
		if !wanted || matchesNoFile(lens, subject) {
			continue
		}
		// A review that runs the general lens needs it. With no model, a change to prose alone is complete as it is.
		l := s.add(lens, required || lens.Broad && len(opts.Ladder) > 0)
		switch a := lenses.Applicable(lens.Name, whole); {
		case !a.Applies:
			l.setStatus(LensSkipped, NotApplicable, a.Reason)
		case len(opts.Picked) > 0 && !picked:
			l.setStatus(LensSkipped, NoSubmission, "left out by --lens")
		case lens.Problem != "":
			l.setStatus(LensCouldNotRun, NoSubmission, lens.Problem)
		case !opts.canRun(lens):
			l.setStatus(LensCouldNotRun, NoSubmission, "there is no spec to read; name one with --spec")
		case !unrouted:
			l.setStatus(LensQueued, NoSubmission, "waiting for the router")
		case opts.Depth == DepthStandard && !isNeeded && !required:
			l.setStatus(LensSkipped, LeftOut, "--depth full runs it")
		default:
			l.dispatch(scope, defaultRung)
		}
	}
	for _, name := range r.policy.Required {
		if _, exists := lensNamed(opts.Lenses, name); !exists && s.named(name) == nil {
			l := s.add(lenses.Lens{Name: name}, true)
			l.setStatus(LensCouldNotRun, NoSubmission, "the policy requires it, and no lens has that name")
		}
	}
	return s
}

// scopeFor returns what a lens reads if it runs, and whether depth standard needs it on this change.
func (s *lensStage) scopeFor(lens lenses.Lens, subject lenses.Subject) (scope Scope, isNeeded bool) {
	r := s.run
	if r.opts.Depth != DepthStandard || slices.Contains(r.policy.Required, lens.Name) {
		return Scope{Full: true}, false
	}
	files := lens.Share(subject)
	if len(files) == 0 {
		return Scope{Full: true}, false
	}
	if model, _ := r.opts.modelFor(lens.Name, defaultRung); r.opts.sharesStart(model) && !lens.IsCustom() {
		start := commonStart{files: lists.Filter(r.readable, r.change.isProduct)}
		files = append(start.others(files), start.files...)
	}
	return r.change.scopeOf(files), true
}

// required reports whether a lens must be covered in any review of these files. At depth quick, the router's plan
// can require more.
func (p Policy) required(l lenses.Lens, readable lenses.Subject) bool {
	return !l.Personal && !matchesNoFile(l, readable) &&
		(l.Core || slices.Contains(p.Required, l.Name) || len(l.AppliesTo) > 0)
}

func (s *lensStage) add(lens lenses.Lens, required bool) *lensJob {
	l := newLensJob(s.run, lens, required)
	if lens.Name == lenses.Spec {
		l.keyParts = s.run.units.keys(s.run.readable...) // it judges the change as a whole
	}
	s.all = append(s.all, l)
	return l
}

// named returns the job of a lens or of the router, or nil if the run has none.
func (s *lensStage) named(name string) *lensJob {
	for _, l := range slices.Concat(s.run.router.readers(), s.all) {
		if l.name == name {
			return l
		}
	}
	return nil
}

// counted returns the lenses whose work enters the record.
func (s *lensStage) counted() []*lensJob {
	return lists.Without(s.all, func(l *lensJob) bool { return l.lens.Personal })
}

func (s *lensStage) jobs() (all []job) {
	for _, l := range s.all {
		all = append(all, l)
	}
	return all
}

func (s *lensStage) record(rec *Record) { rec.addLenses(s.counted()) }

// advance grants each lens that has finished its one request for another lens.
func (s *lensStage) advance() {
	for i := 0; i < len(s.all); i++ { // the list grows
		l := s.all[i]
		if l.lens.Personal || l.redelegated || len(l.plan) == 0 || l.state() != LensOK {
			continue
		}
		l.redelegated = true
		byLens := func(a, b delegation) int { return strings.Compare(a.Lens, b.Lens) }
		s.delegate(slices.MinFunc(gather(l.plan), byLens))
	}
}

// delegate dispatches a delegation. It returns the lens's job, or nil if that lens cannot be called on.
func (s *lensStage) delegate(d delegation) *lensJob {
	if !s.run.opts.delegable(d.Lens) {
		return nil
	}
	l := s.named(d.Lens)
	if l == nil {
		lens, _ := lensNamed(s.run.opts.Lenses, d.Lens)
		l = s.add(lens, false)
	}
	l.dispatch(d.Scope, cmp.Or(d.Rung, defaultRung))
	return l
}
