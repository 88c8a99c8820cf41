package app

import (
	"context"
	"errors"
	"fmt"

	"github.com/lensreview/lensreview/internal/base/hint"
	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/receipt"
	"github.com/lensreview/lensreview/internal/report"
	"github.com/lensreview/lensreview/internal/store"
	"github.com/lensreview/lensreview/review"
)

// errUsersOnly is the error for an agent that tries what only the user may do.
var errUsersOnly = errors.New("only the user may do that, and not an agent")

// UsersOnly fails if an agent is asking. act names what it may not do.
func (c Change) UsersOnly(act string) error {
	if !c.env.IsAgent {
		return nil
	}
	return hint.With(fmt.Errorf("%s: %w", act, errUsersOnly), "tell the user what you would do, and why")
}

// mayDecide fails if an agent's triage would close the user's comment, or put its note in place of theirs.
func (c Change) mayDecide(f review.Finding, t review.Triage) error {
	switch {
	case t.State == review.Accepted && t.Reason+t.Note == "" && f.Triage.State == review.Accepted:
		return nil // that changes nothing
	case f.Lens == review.UserLens && !f.ByOther:
		return c.UsersOnly(fmt.Sprintf("deciding on the user's comment %s", f.ID))
	case t.State == review.Accepted && report.Instructions(&f) != "":
		return c.UsersOnly(fmt.Sprintf("replacing the user's note on %s", f.ID))
	}
	return nil
}

// Triage returns a decision that is made now, by the user or by their agent.
func (c Change) Triage(state review.TriageState, reason, note string) review.Triage {
	t := receipt.Triage(c.Workspace, state, reason, note, c.env.Clock.Now())
	if c.env.IsAgent {
		t.By += report.ByAgent
	}
	return t
}

// Decide gives some findings a triage. With remember, the reason of a dismissal becomes a note for later reviews.
func (c Change) Decide(
	ctx context.Context, ids []string, t review.Triage, remember bool,
) (*review.Record, []review.Finding, error) {
	switch {
	case remember && c.env.IsAgent:
		return nil, nil, c.UsersOnly("adding a note")
	case remember && t.Reason == "":
		return nil, nil, hint.With(errors.New("there is no reason to remember"),
			`add --reason "why it is not a problem"`)
	}
	record, decisions, err := receipt.Decide(ctx, c.Workspace, c.Target, ids, t,
		func(f review.Finding) error { return c.mayDecide(f, t) })
	if err == nil && remember {
		err = c.Store.Learn(lists.Map(decisions, store.LessonOf)...)
	}
	return record, decisions, err
}
