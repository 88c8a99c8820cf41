package review

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/review/internal/place"
	"github.com/lensreview/lensreview/review/internal/search"
)

// This file turns records and decisions into ledger entries, and brings records up to date with entries.

// EntryIDs returns the ids of the ledger entries that a finding is made of.
func (f *Finding) EntryIDs() []string {
	ids := []string{f.ID}
	for _, m := range f.Members {
		if m.Entry != "" && !slices.Contains(ids, m.Entry) {
			ids = append(ids, m.Entry)
		}
	}
	return ids
}

// reportsOf returns the reports of one of a finding's entries, as far as the finding keeps them.
func (f *Finding) reportsOf(id string) (reports []*report) {
	blank := func(f Finding) *report {
		f.ID, f.Members, f.Group, f.Tensions, f.Verification, f.History = "", nil, "", nil, nil, ""
		f.Triage, f.EditedSince, f.Resolution, f.EditorReason = Triage{}, false, nil, ""
		f.AddedIn, f.Proof = "", nil
		return &report{Finding: f}
	}
	for _, m := range f.Members {
		if cmp.Or(m.Entry, f.ID) != id || m == f.Members[0] {
			continue
		}
		reports = append(reports, blank(Finding{
			File: cmp.Or(m.File, f.File), Line: m.Line, EndLine: m.EndLine, Quote: m.Quote, Removed: f.Removed,
			Commit: f.Commit,
			Lens:   m.Lens, Severity: m.Severity, Category: f.Category, Title: m.Title, Body: m.Body, Fix: m.Fix,
			Replacement: m.Replacement, Edit: m.Edit,
		}))
	}
	if id == f.ownEntry() || len(reports) == 0 {
		reports = slices.Insert(reports, 0, blank(*f))
	}
	return reports
}

// ownEntry returns the id of the entry whose words and place the finding has.
func (f *Finding) ownEntry() string {
	if len(f.Members) > 0 {
		return cmp.Or(f.Members[0].Entry, f.ID)
	}
	return f.ID
}

// entries returns a finding of some change as ledger entries, without its triage.
func (f *Finding) entries(fingerprint string, files []File) (all []LedgerEntry) {
	for _, id := range f.EntryIDs() {
		reports := f.reportsOf(id)
		path := reports[0].File
		file := fileAt(files, path)
		s := &sighting{
			Change: fingerprint, Since: fingerprint, Text: file.NewBlob, Quoted: true, InFile: file.Path != "",
			Reports: reports, History: f.History, Edited: f.EditedSince, Leads: id == f.ID,
		}
		quote := s.Reports[0].Quote
		s.Code = ledgerKey("code", search.Squeeze(quote))
		switch f.outcome() {
		case Confirmed, Downgraded, Unsettled:
			s.Ruling = &ruling{Verification: *f.Verification}
			if f.outcome() == Downgraded {
				s.Ruling.Severity = f.Severity
			}
		case Fixed:
			s.Ruling, s.Fix = &ruling{Verification: *f.Verification}, &fixEvidence{
				Resolution: *cmp.Or(f.Resolution, new(Resolution)),
			}
		case Pending, Unverified:
			if f.History == HistoryCarried {
				s.Since = "" // it is still to be looked at again
			}
		}
		firstLine, _, _ := strings.Cut(quote, "\n")
		keys := []string{pathKey(path), lineKey(place.KeyFunc(path)(firstLine))}
		all = append(all, LedgerEntry{ID: id, Keys: keys, entryHistory: entryHistory{Sightings: []*sighting{s}}})
	}
	return all
}

// DecisionUpdate returns the update that keeps some decisions, which are from [Record.Decision] or [Run.UserFinding].
// The fingerprint is that of the change in which they were made, or empty if that is not known.
func DecisionUpdate(fingerprint string, decisions ...Finding) (u LedgerUpdate) {
	for _, f := range decisions {
		for _, e := range f.entries(fingerprint, nil) {
			d := decision{Triage: f.Triage, Change: fingerprint, Severity: f.Severity}
			d.State = cmp.Or(d.State, Open)
			e.Decisions = []decision{d}
			u.Entries = append(u.Entries, e)
		}
	}
	return u
}

// LedgerUpdate returns the update that keeps the findings of a record which no [Run] has kept,
// such as one from [Finish] or from the first release. It holds no decision. The change is the record's, or nil.
func (r *Record) LedgerUpdate(c *Change) (u LedgerUpdate) {
	reviewed := versionOfRecord(r)
	if c != nil {
		reviewed = c.version()
		u.Texts = c.ledgerTexts()
	}
	u.Texts = append(u.Texts, reviewed.ledgerText(r.Fingerprint))
	for _, f := range r.Findings {
		if c == nil || f.History == HistoryNew { // any other came from the ledger
			u.Entries = append(u.Entries, f.entries(r.Fingerprint, r.Files)...)
		}
	}
	return u
}

