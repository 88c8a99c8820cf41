package review

import (
	"maps"
	"slices"

	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/review/internal/place"
	"github.com/lensreview/lensreview/review/internal/search"
)

// This file gives each of the ledger's entries its place in the change.

// located is an entry at its place in the change.
type located struct {
	entry LedgerEntry
	// from is the sighting that it was followed from, and reports are that sighting's, moved to their place.
	from    *sighting
	reports []*report
	found
	// code is the [sighting.Code] of the place as it is now.
	code string
	// codes holds that of every sighting which leads to these very lines, and so names the same code.
	codes    []string
	inChange bool
	// names are the words on the first line of its function.
	names []string
	// closedBy is the sighting that has closed the entry for this version of the code, or nil.
	closedBy *sighting
	// strays are the other places that its sightings lead to. See [tracker.settlePlaces].
	strays []*located
}

// locate finds an entry in the change's files, by the sighting that fits best. It returns nil if the entry is not
// there.
func (t *tracker) locate(e LedgerEntry) *located {
	if e.Withdrawn {
		return nil
	}
	own, isSeen := e.sightingOf(t.change.Fingerprint)
	var all []*located
	for _, s := range slices.Backward(e.Sightings) {
		if isSeen && !own.Quoted && s != own && s.Code == own.Code && !s.raises(own) {
			continue
		}
		if k := (&located{entry: e, from: s, found: t.find(s), code: s.Code}); t.isCredible(k) {
			all = append(all, k)
		}
	}
	if len(all) == 0 {
		all = t.rewritten(e)
	}
	if len(all) == 0 {
		return nil
	}
	rank := func(k *located) []int {
		return []int{
			oneIf(k.from == own), k.sureness(), oneIf(!k.from.isClosed()),
			oneIf(k.from.Text == t.current(k.path).Text), oneIf(k.Fate == place.Altered) * int(100*k.Likeness),
		}
	}
	slices.SortStableFunc(all, func(a, b *located) int { return slices.Compare(rank(b), rank(a)) })
	best := all[0]
	for _, k := range all {
		if k.Fate == place.Same && k.path == best.path && k.Overlaps(best.Lines) && k.from.raises(best.from) {
			best = k
		}
	}
	for _, k := range all {
		isHere := k.path == best.path && k.Overlaps(best.Lines)
		// Altered lines get a new code, so that this review sees the same strays as any later look at this change.
		isOtherCode := k.from.Code != best.from.Code || best.Fate != place.Same
		switch {
		case isHere && k.Fate == place.Same && k.Lines == best.Lines:
			best.codes = append(best.codes, k.code)
		case !isHere && k.sureness() > int(place.Altered) && isOtherCode && !k.from.isClosed() &&
			k.from.Reports[0].fromModel():
			best.strays = append(best.strays, k)
		}
	}
	if best.transplant != nil {
		best.strays = append(best.strays, &located{entry: e, from: best.from, found: *best.transplant})
	}
	t.describe(best)
	t.hasDoubts = t.hasDoubts || best.from.Since != t.change.Fingerprint || best.from.severity().AtLeast(High) ||
		best.reports[0].Verdict != nil
	return best
}

// describe fills in what follows from an entry's place.
func (t *tracker) describe(k *located) {
	k.reports, k.inChange = t.moved(k.from.Reports, k.found), k.inChange || t.isInChange(k.from, k.found)
	if k.Fate != place.Same {
		k.code = t.codeOf(k.reports[0])
	}
	k.takeEntry(k.entry)
	if file := t.currentFile(k.path); file != nil && file.Has(k.Lines) {
		k.names = anyName().FindAllString(file.Heading(k.First), -1)
	}
	k.closedBy = t.closure(k)
}

// takeEntry takes the entry with its decisions as they are now. Of the names for its code, the one that was decided
// on last counts.
func (k *located) takeEntry(e LedgerEntry) {
	k.entry = e
	for _, d := range e.Decisions {
		if slices.Contains(k.codes, d.Code) {
			k.code = d.Code
		}
	}
}

