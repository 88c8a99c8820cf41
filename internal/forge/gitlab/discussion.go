package gitlab

import (
	"cmp"
	"context"
	"fmt"
	"net/http"

	"github.com/lensreview/lensreview/internal/forge"
)

type note struct {
	ID                         int64
	Body                       string
	Author                     user
	System, Internal, Resolved bool
	Position                   *struct {
		OldPath string `json:"old_path"`
		NewPath string `json:"new_path"`
		OldLine int    `json:"old_line"`
		NewLine int    `json:"new_line"`
	}
}

func (n note) url(pull *forge.Details) string { return fmt.Sprint(pull.URL, "#note_", n.ID) }

func (c *client) discussionsPath(pull *forge.Details) string {
	return c.requestPath(pull.Number) + "/discussions"
}

func (c *client) Discussion(ctx context.Context, pull *forge.Details) (d forge.Discussion, err error) {
	all, err := list[struct {
		ID    string
		Notes []note
	}](ctx, c, c.discussionsPath(pull), nil)
	if err != nil {
		return d, err
	}
	for _, discussion := range all {
		if len(discussion.Notes) == 0 {
			continue
		}
		first := discussion.Notes[0]
		comment := forge.Comment{ID: first.ID, Author: first.Author.Username, Body: first.Body, URL: first.url(pull)}
		switch at := first.Position; {
		case first.System || first.Internal: // an internal note must not be quoted in the summary
		case at == nil:
			d.Comments = append(d.Comments, comment)
		default:
			comment.ThreadID = discussion.ID
			d.Threads = append(d.Threads, forge.Thread{
				Comment: comment, Path: cmp.Or(at.NewPath, at.OldPath), Line: cmp.Or(at.NewLine, at.OldLine),
				Removed: at.NewLine == 0, Resolved: first.Resolved,
			})
		}
	}
	d.Closes = c.closes(ctx, pull)
	return d, nil
}

// closes returns the issues of this project that GitLab will close. The description is searched for issues too, so
// little is lost if they cannot be read.
func (c *client) closes(ctx context.Context, pull *forge.Details) (numbers []int) {
	issues, err := list[issue](ctx, c, c.requestPath(pull.Number)+"/closes_issues", nil)
	if err != nil || len(issues) == 0 {
		return nil
	}
	own, err := get[project](ctx, c, projectPath(c.project))
	for _, closed := range issues {
		if err == nil && closed.ProjectID == own.ID {
			numbers = append(numbers, closed.IID)
		}
	}
	return numbers
}

// OpenThreads puts the thread on its first line. An added line has only a new number, a removed line only an old one,
// and an unchanged line must have both.
func (c *client) OpenThreads(ctx context.Context, pull *forge.Details, _ string, threads []forge.NewThread) error {
	t := threads[0]
	position := fields{
		"position_type": "text", "base_sha": pull.MergeBase, "start_sha": pull.Base, "head_sha": pull.Head,
		"old_path": t.OldPath, "new_path": t.Path,
	}
	if t.First.Old > 0 {
		position["old_line"] = t.First.Old
	}
	if t.First.New > 0 {
		position["new_line"] = t.First.New
	}
	_, err := c.send(ctx, http.MethodPost, c.discussionsPath(pull), fields{"body": t.Body, "position": position}, nil)
	if status := forge.Status(err); status == http.StatusBadRequest || status == http.StatusUnprocessableEntity {
		return forge.ErrLines
	}
	return err
}

func (c *client) Comment(ctx context.Context, pull *forge.Details, body string) (url string, err error) {
	var made note
	_, err = c.send(ctx, http.MethodPost, c.requestPath(pull.Number)+"/notes", fields{"body": body}, &made)
	if err != nil {
		return "", err
	}
	return made.url(pull), nil
}

func (c *client) Edit(ctx context.Context, pull *forge.Details, posted forge.Comment, body string) error {
	parent := c.requestPath(pull.Number)
	if posted.ThreadID != "" {
		parent = c.discussionsPath(pull) + "/" + segment(posted.ThreadID)
	}
	_, err := c.send(ctx, http.MethodPut, fmt.Sprint(parent, "/notes/", posted.ID), fields{"body": body}, nil)
	return err
}

func (c *client) Resolve(ctx context.Context, pull *forge.Details, t forge.Thread) error {
	path := c.discussionsPath(pull) + "/" + segment(t.ThreadID)
	_, err := c.send(ctx, http.MethodPut, path, fields{"resolved": true}, nil)
	return err
}
