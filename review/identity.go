package review

import (
	"cmp"
	"maps"
	"slices"

	"github.com/lensreview/lensreview/internal/base/lazy"
	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/base/words"
	"github.com/lensreview/lensreview/review/internal/place"
)

// tracked is one entry's reports in this run: those that were made now, and those that are carried from the ledger.
type tracked struct {
	id string
	// known is nil for a claim that is new to the ledger.
	known   *located
	reports cluster
	// isRepeated says that a model or a check has made the claim in this run, as severely as before, and not from
	// the cache.
	isRepeated bool
	// settled is the ruling that the ledger holds for this version of the code, on claims up to the severity upTo.
	settled *ruling
	upTo    Severity
	// needsRecheck says that the verifier must be shown the edits since the claim was last looked at.
	needsRecheck bool
	// isDropped says that its check has run, and no longer raises it.
	isDropped bool
	// passesTest says that the test which proved it passes in this change.
	passesTest bool
}

// track gives each anchored report its entry, and adds the open entries of the change that nobody has reported again.
// The result has copies of the reports, and does not depend on their order.
func (t *tracker) track(reports []*report) []*tracked {
	t.loadFilesOf(reports)
	repeats, unmatched := t.match(lists.Map(reports, func(rep *report) *report { return new(*rep) }))
	var all []*tracked
	for _, id := range slices.Sorted(maps.Keys(t.located)) {
		if e := t.resume(t.located[id], repeats[id]); e != nil {
			unmatched = append(unmatched, t.takeOthers(e)...)
			all = append(all, e)
		}
	}
	ids := newIDSource(t.entries)
	for _, c := range join(singles(unmatched), atOnePlace) {
		e := &tracked{id: c[0].ID, reports: c, isRepeated: true}
		// A finding in an earlier commit has no place to follow, so only its id tells whether it is known.
		if _, known := t.entries[e.id]; !known || c[0].Commit == "" || ids.taken[e.id] {
			e.id = ids.fresh(c[0])
		}
		ids.taken[e.id] = true
		all = append(all, e)
	}
	for _, e := range all {
		for i, rep := range e.reports {
			rep.entry, rep.ID = e.id, e.id
			if i > 0 {
				rep.ID = ids.fresh(rep)
			}
		}
	}
	return all
}

// takeOthers removes from an entry, and returns, the reports that the editor has put in other problems than its first.
// An entry that is older than this change, or that has been decided on, stays whole.
func (t *tracker) takeOthers(e *tracked) (others cluster) {
	if !t.isNew(e) || t.decision(e.id).State != "" {
		return nil
	}
	isOther := func(rep *report) bool { return rep.Verdict.differs(e.reports[0].Verdict) }
	others, e.reports = lists.Filter(e.reports, isOther), lists.Without(e.reports, isOther)
	return others
}

// isNew reports whether an entry was first reported on this version of the code.
func (t *tracker) isNew(e *tracked) bool {
	if e.known == nil {
		return true
	}
	first := e.known.entry.Sightings[0]
	return first.Change == t.change.Fingerprint && first.History != HistoryCarried
}

// match finds the located entry that each report repeats. It returns the reports by entry, and those that repeat none.
func (t *tracker) match(reports []*report) (repeats map[string]cluster, unmatched []*report) {
	type match struct {
		rep   *report
		known *located
		score float64
	}
	var matches []match
	files := t.byFile()
	for _, rep := range slices.SortedFunc(slices.Values(reports), byPlace) {
		k, score := t.bestMatch(rep, files[rep.File])
		matches = append(matches, match{rep, k, score})
	}
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(b.score, a.score) })
	repeats = map[string]cluster{}
	for _, m := range matches {
		if m.known == nil || m.score < sameWords && m.rep.Verdict.differs(m.known.reports[0].Verdict) &&
			m.known.from.History == HistoryNew &&
			m.known.from.Change == t.change.Fingerprint {
			unmatched = append(unmatched, m.rep)
			continue
		}
		// One answer does not make a claim twice, so its second report is another claim unless it says the same.
		others := repeats[m.known.entry.ID]
		if slices.ContainsFunc(others[:min(len(others), reach)], func(other *report) bool {
			return other.sharesAnswer(m.rep) && (!mergeable(other, m.rep) || agreement(other, m.rep) < sameConcern)
		}) {
			unmatched = append(unmatched, m.rep)
		} else {
			repeats[m.known.entry.ID] = append(others, m.rep)
		}
	}
	return repeats, unmatched
}

