package review

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/review/internal/place"
)

// tracker holds the ledger's entries during one run, and knows where each is in the change.
type tracker struct {
	*finder
	opts Options
	// checkStatus returns how the check behind a lens name ended, or "" if it is not in this review.
	checkStatus func(lens string) CheckStatus

	// entries has all that were loaded, and located those of them that are found in the change's files.
	entries map[string]LedgerEntry
	located map[string]*located
	// loadedPaths holds the files outside the change whose entries have been loaded.
	loadedPaths map[string]bool
	// given holds the decisions of [Options.Decisions], and inherited those of other people, by entry.
	given, inherited map[string]decision

	// takenAlong holds the decisions of the entries that were split off from others, until they are in an update.
	takenAlong map[string][]decision

	// proofs holds those that this run has been given, and awaitedReruns the entries whose tests are to run again.
	proofs        map[string]*Proof
	awaitedReruns map[string]bool

	// hasDoubts says that some located entry is serious, or was last looked at in another change.
	hasDoubts bool

	// written holds each entry's sighting as it was last put in an update.
	written map[string][]byte
	// These remember what has been worked out.
	fixes    map[string]*fixEvidence
	removals map[string]*Resolution
	wasFixed func() map[string]bool
}

func newTracker(lines *lineIndex, opts Options) (*tracker, error) {
	t := &tracker{
		finder: newFinder(lines, opts.Ledger), opts: opts,
		entries: map[string]LedgerEntry{}, located: map[string]*located{}, loadedPaths: map[string]bool{},
		given: map[string]decision{}, inherited: map[string]decision{}, takenAlong: map[string][]decision{},
		written: map[string][]byte{}, fixes: map[string]*fixEvidence{}, removals: map[string]*Resolution{},
		proofs: map[string]*Proof{}, awaitedReruns: map[string]bool{},
		checkStatus: func(string) CheckStatus { return "" },
	}
	t.wasFixed = sync.OnceValue(t.fixedIDs)
	if opts.Ledger != nil {
		entries, err := opts.Ledger.Entries(t.keys())
		if err != nil {
			return nil, err
		}
		t.take(entries...)
	}
	if opts.Previous != nil {
		previous := *opts.Previous
		if previous.Fingerprint == t.change.Fingerprint { // its rulings hold in this very change
			previous.Findings = slices.Concat(previous.Findings,
				lists.Filter(previous.Fixed, func(f Finding) bool { return f.outcome() == Fixed }))
		}
		t.take(lists.Without(t.entriesOf(&previous), t.isKnown)...)
	}
	t.give(opts.Decisions)
	t.inherit(opts.Inherited, new(Record))
	if opts.Receipt != nil {
		t.inherit(opts.Receipt.Findings, opts.Receipt)
	}
	if opts.RerunProofs {
		t.awaitReruns()
	}
	return t, nil
}

func (t *tracker) isKnown(e LedgerEntry) bool { return t.entries[e.ID].ID != "" }

// keys returns the ledger's keys of every entry that may be in the change.
func (t *tracker) keys() []string {
	keys := slices.AppendSeq([]string{pathKey("")}, maps.Keys(t.addedIn()))
	for _, f := range t.change.Diff.Files {
		keys = append(keys, pathKey(f.Path()), pathKey(f.OldPath))
	}
	for _, f := range t.previous().Findings {
		keys = append(keys, pathKey(f.File))
	}
	for path := range t.loadedPaths {
		keys = append(keys, pathKey(path))
	}
	return keys
}

// loadFilesOf loads the entries on the files of some reports that are outside the change.
// If the ledger cannot be read now, keeping this review will fail and say so.
func (t *tracker) loadFilesOf(reports []*report) {
	var keys []string
	for _, rep := range reports {
		if t.ledger != nil && !rep.Unanchored && rep.File != "" && t.change.Diff.File(rep.File) == nil &&
			!t.loadedPaths[rep.File] {
			t.loadedPaths[rep.File] = true
			keys = append(keys, pathKey(rep.File))
		}
	}
	if len(keys) > 0 {
		entries, _ := t.ledger.Entries(keys)
		t.take(entries...)
	}
}

// entriesOf returns a record's findings as entries, and keeps what the record tells of its change.
func (t *tracker) entriesOf(r *Record) []LedgerEntry {
	u := r.LedgerUpdate(nil)
	for _, text := range u.Texts {
		if _, kept := t.text(text.ID); !kept {
			t.extraTexts[text.ID] = text
		}
	}
	return u.Entries
}

