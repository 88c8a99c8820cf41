package review

import (
	"cmp"
	"slices"

	"github.com/lensreview/lensreview/internal/base/lists"
)

// A round is one review of a branch or a pull request. The ledger says what is open, and the round before
// only says what counts as news: the round's number, and what has been fixed since.

// mostRemembered bounds the fixed findings that a record remembers from before the previous round.
const mostRemembered = 100

// previous returns the record of the round before, or an empty one if that was of other work.
func (t *tracker) previous() *Record {
	p := t.opts.Previous
	inChange := func(f File) bool { return t.change.Diff.File(f.Path) != nil }
	if p == nil || p.BaseSHA != t.change.BaseSHA && !slices.ContainsFunc(p.Files, inChange) {
		return new(Record)
	}
	return p
}

// recordRounds fills in a record's round, and its lists of fixed findings.
func (t *tracker) recordRounds(rec *Record, m *merged) {
	previous := t.previous()
	isResumed := previous.Fingerprint == t.change.Fingerprint
	rec.Round = max(previous.Round, oneIf(previous.Fingerprint != "")) + oneIf(!isResumed)
	wasOpen := map[string]bool{}
	for _, f := range previous.Failing(Nit) {
		for _, id := range f.EntryIDs() {
			wasOpen[id] = true
		}
	}
	rec.Fixed = cloneAll(lists.Filter(m.fixed, func(f Finding) bool {
		return m.entries[f.ID].fixedIn() == t.change.Fingerprint ||
			slices.ContainsFunc(f.EntryIDs(), func(id string) bool { return wasOpen[id] })
	}))
	earlier := slices.Concat(previous.Fixed, previous.FixedEarlier)
	if isResumed {
		rec.Fixed, earlier = append(rec.Fixed, cloneAll(previous.Fixed)...), previous.FixedEarlier
	} else {
		rec.Fixed = append(rec.Fixed, cloneAll(t.removed(m))...)
	}
	// A finding is in one list only.
	listed := map[string]bool{}
	for id, j := range m.entries {
		listed[id] = j.fate != isFixed
	}
	isListed := func(f Finding) bool {
		was := listed[f.ID]
		listed[f.ID] = true
		return was
	}
	rec.Fixed = slices.DeleteFunc(rec.Fixed, isListed)
	rec.FixedEarlier = slices.DeleteFunc(cloneAll(earlier[:min(len(earlier), mostRemembered)]), isListed)
	slices.SortFunc(rec.Fixed, byImportance)
}

// removed returns the open findings of the round before whose code is gone, or whose check no longer raises them.
func (t *tracker) removed(m *merged) (fixed []Finding) {
	previous := t.previous()
	for _, f := range previous.Failing(Nit) {
		by := ByRemoval
		if f.FromCheck() && t.checkStatus(f.Lens) == CheckRan {
			by = ByCheck
		}
		remains := func(id string) bool {
			// A check's finding that remains outside the change has gone into the base, unless it has no place.
			k := t.located[id]
			return m.entries[id] != nil || t.entries[id].Withdrawn ||
				k != nil && (by != ByCheck || f.File != "" && f.Commit == "")
		}
		if !slices.ContainsFunc(f.EntryIDs(), remains) {
			f.Verification, f.EditedSince = nil, false
			f.Resolution = remembered(t.removals, f.ID, func() *Resolution {
				return &t.evidenceOfFix(by, &f, previous.Fingerprint, "").Resolution
			})
			fixed = append(fixed, f)
		}
	}
	return fixed
}

// historyOf places an entry among the rounds.
func (t *tracker) historyOf(e *tracked) History {
	switch k := e.known; {
	case k != nil && k.from.Change == t.change.Fingerprint:
		return cmp.Or(k.from.History, HistoryNew)
	case t.wasFixed()[e.id]:
		return HistoryReintroduced
	case k == nil:
		return HistoryNew
	case k.from.Change == "" && len(k.entry.Sightings) == 1 && t.previous().Fingerprint == "":
		return HistoryNew // only a decision is known of it
	}
	return HistoryCarried
}

// fixedIDs returns the ids of the findings that the round before lists as fixed.
func (t *tracker) fixedIDs() map[string]bool {
	ids := map[string]bool{}
	for _, f := range slices.Concat(t.previous().Fixed, t.previous().FixedEarlier) {
		ids[f.ID] = true
	}
	return ids
}

// fixOf returns the evidence that an entry is fixed: the ledger's, or else what this run has found.
func (t *tracker) fixOf(j *judged) *fixEvidence {
	k := j.known
	if k.closedBy != nil && k.closedBy.Fix != nil && (j.settled != nil || j.ruling == nil) {
		return k.closedBy.Fix
	}
	by, quote := ByCheck, ""
	if j.passesTest {
		by = ByTest
	} else if v := j.ruled[0].Verification; v != nil {
		by, quote = ByVerifier, v.Quote
	}
	return remembered(t.fixes, j.id+quote, func() *fixEvidence {
		return t.evidenceOfFix(by, &j.ruled[0].Finding, k.from.lastOpen(), quote)
	})
}
