package review

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/lensreview/lensreview/diffparse"
	"github.com/lensreview/lensreview/internal/base/classify"
	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/base/phrase"
	"github.com/lensreview/lensreview/lenses"
)

// Audit recomputes all that can be recomputed of a record of this change, and
// returns the record as it should be. Of the options it uses the lenses, the policy, the checks and the ledger.
//
// It fails when the stated verdict disagrees, unless the cause lies outside the
// record: the policy has changed since, a commit made since holds a secret,
// or the review was made under earlier rules for what must be read. The waivers are the record's own.
// The notes say where the result differs from what was stated.
func Audit(stated *Record, change *Change, opts Options) (audited *Record, notes []string, err error) {
	if err := change.check(); err != nil {
		return nil, nil, err
	}
	if stated.Fingerprint != change.Fingerprint {
		return nil, nil, fmt.Errorf("it is of the change %.12s, and this is %.12s", stated.Fingerprint,
			change.Fingerprint)
	}
	if stated.Preview {
		return nil, nil, errors.New("it is of a preview, whose lenses were the change's own")
	}
	opts = opts.withDefaults()
	policy := *opts.Policy
	change, notes = change.asReviewed(stated)
	r := *stated
	r.Lenses, r.Findings = slices.Clone(r.Lenses), cloneAll(r.Findings)
	r.BaseRef, r.BaseSHA = change.BaseRef, change.BaseSHA
	r.Files, r.Excluded = append([]File{}, change.Files...), append([]Exclusion{}, change.Excluded...)
	r.OldNames = change.oldNames()

	overlooked := r.withdrawExcluded(stated.Excluded, change)
	custom, reworded := r.auditCustom(opts.Lenses, change)
	notes = append(notes, custom...)
	if len(overlooked) > 0 {
		notes = append(notes, "the review left out what must be read: "+listSpans(overlooked))
	}
	notes = append(notes, r.auditLenses(change, opts)...)
	for i := range r.Findings {
		f := &r.Findings[i]
		f.Blocking = f.Blocking || policy.blocks(f)
		if f.lacksReason() {
			f.Triage = Triage{State: Open}
			notes = append(notes, fmt.Sprintf("finding %s is blocking, and was dismissed with no reason", f.ID))
		}
	}
	var inHistory []*report
	for _, c := range newLineIndex(change).checkReports(opts.Checks) {
		if c.Commit != "" || !stated.ranInFull(c.Lens) || stated.lackedFolderOf(c.File) {
			inHistory = append(inHistory, c)
		} else {
			notes = append(notes, r.auditCheck(c, policy)...)
		}
	}
	r.conclude(change.withHiddenLinesOf(stated), policy, stated.Waivers)

	switch {
	case r.Verdict == stated.Verdict:
	case stated.PolicyBlob != policy.Blob || stated.LensesBlob != policy.LensesBlob || reworded:
		notes = append(notes, fmt.Sprintf("the policy has changed since the review, which gave %q", stated.Verdict))
	case stated.RulesVersion < rulesVersion || len(overlooked) > 0:
		notes = append(notes, fmt.Sprintf("the review gave %q under other rules for what is read", stated.Verdict))
	default:
		added := lists.Without(r.Missing, func(m string) bool {
			return slices.Contains(stated.Missing, m)
		})
		wrong := fmt.Sprintf("it states the verdict %q, but the verdict is %q", stated.Verdict, r.Verdict)
		return nil, notes, errors.New(because(wrong, strings.Join(slices.Concat(notes, added), "; ")))
	}
	for _, c := range inHistory {
		notes = append(notes, r.auditCheck(c, policy)...)
	}
	open, err := r.TakeOpenEntries(change, opts)
	if err != nil {
		return nil, notes, err
	}
	notes = append(notes, open...)
	if again := checksStatus(opts.Checks); again.Status == StageFailed {
		r.fail(again)
	}
	return &r, notes, nil
}

// withdrawExcluded takes out of every lens's scope the files that the review excluded or could not read,
// and that lenses now read, since a full scope never held them. It returns those files.
func (r *Record) withdrawExcluded(excluded []Exclusion, c *Change) (overlooked []Span) {
	wasExcluded := map[string]bool{}
	for _, e := range excluded {
		wasExcluded[e.Path] = true
	}
	for _, u := range r.Unreadable {
		wasExcluded[u.Path] = wasExcluded[u.Path] || u.Start == 0
	}
	for _, line := range r.Missing {
		// That is all that the first release recorded of an oversized file.
		if path, ok := strings.CutSuffix(line, " is over the limit of 2 MB, and was not read"); ok {
			wasExcluded[path] = true
		}
	}
	var given []Span
	for _, f := range c.Readable() {
		if r.isOfFirstRelease() && firstReleaseHidSource(&f) {
			wasExcluded[f.Path()] = true
		}
		// An excluded submodule is a folder of the files that are now read.
		name := f.Path()
		for !wasExcluded[name] && strings.Contains(name, "/") {
			name = name[:strings.LastIndex(name, "/")]
		}
		if wasExcluded[name] {
			overlooked = append(overlooked, Span{Path: f.Path()})
		} else {
			given = append(given, Span{Path: f.Path()})
		}
	}
	for i, e := range r.Lenses {
		if len(overlooked) > 0 && e.Scope != nil && e.Scope.Full {
			r.Lenses[i].Scope = &Scope{Spans: given}
		}
	}
	return overlooked
}

// hiddenSource matches a line of a lock file that names a source or a script, and that the first release took for
// noise.
var hiddenSource = sync.OnceValue(func() *regexp.Regexp {
	const source = `\b(?:resolved|url|tarball|source|\w*script\w*)\b`
	return regexp.MustCompile(`(?i)^\W*(?:checksum|integrity|hash|sha\w*|license|engines|dev|optional|peer)\b.*` +
		source +
		`|` + source + `.*\bhash = "sha`)
})