// take replaces the known entries with those that the ledger now holds.
// It reports whether they differ in more than their decisions.
func (t *tracker) take(entries ...LedgerEntry) (differ bool) {
	for _, e := range entries {
		if !e.isSound() {
			continue
		}
		old, known := t.entries[e.ID]
		// This run's newest sighting may not have reached the ledger yet.
		if own, ok := old.sightingOf(t.change.Fingerprint); ok {
			e = e.Merge(LedgerEntry{ID: e.ID, entryHistory: entryHistory{Sightings: []*sighting{own}}})
		}
		t.entries[e.ID] = e
		if k := t.located[e.ID]; k != nil && k.from.Change == t.change.Fingerprint && old.Withdrawn == e.Withdrawn &&
			bytes.Equal(encode(k.from), encode(e.sightingNear(t.change.Fingerprint))) {
			k.takeEntry(e)
			continue
		}
		if known && old.Withdrawn == e.Withdrawn && t.located[e.ID] == nil &&
			bytes.Equal(encode(old.Sightings), encode(e.Sightings)) {
			continue
		}
		delete(t.located, e.ID)
		if k := t.locate(e); k != nil {
			t.located[e.ID] = k
		}
		differ = true
	}
	if differ {
		t.settlePlaces()
	}
	return differ
}

// give replaces the decisions that come from the options, and not from the ledger.
func (t *tracker) give(decisions []Finding) {
	for id := range t.given {
		if e := t.entries[id]; e.Sightings[0].Reports[0].Lens == UserLens && e.Sightings[0].Change == "" {
			delete(t.entries, id) // the user's own finding lasts only as long as its decision
			delete(t.located, id)
		}
	}
	clear(t.given)
	entries := DecisionUpdate("", decisions...).Entries
	for i, e := range entries {
		t.given[e.ID], entries[i].Decisions = e.Decisions[0], nil
	}
	t.take(lists.Without(entries, t.isKnown)...)
	for id, d := range t.given {
		e := t.entries[id]
		d.Code = e.sightingNear("").Code
		t.given[id] = d
	}
}

// inherit takes up the decisions that other people made on some findings of a record.
func (t *tracker) inherit(findings []Finding, from *Record) {
	decided := *from
	decided.Findings = lists.Filter(findings, func(f Finding) bool {
		return f.Triage.State == Accepted || f.Triage.State == Dismissed
	})
	decisions := map[string]decision{}
	for _, e := range DecisionUpdate("", decided.Findings...).Entries {
		decisions[e.ID] = e.Decisions[0]
	}
	for _, e := range t.entriesOf(&decided) {
		d := decisions[e.ID]
		d.Source, d.Code = FromReceipt, e.Sightings[0].Code
		// Only a decision is taken up: no verification, and no edit that could be written to a file.
		e.Sightings[0].Ruling = nil
		for _, rep := range e.Sightings[0].Reports {
			rep.dropEdit()
			rep.ByOther = rep.Lens == UserLens
		}
		theirs := t.locate(e)
		if theirs == nil || d.State == Dismissed && theirs.Fate != place.Same {
			continue
		}
		k, _ := t.bestMatch(theirs.reports[0], t.byFile()[theirs.path])
		if _, taken := t.entries[e.ID]; k == nil && taken {
			e.ID = newIDSource(t.entries).fresh(theirs.reports[0])
		}
		if k == nil {
			t.take(e)
			k = t.located[e.ID]
		}
		d.Code = k.code
		t.inherited[k.entry.ID] = d
	}
}

// decisionOn returns the decision that holds for an entry with some code: the user's own, or else an inherited one.
func (t *tracker) decisionOn(e *LedgerEntry, code string) decision {
	holds := func(d decision) bool { return d.State == Accepted || d.State != "" && d.Code == code }
	if d := t.given[e.ID]; holds(d) {
		return d
	}
	if d, ok := e.decisionOn(code); ok {
		return d
	}
	if d := t.inherited[e.ID]; holds(d) {
		return d
	}
	return decision{}
}

// decision returns the decision on the entry with that id, at its place in the change.
func (t *tracker) decision(id string) decision {
	if k := t.located[id]; k != nil {
		return t.decisionOn(&k.entry, k.code)
	}
	if e, ok := t.entries[id]; ok { // it is in an earlier commit, and has no place
		return t.decisionOn(&e, e.sightingNear("").Code)
	}
	return decision{}
}

// byFile returns the located entries of each file, in the order of their places.
func (t *tracker) byFile() map[string][]*located {
	files := map[string][]*located{}
	for _, k := range t.located {
		if k.reports[0].Commit == "" {
			files[k.path] = append(files[k.path], k)
		}
	}
	for _, all := range files {
		slices.SortFunc(all, func(a, b *located) int {
			return cmp.Or(a.First-b.First, strings.Compare(a.entry.ID, b.entry.ID))
		})
	}
	return files
}