// bestMatch returns the one of a file's entries that a report repeats most surely, or nil.
func (t *tracker) bestMatch(rep *report, entries []*located) (best *located, score float64) {
	const longestPlace = 30
	from, _ := slices.BinarySearchFunc(entries, rep.Line-longestPlace, func(k *located, line int) int {
		return k.First - line
	})
	for _, k := range entries[from:] {
		if k.First > max(rep.Line, rep.EndLine)+nearby {
			break
		}
		if likeness := k.likeness(rep); likeness > score {
			best, score = k, likeness
		}
	}
	return best, score
}

// sameWords is the likeness of a report that an entry already has, word for word.
const sameWords = 3

// likeness says how surely a report makes the entry's claim, and is 0 if it does not. They must be at one place.
// On the same line and under the same rule it is enough to speak of the same thing; otherwise they must say the same.
func (k *located) likeness(rep *report) (best float64) {
	for _, known := range k.reports {
		sameRule := known.Line == rep.Line && known.kind() == rep.kind() && (rep.Line > 0 || known.Quote == rep.Quote)
		switch {
		case known.key == rep.key && known.Line == rep.Line:
			return sameWords
		case !atOnePlace(known, rep) && (!sameRule || known.Lens != rep.Lens || rep.Commit != ""):
		case sameRule && words.Likeness(k.claimOf(known), k.claimOf(rep)) >= related:
			best = max(best, 1+words.Likeness(known.concern, rep.concern))
		case agreement(known, rep) >= sameConcern && (!rep.FromCheck() || rep.Lens != known.Lens) &&
			(rep.FromCheck() || known.FromCheck() || words.Likeness(k.claimOf(known), k.claimOf(rep)) >= 2*related):
			best = max(best, agreement(known, rep))
		}
	}
	return best
}

var anyName = lazy.Regexp(`\w+`)

// claimOf returns what a report says, without the names of the entry's function and its parameters.
// Every claim about a place uses those, so they do not show that two claims are one.
func (k *located) claimOf(rep *report) words.Concern {
	if rep.FromCheck() || len(k.names) == 0 {
		return rep.concern
	}
	without := func(text string) string {
		return anyName().ReplaceAllStringFunc(text, func(name string) string {
			if slices.Contains(k.names, name) || name == "parameter" || name == "argument" {
				return ""
			}
			return name
		})
	}
	return words.ConcernOf(without(rep.Title), without(rep.Body), rep.Quote)
}

// atOnePlace reports whether two reports may be one entry: they are on the same code, and may be merged.
func atOnePlace(a, b *report) bool {
	return a.place().Overlaps(b.place()) && a.Removed == b.Removed && mergeable(a, b)
}

