package engine

import (
	"time"

	"github.com/lensreview/lensreview/internal/checks/consent"
	"github.com/lensreview/lensreview/internal/report"
	"github.com/lensreview/lensreview/internal/workspace"
	"github.com/lensreview/lensreview/review"
)

// State is everything that a screen or a report may show, at one moment. Nothing alters it once it is published.
type State struct {
	// Seq rises with every state.
	Seq   int
	Phase Phase
	// Err is why the review could not run, in phase Broken.
	Err error
	// Change has its secrets masked. It is nil until capture ends, and for a
	// saved record that no longer matches the files.
	Change *review.Change
	// ReadBase returns a file as it was before the change, masked. It is nil whenever Change is.
	ReadBase func(path string) (text string, ok bool)
	// Planning names the lenses that may run, until the record has them.
	Planning []string
	// Record is provisional until the phase is Done.
	Record review.Record
	// Target names the change.
	Target workspace.Target
	// Progress compares the findings with those of the user's last look. It is nil at their first.
	Progress *report.Progress
	// CanUndo says that the user has done something that can be taken back.
	CanUndo bool
	// Spent counts the tokens that have gone against the budget, and IsOverBudget says that it has stopped a request.
	Spent        int
	IsOverBudget bool
	// Personal is the work of the user's own lenses, which the record does not hold.
	Personal review.Personal
	// Preview is nil except in a preview.
	Preview *Preview
	// Editor and Verifier are their progress. Each is nil while it has had nothing to do.
	Editor, Verifier *review.LensEntry
	// Prover is nil while it has had nothing to do.
	Prover *Prover
	// Waits lists the lenses that a provider has told to wait.
	Waits []Wait
	// Activity lists the requests that a model has begun to answer.
	Activity []Activity
	// Checking names the slow checks that are under way. Until they report, the record has them as skipped.
	Checking []string
	// Consent is the question that some checks wait on, or nil. The review does not wait for the answer.
	Consent *consent.Question
	// Notices are one-line facts for the user, such as a fault of the provider with its remedy.
	Notices []string
	// Stale says that the files have changed since the capture.
	Stale bool
	// NoModel says that lenses could not run because the user has chosen no model.
	NoModel bool
	// Saved says that this is a saved record: it can be triaged, but nothing can be sent.
	Saved bool
	// Prices holds, in phase Asking, the price of the review and then those of the cheaper depths.
	Prices []Price
}

// Phase is how far a review has come.
type Phase int

// The phases. A retry takes a review from Done back to Reviewing.
const (
	Capturing Phase = iota
	Checking
	// Asking waits for the user to agree to a large review.
	Asking
	Reviewing
	Done
	Broken
)

// Wait is a pause that a provider asked of a lens.
type Wait struct {
	Lens string
	// Cause is short, such as "429".
	Cause string
	Until time.Time
}

// Exported says where a record went.
type Exported struct {
	Path     string
	Warnings []string
}
