package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lensreview/lensreview/internal/base/hint"
	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/engine/hosted"
	"github.com/lensreview/lensreview/internal/receipt"
	"github.com/lensreview/lensreview/internal/workspace"
	"github.com/lensreview/lensreview/review"
)

func (s *server) addReviewTools() {
	type promptArguments struct {
		ReviewID string `json:"reviewId"`
		LensID   string `json:"lensId"`
	}
	type completeArguments struct {
		ReviewID string          `json:"reviewId"`
		Results  []hosted.Result `json:"results,omitempty"`
	}
	add(s, "lens_review_start", records,
		"Start a review of the local change, a diff or a plan. Gives the agents to play.", s.reviews.Start)
	add(s, "lens_review_get_prompt", records, "Get an agent's prompt. Starts its clock.",
		func(ctx context.Context, a promptArguments) (hosted.Prompt, error) {
			return s.reviews.Prompt(ctx, a.ReviewID, a.LensID)
		})
	add(s, "lens_review_complete", records, "Hand in any number of answers. Gives the verdict so far and nextActions.",
		func(ctx context.Context, a completeArguments) (hosted.Outcome, error) {
			return s.reviews.Complete(ctx, a.ReviewID, a.Results)
		})
	add(s, "findings", reads, "List the latest review's findings.", s.findings)
	add(s, "triage", records, "Accept, dismiss or reopen findings. Dismissing a serious one needs a reason.", s.triage)
}

// findingList is some findings, with the verdict and the reasons why the review may have missed others.
type findingList struct {
	Verdict    review.Verdict   `json:"verdict"`
	CapReasons []string         `json:"capReasons"`
	Findings   []review.Finding `json:"findings"`
	// Total counts the findings before the list was cut.
	Total int  `json:"total"`
	Cut   bool `json:"cut,omitempty"`
	// Stale says that the files have changed since.
	Stale bool `json:"stale,omitempty"`
}

func list(r *review.Record, findings []review.Finding) findingList {
	const most = 50
	l := findingList{
		Verdict: r.Verdict, CapReasons: r.CapReasons, Total: len(findings),
		Findings: append([]review.Finding{}, findings[:min(len(findings), most)]...),
	}
	hosted.Trim(&l, &l.Findings)
	l.Cut = len(l.Findings) < len(findings)
	return l
}

type findingsArguments struct {
	Files    []string `json:"files,omitempty"`
	Severity string   `json:"severity,omitempty" jsonschema:"the least"`
	State    string   `json:"state,omitempty" jsonschema:"open, accepted or dismissed"`
	Offset   int      `json:"offset,omitempty"`
}

func (s *server) findings(ctx context.Context, a findingsArguments) (findingList, error) {
	floor, err := review.ParseSeverity(cmp.Or(a.Severity, string(review.Nit)))
	if err != nil {
		return findingList{}, err
	}
	state := review.TriageState(strings.ToLower(a.State))
	if !slices.Contains([]review.TriageState{"", review.Open, review.Accepted, review.Dismissed}, state) {
		return findingList{}, fmt.Errorf("the state %q is not open, accepted or dismissed", a.State)
	}
	c, err := s.env.OpenRecords(workspace.Target{})
	if err != nil {
		return findingList{}, err
	}
	record, err := c.Store.Latest()
	if err != nil {
		return findingList{}, err
	}
	if record == nil {
		return findingList{}, hint.With(errors.New("nothing has been reviewed here"), "start with lens_review_start")
	}
	found := lists.Without(record.Findings, func(f review.Finding) bool {
		return !f.Severity.AtLeast(floor) || !s.isAmong(f.File, a.Files) || state != "" && f.Triage.State != state
	})
	out := list(record, found[min(max(a.Offset, 0), len(found)):])
	out.Total = len(found)
	out.Stale = record.BaseSHA != "" && !c.Matches(ctx, c.Target, record.BaseSHA, record.Fingerprint)
	return out, nil
}

type triageArguments struct {
	Action string   `json:"action" jsonschema:"accept, dismiss or reopen"`
	IDs    []string `json:"ids"`
	Reason string   `json:"reason,omitempty"`
	Note   string   `json:"note,omitempty" jsonschema:"how an accepted one is to be fixed"`
}

func (s *server) triage(ctx context.Context, a triageArguments) (findingList, error) {
	state, ok := receipt.Verbs()[strings.ToLower(a.Action)]
	if !ok || len(a.IDs) == 0 {
		return findingList{}, fmt.Errorf("give some ids, and the action accept, dismiss or reopen; got %q and %d ids",
			a.Action, len(a.IDs))
	}
	c, err := s.env.OpenRecords(workspace.Target{})
	if err != nil {
		return findingList{}, err
	}
	record, decisions, err := c.Decide(ctx, a.IDs, c.Triage(state, a.Reason, a.Note), false)
	if err != nil {
		return findingList{}, err
	}
	return list(record, decisions), nil
}