// ApplyLedger brings the record's findings up to date with the decisions in their entries,
// and derives its verdict again. A finding none of whose entries has a decision is left as it is.
func (r *Record) ApplyLedger(entries []LedgerEntry) {
	decisions, withdrawn := map[string]decision{}, map[string]bool{}
	for _, e := range entries {
		withdrawn[e.ID] = e.Withdrawn
		if !e.isSound() {
			continue
		}
		if d, ok := e.decisionOn(e.sightingNear(r.Fingerprint).Code); ok {
			decisions[e.ID] = d
		}
	}
	r.Findings = lists.Without(r.Findings, func(f Finding) bool { return withdrawn[f.ID] })
	for i := range r.Findings {
		f := &r.Findings[i]
		each := lists.Map(f.EntryIDs(), func(id string) decision { return decisions[id] })
		if slices.ContainsFunc(each, func(d decision) bool { return d.State != "" }) {
			f.decide(jointDecision(each))
		}
	}
	r.judge()
}

// jointDecision returns the decision on a finding, given those on its entries.
// It is dismissed only if all of them are.
func jointDecision(each []decision) decision {
	if d, ok := lists.Find(each, func(d decision) bool { return d.State == Accepted }); ok {
		return d
	}
	if slices.ContainsFunc(each, func(d decision) bool { return d.State != Dismissed }) {
		return decision{}
	}
	return slices.MaxFunc(each, func(a, b decision) int { return a.Severity.rank() - b.Severity.rank() })
}

// Join returns the record to keep when a review of the same change ends after the one that made r.
// It has the findings of both, and is complete if either was under the same rules and policy.
func (r *Record) Join(later *Record) Record {
	joined := *later
	sameRules := r.RulesVersion == later.RulesVersion || r.isOfFirstRelease()
	if sameRules && r.PolicyBlob == later.PolicyBlob && r.LensesBlob == later.LensesBlob &&
		r.Status == StatusComplete && later.Status != StatusComplete && slices.Equal(r.Unreadable, later.Unreadable) {
		joined = *r
		joined.Findings, joined.Deferred, joined.Fixed = later.Findings, later.Deferred, later.Fixed
	}
	accounted := map[string]bool{}
	for _, f := range slices.Concat(later.Findings, later.Fixed,
		lists.Map(later.Deferred, func(d Deferred) Finding { return d.Finding })) {
		for _, id := range f.EntryIDs() {
			accounted[id] = true
		}
	}
	joined.Findings = slices.Clone(joined.Findings)
	for _, f := range r.Findings {
		isNew := func(id string) bool { return !accounted[id] }
		if f.fromModel() && !later.ChecksOnly && slices.ContainsFunc(f.EntryIDs(), isNew) && isNew(f.ID) {
			joined.Findings = append(joined.Findings, f)
		}
	}
	slices.SortFunc(joined.Findings, byImportance)
	joined.judge()
	return joined
}

// TakeOpenEntries adds to a record of a change the open entries of a ledger that are in the change and that the
// record lacks, and derives its verdict again. Of the options it uses the ledger, the policy and the repository.
// The notes name what was added.
func (r *Record) TakeOpenEntries(change *Change, opts Options) (notes []string, err error) {
	opts = opts.withDefaults()
	t, err := newTracker(newLineIndex(change),
		Options{Ledger: opts.Ledger, Policy: opts.Policy, Repository: opts.Repository})
	if err != nil {
		return nil, err
	}
	t.checkStatus = r.checkStatus
	stated := map[string][]*report{} // by file
	for i, f := range r.Findings {
		for _, id := range f.EntryIDs() {
			for _, rep := range f.reportsOf(id) {
				rep.finalize()
				rep.entry, rep.Occurrence = id, i // the index leads back to the finding
				stated[rep.File] = append(stated[rep.File], rep)
			}
		}
	}
	r.Findings = slices.Clone(r.Findings)
	for _, f := range (&merger{policy: *opts.Policy, tracker: t}).mergeEach(t.track(nil)) {
		k := t.located[f.ID]
		isAsSevere := func(rep *report) bool { return r.Findings[rep.Occurrence].Severity.AtLeast(f.Severity) }
		// Its own entry comes first, since another finding on its line may say much the same.
		rep, isStated := lists.Find(stated[f.File], func(rep *report) bool {
			return rep.entry == f.ID && isAsSevere(rep)
		})
		if !isStated {
			rep, isStated = lists.Find(stated[f.File], func(rep *report) bool {
				return k.likeness(rep) > 0 && isAsSevere(rep)
			})
		}
		_, isDecided := k.entry.decisionOn(k.code)
		switch {
		case !f.counts():
		case !isStated:
			r.Findings = append(r.Findings, f)
			notes = append(notes,
				fmt.Sprintf("it lacks finding %s at %s:%d, which another review here has left open: %s",
					f.ID, f.File, f.Line, f.Title))
		case isDecided && !r.Findings[rep.Occurrence].counts():
			r.Findings[rep.Occurrence].Triage = f.Triage
			notes = append(notes, fmt.Sprintf("finding %s is dismissed in it, and is %s here", f.ID, f.Triage.State))
		}
	}
	slices.SortFunc(r.Findings, byImportance)
	r.judge()
	return notes, nil
}
