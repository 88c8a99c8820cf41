package review

import (
	"cmp"
	"slices"

	"github.com/lensreview/lensreview/diffparse"
	"github.com/lensreview/lensreview/internal/base/filename"
	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/base/order"
)

// The names of the reviewers that are not lenses.
const (
	Router   = "router"
	Verifier = "verifier"
	// A team's lens may have the editor's name. [Task.Role] tells them apart.
	Editor = "editor"
)

// Run is one review of one change. It is not safe for concurrent use.
//
// Take tasks from [Run.Next], [Run.Start] each when its request is sent, and
// settle it with [Run.Answer] or [Run.Fail]; repeat until [Run.Done].
type Run struct {
	change *Change
	opts   Options
	policy Policy
	lines  *lineIndex
	// readable holds the changed files that lenses read.
	readable []diffparse.File
	// plain is the order of the files with no model, once that has been worked out.
	plain   []order.Group
	tracker *tracker
	units   *unitIndex

	// stages has every stage, in order. The fields after it name those that others consult.
	stages   []stage
	checks   *checkStage
	router   *routerStage
	lenses   *lensStage
	editor   *editor
	verifier *verifier

	// isEstimate says that the run is only for [EstimateInput], and will hand out no task.
	isEstimate bool
	// halted is the reason why nothing more may be sent, or empty.
	halted string
	// setbacks are the failures of stages outside the run.
	setbacks []Stage
	usage    Usage
	lastTask int
	// sawSerious says that a lens has reported something HIGH or CRITICAL.
	sawSerious bool

	// result caches the merged findings. It is nil after any change to what they are made from.
	// kept is the result that the last [Run.LedgerUpdate] was made of.
	result, kept *merged
}

// NewRun plans the review of a change. It fails on options that make no sense, such as a picked lens that does not
// exist, and on a ledger that cannot be read.
func NewRun(change *Change, opts Options) (*Run, error) { return newRun(change, opts, false) }

func newRun(change *Change, opts Options, isEstimate bool) (*Run, error) {
	opts = opts.withDefaults()
	if err := cmp.Or(change.check(), opts.check()); err != nil {
		return nil, err
	}
	r := &Run{
		change: change, opts: opts, policy: *opts.Policy, lines: newLineIndex(change), readable: change.Readable(),
		isEstimate: isEstimate,
	}
	r.lines.checkEdit = opts.CheckEdit
	var err error
	if r.tracker, err = newTracker(r.lines, opts); err != nil {
		return nil, err
	}
	r.units = newUnitIndex(r.tracker.finder, r.readable, opts.Background.Code)
	for _, kind := range stageKinds() {
		r.stages = append(r.stages, kind.start(r))
	}
	r.advance()
	return r, nil
}

// needsModel reports whether any reviewer has something to read.
func (r *Run) needsModel() bool { return len(r.readable) > 0 && !r.policy.ChecksOnly }

// Spend adds what a task has cost to the review's usage, and to its lens's.
func (r *Run) Spend(t Task, u Usage) {
	r.usage.Add(u)
	t.part.job.queue().usage.Add(u)
}

// Add counts more requests.
func (u *Usage) Add(more Usage) {
	u.Requests += more.Requests
	u.InputTokens += more.InputTokens
	u.OutputTokens += more.OutputTokens
	u.CachedTokens += more.CachedTokens
	u.CacheWriteTokens += more.CacheWriteTokens
	u.ReasoningTokens += more.ReasoningTokens
	u.CostUSD += more.CostUSD
}

// Setback records that a stage outside the run, such as the budget, has failed. An empty reason takes that back.
func (r *Run) Setback(stage, reason string) {
	r.setbacks = slices.DeleteFunc(r.setbacks, func(s Stage) bool { return s.Stage == stage })
	if reason != "" {
		r.setbacks = append(r.setbacks, Stage{Stage: stage, Status: StageFailed, Reason: reason})
	}
}

// changed drops the cached findings.
func (r *Run) changed() { r.result = nil }

func (r *Run) merger() *merger {
	return &merger{policy: r.policy, tracker: r.tracker, rulings: r.verifier.rulings, asked: r.verifier.asked}
}

// merged returns the findings as they stand.
func (r *Run) merged() *merged {
	if r.result == nil {
		reports := slices.Concat(r.checks.reports, reportsOf(r.router.readers()), reportsOf(r.lenses.counted()))
		anchored, unanchored := splitAnchored(reports)
		entries := r.tracker.track(r.editor.withVerdicts(anchored))
		r.verifier.loadRulings(entries)
		r.result = new(r.merger().merge(entries, unanchored))
	}
	return r.result
}

func splitAnchored(reports []*report) (anchored, unanchored []*report) {
	isUnanchored := func(rep *report) bool { return rep.Unanchored }
	return lists.Without(reports, isUnanchored), lists.Filter(reports, isUnanchored)
}

// Record returns the review as it stands. Work that has not ended counts as not done.
// The record is the caller's own: changing it changes nothing in the run.
func (r *Run) Record() Record {
	m := r.merged()
	rec := r.change.blankRecord(r.policy)
	rec.Depth, rec.Preview, rec.Usage, rec.Findings = r.opts.Depth, r.opts.Preview, r.usage, cloneAll(m.findings)
	rec.Focus, rec.Overview = r.opts.Background.Focus, r.overview()
	r.tracker.recordRounds(&rec, m)
	for _, d := range m.deferred {
		rec.Deferred = append(rec.Deferred, Deferred{d.clone(), d.Reason})
	}
	for _, s := range r.stages {
		s.record(&rec)
	}
	rec.Stages = append(rec.Stages, r.setbacks...)
	rec.conclude(r.change, r.policy, r.opts.Waivers)
	return rec
}

// blankRecord returns a record that describes the change and the policy, and no review yet.
func (c *Change) blankRecord(p Policy) Record {
	return Record{
		Format: recordFormat, Fingerprint: c.Fingerprint, BaseRef: c.BaseRef, BaseSHA: c.BaseSHA, Branch: c.Branch,
		PolicyBlob: p.Blob, LensesBlob: p.LensesBlob, RulesVersion: rulesVersion,
		Files: append([]File{}, c.Files...), Excluded: append([]Exclusion{}, c.Excluded...), OldNames: c.oldNames(),
		Checks: []Check{}, Lenses: []LensEntry{}, Candidates: []Candidate{}, Deferred: []Deferred{},
		ParseErrors: []ParseError{},
	}
}

// encode marshals a value of this package, which cannot fail.
func encode[T any](v T) []byte {
	data, err := filename.Marshal(v)
	if err != nil {
		panic(err)
	}
	return data
}
