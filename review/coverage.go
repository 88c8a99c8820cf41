package review

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lensreview/lensreview/diffparse"
	"github.com/lensreview/lensreview/internal/base/classify"
	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/lenses"
)

// IsCovered reports whether an entry, as it stands, accounts for its lens.
func (e *LensEntry) IsCovered() bool {
	return !e.Relabeled &&
		(e.Status == LensOK || e.Basis == NotApplicable || e.Basis == Routed || e.Basis == LeftOut && !e.Required)
}

// conclude derives everything that follows from a record's entries and findings: coverage, what is missing, and the
// verdict.
func (r *Record) conclude(c *Change, p Policy, waivers []Waiver) {
	readable := c.Readable()
	r.ChecksOnly, r.NothingToRead = p.ChecksOnly, len(readable) == 0
	r.Coverage = CoverageFull
	for i := range r.Lenses {
		e := &r.Lenses[i]
		e.Covered = e.IsCovered()
		if !e.Covered {
			r.Coverage = CoveragePartial
		}
	}
	r.Unread = c.unread(readable, r.Lenses)
	r.Missing = append([]string{}, slices.Concat(r.missingLenses(), r.missingChecks(p), r.missingStages())...)
	if runnable := c.runnable(r.Unread); len(runnable) > 0 && !p.ChecksOnly {
		r.Missing = append(r.Missing, "no reviewer finished reading "+listSpans(runnable))
	}
	r.Unreadable = c.unreadable()
	if p.ChecksOnly {
		r.Unreadable = slices.DeleteFunc(r.Unreadable, c.needsOnlyChecks)
	}
	for _, u := range r.Unreadable {
		r.Unread = append(r.Unread, u.span())
	}
	r.takeWaivers(waivers)
	r.Missing = append(r.Missing, r.unreadableLines()...)
	r.judge()
}

func (r *Record) missingLenses() (missing []string) {
	for _, e := range r.Lenses {
		if !e.Required || e.Covered {
			continue
		}
		var line string
		switch {
		case e.Relabeled:
			line = "was relabeled"
		case e.Status.open():
			line, e.Reason = "has not finished", ""
		case e.Status == LensSkipped, e.Status == LensCancelled:
			line = "was " + e.Status.words()
		default:
			line = e.Status.words()
		}
		missing = append(missing, because("lens "+e.Lens+" "+line, e.Reason))
	}
	return missing
}

func (r *Record) missingChecks(p Policy) (missing []string) {
	for _, tool := range p.Checks {
		i := slices.IndexFunc(r.Checks, func(c Check) bool { return c.Tool == tool })
		switch {
		case i < 0:
			missing = append(missing, "check "+tool+", which the policy names, did not run")
		case r.Checks[i].Status != CheckRan:
			missing = append(missing,
				because(fmt.Sprintf("check %s, which the policy names, is %s", tool, r.Checks[i].Status),
					r.Checks[i].Reason))
		}
	}
	return missing
}

func (r *Record) missingStages() (missing []string) {
	for _, name := range r.absentStages(stageKinds()) {
		missing = append(missing, "stage "+name+" is absent")
	}
	routerNamed := slices.ContainsFunc(r.Lenses, func(e LensEntry) bool {
		return e.Lens == Router && e.Required && !e.Covered
	})
	for _, s := range r.Stages {
		if s.Status == StageFailed && (s.Stage != stageRouter || !routerNamed) {
			missing = append(missing, s.cause())
		}
	}
	return missing
}

func (s Stage) cause() string { return because("stage "+s.Stage+" failed", s.Reason) }

func because(what, why string) string {
	if why == "" {
		return what
	}
	return what + ": " + strings.Join(strings.Fields(why), " ")
}

// outdated is the stage of a review whose files no longer match its capture.
var outdated = Stage{Stage: "capture", Status: StageFailed, Reason: "the files have changed since the review began"}

// Outdated returns a copy of the record that is incomplete, because its files have changed since the review began.
func (r *Record) Outdated() Record {
	changed := *r
	changed.fail(outdated)
	return changed
}

// fail adds a failed stage to a concluded record, whose slices may be another's too.
func (r *Record) fail(s Stage) {
	if !slices.Contains(r.Stages, s) {
		r.Stages, r.Missing = append(slices.Clone(r.Stages), s), append(slices.Clone(r.Missing), s.cause())
		r.judge()
	}
}

// unread returns the changed lines that are in the scope of no finished reviewer. Lock files count as read
// only by the security lens or the router. So do settings, in a review that has a security lens.
func (c *Change) unread(files []diffparse.File, entries []LensEntry) (spans []Span) {
	var read, guarded Scope
	for _, e := range entries {
		if e.Status != LensOK || e.Relabeled || e.Scope == nil {
			continue
		}
		read.add(*e.Scope)
		if e.Lens == lenses.Security || e.Lens == Router {
			guarded.add(*e.Scope)
		}
	}
	if guarded.Full {
		return nil
	}
	hasSecurity := slices.ContainsFunc(entries, func(e LensEntry) bool { return e.Lens == lenses.Security })
	readSpans, guardedSpans := read.byPath(), guarded.byPath()
	for _, f := range files {
		full, scope := read.Full, readSpans[f.Path()]
		if classify.IsLock(f.Path()) || hasSecurity && c.kindOf(&f) == classify.Settings {
			full, scope = guarded.Full, guardedSpans[f.Path()]
		}
		switch {
		case full || slices.ContainsFunc(scope, func(s Span) bool { return s.Start == 0 }):
		case len(scope) == 0:
			spans = append(spans, Span{Path: f.Path()})
		default:
			slices.SortFunc(scope, func(a, b Span) int { return a.Start - b.Start })
			for _, changed := range f.Ranges() {
				spans = append(spans, subtract(Span{f.Path(), changed.Start, changed.End}, scope)...)
			}
		}
	}
	return spans
}

// runnable returns those of the spans whose files are not inert.
func (c *Change) runnable(spans []Span) []Span {
	if len(spans) == 0 {
		return nil
	}
	canRun := map[string]bool{}
	for _, f := range c.Readable() {
		canRun[f.Path()] = canRun[f.Path()] || c.kindOf(&f) != classify.Inert
	}
	return lists.Filter(spans, func(s Span) bool { return canRun[s.Path] })
}

// subtract returns the lines of s outside the holes, which are in order.
func subtract(s Span, holes []Span) (left []Span) {
	for _, hole := range holes {
		if hole.Start > s.End {
			break
		}
		if hole.Start > s.Start {
			left = append(left, Span{s.Path, s.Start, hole.Start - 1})
		}
		s.Start = max(s.Start, hole.End+1)
	}
	if s.Start <= s.End {
		left = append(left, s)
	}
	return left
}

func listSpans(spans []Span) string {
	const most = 30
	if len(spans) <= most {
		return Scope{Spans: spans}.String()
	}
	return fmt.Sprintf(`%s and %d more, all listed under "unread"`, Scope{Spans: spans[:most]}, len(spans)-most)
}
