package review

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"slices"

	"github.com/lensreview/lensreview/internal/base/lists"
)

// Ledger keeps the findings of a repository, and the decisions on them, from one review to the next.
//
// To keep one, store each entry of a [LedgerUpdate] merged into the stored entry with the same id.
type Ledger interface {
	// Entries returns the entries that have any of the keys.
	Entries(keys []string) ([]LedgerEntry, error)
	// Text returns a text that an update has kept. It may forget one, and places are then found by their quotes.
	Text(id string) (text string, ok bool)
}

// LedgerUpdate is what a review or a decision adds to a [Ledger].
type LedgerUpdate struct {
	// Entries hold only what is new. See [LedgerEntry.Merge].
	Entries []LedgerEntry
	// Texts are to be kept before the entries, which refer to them.
	Texts []LedgerText
}

// LedgerText is a reviewed file, or the list of a change's files.
type LedgerText struct {
	// ID is hex digits, and never names two texts.
	ID string
	// Read returns the text. It is safe to call from any goroutine, and need not be if the text is already kept.
	Read func() string
}

// LedgerEntry is one claim about one place, with its history. It is stored as JSON.
// A finding is made of one entry, or of several if it was reported in several places.
type LedgerEntry struct {
	ID string `json:"id"`
	// Keys are what [Ledger.Entries] finds it by. Each is twelve hex digits.
	Keys []string `json:"keys"`
	// Withdrawn marks a finding that the user added and then took back.
	Withdrawn bool `json:"withdrawn,omitempty"`
	entryHistory
}

type entryHistory struct {
	// Sightings has one item for each version of the code in which the claim was seen, oldest first.
	Sightings []*sighting `json:"sightings"`
	// Decisions has at most one for each [sighting.Code], oldest first.
	Decisions []decision `json:"decisions,omitempty"`
	// Proof is the latest that was made of the claim, or nil.
	Proof *Proof `json:"proof,omitempty"`
}

// sighting is a claim as it stood in one change. Nothing alters one once it is made.
type sighting struct {
	// Change is the change's fingerprint.
	Change string `json:"change"`
	// Since is the fingerprint of the last change in which a model or a check looked at the claim.
	Since string `json:"since"`
	// Text is the id of the text of its file. Quoted says that the sighting was made from a record
	// or a decision, so that its quote is surer than its lines.
	Text   string `json:"text,omitempty"`
	Quoted bool   `json:"quoted,omitempty"`
	// Code names the code at the place. It stays the same until that code is altered or enters another function.
	Code string `json:"code"`
	// InFile says that the change touched its file, and OnLines that it touched its lines.
	InFile  bool `json:"in_file,omitempty"`
	OnLines bool `json:"on_lines,omitempty"`
	// Reports are the claim's wordings, the strongest first. Ruling is the verifier's decision on them.
	Reports []*report `json:"reports"`
	Ruling  *ruling   `json:"ruling,omitempty"`
	Edited  bool      `json:"edited,omitempty"`
	History History   `json:"history,omitempty"`
	// Leads says that its finding had this entry's id, and not that of another of its entries.
	Leads bool `json:"leads,omitempty"`
	// Fix is set if the claim was fixed in this change.
	Fix *fixEvidence `json:"fix,omitempty"`
	// Reopens says that the claim was raised again although an earlier sighting had closed it.
	Reopens bool `json:"reopens,omitempty"`
	// Retries counts the times that the user had it verified again in this change.
	Retries int `json:"retries,omitempty"`
}

func (s *sighting) isClosed() bool {
	return s.Fix != nil || s.Ruling != nil && s.Ruling.Outcome == Refuted
}

// lastOpen returns the fingerprint of the last change in which the claim was looked at and not fixed.
// The edits since then hold any fix, so they are what the verifier needs.
func (s *sighting) lastOpen() string {
	if s.Fix != nil {
		return cmp.Or(s.Fix.Since, s.Since)
	}
	return s.Since
}

// severity returns the severity that was claimed, before any downgrade.
func (s *sighting) severity() Severity { return s.Reports[0].Severity }

// severityLeft returns the severity that the verifier has left the claim with.
func (s *sighting) severityLeft() Severity {
	if s.Ruling != nil && s.Ruling.regrades() {
		return s.Ruling.Severity
	}
	return s.severity()
}

// raises reports whether a model's claim is graver than in another sighting of the same code, and so counts in that
// version too. What has been closed or retried there stands.
func (s *sighting) raises(other *sighting) bool {
	return !other.severity().AtLeast(s.severity()) && !other.severity().AtLeast(s.severityLeft()) &&
		s.Reports[0].fromModel() && !s.isClosed() && !other.isClosed() && other.Retries == 0
}