func firstReleaseHidSource(f *diffparse.File) bool {
	return classify.IsLock(f.Path()) &&
		slices.ContainsFunc(f.Added(), func(l diffparse.Line) bool { return hiddenSource().MatchString(l.Text) })
}

// ranInFull reports whether the record says that a check read everything. If it did not,
// as in a build with no parsers, a finding that the check makes now does not show that the record was forged.
func (r *Record) ranInFull(lens string) bool {
	return slices.ContainsFunc(r.Checks, func(c Check) bool {
		return checkPrefix+c.Tool == lens && c.Status == CheckRan && c.Reason == ""
	})
}

// auditCheck adds a check's finding to the record, unless the record has it, as severe and as blocking as it is now.
func (r *Record) auditCheck(c *report, p Policy) (notes []string) {
	found := cluster{c}.finding(p)
	reports := func(f Finding) bool {
		// A commit's id and line change with a rebase, so in history the code itself is compared.
		here := f.Lens == c.Lens && (c.Commit == "" && f.Line == c.Line || c.Commit != "" && f.Quote == c.Quote) ||
			slices.ContainsFunc(f.Members, func(m Member) bool { return m.Lens == c.Lens && m.Line == c.Line })
		return here && f.File == c.File && f.Severity.AtLeast(c.Severity) && (f.Blocking || !found.Blocking)
	}
	if slices.ContainsFunc(r.Findings, reports) {
		return nil
	}
	found.Triage = Triage{State: Open}
	r.Findings = append(r.Findings, found)
	return []string{fmt.Sprintf("it leaves out a finding of %s at %s:%d: %s", c.Lens, c.File, c.Line, c.Title)}
}

// auditLenses works out again which lenses were required, and which could be excused.
// An entry may claim less coverage than that gives, but not more.
func (r *Record) auditLenses(c *Change, opts Options) (notes []string) {
	readable := lenses.Subject{Diff: &diffparse.Diff{Files: c.Readable()}, Read: c.Read}
	if len(readable.Diff.Files) == 0 || opts.Policy.ChecksOnly {
		for i := range r.Lenses {
			r.Lenses[i].Required = false
		}
		return nil
	}
	routed := slices.ContainsFunc(r.Lenses, func(e LensEntry) bool {
		return e.Lens == Router && e.Status == LensOK && !e.Relabeled
	})
	// The router cannot stand in for these lenses.
	neverRouted := lists.Without(opts.Policy.Required, func(name string) bool {
		lens, _ := lensNamed(opts.Lenses, name)
		return matchesNoFile(lens, readable)
	})
	if r.Depth == DepthQuick {
		must := mandatory(readable.Diff.Files)
		if !r.isOfFirstRelease() {
			must = append(must, c.settingsDelegation()...)
		}
		for _, d := range must {
			neverRouted = append(neverRouted, d.Lens)
		}
	}
	required := slices.Clone(neverRouted)
	for _, lens := range opts.Lenses {
		if opts.Policy.required(lens, readable) {
			required = append(required, lens.Name)
		}
	}
	whole := c.whole()
	for _, name := range required {
		if !slices.ContainsFunc(r.Lenses, func(e LensEntry) bool { return e.Lens == name }) {
			r.Lenses = append(r.Lenses,
				absent(name, routed && !slices.Contains(neverRouted, name), lenses.Applicable(name, whole)))
		}
	}
	for i := range r.Lenses {
		e := &r.Lenses[i]
		lens, _ := lensNamed(opts.Lenses, e.Lens)
		e.Required = e.Required || slices.Contains(required, e.Lens)
		switch {
		case e.Status == LensOK:
			e.Basis = ""
		case e.Basis == NotApplicable && e.Lens == lenses.Concurrency && r.wasSequential(c):
		case e.Basis == NotApplicable && lenses.Applicable(e.Lens, whole).Applies:
			e.Basis, e.Reason = SelfReported, "it is marked not-applicable, and it applies"
			if files := lenses.Applicable(e.Lens, whole).Files; len(files) > 0 {
				e.Reason += " to " + phrase.Some(files, 30, ", ")
			}
			notes = append(notes, "lens "+e.Lens+" is marked not-applicable, but it applies to this change")
		case e.Basis == Routed && (!routed || !lens.Core || slices.Contains(neverRouted, e.Lens)):
			e.Basis, e.Reason = NoSubmission, "no router could stand in for it"
		case e.Basis == "" && e.Status == LensSkipped:
			e.Basis = SelfReported
		case e.Basis == "":
			e.Basis = NoSubmission
		}
	}
	return notes
}

// wasSequential reports whether a record of the first release was right to excuse the concurrency lens.
// That release left pages of documentation out of the proof. Whether other lenses read them is checked apart.
func (r *Record) wasSequential(c *Change) bool {
	isPage := func(path string) bool {
		return classify.Matches([]string{"{docs,.story}/**"}, path) && !classify.IsSource(path)
	}
	return r.isOfFirstRelease() && !lenses.Applicable(lenses.Concurrency, c.wholeWithout(isPage)).Applies
}

// absent returns the entry of a required lens that a record does not list.
func absent(name string, routed bool, a lenses.Applicability) LensEntry {
	switch {
	case !a.Applies:
		return LensEntry{Lens: name, Status: LensSkipped, Basis: NotApplicable, Reason: a.Reason}
	case routed:
		return LensEntry{Lens: name, Status: LensSkipped, Basis: Routed, Reason: "the router read the change"}
	}
	return LensEntry{
		Lens: name, Status: LensSkipped, Basis: NoSubmission, Reason: "it is required, and the record does not list it",
	}
}