// settlePlaces sees to it that each place has one entry for each claim.
//
// An entry may lead to several places: its line was copied and then edited, or it was followed to a similar line in
// a version that lacked its own. Any of them may be faulty, so each gets an entry.
// An entry whose code is not just as it was gives way to one with the same claim whose code is.
func (t *tracker) settlePlaces() {
	files := t.byFile()
	isTaken := func(k *located, by func(other *located) bool) bool {
		other, _ := t.bestMatch(k.reports[0], lists.Filter(files[k.path], by))
		return other != nil
	}
	for _, id := range slices.Sorted(maps.Keys(t.located)) {
		for _, stray := range t.located[id].strays {
			t.describe(stray)
			covers := func(other *located) bool {
				return other.sureness() >= stray.sureness() &&
					slices.ContainsFunc(other.entry.Sightings, func(s *sighting) bool {
						return s.severity().AtLeast(stray.from.severity())
					})
			}
			if t.isChanged(stray.found) && stray.closedBy == nil && !isTaken(stray, covers) {
				t.splitOff(stray)
				files = t.byFile()
			}
		}
		t.located[id].strays = nil
	}
	isSame := func(k *located) bool { return k.Fate == place.Same }
	maps.DeleteFunc(t.located, func(_ string, k *located) bool { return !isSame(k) && isTaken(k, isSame) })
}

// splitOff makes a new entry of a stray. It takes along the decision on its code, if that is as it was.
func (t *tracker) splitOff(k *located) {
	id := newIDSource(t.entries).fresh(k.reports[0])
	if d, ok := k.entry.decisionOn(k.code); ok && k.Fate == place.Same {
		d.Code = k.code
		t.takenAlong[id] = []decision{d}
	}
	t.keep(id, &sighting{
		Change: t.change.Fingerprint, Since: k.from.Since, Text: t.current(k.path).Text, Code: k.code,
		InFile: true, OnLines: true, Reports: k.reports, History: HistoryCarried,
	})
}

// isCredible reports whether a match may stand for its sighting.
func (t *tracker) isCredible(k *located) bool {
	switch {
	case k.Fate == place.Same:
		return true
	case k.Fate == place.Gone, k.from.isClosed(), t.decisionOn(&k.entry, k.code).State == Dismissed:
		// A dismissal and a refutation are of the code as it was.
		return false
	case k.Fate == place.Transplanted:
		return true
	}
	// Similar lines are common, so in other work the line must be very like the reported one, and never yet fixed.
	neverClosed := !slices.ContainsFunc(k.entry.Sightings, (*sighting).isClosed)
	return t.isChanged(k.found) && (t.isSameWork(k.from.Change) || k.Likeness >= place.Alike && neverClosed)
}

// closure returns the newest sighting that closes an entry for this version of the code, or nil.
func (t *tracker) closure(k *located) *sighting {
	if k.from.Change == t.change.Fingerprint && !k.from.isClosed() {
		return nil
	}
	for _, s := range slices.Backward(k.entry.Sightings) {
		switch {
		case k.from.Change == t.change.Fingerprint && s != k.from, t.isOverruled(s, k.entry.ID):
		case s.isClosed() && t.stillCloses(s, t.opts.Repository) && t.find(s).Overlaps(k.Lines):
			return s
		case s.Reopens:
			return nil
		}
	}
	return nil
}

// moved returns copies of a sighting's reports at the place where it was found.
func (t *tracker) moved(reports []*report, to found) []*report {
	first := reports[0]
	return lists.Map(reports, func(old *report) *report {
		rep := *old
		rep.File = to.path
		if s := t.lines.file(to.path); s != nil && to.First > 0 && rep.Commit == "" {
			at := to.Lines
			if to.Last-to.First == max(first.EndLine-first.Line, 0) && to.Fate == place.Same {
				at = place.Lines{
					First: old.Line + to.First - first.Line, Last: max(old.Line, old.EndLine) + to.First - first.Line,
				}
			}
			t.lines.moveReport(&rep, at, to.touched || rep.Quote == "" && !rep.FromCheck())
		}
		rep.ID = ""
		rep.finalize()
		return &rep
	})
}

// codeOf returns a new [sighting.Code] for the place of a report.
func (t *tracker) codeOf(rep *report) string {
	owner := ""
	if file := t.currentFile(rep.File); file != nil && !rep.Removed && file.Has(rep.place()) {
		owner = file.Owner(rep.Line)
	}
	return ledgerKey("code", owner+search.Squeeze(rep.Quote))
}
