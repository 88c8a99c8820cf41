package review

import (
	"slices"
	"strings"
	"time"

	"github.com/lensreview/lensreview/review/internal/place"
)

// Finding is one concern about the change.
type Finding struct {
	// ID stays the same from round to round. It is "f-" and twelve hex digits.
	ID string `json:"id"`
	// File is empty, and Line 0, for a finding about the change as a whole. Lines are those after the change.
	// EndLine is set only when the finding covers several.
	File     string   `json:"file"`
	Line     int      `json:"line"`
	EndLine  int      `json:"end_line,omitempty"`
	Severity Severity `json:"severity"`
	// Lens is the lens that reported it, "checks/<tool>" for a check, or [UserLens].
	Lens string `json:"lens"`
	// Tags has one "lens/rule" for everyone who reported it.
	Tags []string `json:"tags"`
	// Category is the kind of fault, such as "injection", and Rule is the id of a lens's or a check's rule.
	Category string `json:"category,omitempty"`
	Rule     string `json:"rule,omitempty"`
	// Confidence is the model's own estimate, from 0 to 1. It is 0 when none was given.
	Confidence float64 `json:"confidence,omitempty"`
	// Title states the problem in one line.
	Title string `json:"title"`
	// Body explains the problem and Fix says how to mend it, both in Markdown. Quote is the code at Line.
	Body  string `json:"body"`
	Quote string `json:"quote"`
	Fix   string `json:"fix,omitempty"`
	// Replacement is new text for the finding's lines, to be shown. It is Edit that says how to change the file.
	Replacement string `json:"replacement,omitempty"`
	// Edit is the change that mends the finding, within its lines. Records of the first release have none.
	Edit *Edit `json:"edit,omitempty"`
	// Removed says that Quote is code that the change removes, beside Line.
	Removed bool `json:"removed,omitempty"`
	// Old says that, in its lens's view, the fault was there before the change.
	Old bool `json:"old,omitempty"`
	// Commit is set when the finding is in an earlier commit of the change and
	// not in the files as they are now. Line is then that commit's.
	Commit string `json:"commit,omitempty"`
	// AddedIn is the commit of the change that added the finding's line. It is empty if none did, or that is not known.
	AddedIn string `json:"added_in,omitempty"`
	// ByOther marks a finding of [UserLens] whose words are not the user's, but an agent's or a receipt's.
	ByOther bool `json:"by_other,omitempty"`
	Claims

	// Blocking says that the policy asks for changes because of this finding alone.
	Blocking bool `json:"blocking"`
	// Convergent says that more than one lens found it.
	Convergent bool `json:"convergent"`
	// Members holds every report, when several were merged into this finding.
	Members []Member `json:"members,omitempty"`
	// Group is shared by findings that repeat one concern in several places.
	Group string `json:"group,omitempty"`
	// Tensions holds the ids of findings on this place that ask for the opposite change.
	Tensions []string `json:"tensions,omitempty"`
	// Verification is nil unless the verifier has ruled on the finding, or is to.
	Verification *Verification `json:"verification,omitempty"`
	// Proof is nil unless a test has been asked for.
	Proof *Proof `json:"proof,omitempty"`
	// History says whether an earlier round had the finding, and Triage what the user decided.
	History History `json:"history,omitempty"`
	Triage  Triage  `json:"triage"`
	// EditedSince says that its lines have been edited since it was reported, and that no model has looked again.
	EditedSince bool `json:"edited_since,omitempty"`
	// EditorReason says why the editor showed or folded the finding.
	EditorReason string `json:"editor_reason,omitempty"`
	// Resolution is set on a finding that is fixed.
	Resolution *Resolution `json:"resolution,omitempty"`
}

// UserLens is the lens of a finding that the user wrote.
const UserLens = "user"

// Claims are a lens's optional statements about a finding. An absent one is no claim.
type Claims struct {
	// Principle names the rule of design that the code breaks.
	Principle string `json:"principle,omitempty"`
	// DispositionReason says why the lens graded the finding as it did.
	DispositionReason string `json:"disposition_reason,omitempty"`
	// Origin, OriginClass and SinceRound say where and when the lens believes that the problem came in.
	Origin      string `json:"origin,omitempty"`
	OriginClass string `json:"origin_class,omitempty"`
	SinceRound  *int   `json:"since_round,omitempty"`
}

// Member is one of the reports that were merged into a finding. Its fields are as in [Finding].
type Member struct {
	// ID is the id that the report has on its own.
	ID       string   `json:"id"`
	Lens     string   `json:"lens"`
	Line     int      `json:"line"`
	Severity Severity `json:"severity"`
	Title    string   `json:"title"`
	Body     string   `json:"body"`
	Fix      string   `json:"fix,omitempty"`
	// Entry is the id of the report's ledger entry. It and the fields below are absent from records of the first
	// release.
	Entry       string `json:"entry,omitempty"`
	File        string `json:"file,omitempty"`
	EndLine     int    `json:"end_line,omitempty"`
	Quote       string `json:"quote,omitempty"`
	Replacement string `json:"replacement,omitempty"`
	Edit        *Edit  `json:"edit,omitempty"`
}