// outranks reports whether a sighting must be kept in place of a later one of the same change.
// Of two reviews that disagree, the graver result stands, unless the user asked for the other.
func (s *sighting) outranks(later *sighting) bool {
	if s.Reports[0].FromCheck() && !later.Quoted {
		return false
	}
	rank := func(s *sighting) []int {
		return []int{
			oneIf(!s.Quoted), s.Retries, s.severity().rank(), oneIf(s.Ruling != nil), oneIf(s.Since == s.Change),
			oneIf(!s.isClosed()), s.severityLeft().rank(), oneIf(s.Reports[0].Verdict.shows()),
		}
	}
	return slices.Compare(rank(s), rank(later)) > 0
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// decision is a person's triage of a claim.
type decision struct {
	Triage
	// Code is that of the sighting which was decided on. In an update it is empty, and Change names the sighting.
	Code   string `json:"code"`
	Change string `json:"change,omitempty"`
	// Severity is the finding's when it was decided on.
	Severity Severity `json:"severity"`
}

// mostSightings bounds an entry's history.
const mostSightings = 10

// Merge returns the entry with an update added to it. The zero entry takes any update.
// Damaged parts of either are left out.
func (e LedgerEntry) Merge(update LedgerEntry) LedgerEntry {
	const mostKeys = 60
	e.ID, e.Withdrawn = update.ID, e.Withdrawn || update.Withdrawn
	e.Proof = cmp.Or(update.Proof, e.Proof)
	e.Keys = slices.Concat(lists.Without(e.Keys, func(key string) bool { return slices.Contains(update.Keys, key) }),
		update.Keys)
	if len(e.Keys) > mostKeys {
		// The first key is that of the file which the entry's id was made from.
		e.Keys = slices.Concat(e.Keys[:1], e.Keys[len(e.Keys)-mostKeys+1:])
	}
	e.Sightings = lists.Without(e.Sightings, (*sighting).isDamaged)
	for _, s := range lists.Without(update.Sightings, (*sighting).isDamaged) {
		e.Sightings = withSighting(e.Sightings, s)
	}
	for _, d := range update.Decisions {
		if d.Code == "" && len(e.Sightings) > 0 {
			d.Code, d.Change = e.sightingNear(d.Change).Code, ""
		}
		e.Decisions = lists.Without(e.Decisions, func(old decision) bool { return old.Code == d.Code })
		if d.Source == "" { // to restore someone else's decision is to have none of one's own
			e.Decisions = append(e.Decisions, d)
		}
	}
	e.Decisions = lists.Filter(e.Decisions, func(d decision) bool { return d.State.known() })
	return e
}

func withSighting(all []*sighting, s *sighting) []*sighting {
	if i := slices.IndexFunc(all, func(old *sighting) bool { return old.Change == s.Change }); i >= 0 {
		kept := *s
		if all[i].outranks(s) {
			kept = *all[i]
		}
		kept.Code = all[i].Code // decisions refer to it
		return slices.Concat(all[:i], []*sighting{&kept}, all[i+1:])
	}
	isReplaced := func(old *sighting) bool { return old.Quoted && !s.Quoted && old.Code == s.Code && !s.isClosed() }
	all = append(lists.Without(all, isReplaced), s)
	if len(all) <= mostSightings {
		return all
	}
	// Drop the oldest that a later one can stand for, or else the oldest closed one, or else the second oldest.
	i := slices.IndexFunc(all, func(old *sighting) bool {
		later := all[slices.Index(all, old)+1:]
		return !old.Reopens && slices.ContainsFunc(later, func(s *sighting) bool {
			return s.Code == old.Code && s.isClosed() == old.isClosed()
		})
	})
	if i < 0 {
		i = slices.IndexFunc(all[:mostSightings], (*sighting).isClosed)
	}
	if i < 0 {
		i = 1
	}
	return slices.Delete(all, i, i+1)
}

func (h *entryHistory) sightingOf(fingerprint string) (*sighting, bool) {
	return lists.Find(h.Sightings, func(s *sighting) bool { return s.Change == fingerprint })
}

// sightingNear returns the sighting of a change, or else the newest. The entry must have one.
func (h *entryHistory) sightingNear(fingerprint string) *sighting {
	s, _ := h.sightingOf(fingerprint)
	return cmp.Or(s, h.Sightings[len(h.Sightings)-1])
}

// decisionOn returns the decision that holds for some code. An acceptance holds however the code is edited.
func (h *entryHistory) decisionOn(code string) (decision, bool) {
	if d, ok := lists.Find(h.Decisions, func(d decision) bool { return d.Code == code }); ok {
		return d, true
	}
	return lists.Find(h.Decisions, func(d decision) bool { return d.State == Accepted })
}

// isSound reports whether an entry that was read from storage can be used.
func (h *entryHistory) isSound() bool {
	return len(h.Sightings) > 0 && !slices.ContainsFunc(h.Sightings, (*sighting).isDamaged)
}

func (s *sighting) isDamaged() bool {
	return s == nil || len(s.Reports) == 0 ||
		slices.ContainsFunc(s.Reports, func(r *report) bool { return r == nil || r.Severity.rank() < 0 }) ||
		s.severityLeft().rank() < 0
}

func ledgerKey(kind, value string) string { return digest(kind, value)[:12] }

func pathKey(path string) string { return ledgerKey("path", path) }

// lineKey is the ledger's key for a line of code. It finds the entries whose code has moved to another file.
func lineKey(code string) string {
	sum := fnv.New64a()
	sum.Write([]byte(code))
	return fmt.Sprintf("%012x", sum.Sum64()>>16)
}
