package review

import (
	"cmp"
	"slices"

	"github.com/lensreview/lensreview/internal/base/lists"
)

// merger turns the tracked entries of a run into findings. The order of the entries changes nothing.
type merger struct {
	policy  Policy
	tracker *tracker
	// rulings holds the verifier's rulings in this run, and asked the reports that the user wants verified.
	// Both are keyed by the keys of reports.
	rulings map[string]ruling
	asked   map[string]bool
}

// merged is the findings that a merger makes.
type merged struct {
	findings, fixed []Finding
	deferred        []Deferred
	// clusters holds the reports behind each finding of any of the lists, as the verifier left them, by id.
	clusters map[string]cluster
	// entries holds the entries that the ledger is to keep, by id.
	entries map[string]*judged
}

// judged is a tracked entry after the verifier's rulings and the filters.
type judged struct {
	*tracked
	// ruled holds those of its reports that decide its fate: the ones that count, or else the ones that do not.
	ruled cluster
	fate  DeferReason
	// ruling is the verifier's on the strongest of those, as it was reported, or nil.
	ruling *ruling
	fix    *fixEvidence
	// leads says that its finding has its id.
	leads bool
}

// isFixed is the fate of an entry that is listed among the fixed findings.
const isFixed DeferReason = "fixed"

// merge makes the findings of some entries. Reports whose quotes were not found have no entry.
func (m *merger) merge(entries []*tracked, unanchored []*report) merged {
	out := merged{
		findings: []Finding{}, deferred: []Deferred{}, clusters: map[string]cluster{}, entries: map[string]*judged{},
	}
	piles, ids := map[DeferReason][]cluster{}, newIDSource(m.tracker.entries)
	for _, e := range entries {
		j := m.judge(e)
		out.entries[e.id], ids.taken[e.id] = j, true
		piles[j.fate] = append(piles[j.fate], j.ruled)
	}
	mayJoin := func(a, b *report) bool {
		x, y := out.entries[a.entry], out.entries[b.entry]
		// An edit may have fixed one place and not the other, so each is looked at by itself before they join.
		return mergeable(a, b) && m.isDismissed(x) == m.isDismissed(y) && x.fixedIn() == y.fixedIn() &&
			(a.Line == b.Line || !x.isInQuestion() && !y.isInQuestion())
	}
	for fate, clusters := range piles {
		clusters = m.joinProblems(join(clusters, mayJoin), out.entries)
		findings := make([]Finding, len(clusters))
		for i, c := range clusters {
			findings[i] = m.finding(c, out.entries)
			out.clusters[findings[i].ID], out.entries[findings[i].ID].leads = c, true
		}
		switch fate {
		case "":
			link(findings, clusters)
			out.findings = findings
		case isFixed:
			out.fixed = findings
		default:
			out.deferred = append(out.deferred,
				lists.Map(findings, func(f Finding) Deferred { return deferred(f, fate) })...)
		}
	}
	for _, c := range join(singles(unanchored), mergeable) {
		f := c.finding(m.policy)
		f.ID = ids.fresh(c[0])
		out.clusters[f.ID] = c
		out.deferred = append(out.deferred, deferred(f, DeferUnanchored))
	}
	slices.SortFunc(out.findings, byImportance)
	slices.SortFunc(out.deferred, func(a, b Deferred) int { return byImportance(a.Finding, b.Finding) })
	return out
}

// joinProblems joins the clusters that the editor has put in one problem, wherever they are. What is dismissed or
// accepted stays apart from what is not, and so does a place that an edit may have fixed, until it has been looked at.
func (m *merger) joinProblems(clusters []cluster, entries map[string]*judged) (joined []cluster) {
	type problem struct {
		id, fixedIn             string
		isDismissed, isAccepted bool
	}
	isAccepted := func(rep *report) bool { return m.tracker.decision(rep.entry).State == Accepted }
	awaitsLook := func(rep *report) bool { // nobody looks again at what is dismissed
		return entries[rep.entry].isInQuestion() && !m.isDismissed(entries[rep.entry])
	}
	at := map[problem]int{}
	for _, c := range clusters {
		rep, hasProblem := lists.Find(c, func(rep *report) bool { return rep.Verdict.problem() != "" })
		if !hasProblem || slices.ContainsFunc(c, awaitsLook) {
			joined = append(joined, c)
			continue
		}
		j := entries[rep.entry]
		p := problem{rep.Verdict.Problem, j.fixedIn(), m.isDismissed(j), slices.ContainsFunc(c, isAccepted)}
		if i, ok := at[p]; ok {
			joined[i] = slices.SortedFunc(slices.Values(slices.Concat(joined[i], c)), byStrength)
		} else {
			at[p] = len(joined)
			joined = append(joined, c)
		}
	}
	return joined
}