// resume joins a located entry with the reports that repeat it. It returns nil if the entry has no part in this review.
func (t *tracker) resume(k *located, repeats cluster) *tracked {
	e := &tracked{id: k.entry.ID, known: k, passesTest: t.passesItsTest(k.entry.ID)}
	carried := t.carried(k)
	e.isRepeated = slices.ContainsFunc(repeats, func(rep *report) bool {
		return !rep.cached && (len(carried) == 0 || rep.Severity.AtLeast(carried[0].Severity))
	})
	state := t.decision(e.id).State
	isExact := k.from.Change == t.change.Fingerprint
	if len(repeats) == 0 {
		mayLapse := k.Fate == place.Altered && !k.from.severity().AtLeast(Medium) && state != Accepted &&
			k.reports[0].fromModel()
		wasRefuted := k.closedBy != nil && k.closedBy.Fix == nil && !isExact
		e.isDropped = len(carried) == 0 && t.checkStatus(k.reports[0].Lens) == CheckRan
		if !k.inChange || mayLapse || wasRefuted || len(carried) == 0 && (!e.isDropped || state == Dismissed) {
			return nil
		}
		if e.isDropped {
			carried = lists.Map(k.reports, func(rep *report) *report { return new(*rep) })
		}
	}
	e.reports = withCarried(repeats, carried)

	source := k.from
	isChecked := slices.ContainsFunc(repeats, (*report).FromCheck)
	if k.closedBy != nil && !isChecked && (isExact || !e.isRepeated) {
		source = k.closedBy
	}
	isEdited := source.Since != t.change.Fingerprint && len(t.editsSince(source.Since)) > 0
	if source == k.closedBy || !source.isClosed() && (!isEdited || source.Change == t.change.Fingerprint) {
		e.settled, e.upTo = source.Ruling, source.severity()
	}
	isQuestioned := isEdited || source.isClosed() || source.Since == ""
	e.needsRecheck = source != k.closedBy && isQuestioned && !e.isRepeated && len(t.opts.Ladder) > 0
	return e
}

// carried returns copies of the reports that an entry brings from the ledger. A check's report is left to
// the check if that has run. A severity that the verifier set in another change stays.
func (t *tracker) carried(k *located) (reports cluster) {
	for _, old := range k.reports {
		status := t.checkStatus(old.Lens)
		if old.FromCheck() && (status == CheckRan || old.Commit != "") ||
			t.opts.Policy.ChecksOnly && status == "" && old.Lens != UserLens {
			continue
		}
		rep := *old
		rep.isCarried = true
		if r := k.from.Ruling; r != nil && k.from.Change != t.change.Fingerprint &&
			len(t.editsSince(k.from.Since)) > 0 {
			rep.Severity = ruled(&rep, r).Severity
		}
		reports = append(reports, &rep)
	}
	return reports
}

// withCarried adds to some reports the carried ones that they do not replace, and sorts them. A report replaces
// a carried one of its own lens that says the same and is no more severe. It then counts, as that one did.
func withCarried(fresh, carried cluster) cluster {
	const most = 8
	all := slices.Clone(fresh)
	for _, old := range carried {
		i := slices.IndexFunc(fresh, func(rep *report) bool {
			return rep.Lens == old.Lens && rep.Severity.AtLeast(old.Severity) &&
				(rep.key == old.key || agreement(rep, old) >= sameConcern)
		})
		switch {
		case i >= 0:
			fresh[i].Verdict = old.Verdict.keptFor(fresh[i])
			fresh[i].isCarried, fresh[i].Answers = true, recentAnswers(old.Answers, fresh[i].Answers)
		case len(all) < most || old == carried[0]:
			all = append(all, old)
		}
	}
	slices.SortFunc(all, byStrength)
	return all
}

func recentAnswers(old, more []string) []string {
	const most = 6
	all := slices.Concat(lists.Without(old, func(a string) bool { return slices.Contains(more, a) }), more)
	return all[max(len(all)-most, 0):]
}

// idSource hands out ids that no entry has.
type idSource struct {
	entries  map[string]LedgerEntry
	taken    map[string]bool
	suffixes map[string]int
}

func newIDSource(entries map[string]LedgerEntry) *idSource {
	return &idSource{entries: entries, taken: map[string]bool{}, suffixes: map[string]int{}}
}

// fresh returns the id that a report derives from its code, with a suffix if that one is in use.
func (s *idSource) fresh(r *report) string {
	for first := r.id(0); ; s.suffixes[first]++ {
		id := r.id(s.suffixes[first])
		if _, known := s.entries[id]; !known && !s.taken[id] {
			s.taken[id] = true
			return id
		}
	}
}
