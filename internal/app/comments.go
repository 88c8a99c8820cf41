package app

import (
	"cmp"
	"context"
	"fmt"
	"strconv"

	"github.com/lensreview/lensreview/internal/base/hint"
	"github.com/lensreview/lensreview/internal/base/lazy"
	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/checks"
	"github.com/lensreview/lensreview/internal/fix/chat"
	"github.com/lensreview/lensreview/internal/receipt"
	"github.com/lensreview/lensreview/internal/report"
	"github.com/lensreview/lensreview/review"
)

var linesPattern = lazy.Regexp(`^(.+):(\d+)(?:-(\d+))?$`)

// lines reads a place such as "pay.go:12-20", whose path starts at the folder that the program runs in.
func (c Change) lines(place string) (review.Finding, bool) {
	m := linesPattern().FindStringSubmatch(place)
	if m == nil {
		return review.Finding{}, false
	}
	path := m[1]
	if c.Root() != "" {
		path, _ = c.Repo.FromRoot(path)
	}
	first, _ := strconv.Atoi(m[2])
	last, _ := strconv.Atoi(cmp.Or(m[3], m[2]))
	return chat.Lines(path, first, last), first > 0 && last >= first
}

// Comment adds a finding in the user's own words, on a place such as "pay.go:12-20".
func (c Change) Comment(ctx context.Context, place, text string, severity review.Severity) (review.Finding, error) {
	f, ok := c.lines(place)
	if !ok {
		return f, hint.With(fmt.Errorf("%q is not a place", place), "write it as FILE:LINE or FILE:FIRST-LAST")
	}
	f.Body, f.Severity, f.ByOther = text, cmp.Or(severity, review.Medium), c.env.IsAgent
	f.Triage = c.Triage(review.Accepted, "", "")
	return receipt.Comment(ctx, c.Workspace, c.Target, f, nil)
}

// EditComment gives a comment other words. It gets a new id, and keeps its conversation.
func (c Change) EditComment(ctx context.Context, id, text string, severity review.Severity) (review.Finding, error) {
	old, err := c.comment(ctx, id)
	if err != nil {
		return old, err
	}
	f := old
	f.Title, f.Body, f.Severity, f.ByOther = "", text, cmp.Or(severity, old.Severity), c.env.IsAgent
	f.Triage = c.Triage(review.Accepted, "", "")
	if f, err = receipt.Comment(ctx, c.Workspace, c.Target, f, &old); err != nil {
		return f, err
	}
	return f, chat.Copy(c.Store, &old, &f)
}

// CloseComment says that what a comment asks for is done.
func (c Change) CloseComment(ctx context.Context, id string) (review.Finding, error) {
	f, err := c.comment(ctx, id)
	if err != nil {
		return f, err
	}
	_, closed, err := c.Decide(ctx, []string{f.ID}, c.Triage(review.Dismissed, report.Done, ""), false)
	if err != nil {
		return f, err
	}
	return closed[0], nil
}

// comment returns a comment on the change as it is now. An agent gets none of the user's.
func (c Change) comment(ctx context.Context, id string) (review.Finding, error) {
	s, err := c.Capture(ctx, c.Target)
	if err != nil {
		return review.Finding{}, err
	}
	run, err := checks.Run(ctx, c.Workspace, s, false)
	if err != nil {
		return review.Finding{}, err
	}
	f, ok := lists.Find(run.Record().Findings, func(f review.Finding) bool {
		return f.Has(id) && f.Lens == review.UserLens
	})
	switch {
	case !ok:
		return f, hint.With(fmt.Errorf("this change has no comment %q", id), "lensreview show lists the ids")
	case c.env.IsAgent && !f.ByOther:
		return f, errUsersOnly
	}
	return f, nil
}
