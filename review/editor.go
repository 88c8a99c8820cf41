package review

import (
	"cmp"
	"errors"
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

// editor reads all the reports once the lenses have ended. It groups them by root cause, and picks the problems that
// are worth showing. It is a stage, and that stage's one job. Its failure changes nothing.
type editor struct {
	workQueue
	model string
	// verdicts holds what it has said of each report, by the report's key. A key that is nil was not in the cache.
	verdicts map[string]*editorVerdict
	// asked holds the keys of the reports that have been put to it in this run.
	asked map[string]bool
}

func startEditor(r *Run) stage {
	r.editor = &editor{
		workQueue: workQueue{run: r, name: Editor}, verdicts: map[string]*editorVerdict{}, asked: map[string]bool{},
	}
	if r.opts.Editor && r.needsModel() {
		r.editor.model, _ = r.opts.modelFor(Editor, defaultRung)
	}
	return r.editor
}

func (e *editor) jobs() []job { return []job{e} }

// isAwaited reports whether the editor may yet regroup the findings.
func (e *editor) isAwaited() bool {
	busy := slices.Concat(e.run.router.readers(), e.run.lenses.counted())
	return e.model != "" && (slices.ContainsFunc(busy, (*lensJob).busy) || slices.ContainsFunc(e.parts, (*part).open))
}

func (e *editor) cacheKey(rep *report) string {
	return digest("verdict", rep.key, e.model, prompt.Version())
}

// withVerdicts returns copies of some reports with what the editor has said of them, in this run or an earlier one.
func (e *editor) withVerdicts(reports []*report) []*report {
	if e.model == "" {
		return reports
	}
	return lists.Map(reports, func(rep *report) *report {
		edited := *rep
		edited.Verdict = remembered(e.verdicts, rep.key, func() *editorVerdict {
			if rep.FromCheck() && len(reports) > 1000 {
				return nil // the editor is shown only a few of those
			}
			verdict, _ := load[*editorVerdict](e.run, e.cacheKey(rep))
			return verdict
		})
		return &edited
	})
}

// advance asks the editor when the lenses have ended, if there are two reports or more, and a model's is new.
func (e *editor) advance() {
	if e.model == "" || e.isAwaited() || e.run.halted != "" {
		return
	}
	claims := e.candidates()
	isNew := func(c claim) bool { return c.fromModel() && c.reports[0].Verdict == nil && !e.asked[c.reports[0].key] }
	if len(claims) < 2 || !slices.ContainsFunc(claims, isNew) {
		return
	}
	p := addPart(e, e.model)
	p.claims, p.keepsClaimsTogether = claims, true
	// In a later round it sees only the reports and their hunks.
	p.tight = slices.ContainsFunc(claims, func(c claim) bool { return c.reports[0].Verdict != nil }) ||
		slices.ContainsFunc(e.run.lenses.all, (*lensJob).isRevisit)
	for _, c := range claims {
		for _, rep := range c.reports {
			e.asked[rep.key] = true
		}
	}
}

// candidates returns what the editor is shown, in the order of places: each new report by itself, and each entry of
// an earlier round as one. Of the checks' findings it takes the few that are nearest to a model's.
func (e *editor) candidates() (claims []claim) {
	const mostChecks = 20
	m, t := e.run.merged(), e.run.tracker
	for _, j := range m.entries {
		if !slices.Contains([]DeferReason{"", DeferFolded, DeferLowConfidence}, j.fate) ||
			t.decision(j.id).State == Dismissed || j.reports[0].Lens == UserLens {
			continue
		}
		groups := []cluster{j.reports}
		if t.isNew(j.tracked) {
			groups = singles(j.reports)
		}
		for _, c := range groups {
			claims = append(claims, claim{Finding: c[0].Finding, reports: c})
		}
	}
	slices.SortFunc(claims, func(a, b claim) int { return byPlace(a.reports[0], b.reports[0]) })
	models := lists.Filter(claims, func(c claim) bool { return c.fromModel() })
	room := mostChecks
	return lists.Filter(claims, func(c claim) bool {
		if c.fromModel() {
			return true
		}
		isBeside := room > 0 && slices.ContainsFunc(models, func(other claim) bool { return other.File == c.File })
		room -= oneIf(isBeside)
		return isBeside
	})
}

// task shows the change and every report. A tight one shows only the hunks of the reports that are new.
func (e *editor) task(p *part) Task {
	r := e.run
	var reports strings.Builder
	var places Scope
	own := prompt.Editor
	for _, c := range p.claims {
		rep := c.reports[0]
		fmt.Fprintf(&reports, "\n=== report %s\nplace: %s:%d\nby: %s, %s", c.ID, prompt.Path(c.File), c.Line, c.Lens,
			c.Severity)
		if rep.Rated {
			fmt.Fprintf(&reports, ", confidence %.2g", c.Confidence)
		}
		if c.Old {
			reports.WriteString(", there before the change")
		}
		fmt.Fprintf(&reports, "\ntitle: %s\n", c.Title)
		if rep.Verdict != nil {
			reports.WriteString("(settled earlier)\n")
			own = prompt.Editor + "\nName a report that was settled earlier only where a new one belongs with it.\n"
			continue
		}
		fmt.Fprintf(&reports, "quote: %s\n%s\n", phrase.Clip(c.Quote, 200), phrase.Clip(c.Body, 2000))
		places.Spans = append(places.Spans, c.places(1)...)
	}
	own = r.opts.Background.FocusText() + own
	s := r.subject(r.readable)
	if p.tight {
		s = r.subject(r.evidenceFor(places, true))
	}
	s.Diff.Files = lists.Without(s.Diff.Files, func(f diffparse.File) bool { return classify.IsLock(f.Path()) })
	s.Tight = p.tight
	task := Task{Role: RoleEditor, Scope: Scope{Full: true}}
	if start, ok := r.lenses.startFor(p); ok {
		task.Prompt = start.then(r.subject(start.others(s.Diff.Files)).Listing()+reports.String(), own)
		if r.opts.Fits(p.model, task.Prompt) {
			return task
		}
	}
	purpose := ""
	if messages := r.opts.Background.Messages; len(messages) > 0 && !p.tight {
		purpose = "=== titles and commit messages\n" + phrase.Clip(strings.Join(messages, "\n"), 1000) + "\n"
	}
	task.Prompt = lenses.Prompt{
		Shared: prompt.Preamble + prompt.Untrusted(purpose+listReported(s, places)+reports.String()), Own: own,
		Schema: prompt.EditorSchema(),
	}
	return task
}

// listReported lists a subject's files, with the code around the hunks only for those that have a report.
func listReported(s lenses.Subject, places Scope) string {
	byPath := places.byPath()
	isReported := func(f diffparse.File) bool { return byPath[f.Path()] != nil }
	others := s
	others.Diff, others.Tight = &diffparse.Diff{Files: lists.Without(s.Diff.Files, isReported)}, true
	s.Diff = &diffparse.Diff{Files: lists.Filter(s.Diff.Files, isReported)}
	return s.Listing() + others.Listing()
}

func (e *editor) take(p *part, said response) {
	if !said.inTime {
		return
	}
	problems, err := answer.Problems(said.text)
	if err != nil {
		p.end(failure(err.Error()), said.at)
		return
	}
	left := slices.Clone(p.claims)
	for _, problem := range problems {
		var members []claim
		for _, id := range problem.Reports {
			if i := slices.IndexFunc(left, func(c claim) bool { return c.ID == id }); i >= 0 {
				members = append(members, left[i])
				left = slices.Delete(left, i, i+1)
			}
		}
		if len(members) > 0 {
			e.settle(problem, members, p.claims)
		}
	}
	for _, c := range left {
		if c.reports[0].Verdict == nil {
			e.give(c, editorVerdict{}) // so that the same reports are not put to it again
		}
	}
	e.markApart(p.claims)
	p.end(result{status: LensOK}, said.at)
}

// markApart adds [editorVerdict.Apart] to the verdicts that have just been given on some claims.
func (e *editor) markApart(claims []claim) {
	for _, c := range claims {
		rep := c.reports[0]
		given := e.verdicts[rep.key]
		if given == rep.Verdict || given.problem() == "" {
			continue
		}
		v := *given
		for _, other := range claims {
			id := cmp.Or(e.verdicts[other.reports[0].key], other.reports[0].Verdict).problem()
			if id != "" && id != v.Problem && near(rep, other.reports[0]) && !slices.Contains(v.Apart, id) {
				v.Apart = append(v.Apart, id)
			}
		}
		if len(v.Apart) > 0 {
			e.give(c, v)
		}
	}
}

// settle gives the editor's verdict to the reports of one problem. If one of them may not be folded or lowered,
// none is.
func (e *editor) settle(problem answer.Problem, members, all []claim) {
	opts, t, entries := &e.run.opts, e.run.tracker, e.run.merged().entries
	v := editorVerdict{
		Problem: members[0].reports[0].key[:12], Show: problem.Show, Severity: Severity(problem.Severity),
		Title: opts.maskedClip(problem.Title, 150), Reason: opts.maskedClip(problem.Reason, 500),
	}
	// The reports that an earlier answer put with one of these come along.
	for _, other := range all {
		id := other.reports[0].Verdict.problem()
		isIn := func(c claim) bool { return c.ID == other.ID }
		wasWith := func(c claim) bool { return c.reports[0].Verdict.problem() == id }
		if id != "" && slices.ContainsFunc(members, wasWith) && !slices.ContainsFunc(members, isIn) {
			members = append(members, other)
		}
	}
	v.Show = v.Show || v.Severity.AtLeast(cmp.Or(opts.Gate, High))
	for _, c := range members {
		rep := c.reports[0]
		j := entries[rep.entry]
		if j == nil || t.isProtected(rep, j.tracked) || t.wasShown(j) || rep.Verdict.raises(rep) {
			v.Show = true
			if !v.Severity.AtLeast(c.Severity) {
				v.Severity = ""
			}
		}
	}
	for i, c := range members {
		own, rep := v, c.reports[0]
		own.Leads = i == 0
		if rep.Verdict.raises(rep) && (!own.Leads || !v.Severity.AtLeast(rep.Verdict.Severity)) {
			own.Leads, own.Severity = true, rep.Verdict.Severity // a later answer does not take a raise back
		}
		e.give(c, own)
	}
}

func (e *editor) give(c claim, v editorVerdict) {
	for _, rep := range c.reports {
		e.verdicts[rep.key] = &v
		save(e.run, e.cacheKey(rep), v)
	}
	e.run.tracker.takeVerdict(c.reports, &v)
	e.run.sawSerious = e.run.sawSerious || v.Severity.AtLeast(High)
}

func (*editor) ended(*part) {}

func (e *editor) retry() error {
	failed := lists.Filter(e.parts, func(p *part) bool { return p.status != LensOK })
	if len(failed) == 0 {
		return errors.New("the editor has left nothing undone")
	}
	for _, p := range failed {
		p.grantAttempt()
	}
	return nil
}

// record lists the editor as a stage that never fails, since the review is complete without it.
func (e *editor) record(rec *Record) {
	switch {
	case len(e.parts) == 0:
	case e.leading().status == LensOK:
		rec.Stages = append(rec.Stages, Stage{Stage: Editor, Status: StageOK})
	default:
		reason := because("it is "+e.leading().status.words()+", so reports are merged by their words",
			e.leading().reason)
		rec.Stages = append(rec.Stages, Stage{Stage: Editor, Status: StageSkipped, Reason: reason})
	}
}

// EditorProgress returns where the editor stands, or nil while it has had nothing to do.
func (r *Run) EditorProgress() *LensEntry {
	if len(r.editor.parts) == 0 {
		return nil
	}
	e := r.editor.progress()
	e.Covered, e.Usage = e.Status == LensOK, r.editor.usage
	return &e
}
