package gitea

import (
	"cmp"
	"context"
	"errors"
	"slices"

	sdk "code.gitea.io/sdk/gitea"
	"golang.org/x/sync/errgroup"

	"github.com/lensreview/lensreview/internal/base/hint"
	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/forge"
)

// reviews returns the reviews, oldest first. They include the token's own pending one.
func (c *client) reviews(ctx context.Context, pull *forge.Details) ([]*sdk.PullReview, error) {
	reviews, err := all(func(page sdk.ListOptions) ([]*sdk.PullReview, *sdk.Response, error) {
		query := sdk.ListPullReviewsOptions{ListOptions: page}
		return c.api(ctx).ListPullReviews(c.owner, c.name, int64(pull.Number), query)
	})
	slices.SortFunc(reviews, func(a, b *sdk.PullReview) int { return cmp.Compare(a.ID, b.ID) })
	return reviews, err
}

func isPending(r *sdk.PullReview) bool { return r.State == sdk.ReviewStatePending }

// lineComments returns a review's comments, oldest first.
func (c *client) lineComments(
	ctx context.Context, pull *forge.Details, review *sdk.PullReview,
) ([]*sdk.PullReviewComment, error) {
	if review.CodeCommentsCount == 0 {
		return nil, nil
	}
	comments, _, err := c.api(ctx).ListPullReviewComments(c.owner, c.name, int64(pull.Number), review.ID)
	comments = withoutNulls(comments)
	slices.SortFunc(comments, func(a, b *sdk.PullReviewComment) int { return cmp.Compare(a.ID, b.ID) })
	return comments, err
}

func (c *client) Discussion(ctx context.Context, pull *forge.Details) (d forge.Discussion, err error) {
	reviews, err := c.reviews(ctx, pull)
	if err != nil {
		return d, err
	}
	reviews = lists.Without(reviews, isPending)
	byReview := make([][]forge.Thread, len(reviews))
	var work errgroup.Group
	work.SetLimit(4) // each review takes a request of its own
	for i, review := range reviews {
		work.Go(func() error {
			comments, err := c.lineComments(ctx, pull, review)
			byReview[i] = threadsOf(comments)
			return err
		})
	}
	if err := work.Wait(); err != nil {
		return d, err
	}
	d.Threads = slices.Concat(byReview...)
	comments, err := all(func(page sdk.ListOptions) ([]*sdk.Comment, *sdk.Response, error) {
		query := sdk.ListIssueCommentOptions{ListOptions: page}
		return c.api(ctx).ListIssueComments(c.owner, c.name, int64(pull.Number), query)
	})
	d.Comments = lists.Map(comments, func(c *sdk.Comment) forge.Comment {
		return forge.Comment{ID: c.ID, Author: login(c.Poster), Body: c.Body, URL: c.HTMLURL}
	})
	return d, err
}

// threadsOf finds the threads in a review's comments. Gitea has no id for a thread: it shows the comments on one line
// together, and the first says whether they are resolved. A later one is a reply, unless it is a finding of its own.
func threadsOf(comments []*sdk.PullReviewComment) (threads []forge.Thread) {
	type spot struct {
		path             string
		newLine, oldLine uint64
	}
	firstAt := map[spot]*sdk.PullReviewComment{}
	for _, c := range comments {
		at := spot{c.Path, c.LineNum, c.OldLineNum}
		firstAt[at] = cmp.Or(firstAt[at], c)
		if first := firstAt[at]; first == c || forge.HasMarker(c.Body) {
			threads = append(threads, forge.Thread{
				Comment: forge.Comment{ID: c.ID, Author: login(c.Reviewer), Body: c.Body, URL: c.HTMLURL},
				Path:    c.Path, Line: int(cmp.Or(c.LineNum, c.OldLineNum)), Removed: c.LineNum == 0,
				Resolved: first.Resolver != nil,
			})
		}
	}
	return threads
}

// OpenThreads puts each thread on its first line, since Gitea has no ranges.
func (c *client) OpenThreads(ctx context.Context, pull *forge.Details, intro string, threads []forge.NewThread) error {
	// Gitea reads a line's number against the newest head, whatever commit the review names.
	head, err := c.pullRef(ctx, pull.Number)
	if err != nil {
		return err
	}
	if head != "" && head != pull.Head {
		return forge.ErrLines
	}
	if err := c.clearPending(ctx, pull); err != nil {
		return err
	}
	review := sdk.CreatePullReviewOptions{State: sdk.ReviewStateComment, Body: intro, CommitID: pull.Head}
	for _, t := range threads {
		comment := sdk.CreatePullReviewComment{Path: t.Path, Body: t.Body, NewLineNum: int64(t.First.New)}
		if t.First.New == 0 {
			comment.OldLineNum = int64(t.First.Old)
		}
		review.Comments = append(review.Comments, comment)
	}
	_, _, err = c.api(ctx).CreatePullReview(c.owner, c.name, int64(pull.Number), review)
	return err
}

// clearPending makes sure that the account has no pending review, which Gitea would publish along with a new one. It
// deletes only one that a failed post of ours has left.
func (c *client) clearPending(ctx context.Context, pull *forge.Details) error {
	reviews, err := c.reviews(ctx, pull)
	pending := lists.Filter(reviews, isPending)
	if err != nil || len(pending) == 0 {
		return err
	}
	me, _, err := c.Viewer(ctx) // an administrator sees everyone's
	mine, ok := lists.Find(pending, func(r *sdk.PullReview) bool { return login(r.Reviewer) == me })
	if err != nil || !ok {
		return err
	}
	drafts, err := c.lineComments(ctx, pull, mine)
	if err != nil {
		return err
	}
	isByHand := func(draft *sdk.PullReviewComment) bool { return !forge.HasMarker(draft.Body) }
	if mine.Body != "" || slices.ContainsFunc(drafts, isByHand) {
		return hint.With(errors.New("you have a pending review there, which Gitea would publish with this one"),
			"submit or delete it, and post again")
	}
	_, err = c.api(ctx).DeletePullReview(c.owner, c.name, int64(pull.Number), mine.ID)
	return err
}

func (c *client) Comment(ctx context.Context, pull *forge.Details, body string) (url string, err error) {
	made, _, err := c.api(ctx).CreateIssueComment(c.owner, c.name, int64(pull.Number),
		sdk.CreateIssueCommentOption{Body: body})
	if err != nil {
		return "", err
	}
	return made.HTMLURL, nil
}

// Edit uses the endpoint of an issue's comments, which takes a review's too.
func (c *client) Edit(ctx context.Context, _ *forge.Details, posted forge.Comment, body string) error {
	_, _, err := c.api(ctx).EditIssueComment(c.owner, c.name, posted.ID, sdk.EditIssueCommentOption{Body: body})
	return err
}

func (c *client) Resolve(ctx context.Context, _ *forge.Details, t forge.Thread) error {
	_, err := c.api(ctx).ResolvePullReviewComment(c.owner, c.name, t.ID)
	return err
}
