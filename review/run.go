package review

import (
	"cmp"
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/lensreview/lensreview/diffparse"
	"github.com/lensreview/lensreview/lenses"
)

// The reviewers that are not lenses. Each is also its own role.
const (
	Router   = "router"
	Verifier = "verifier"
)

// Options set up a [Run]. The zero value reviews at full depth with the built-in lenses and no model.
type Options struct {
	// Lenses are those to choose from. Nil means the built-in ones.
	Lenses []lenses.Lens
	// Picked names the lenses to run, when the user chose by hand.
	Picked     []string
	Background lenses.Background
	// Policy is [DefaultPolicy] when nil.
	Policy *Policy
	Depth  Depth

	// Ladder names the models, cheapest first. With none, no lens can run.
	Ladder []string
	// Pins fixes the model of a lens, the router or the verifier, by name.
	Pins map[string]Pin
	// Attempts is the number of tries at each task (3), and Timeout the life of each (5 minutes).
	Attempts int
	Timeout  time.Duration
	// Fits reports whether a model has room for a prompt. A task that does not fit is split.
	Fits func(model string, p lenses.Prompt) bool

	// Checks holds the results of the checks that finish before any prompt is built.
	Checks []CheckResult
	// Previous is the record of the round before, and Decisions are from [Record.Decision].
	Previous  *Record
	Decisions []Finding
	// Inherited holds someone else's decisions, which stand where Decisions has none.
	Inherited []Finding
	// Cache keeps answers between runs. With Fresh set, it is written and not read.
	Cache Cache
	Fresh bool
	// Preview marks the record as no receipt, and defers nothing as already read.
	Preview bool

	// Repository yields the text of every file, in which to look for the verifier's evidence.
	Repository iter.Seq[string]
	// Mask hides secrets in what models and the user write.
	Mask func(text string) string
}

// Pin is a model by name, or else a rung of the ladder, counted from 1.
type Pin struct {
	Model string
	Rung  int
}

// Run is one review of one change. It is not safe for concurrent use.
//
// Take tasks from [Run.Next], [Run.Start] each when its request is sent, and
// settle it with [Run.Answer] or [Run.Fail]; repeat until [Run.Done].
type Run struct {
	change   *Change
	opts     Options
	policy   Policy
	atlas    *atlas
	readable []diffparse.File
	past     past

	checks       []CheckResult
	checkReports []*report
	lenses       []*lensRun
	verifier     verifier
	// routed says that the router's plan has been carried out, and danger is its grade.
	routed bool
	danger Severity
	// halted is why nothing more may be sent.
	halted string
	// setbacks are the stages that are listed only when they fail.
	setbacks []Stage
	usage    Usage

	decided   func() []*acquaintance
	decisions map[string]Finding
	// result is nil after any change to what it was made from.
	result *outcome
}

// outcome is the merger's result with what later rounds add to it.
type outcome struct {
	merged
	fixed []Finding
}

// NewRun plans the review of a change. It fails when the options name a lens that does not exist.
func NewRun(change *Change, opts Options) (*Run, error) {
	opts = opts.withDefaults()
	for _, name := range opts.Picked {
		if _, ok := lensNamed(opts.Lenses, name); !ok {
			return nil, fmt.Errorf("no lens is named %q", name)
		}
	}
	r := &Run{change: change, opts: opts, policy: *opts.Policy, atlas: newAtlas(change), readable: change.Readable()}
	r.verifier = newVerifier()
	r.past = r.atlas.recall(opts.Previous)
	r.know(opts.Decisions)
	r.Checked(opts.Checks...)
	r.plan()
	r.advance()
	return r, nil
}

func (o Options) withDefaults() Options {
	if o.Lenses == nil {
		o.Lenses = lenses.Builtin()
	}
	if o.Policy == nil {
		o.Policy = new(DefaultPolicy())
	}
	if o.Mask == nil {
		o.Mask = func(text string) string { return text }
	}
	if o.Fits == nil {
		o.Fits = func(string, lenses.Prompt) bool { return true }
	}
	if len(o.Picked) > 0 {
		o.Depth = DepthFull
	}
	o.Depth, o.Attempts, o.Timeout = cmp.Or(o.Depth, DepthFull), cmp.Or(o.Attempts, 3), cmp.Or(o.Timeout, 5*time.Minute)
	return o
}

func lensNamed(all []lenses.Lens, name string) (lenses.Lens, bool) {
	i := slices.IndexFunc(all, func(l lenses.Lens) bool { return l.Name == name })
	if i < 0 {
		return lenses.Lens{}, false
	}
	return all[i], true
}

// Checked takes the results of deterministic tools. A tool's new result replaces its old one.
func (r *Run) Checked(results ...CheckResult) {
	for _, result := range results {
		if i := slices.IndexFunc(r.checks, func(c CheckResult) bool { return c.Tool == result.Tool }); i >= 0 {
			r.checks[i] = result
		} else {
			r.checks = append(r.checks, result)
		}
	}
	r.checkReports = r.atlas.checkReports(r.checks)
	r.changed()
}

