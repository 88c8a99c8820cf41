package review

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lensreview/lensreview/diffparse"
	"github.com/lensreview/lensreview/internal/base/answer"
	"github.com/lensreview/lensreview/internal/base/classify"
	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/base/phrase"
	"github.com/lensreview/lensreview/internal/base/prompt"
	"github.com/lensreview/lensreview/lenses"
)

// routerStage is the first reader at depth quick: one request reads the whole change and says which lenses are needed.
type routerStage struct {
	run *Run
	// job is nil in a run that has no router.
	job *routerJob
}

// routerJob reads and reports as a lens does. Its prompt is its own, and its answer also holds a plan.
type routerJob struct {
	*lensJob
	// planned says that its plan has been carried out.
	planned bool
}

func startRouter(r *Run) stage {
	r.router = &routerStage{run: r}
	if r.needsModel() && r.opts.Depth == DepthQuick {
		j := &routerJob{lensJob: newLensJob(r, lenses.Lens{Name: Router}, true)}
		j.outer, j.keyParts = j, []string{r.opts.Background.HouseRulesText()}
		for _, lens := range r.opts.Lenses {
			j.keyParts = append(j.keyParts, lens.Name, lens.Description)
		}
		j.dispatch(Scope{Full: true}, 1)
		r.router.job = j
	}
	return r.router
}

// readers returns the router as a lens, or nothing.
func (s *routerStage) readers() []*lensJob {
	if s.job == nil {
		return nil
	}
	return []*lensJob{s.job.lensJob}
}

func (s *routerStage) jobs() []job {
	if s.job == nil {
		return nil
	}
	return []job{s.job}
}

func (s *routerStage) record(rec *Record) {
	stage := Stage{Stage: stageRouter, Status: StageSkipped, Reason: "no lens had anything to do"}
	switch {
	case s.run.opts.Depth != DepthQuick:
		stage.Reason = "depth " + string(s.run.opts.Depth)
	case s.job == nil:
	case s.job.state() == LensOK:
		stage.Status, stage.Reason = StageOK, ""
		rec.Danger = s.job.danger
	default:
		stage.Status, stage.Reason = StageFailed, "the router is "+s.job.state().words()
	}
	rec.Stages = append(rec.Stages, stage)
	rec.addLenses(s.readers())
}

// advance carries out the router's plan once the router has ended. The mandatory delegations run even if it failed.
func (s *routerStage) advance() {
	r, j := s.run, s.job
	if j == nil || j.planned || j.busy() {
		return
	}
	j.planned = j.state() == LensOK
	var planned []delegation
	must := mandatory(r.readable)
	if j.planned {
		planned = j.planWithinCap()
		if j.danger.AtLeast(High) && len(must) == 0 {
			must = []delegation{j.secondReader(planned)}
		}
	}
	must = append(must, r.change.settingsDelegation()...)
	for _, d := range gather(slices.Concat(planned, must)) {
		d.Scope = r.withTestedCode(d.Scope)
		l := r.lenses.delegate(d)
		if l != nil && slices.ContainsFunc(must, func(m delegation) bool { return m.Lens == d.Lens }) {
			l.required = true
		}
	}
	for _, l := range r.lenses.all {
		switch {
		case l.basis != NoSubmission || !l.lens.Core || l.reason == noModel:
		case j.planned:
			l.setStatus(LensSkipped, Routed, "the router read the change")
		default:
			l.setStatus(LensCouldNotRun, NoSubmission, "the router did not finish")
		}
	}
}

