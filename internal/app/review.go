package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lensreview/lensreview/internal/base/hint"
	"github.com/lensreview/lensreview/internal/config"
	"github.com/lensreview/lensreview/internal/engine"
	"github.com/lensreview/lensreview/internal/engine/hosted"
	"github.com/lensreview/lensreview/internal/git/capture"
	"github.com/lensreview/lensreview/internal/git/gitrepo"
	"github.com/lensreview/lensreview/internal/workspace"
	"github.com/lensreview/lensreview/review"
)

// ErrNoModel is the error of a use case that cannot do without a model.
var ErrNoModel = errors.New("no model is chosen, so no lens ran; run lensreview setup, or pass --base-url and --model")

// ErrDeclined is the outcome of a large review to which the user did not agree.
var ErrDeclined = errors.New("the review is incomplete: it was not agreed to, so nothing was sent")

// OpenReview is [Env.Open] and then [Change.WithLenses]. A preview does not use the default branch's policy, so
// that may be broken.
func (e *Env) OpenReview(ctx context.Context, t workspace.Target, preview bool) (Change, error) {
	c, err := e.Open(t)
	if err != nil && (!preview || c.Workspace == nil || c.Team.Broken == nil) {
		return c, err
	}
	return c.WithLenses(ctx, preview)
}

// WithLenses adds the user's own lenses. For a preview it also takes the team's policy and lenses from the working
// tree, and a store that keeps nothing.
func (c Change) WithLenses(ctx context.Context, preview bool) (Change, error) {
	c.Workspace = new(*c.Workspace)
	if preview {
		if c.Repo == nil {
			return c, hint.With(capture.ErrNoRepository, "--preview reads a repository's lenses; run it inside one")
		}
		if err := checkOwnWork(ctx, c.Workspace); err != nil {
			return c, err
		}
		team, err := config.LoadWorkingTeam(c.Repo)
		if err != nil {
			return c, err
		}
		c.Workspace = c.ForPreview()
		c.Team = team
	}
	user, err := c.env.User()
	c.Team = c.Team.WithPersonal(user)
	return c, err
}

// checkOwnWork refuses a working tree that is somebody else's branch, whose lenses would be theirs to choose.
func checkOwnWork(ctx context.Context, w *workspace.Workspace) error {
	name, email := w.Repo.Identity()
	_, head, err := w.Repo.Head()
	if err != nil || head == "" || w.Team.Branch.Commit == "" || name+email == "" {
		return err
	}
	commits, err := w.Repo.CommitsBetween(ctx, w.Team.Branch.Commit, head)
	if err != nil || len(commits) == 0 || slices.ContainsFunc(commits, func(c gitrepo.Commit) bool {
		return strings.HasPrefix(c.Author, name+" <") ||
			strings.HasSuffix(strings.ToLower(c.Author), "<"+strings.ToLower(email)+">")
	}) {
		return err
	}
	return hint.With(fmt.Errorf("a preview is for your own work, and this branch is by %s", commits[0].Author),
		"review it without --preview; to try your own lenses on it, switch to your branch and pass --range")
}

// Options returns the options for a review of the change.
func (c Change) Options() engine.Options {
	opts := c.env.Review
	opts.Workspace = c.Workspace
	opts.Target = c.Target
	opts.Checks = c.Checks
	opts.Proofs.Options = c.env.proofOptions()
	opts.Clock = c.env.Clock
	opts.Language = c.env.Language()
	opts.Models = func() (engine.Models, error) {
		client, ladder, err := c.env.Connect()
		if client == nil {
			return engine.Models{}, err
		}
		user, _ := c.env.User() // Connect has loaded it
		prices := map[string]float64{}
		for name, price := range user.Prices {
			prices[name] = price.Input
		}
		return engine.Models{
			Asker: client, Ladder: ladder, Effort: client.Effort(), Pins: user.Pins(c.Team), InputPrices: prices,
			CachesStart: client.CachesStart,
		}, nil
	}
	if c.Team.Draft {
		opts.Reload = func(ctx context.Context) (*workspace.Workspace, error) {
			now, err := c.WithLenses(ctx, true)
			return now.Workspace, err
		}
	}
	return opts
}

// Hosted returns the reviews that an agent answers. They share the environment's language servers.
func (e *Env) Hosted() *hosted.Reviews {
	return hosted.New(func(t workspace.Target) (engine.Options, error) {
		c, err := e.Open(t)
		if err != nil {
			return engine.Options{}, err
		}
		return c.Options(), nil
	})
}

// Run takes a review to its end, or until ctx ends, and returns its last state.
func (e *Env) Run(ctx context.Context, opts engine.Options) engine.State {
	defer e.Progress(engine.State{Phase: engine.Done})
	session := engine.Start(opts)
	var state engine.State
	var err error
	for asked := false; err == nil && state.Phase < engine.Done; {
		state, err = session.After(ctx, state.Seq)
		if q := state.Consent; err == nil && q != nil && !q.Refused && !asked {
			asked = true
			if yes, answered := e.ask(q); answered {
				var unsaved error
				state, unsaved = session.Consent(yes)
				e.warnOf(unsaved)
			}
		}
		e.Progress(state)
	}
	return session.Close()
}

// Outcome returns the record of a review that has ended, and passes its notices on.
func (e *Env) Outcome(state engine.State) (*review.Record, error) {
	if state.Phase == engine.Asking {
		return nil, ErrDeclined
	}
	if state.Phase != engine.Done {
		return nil, cmp.Or(state.Err,
			errors.New("stopped before the change was captured and checked; nothing was reviewed"))
	}
	e.warnAll(state.Notices)
	if state.NoModel {
		e.warnOf(ErrNoModel)
	}
	return &state.Record, nil
}

// DryRun returns who would be sent a review's first requests, those requests, and the record before any answer.
func (e *Env) DryRun(ctx context.Context, opts engine.Options) (to string, _ []review.Task, _ review.Record, _ error) {
	to = "nobody, since no model is chosen"
	if client, _, err := e.Connect(); client != nil {
		to = client.Destination()
	} else {
		opts.Models = func() (engine.Models, error) { return engine.Models{Ladder: []string{"(no model)"}}, err }
	}
	tasks, record, err := engine.DryRun(ctx, opts)
	return to, tasks, record, err
}