func (a *atlas) checkReports(results []CheckResult) []*report {
	var reports []*report
	for _, result := range results {
		for _, f := range result.Findings {
			c := &report{Finding: f}
			c.Lens, c.Category = checkPrefix+result.Tool, cmp.Or(f.Category, result.Tool)
			if s := a.file(f.File); s != nil && f.Commit == "" {
				if i, ok := s.now.index(f.Line); ok {
					c.Occurrence = s.now.occurrence(i)
				}
			}
			c.seal()
			reports = append(reports, c)
		}
	}
	return reports
}

// ran reports whether the check behind a finding's lens finished.
func (r *Run) ran(lens string) bool {
	return slices.ContainsFunc(r.checks, func(c CheckResult) bool { return checkPrefix+c.Tool == lens && c.Status == CheckRan })
}

// Spend adds what a task has cost to the review's usage, and to its lens's.
func (r *Run) Spend(t Task, u Usage) {
	r.usage.add(u)
	if l := t.part.owner; l != nil {
		l.usage.add(u)
	}
}

func (u *Usage) add(more Usage) {
	u.Requests += more.Requests
	u.InputTokens += more.InputTokens
	u.OutputTokens += more.OutputTokens
	u.CostUSD += more.CostUSD
}

// Setback records that a stage outside the run, such as the budget, has failed. An empty reason takes that back.
func (r *Run) Setback(stage, reason string) {
	r.setbacks = slices.DeleteFunc(r.setbacks, func(s Stage) bool { return s.Stage == stage })
	if reason != "" {
		r.setbacks = append(r.setbacks, Stage{Stage: stage, Status: StageFailed, Reason: reason})
	}
}

func (r *Run) changed() { r.result = nil }

func (r *Run) merger() *merger {
	return &merger{policy: r.policy, rulings: r.verifier.rulings, asked: r.verifier.asked, decisions: r.decisions}
}

// merged returns the findings as they stand.
func (r *Run) merged() *outcome {
	if r.result != nil {
		return r.result
	}
	m := r.merger()
	m.known = index(r.decided(), r.past.prior, r.past.gone)
	reports := slices.Concat(r.checkReports, r.ownReports())
	for _, l := range r.counted() {
		reports = slices.AppendSeq(reports, maps.Values(l.reports))
	}
	r.recallRulings(reports)
	carried := r.carried(m, reports)
	r.recallRulings(carried)
	r.result = &outcome{merged: m.merge(append(reports, carried...))}
	r.result.fixed = r.chronicle(&r.result.merged)
	return r.result
}

// Record returns the review as it stands. Work that has not ended counts as not done.
// The caller may keep the record, and must not alter what its slices hold.
func (r *Run) Record() Record {
	m := r.merged()
	rec := r.change.blankRecord(r.policy)
	rec.Depth, rec.Danger, rec.Round, rec.Usage = r.opts.Depth, r.danger, r.past.round, r.usage
	rec.Findings, rec.Deferred, rec.Fixed, rec.FixedEarlier = m.findings, m.deferred, m.fixed, r.past.fixedEarlier
	rec.addChecks(r.checks)
	rec.Preview = r.opts.Preview
	for _, l := range r.counted() {
		rec.Lenses = append(rec.Lenses, l.entry(m.findings))
		rec.ParseErrors = append(rec.ParseErrors, l.sortedParseErrors()...)
	}
	rec.Stages = append([]Stage{checksStage(r.opts.Checks), r.routerStage(), verifyStage(m.findings)}, r.setbacks...)
	rec.conclude(r.change, r.policy)
	return rec
}

// blankRecord returns what a record says of the change and the policy alone.
func (c *Change) blankRecord(p Policy) Record {
	return Record{
		Format: recordFormat, Fingerprint: c.Fingerprint, BaseRef: c.BaseRef, BaseSHA: c.BaseSHA, Branch: c.Branch,
		PolicyBlob: p.Blob, LensesBlob: p.LensesBlob,
		Files: append([]File{}, c.Files...), Excluded: append([]Exclusion{}, c.Excluded...),
		Checks: []Check{}, Lenses: []LensEntry{}, Candidates: []Candidate{}, Deferred: []Deferred{}, ParseErrors: []ParseError{},
	}
}

func (r *Record) addChecks(results []CheckResult) {
	for _, result := range results {
		entry := Check{Tool: result.Tool, Status: result.Status, Reason: result.Reason}
		if result.Status == CheckRan {
			entry.Findings = new(len(result.Findings))
		}
		r.Checks = append(r.Checks, entry)
		for _, f := range result.Findings {
			r.Candidates = append(r.Candidates, Candidate{Source: checkPrefix + result.Tool, File: f.File, Line: f.Line, Status: Raised})
		}
		for _, c := range result.Dropped {
			c.Source, c.Status = checkPrefix+result.Tool, Dropped
			r.Candidates = append(r.Candidates, c)
		}
	}
}

// checksStage judges the checks that every review starts with. Tools that report later cap nothing unless the policy names them.
func checksStage(results []CheckResult) Stage {
	if len(results) == 0 {
		return Stage{Stage: stageChecks, Status: StageSkipped, Reason: "no check was run"}
	}
	for _, c := range results {
		if c.Status == CheckFailed || c.Status == CheckExpired {
			return Stage{Stage: stageChecks, Status: StageFailed, Reason: because(c.Tool+" did not finish", c.Reason)}
		}
	}
	return Stage{Stage: stageChecks, Status: StageOK}
}

// encode marshals a value of this package, which cannot fail.
func encode[T any](v T) []byte {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return data
}