// withTestedCode widens a scope that holds only tests, which mean little alone. It adds the changed
// files that they are named after, or failing those, all changed code.
func (r *Run) withTestedCode(scope Scope) Scope {
	isTest := func(f diffparse.File) bool { return classify.IsTest(f.Path()) }
	tests := scope.pick(r.readable)
	if len(lists.Without(tests, isTest)) > 0 {
		return scope
	}
	code := lists.Filter(r.readable, func(f diffparse.File) bool { return classify.IsCode(f.Path()) && !isTest(f) })
	named := lists.Filter(code, func(f diffparse.File) bool {
		return slices.ContainsFunc(tests, func(test diffparse.File) bool {
			return classify.Stem(test.Path()) == classify.Stem(f.Path())
		})
	})
	if len(named) > 0 {
		code = named
	}
	scope.add(r.change.scopeOf(code))
	return scope
}

// found returns a line for each of the router's findings, for the lenses that it calls on.
func (s *routerStage) found() []string {
	reports := slices.SortedFunc(slices.Values(reportsOf(s.readers())), byPlace)
	return lists.Map(reports, (*report).summary)
}

// secondReader returns the delegation that is required because the router found the change dangerous.
func (j *routerJob) secondReader(planned []delegation) delegation {
	switch {
	case len(planned) > 0:
		return planned[0]
	case lenses.Applicable(lenses.Correctness, j.run.change.whole()).Applies:
		return delegation{Lens: lenses.Correctness, Scope: Scope{Full: true}}
	}
	return delegation{Lens: lenses.Security, Scope: Scope{Full: true}}
}

// planWithinCap returns the planned delegations that run. The spec lens and a team's own do not count toward the cap.
func (j *routerJob) planWithinCap() []delegation {
	room := 6
	if len(j.run.opts.Ladder) == 1 {
		room = 2
	}
	plan := slices.SortedStableFunc(slices.Values(j.plan), func(a, b delegation) int {
		return cmp.Or(a.Order-b.Order, strings.Compare(a.Lens, b.Lens))
	})
	return slices.DeleteFunc(gather(plan), func(d delegation) bool {
		if !j.run.opts.delegable(d.Lens) {
			return true
		}
		if lenses.IsBuiltin(d.Lens) && d.Lens != lenses.Spec {
			room--
			return room < 0
		}
		return false
	})
}

// task builds a prompt that starts as a lens's does, and names the lenses that may be delegated to.
func (j *routerJob) task(p *part) Task {
	opts := &j.run.opts
	locks := lists.Filter(p.files, func(f diffparse.File) bool { return classify.IsLock(f.Path()) })
	var own strings.Builder
	general, _ := lenses.Get(lenses.General)
	own.WriteString(prompt.Untrusted(j.run.subject(locks).Listing() + opts.Background.HouseRulesText()))
	own.WriteString("# Your lens: general\n\n" + general.Brief + "\n\n" + opts.Background.FocusText() + prompt.Router +
		"\n")
	fmt.Fprintf(&own, "The ladder has %d rung(s), and you are on rung 1. You may delegate to:\n\n", len(opts.Ladder))
	for _, l := range opts.Lenses {
		if opts.delegable(l.Name) {
			fmt.Fprintf(&own, "- %s: %s\n", l.Name, l.Description)
		}
	}
	own.WriteString("\n" + prompt.Answer + "\n" +
		`Add to that object: "danger", "confidence", and "plan": [{"lens", "rung", "scope", "reason"}].` + "\n")
	return j.taskWith(p, RoleRouter,
		lenses.Prompt{Shared: j.subjectOf(p).Shared(), Own: own.String(), Schema: prompt.RouterSchema()})
}

func (j *routerJob) take(p *part, said response) {
	j.takeWith(p, said, func(a answer.Answer) ([]answer.Delegation, Severity, error) {
		danger, err := ParseSeverity(a.Danger)
		if err != nil {
			err = fmt.Errorf(`the answer's "danger" was %q, and not LOW, MEDIUM, HIGH or CRITICAL`,
				phrase.Clip(a.Danger, 40))
		}
		return append(a.Plan, a.Redelegate...), danger, err
	})
}

func (j *routerJob) retry() error {
	j.planned = false
	return j.lensJob.retry()
}
