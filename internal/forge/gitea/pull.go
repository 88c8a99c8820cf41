package gitea

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	sdk "code.gitea.io/sdk/gitea"

	"github.com/lensreview/lensreview/internal/forge"
)

func (c *client) Viewer(ctx context.Context) (name string, person bool, err error) {
	me, _, err := c.api(ctx).GetMyUserInfo()
	if err != nil {
		return "", false, err
	}
	return me.UserName, me.ID > 0, nil // the account of a job's token has a negative id
}

func (c *client) Find(ctx context.Context, source, branch string) (int, error) {
	open, err := all(func(page sdk.ListOptions) ([]*sdk.PullRequest, *sdk.Response, error) {
		query := sdk.ListPullRequestsOptions{ListOptions: page, State: sdk.StateOpen}
		return c.api(ctx).ListRepoPullRequests(c.owner, c.name, query)
	})
	for _, pull := range open {
		if pull.Head == nil || pull.Head.Repository == nil { // its fork is deleted
			continue
		}
		if pull.Head.Ref == branch && strings.EqualFold(pull.Head.Repository.FullName, source) {
			return int(pull.Index), nil
		}
	}
	return 0, err
}

func (c *client) Details(ctx context.Context, number int) (*forge.Details, error) {
	pull, _, err := c.api(ctx).GetPullRequest(c.owner, c.name, int64(number))
	if err != nil {
		return nil, err
	}
	if pull.Base == nil || pull.Head == nil || pull.Base.Repository == nil {
		return nil, errors.New("the answer from Gitea names no branches")
	}
	repo := pull.Base.Repository
	d := &forge.Details{
		Number: number, Title: pull.Title, Body: pull.Body, URL: pull.HTMLURL, Author: login(pull.Poster),
		Base: pull.Base.Sha, Head: pull.Head.Sha, BaseBranch: pull.Base.Ref, HeadBranch: pull.Head.Ref,
		DefaultBranch: repo.DefaultBranch, Public: !repo.Private && !repo.Internal,
	}
	if fork := pull.Head.Repository; fork != nil && fork.ID != repo.ID {
		d.Fork = fork.CloneURL
	}
	// Gitea gives the tips of the two branches. Its diff, and the lines of comments, follow a ref that it moves a
	// moment after a push, and no longer moves once the pull request is closed.
	head, err := c.pullRef(ctx, number)
	switch {
	case err != nil:
		return nil, err
	case pull.State == sdk.StateClosed:
		d.Base = cmp.Or(pull.MergeBase, d.Base)
		d.Head = cmp.Or(head, d.Head)
	case head != "" && head != d.Head:
		return nil, forge.ErrNotReady
	}
	return d, nil
}

// pullRef returns the commit that a pull request's ref points to, or "" if the server does not show that ref.
func (c *client) pullRef(ctx context.Context, number int) (string, error) {
	name := fmt.Sprintf("refs/pull/%d/head", number)
	refs, _, err := c.api(ctx).GetRepoRefs(c.owner, c.name, name)
	for _, ref := range withoutNulls(refs) {
		if ref.Ref == name && ref.Object != nil {
			return ref.Object.SHA, nil
		}
	}
	if forge.Status(err) == http.StatusNotFound {
		return "", nil
	}
	return "", err
}

func (c *client) Diff(ctx context.Context, pull *forge.Details) ([]byte, error) {
	text, _, err := c.api(ctx).GetPullRequestDiff(c.owner, c.name, int64(pull.Number), sdk.PullRequestDiffOptions{})
	return text, err
}

func (c *client) Issue(ctx context.Context, number int) (string, error) {
	issue, _, err := c.api(ctx).GetIssue(c.owner, c.name, int64(number))
	if err != nil || issue.PullRequest != nil {
		return "", err
	}
	return issue.Title + "\n\n" + issue.Body, nil
}

func (c *client) Objections(ctx context.Context, pull *forge.Details) ([]forge.Objection, error) {
	statuses, errStatuses := c.failedStatuses(ctx, pull.Head)
	requests, errReviews := c.changeRequests(ctx, pull)
	return slices.Concat(statuses, requests), errors.Join(errStatuses, errReviews)
}

// failedStatuses returns the checks whose newest status is a failure. Gitea's own Actions report by statuses too.
func (c *client) failedStatuses(ctx context.Context, head string) (failed []forge.Objection, err error) {
	statuses, err := all(func(page sdk.ListOptions) ([]*sdk.Status, *sdk.Response, error) {
		return c.api(ctx).ListStatuses(c.owner, c.name, head, sdk.ListStatusesOption{ListOptions: page})
	})
	newest := map[string]*sdk.Status{}
	for _, s := range statuses {
		if other := newest[s.Context]; other == nil || s.ID > other.ID {
			newest[s.Context] = s
		}
	}
	for _, name := range slices.Sorted(maps.Keys(newest)) {
		if s := newest[name]; s.State == sdk.StatusFailure || s.State == sdk.StatusError {
			failed = append(failed, forge.Objection{
				Check: cmp.Or(name, "default"), Text: cmp.Or(s.Description, string(s.State)), URL: s.TargetURL,
			})
		}
	}
	return failed, err
}

// changeRequests returns the requests for changes that are neither withdrawn nor dismissed.
func (c *client) changeRequests(ctx context.Context, pull *forge.Details) (standing []forge.Objection, err error) {
	reviews, err := c.reviews(ctx, pull)
	last := map[string]*sdk.PullReview{}
	for _, r := range reviews {
		if r.State == sdk.ReviewStateApproved || r.State == sdk.ReviewStateRequestChanges {
			last[login(r.Reviewer)] = r
		}
	}
	for _, name := range slices.Sorted(maps.Keys(last)) {
		if r := last[name]; r.State == sdk.ReviewStateRequestChanges && !r.Dismissed {
			standing = append(standing, forge.Objection{Reviewer: name, Text: r.Body, URL: r.HTMLURL})
		}
	}
	return standing, err
}
