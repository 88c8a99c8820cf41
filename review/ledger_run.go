package review

import (
	"bytes"
	"maps"
	"slices"

	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/review/internal/place"
)

// This file is a run's side of the ledger: what it has to keep, and what it takes from others.

// LedgerUpdate returns what the run has learned since the last call. Keep it before showing or
// deciding on the findings, since it fixes their ids.
func (r *Run) LedgerUpdate() (u LedgerUpdate) {
	t, m := r.tracker, r.merged()
	if r.kept == nil {
		u.Texts = slices.AppendSeq(append(r.change.ledgerTexts(), t.now().ledgerText(r.change.Fingerprint)),
			maps.Values(t.extraTexts))
	}
	if m == r.kept {
		return u
	}
	r.kept = m
	for _, id := range slices.Sorted(maps.Keys(m.entries)) {
		s := t.sightingOf(m.entries[id])
		if s == nil {
			continue
		}
		if data := append(encode(s), encode(t.proofs[id])...); !bytes.Equal(data, t.written[id]) {
			t.written[id] = data
			u.Entries = append(u.Entries, t.keep(id, s))
			delete(t.takenAlong, id)
			for _, path := range s.files() {
				u.Texts = append(u.Texts, r.change.ledgerText(path))
			}
		}
	}
	return u
}

// files returns the files whose texts a sighting refers to.
func (s *sighting) files() []string {
	paths := []string{s.Reports[0].File}
	if s.Fix != nil {
		paths = append(paths, lists.Map(s.Fix.Spots, func(at spot) string { return at.Path })...)
	}
	return lists.Without(paths, func(path string) bool { return path == "" })
}

// sightingOf returns an entry as it stands in this change, or nil if the ledger has no use for that.
func (t *tracker) sightingOf(j *judged) *sighting {
	// A report that is kept counts from then on, so one that was filtered out is not kept.
	reports := j.deciding()
	k, first := j.known, reports[0]
	if j.fate == DeferAlreadyRead || j.fate == DeferLowConfidence {
		return nil
	}
	at := found{path: first.File, Match: place.Match{Lines: first.place()}}
	s := &sighting{
		Change: t.change.Fingerprint, Since: t.change.Fingerprint, Text: t.current(first.File).Text,
		InFile: t.change.Diff.File(first.File) != nil, OnLines: t.isChanged(at),
		Edited: j.isEdited(), History: t.historyOf(j.tracked), Fix: j.fix, Leads: j.leads,
	}
	for _, rep := range reports {
		kept := *rep
		kept.Unit, kept.UnitLine = "", 0
		if j.fate == "" && kept.Verdict.folds() { // it has been shown, so it may not be folded later
			kept.Verdict = kept.Verdict.shown()
		}
		s.Reports = append(s.Reports, &kept)
	}
	if j.ruling != nil && j.ruling.Outcome != Unverified {
		s.Ruling = j.ruling
	}
	if k == nil {
		s.Code = t.codeOf(first)
		return s
	}
	s.Code = k.code
	if !j.isChecked() || s.isClosed() && k.from.Change != s.Change && j.fix == nil {
		s.Since = k.from.lastOpen()
	}
	if k.from.Change == s.Change {
		s.Reopens, s.Retries = k.from.Reopens, k.from.Retries
	} else {
		s.Reopens = k.closedBy != nil && !s.isClosed()
	}
	return s
}

// keep adds a sighting of this change to an entry, and returns that as an update.
func (t *tracker) keep(id string, s *sighting) LedgerEntry {
	first := s.Reports[0]
	update := LedgerEntry{
		ID: id, Keys: []string{pathKey(first.File)},
		entryHistory: entryHistory{Sightings: []*sighting{s}, Decisions: t.takenAlong[id], Proof: t.proofs[id]},
	}
	if file := t.currentFile(first.File); file != nil && !first.Removed && file.Has(first.place()) {
		update.Keys = append(update.Keys, lists.Map(file.Landmarks(first.place()), lineKey)...)
	}
	if !s.InFile { // it belongs to the work, which is found by its files
		update.Keys = append(update.Keys, pathKey(""))
	}
	e := t.entries[id].Merge(update)
	t.entries[id], t.located[id] = e, t.locate(e)
	return update
}

// TakeEntries brings the run up to date with some entries as the ledger now holds them, as after a decision.
func (r *Run) TakeEntries(entries ...LedgerEntry) {
	if r.tracker.take(entries...) || r.result == nil || !r.result.retriage(r.merger(), entries) {
		r.changed()
	}
	r.advance() // a reopened finding may need the verifier
}

// ReadLedger brings the run up to date with all that other reviews and decisions have added to the ledger.
func (r *Run) ReadLedger() error {
	if r.opts.Ledger == nil {
		return nil
	}
	entries, err := r.opts.Ledger.Entries(r.tracker.keys())
	if err == nil {
		r.TakeEntries(entries...)
	}
	return err
}

// retriage gives the findings of some entries their new decisions, so that a key press costs no merge.
// It reports false if that is not enough, as when a finding must be parted into what is dismissed and what is not.
func (out *merged) retriage(m *merger, entries []LedgerEntry) bool {
	touched := map[string]bool{}
	for _, e := range entries {
		touched[e.ID] = true
	}
	for i, f := range out.findings {
		ids := f.EntryIDs()
		if !slices.ContainsFunc(ids, func(id string) bool { return touched[id] }) {
			continue
		}
		isDismissed := func(id string) bool { return m.isDismissed(out.entries[id]) }
		if n := len(lists.Filter(ids, isDismissed)); n > 0 && n < len(ids) {
			return false
		}
		decided := m.finding(out.clusters[f.ID], out.entries)
		out.findings[i].Triage, out.findings[i].Verification = decided.Triage, decided.Verification
	}
	return true
}

// reopen clears what the ledger has settled of an entry in this change, because the user has asked for a new ruling.
func (t *tracker) reopen(j *judged) {
	s := t.sightingOf(j)
	if s == nil {
		return
	}
	s.Reopens = s.Reopens || s.isClosed()
	s.Ruling, s.Fix = nil, nil
	s.Retries++
	t.keep(j.id, s)
}
