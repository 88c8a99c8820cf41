package review

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lensreview/lensreview/diffparse"
	"github.com/lensreview/lensreview/internal/base/prompt"
	"github.com/lensreview/lensreview/lenses"
)

// lensJob is one lens's work in a run.
type lensJob struct {
	workQueue
	// outer is the job that the parts belong to: this one, or the router that embeds it.
	outer    job
	lens     lenses.Lens
	required bool
	model    string
	rung     int
	// given holds the files that the lens is to read, by path, and scope describes them.
	// The parts cover those of the files that have no cached answer.
	given map[string]diffparse.File
	scope Scope
	// status, basis and reason describe the lens while it has no parts.
	status LensStatus
	basis  Basis
	reason string

	// reports holds everything that any attempt reported, by key.
	reports     map[string]*report
	parseErrors []ParseError
	// plan holds the delegations that the lens asked for, and redelegated says that one has been granted.
	plan        []delegation
	redelegated bool
	danger      Severity
	// retried says that the user asked for a fresh reading.
	retried bool
	// reused holds what the cache gave for the unchanged parts of each file.
	reused map[string]reading
	// introductions holds what its overviews said of each file.
	introductions map[string]introduction
	// keyParts is whatever else its answers depend on, beyond its own instructions and its model.
	keyParts []string
	// start is that of its latest prompt.
	start commonStart
}

func newLensJob(r *Run, lens lenses.Lens, required bool) *lensJob {
	l := &lensJob{
		workQueue: workQueue{run: r, name: lens.Name}, lens: lens, required: required,
		reports: map[string]*report{}, given: map[string]diffparse.File{}, reused: map[string]reading{},
		introductions: map[string]introduction{},
	}
	l.outer = l
	return l
}

func (l *lensJob) setStatus(status LensStatus, basis Basis, reason string) {
	l.status, l.basis, l.reason = status, basis, reason
}

func (l *lensJob) state() LensStatus {
	if len(l.parts) > 0 {
		return l.leading().status
	}
	return l.status
}

func (l *lensJob) busy() bool { return l.state().open() }

// reads reports whether the job is given a changed file. The router is given all of them.
func (l *lensJob) reads(path string) bool { return l.outer != l || l.lens.Reads(path) }

// dispatch gives the lens the files of a scope that it has not been given yet. Those with a cached answer cost no task.
func (l *lensJob) dispatch(scope Scope, rung int) {
	r := l.run
	var files []diffparse.File
	for _, f := range scope.pick(r.readable) {
		had, ok := l.given[f.Path()]
		switch {
		case !l.reads(f.Path()):
		case !ok:
			files = append(files, f)
		case slices.ContainsFunc(f.Hunks, func(h diffparse.Hunk) bool { return !hasHunk(&had, h) }):
			files = append(files, *r.change.Diff.File(f.Path()))
		}
	}
	if len(l.given) == 0 {
		l.model, l.rung = r.opts.modelFor(l.name, rung)
		if l.model == "" {
			l.setStatus(LensCouldNotRun, NoSubmission, noModel)
			return
		}
		l.setStatus(LensOK, "", "")
		if len(files) == 0 {
			// A lens can apply because of files that no lens reads, such as vendored code. It then reads the others.
			files = scope.pick(r.readable)
		}
	}
	for _, f := range files {
		l.given[f.Path()] = f
	}
	l.scope = l.scopeGiven()
	switch unread := l.loadReadings(files); {
	case len(unread) == 0:
	case l.canLeave(unread):
		l.reason = "the latest edits are left to the general lens"
	default:
		l.queueFiles(unread)
	}
	r.changed()
}

// canLeave reports whether a specialist can leave some edits to the general lens, at depth standard. It does if they
// hold nothing of its kind. An optional one also leaves those of a large change until they add up to a tenth of it:
// its request would be mostly instructions.
func (l *lensJob) canLeave(edited []diffparse.File) bool {
	const large = 500
	r := l.run
	if !l.followsGeneral() || !l.isRevisit() || l.retried || slices.Contains(r.policy.Required, l.name) {
		return false
	}
	if l.name == lenses.Concurrency && len(l.lens.Share(r.subject(edited))) == 0 {
		return true
	}
	return !l.required && linesIn(r.readable) >= max(large, 10*linesIn(edited))
}

func (l *lensJob) queueFiles(files []diffparse.File) *part {
	p := addPart(l.outer, l.model)
	p.files = l.run.change.asCells(files)
	return p
}

// scopeGiven describes what the lens has been given.
func (l *lensJob) scopeGiven() Scope {
	var files []diffparse.File
	full := len(l.lens.AppliesTo) == 0
	for _, f := range l.run.readable {
		given, ok := l.given[f.Path()]
		if ok {
			files = append(files, given)
		}
		full = full && (len(given.Hunks) == len(f.Hunks) && ok || !l.lens.Reads(f.Path()))
	}
	if full {
		return Scope{Full: true}
	}
	return l.run.change.scopeOf(files)
}

