package gitlab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"github.com/lensreview/lensreview/internal/forge"
)

type user struct {
	Username string
	Bot      bool
}

type project struct {
	ID            int64
	Visibility    string
	DefaultBranch string `json:"default_branch"`
	CloneURL      string `json:"http_url_to_repo"`
}

type mergeRequest struct {
	IID                     int
	Title, Description, SHA string
	Author                  user
	URL                     string `json:"web_url"`
	ProjectID               int64  `json:"project_id"`
	SourceProjectID         int64  `json:"source_project_id"`
	TargetProjectID         int64  `json:"target_project_id"`
	SourceBranch            string `json:"source_branch"`
	TargetBranch            string `json:"target_branch"`
	ChangesCount            string `json:"changes_count"`
	Refs                    struct {
		Base  string `json:"base_sha"`
		Start string `json:"start_sha"`
		Head  string `json:"head_sha"`
	} `json:"diff_refs"`
	Pipeline *struct {
		ID         int64
		Status     string
		ProjectID  int64  `json:"project_id"`
		URL        string `json:"web_url"`
		YAMLErrors string `json:"yaml_errors"`
	} `json:"head_pipeline"`
}

type issue struct {
	IID                int
	Title, Description string
	Confidential       bool
	ProjectID          int64 `json:"project_id"`
}

// check is a job of a pipeline, or a status of a commit.
type check struct {
	Name, Status, Description string
	AllowFailure              bool   `json:"allow_failure"`
	FailureReason             string `json:"failure_reason"`
	JobURL                    string `json:"web_url"`
	StatusURL                 string `json:"target_url"`
}

const failed = "failed"

func (c check) blocks() bool { return c.Status == failed && !c.AllowFailure }

func (c *client) Viewer(ctx context.Context) (login string, person bool, err error) {
	me, err := get[user](ctx, c, "/user")
	if err != nil {
		return "", false, err
	}
	return me.Username, !me.Bot, nil
}

func (c *client) Find(ctx context.Context, source, branch string) (int, error) {
	from, err := get[project](ctx, c, projectPath(source))
	if forge.Status(err) == http.StatusNotFound && source != c.project {
		return 0, nil
	}
	if err != nil {
		return 0, err
	}
	open, err := list[mergeRequest](ctx, c, projectPath(c.project)+"/merge_requests",
		url.Values{"state": {"opened"}, "source_branch": {branch}})
	for _, request := range open {
		if request.SourceProjectID == from.ID { // other people's forks may have a branch of the same name
			return request.IID, nil
		}
	}
	return 0, err
}

func (c *client) Details(ctx context.Context, number int) (*forge.Details, error) {
	request, err := get[mergeRequest](ctx, c, c.requestPath(number))
	if err != nil {
		return nil, err
	}
	refs := request.Refs
	if refs.Head == "" || refs.Head != request.SHA {
		return nil, forge.ErrNotReady
	}
	own, err := get[project](ctx, c, projectPath(c.project))
	if err != nil {
		return nil, err
	}
	d := &forge.Details{
		Number: number, Title: request.Title, Body: request.Description, URL: request.URL,
		Author: request.Author.Username, Base: refs.Start, Head: refs.Head, MergeBase: refs.Base,
		BaseBranch: request.TargetBranch, HeadBranch: request.SourceBranch,
		DefaultBranch: own.DefaultBranch, Public: own.Visibility == "public",
	}
	if request.SourceProjectID != request.TargetProjectID {
		// The fork may be private or deleted. Its commits are in this project all the same.
		if fork, err := get[project](ctx, c, projectPath(request.SourceProjectID)); err == nil {
			d.Fork = fork.CloneURL
		}
	}
	return d, nil
}

func (c *client) Issue(ctx context.Context, number int) (string, error) {
	found, err := get[issue](ctx, c, fmt.Sprint(projectPath(c.project), "/issues/", number))
	if err != nil || found.Confidential {
		return "", err
	}
	return found.Title + "\n\n" + found.Description, nil
}

func (c *client) Objections(ctx context.Context, pull *forge.Details) ([]forge.Objection, error) {
	all, errJobs := c.failedJobs(ctx, pull)
	statuses, errStatuses := list[check](ctx, c,
		projectPath(c.project)+"/repository/commits/"+segment(pull.Head)+"/statuses", nil)
	for _, s := range statuses {
		isJob := slices.ContainsFunc(all, func(o forge.Objection) bool { return o.Check == s.Name })
		if s.blocks() && !isJob {
			all = append(all, forge.Objection{Check: s.Name, Text: cmp.Or(s.Description, failed), URL: s.StatusURL})
		}
	}
	reviewers, errReviewers := list[struct {
		User  user
		State string
	}](ctx, c, c.requestPath(pull.Number)+"/reviewers", nil)
	for _, r := range reviewers {
		if r.State == "requested_changes" {
			all = append(all, forge.Objection{Reviewer: r.User.Username, URL: pull.URL})
		}
	}
	return all, errors.Join(errJobs, errStatuses, errReviewers)
}

// failedJobs reads the merge request's own pipeline. That may run in a fork, or on a merge commit, and then its
// jobs are not among the statuses of the head.
func (c *client) failedJobs(ctx context.Context, pull *forge.Details) (all []forge.Objection, err error) {
	request, err := get[mergeRequest](ctx, c, c.requestPath(pull.Number))
	pipeline := request.Pipeline
	if err != nil || pipeline == nil {
		return nil, err
	}
	path := fmt.Sprint(projectPath(cmp.Or(pipeline.ProjectID, request.ProjectID)), "/pipelines/", pipeline.ID, "/jobs")
	jobs, err := list[check](ctx, c, path, url.Values{"scope[]": {failed}})
	for _, job := range jobs {
		if job.blocks() {
			all = append(all,
				forge.Objection{Check: job.Name, Text: cmp.Or(job.FailureReason, failed), URL: job.JobURL})
		}
	}
	// With no failed job, its configuration is broken, or a pipeline that it starts has failed.
	if len(all) == 0 && pipeline.Status == failed {
		all = append(all,
			forge.Objection{Check: "pipeline", Text: cmp.Or(pipeline.YAMLErrors, failed), URL: pipeline.URL})
	}
	return all, err
}