// mergeEach returns a finding for each of the entries that counts, and joins none.
func (m *merger) mergeEach(entries []*tracked) (findings []Finding) {
	for _, e := range entries {
		if j := m.judge(e); j.fate == "" {
			findings = append(findings, m.finding(j.ruled, map[string]*judged{e.id: j}))
		}
	}
	return findings
}

func deferred(f Finding, reason DeferReason) Deferred {
	f.Blocking, f.History, f.Triage = false, "", Triage{State: Open}
	return Deferred{f, reason}
}

// judge applies the rulings and the filters to an entry's reports. The entry counts if any of them does.
func (m *merger) judge(e *tracked) *judged {
	j := &judged{tracked: e}
	piles := map[DeferReason]cluster{}
	for _, rep := range e.reports {
		isProtected := m.tracker.isProtected(rep, e)
		rep = ruled(rep.Verdict.regraded(rep, isProtected), m.rulingOn(e, rep))
		fate := m.fateOf(rep, isProtected)
		if e.isDropped || e.passesTest || e.closedByCheck() {
			fate = isFixed
		}
		piles[fate] = append(piles[fate], rep)
	}
	for _, j.fate = range []DeferReason{"", isFixed, DeferRefuted, DeferFolded, DeferAlreadyRead, DeferLowConfidence} {
		j.ruled = piles[j.fate]
		if len(j.ruled) > 0 {
			break
		}
	}
	slices.SortFunc(j.ruled, byStrength)
	j.ruling = m.rulingOn(e, j.deciding()[0])
	if j.fate == isFixed {
		j.fix = m.tracker.fixOf(j)
	}
	return j
}

// deciding returns the reports that decide the entry's fate, as they were reported.
func (j *judged) deciding() cluster {
	return lists.Filter(j.reports, func(rep *report) bool {
		return slices.ContainsFunc(j.ruled, func(other *report) bool { return other.key == rep.key })
	})
}

// fixedIn returns the fingerprint of the change in which the entry was fixed, or "".
func (j *judged) fixedIn() string {
	if j.fix == nil {
		return ""
	}
	return j.fix.Change
}

// closedByCheck reports whether the entry's check dropped it in an earlier run, and has not run in this one.
func (e *tracked) closedByCheck() bool {
	return e.known != nil && e.known.closedBy != nil && e.known.closedBy.Ruling == nil && !e.isRepeated
}

// isInQuestion reports whether an edit may have fixed the entry, and no model has looked since.
func (j *judged) isInQuestion() bool { return j.needsRecheck && !j.isChecked() || j.isEdited() }

// rulingOn returns the ruling on one of an entry's reports, or nil. The ledger's ruling on this very
// change comes first, since another review may have made it.
func (m *merger) rulingOn(e *tracked, rep *report) *ruling {
	if e.passesTest {
		return nil // no model's word counts beside that
	}
	settled := e.settled
	if rep.FromCheck() || !e.upTo.AtLeast(rep.Severity) || m.asked[rep.key] {
		settled = nil
	}
	own, isRuled := m.rulings[rep.key]
	if !isRuled || settled != nil && (e.known.from.Change == m.tracker.change.Fingerprint || e.known.closedBy != nil) {
		return settled
	}
	return &own
}

// ruled returns a report as the verifier left it.
func ruled(rep *report, r *ruling) *report {
	if r == nil {
		return rep
	}
	judged := *rep
	judged.Verification = new(r.Verification)
	if r.regrades() && r.Severity != rep.Severity && r.Severity.AtLeast(rep.Severity) == (r.Outcome == Confirmed) {
		judged.Verification.Was, judged.Severity = rep.Severity, r.Severity
	}
	return &judged
}