// Outcome is what the verifier made of a finding.
type Outcome string

// The outcomes. Pending and Unverified are ours: the verifier has yet to
// answer, or it gave no usable answer.
const (
	Confirmed  Outcome = "confirmed"
	Downgraded Outcome = "downgraded"
	Refuted    Outcome = "refuted"
	Unsettled  Outcome = "unsettled"
	Pending    Outcome = "pending"
	Unverified Outcome = "unverified"
	// Fixed says that the finding was real, and that an edit has since mended it.
	Fixed Outcome = "fixed"
)

// Verification is the verifier's evidence.
type Verification struct {
	Outcome Outcome `json:"outcome"`
	// Quote is the code on which the outcome rests, and Reason explains it.
	Quote  string `json:"quote,omitempty"`
	Reason string `json:"reason,omitempty"`
	// Was is the severity before the verifier lowered or raised it.
	Was Severity `json:"was,omitempty"`
}

// History places a finding among the rounds of a review.
type History string

// The histories.
const (
	HistoryNew          History = "new"
	HistoryCarried      History = "carried"
	HistoryReintroduced History = "reintroduced"
)

// TriageState is the user's decision on a finding.
type TriageState string

// The triage states.
const (
	Open      TriageState = "open"
	Accepted  TriageState = "accepted"
	Dismissed TriageState = "dismissed"
)

func (s TriageState) known() bool { return s == Open || s == Accepted || s == Dismissed }

// Triage is a decision, with who made it and when.
type Triage struct {
	State TriageState `json:"state"`
	// Reason is required to dismiss a finding for which [Finding.NeedsReason] is true.
	Reason string `json:"reason,omitempty"`
	// Note says how an accepted finding is to be fixed.
	Note string `json:"note,omitempty"`
	// By is the name that git knows the person by.
	By string    `json:"by,omitempty"`
	At time.Time `json:"at,omitzero"`
	// Source is [FromReceipt] for a decision that was taken up from an exported record, and else empty.
	Source TriageSource `json:"source,omitempty"`
}

// TriageSource says where a decision came from, if it was not made in this repository.
type TriageSource string

// FromReceipt marks a decision whose name and words are someone else's, and unchecked unless the record was signed.
const FromReceipt TriageSource = "receipt"

// Deferred is a finding that does not count, kept so that it can be looked at.
type Deferred struct {
	Finding
	Reason DeferReason `json:"reason"`
}

// DeferReason says why a finding does not count.
type DeferReason string

// The reasons to defer.
const (
	// DeferUnanchored marks a finding whose quote is nowhere in its file.
	DeferUnanchored    DeferReason = "unanchored"
	DeferLowConfidence DeferReason = "low-confidence"
	DeferRefuted       DeferReason = "refuted"
	// DeferFolded marks a finding that the editor judged not worth the author's time.
	DeferFolded DeferReason = "folded"
	// DeferAlreadyRead marks a minor finding on lines that its lens passed in an earlier round.
	DeferAlreadyRead DeferReason = "already-read"
)

// Has reports whether id is the finding's, or that of a report merged into it.
func (f *Finding) Has(id string) bool {
	return f.ID == id || slices.ContainsFunc(f.Members, func(m Member) bool { return m.ID == id || m.Entry == id })
}

// NeedsReason reports whether dismissing the finding takes a reason.
func (f *Finding) NeedsReason() bool { return f.Blocking || f.Severity.AtLeast(High) }

// FromCheck reports whether a deterministic check made the finding.
func (f *Finding) FromCheck() bool { return strings.HasPrefix(f.Lens, checkPrefix) }

const checkPrefix = "checks/"

func (f *Finding) place() place.Lines {
	return place.Lines{First: f.Line, Last: max(f.Line, f.EndLine)}
}

func (f *Finding) fromModel() bool { return !f.FromCheck() && f.Lens != UserLens }

// counts reports whether the finding weighs on the verdict.
func (f *Finding) counts() bool { return f.Triage.State != Dismissed }

// clone returns a copy that shares no memory with the finding.
func (f *Finding) clone() Finding {
	c := *f
	c.Tags, c.Members, c.Tensions = slices.Clone(f.Tags), slices.Clone(f.Members), slices.Clone(f.Tensions)
	c.Proof = f.Proof.clone()
	if f.SinceRound != nil {
		c.SinceRound = new(*f.SinceRound)
	}
	if f.Edit != nil {
		c.Edit = new(*f.Edit)
	}
	for i, m := range c.Members {
		if m.Edit != nil {
			c.Members[i].Edit = new(*m.Edit)
		}
	}
	if f.Resolution != nil {
		c.Resolution = new(*f.Resolution)
	}
	if f.Verification != nil {
		c.Verification = new(*f.Verification)
	}
	return c
}

func cloneAll(findings []Finding) []Finding {
	all := slices.Clone(findings)
	for i := range all {
		all[i] = all[i].clone()
	}
	return all
}