func (l *lensJob) task(p *part) Task {
	s := l.subjectOf(p)
	s.Found = l.run.router.found()
	asked := l.lens.Prompt(s)
	if l.followsGeneral() {
		asked.Own += "\n" + prompt.Specialist
	}
	l.start = commonStart{asked.Shared, s.Diff.Files}
	return l.taskWith(p, RoleLens, asked)
}

// followsGeneral reports whether the lens can leave the search through the repository to others. At depth standard,
// a built-in specialist can, if the general lens runs. Correctness searches too, as a second pair of eyes for bugs.
func (l *lensJob) followsGeneral() bool {
	opts := &l.run.opts
	return opts.Depth == DepthStandard && opts.runsGeneral() && !l.lens.IsCustom() && !l.lens.Broad &&
		l.name != lenses.Correctness && l.name != lenses.Spec
}

func (l *lensJob) taskWith(p *part, role Role, asked lenses.Prompt) Task {
	if l.givesOverview(p) {
		asked.Own += "\n" + prompt.Overview
	}
	scope := l.scope.clone()
	if len(l.parts) > 1 || len(p.files) != len(l.given) || len(l.reused) > 0 {
		scope = l.run.change.scopeOf(p.files)
	}
	return Task{Role: role, Required: l.required, Personal: l.lens.Personal, Scope: scope, Prompt: asked}
}

// subject returns some files of the change as lenses see them.
func (r *Run) subject(files []diffparse.File) lenses.Subject {
	return lenses.Subject{
		Diff: &diffparse.Diff{Files: files}, Read: r.change.Read, Plan: r.change.Plan, Background: r.opts.Background,
	}
}

func (l *lensJob) ended(p *part) {
	if p.status == LensOK && !p.relabeled {
		l.saveReadings(p)
	}
}

func (l *lensJob) retry() error {
	if len(l.given) == 0 && (l.basis == NotApplicable || !l.run.opts.canRun(l.lens)) {
		return fmt.Errorf("%s has nothing to read: %s", l.name, l.reason)
	}
	l.retried = true
	switch {
	case len(l.given) == 0:
		l.dispatch(Scope{Full: true}, defaultRung)
	case l.state() == LensOK:
		l.readAgain()
	default:
		for _, p := range l.parts {
			if p.status != LensOK {
				p.grantAttempt()
			}
		}
	}
	return nil
}

// readAgain replaces a finished lens's parts with one that holds all of its files.
func (l *lensJob) readAgain() {
	finished := l.parts
	clear(l.reused)
	l.parts = nil
	again := l.queueFiles(slices.SortedFunc(maps.Values(l.given), func(a, b diffparse.File) int {
		return strings.Compare(a.Path(), b.Path())
	}))
	for _, p := range finished {
		again.number, again.allowed = max(again.number, p.number), max(again.allowed, p.allowed)
		l.retired = append(l.retired, p.attempts...)
	}
	again.grantAttempt()
}

// countByLens counts the findings that each lens has reported, alone or with others.
func countByLens(findings []Finding) map[string]int {
	counts := map[string]int{}
	for i := range findings {
		f := &findings[i]
		counts[f.Lens]++
		for j, m := range f.Members {
			if m.Lens != f.Lens && !slices.ContainsFunc(f.Members[:j], func(other Member) bool {
				return other.Lens == m.Lens
			}) {
				counts[m.Lens]++
			}
		}
	}
	return counts
}

// entry returns the lens's line in a record. counts is from [countByLens].
func (l *lensJob) entry(counts map[string]int) LensEntry {
	e := LensEntry{Lens: l.name, Status: l.status, Basis: l.basis, Reason: l.reason}
	if len(l.parts) > 0 {
		e = l.progress()
	}
	e.Required, e.SkillBlob, e.Usage = l.required, l.lens.Blob, l.usage
	if slices.ContainsFunc(l.parts, func(p *part) bool { return len(p.owed()) > 0 }) {
		e.Required = true // what could not be read may be serious, whichever lens said it
	}
	if len(l.given) > 0 {
		e.Scope, e.Model, e.Rung, e.Cached = new(l.scope.clone()), l.model, l.rung, len(l.parts) == 0
	}
	if e.Status == LensOK {
		e.Findings = new(counts[l.name])
	}
	return e
}

// addLenses adds the entries and the parse errors of some lenses to a record.
func (r *Record) addLenses(jobs []*lensJob) {
	counts := countByLens(r.Findings)
	r.Lenses = slices.Grow(r.Lenses, len(jobs))
	for _, l := range jobs {
		r.Lenses = append(r.Lenses, l.entry(counts))
		sorted := slices.SortedFunc(slices.Values(l.parseErrors), func(a, b ParseError) int {
			return cmp.Or(strings.Compare(a.Error, b.Error), strings.Compare(a.Text, b.Text))
		})
		r.ParseErrors = append(r.ParseErrors, slices.Compact(sorted)...)
	}
}

// reportsOf returns all that some lenses have reported, in no order.
func reportsOf(jobs []*lensJob) (all []*report) {
	for _, l := range jobs {
		all = slices.AppendSeq(all, maps.Values(l.reports))
	}
	return all
}