// fateOf says why a report does not count, or "" if it does. One that has counted before is not filtered again.
func (m *merger) fateOf(r *report, isProtected bool) DeferReason {
	switch {
	case r.outcome() == Fixed:
		return isFixed
	case r.outcome() == Refuted:
		return DeferRefuted
	case r.outcome() == Confirmed, r.outcome() == Downgraded:
		return ""
	case r.Verdict.folds() && !isProtected:
		return DeferFolded
	case r.isCarried:
		return ""
	case m.policy.doubts(r) && (m.policy.FirmConfidence || !r.Verdict.shows() && !r.Verdict.folds()):
		return DeferLowConfidence
	case r.AlreadyRead:
		return DeferAlreadyRead
	}
	return ""
}

// isDismissed reports whether a dismissal holds for an entry. One lapses when the claim has come back more severe.
func (m *merger) isDismissed(j *judged) bool {
	d := m.tracker.decision(j.id)
	return d.State == Dismissed && d.Severity.AtLeast(j.ruled[0].Severity)
}

// finding makes one finding of the reports of one or more entries.
func (m *merger) finding(c cluster, entries map[string]*judged) Finding {
	f := c.finding(m.policy)
	own := lists.Map(lists.SortedSet(lists.Map(c, func(rep *report) string { return rep.entry })),
		func(id string) *judged { return entries[id] })
	// The finding keeps the id that it had, as far as that is possible.
	lead := slices.MaxFunc(own, func(a, b *judged) int {
		return cmp.Or(a.seniority(m.tracker)-b.seniority(m.tracker),
			oneIf(a.id == c[0].entry)-oneIf(b.id == c[0].entry))
	})
	f.ID, f.History = lead.id, m.tracker.historyOf(lead.tracked)
	f.Proof = m.tracker.bestProof(c)
	f.decide(jointDecision(lists.Map(own, func(j *judged) decision { return m.tracker.decision(j.id) })))
	if fix := entries[c[0].entry].fix; fix != nil {
		f.Resolution = new(fix.Resolution)
		return f
	}
	// The finding takes the verification of any of its reports that has the same severity.
	for _, r := range c {
		if f.Verification == nil && r.Severity == f.Severity && !f.FromCheck() {
			f.Verification = r.Verification
		}
	}
	isUnchecked := slices.ContainsFunc(c, func(r *report) bool {
		return entries[r.entry].needsRecheck && entries[r.entry].fate == "" && r.Verification == nil && !r.FromCheck()
	})
	isSerious := f.fromModel() && f.Severity.AtLeast(High) && f.Verification == nil && entries[c[0].entry].fate == ""
	if (isSerious || isUnchecked) && f.counts() || m.asked[c[0].key] && f.Verification == nil {
		f.Verification = &Verification{Outcome: Pending}
	}
	f.EditedSince = slices.ContainsFunc(own, func(j *judged) bool { return j.isEdited() }) && f.counts()
	return f
}

// seniority ranks entries by their claim to lend a finding their id. One that has done so ranks highest,
// and then one that is known from an earlier change.
func (e *tracked) seniority(t *tracker) int {
	if e.known == nil {
		return 0
	}
	return 1 + 2*oneIf(e.known.from.Leads) + oneIf(e.known.entry.Sightings[0].Change != t.change.Fingerprint)
}

// isChecked reports whether a model or a check has looked at the claim in this version of the code.
func (j *judged) isChecked() bool {
	return j.isRepeated || j.isDropped || j.passesTest || j.ruling != nil && j.ruling.Outcome != Unverified
}

// isEdited reports whether the entry's lines have been edited since anyone last looked at it.
func (j *judged) isEdited() bool {
	return j.known != nil && (j.known.touched || j.known.from.Edited) && !j.isChecked()
}

func (f *Finding) outcome() Outcome {
	if f.Verification == nil {
		return ""
	}
	return f.Verification.Outcome
}

// pending returns the findings that wait for the verifier, deferred ones too.
func (m *merged) pending() (waiting []Finding) {
	for i := range m.findings {
		if m.findings[i].outcome() == Pending {
			waiting = append(waiting, m.findings[i])
		}
	}
	for i := range m.deferred {
		if m.deferred[i].outcome() == Pending {
			waiting = append(waiting, m.deferred[i].Finding)
		}
	}
	return waiting
}
