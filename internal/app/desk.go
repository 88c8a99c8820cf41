package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/engine"
	"github.com/lensreview/lensreview/internal/engine/workbench"
	"github.com/lensreview/lensreview/internal/fix/chat"
	"github.com/lensreview/lensreview/internal/store"
	"github.com/lensreview/lensreview/internal/workspace"
	"github.com/lensreview/lensreview/review"
)

// Desk is the use cases as the workbench has them. Nobody can be asked for consent there, and every request to a model
// goes through the session.
type Desk struct {
	change Change
	// session returns the workbench's, once it has started.
	session func() *engine.Session
}

// Desk returns the desk for a workbench.
func (c Change) Desk(session func() *engine.Session) *Desk { return &Desk{c, session} }

// current returns the change that the session reviews now, and its snapshot. It fails for a saved record.
func (d *Desk) current() (Change, *workspace.Snapshot, error) {
	c := d.change
	snapshot, err := d.session().Snapshot()
	if err == nil {
		c.Target = snapshot.Target
	}
	return c, snapshot, err
}

// Fix returns the patch that fixes a finding.
func (d *Desk) Fix(ctx context.Context, record *review.Record, f review.Finding) (workbench.Patch, error) {
	c, _, unreachable := d.current()
	fx := c.Fixer()
	fx.Ask, fx.Trials.Ask = nil, nil
	if _, ladder, _ := c.env.Connect(); unreachable == nil && len(ladder) > 0 { // the review has reported any error
		fx.Asker, fx.Model = d.session(), c.modelFor("fixer", ladder)
	}
	p, err := fx.Propose(ctx, record, []review.Finding{f})
	if err == nil && len(p.Left) > 0 {
		err = errors.New("no fix: " + p.Left[0].Why)
	}
	patch := workbench.Patch{
		Diff: p.Plan.Diff(c.Masker()), Tried: strings.Join(p.Tried, "\n"), Test: p.Tests.Diff(c.Masker()),
	}
	patch.Write = func(withTest bool) error {
		if withTest {
			p = p.WithTests()
		}
		if err := p.Write(c.Workspace); err != nil {
			return err
		}
		d.session().CanUndo(engine.Undone{What: fmt.Sprintf("the fix of %q", f.Title), ID: f.ID}, func() error {
			return p.Undo(c.Workspace)
		})
		return nil
	}
	return patch, err
}

// Conversation returns what has been said about a finding, or about some [chat.Lines].
func (d *Desk) Conversation(subject *review.Finding) []chat.Turn {
	return chat.Read(d.change.Store, subject)
}

// Ask adds a question to that conversation, and has the model answer it.
func (d *Desk) Ask(
	ctx context.Context, subject *review.Finding, question string, show func(string),
) ([]chat.Turn, error) {
	c, snapshot, err := d.current()
	if err != nil {
		return nil, err
	}
	_, ladder, err := c.env.Connect()
	if len(ladder) == 0 {
		return nil, cmp.Or(err, errNoPartner)
	}
	return c.ask(ctx, chat.Partner{Snapshot: snapshot, Asker: d.session()}, ladder, subject, question, show)
}

// Send prepares the agent's command for some findings. When that has ended, call returned, which reviews again.
func (d *Desk) Send(ctx context.Context, record *review.Record, findings []review.Finding) (workbench.Handover, error) {
	c, _, err := d.current()
	if err != nil {
		return workbench.Handover{}, err
	}
	h, err := c.HandOver(ctx, record, findings, true)
	if err != nil {
		return workbench.Handover{}, err
	}
	return workbench.Handover{Command: h.Command, Returned: func() ([]review.Finding, error) {
		dismissed, next, err := h.TakeBack(ctx)
		d.session().Switch(next)
		return dismissed, err
	}}, nil
}

// Viewed returns the marks of the hunks that the user has viewed.
func (d *Desk) Viewed() map[string]bool { return d.change.Store.Viewed() }

// SetViewed adds or removes some marks.
func (d *Desk) SetViewed(path string, marks []string, isViewed bool) error {
	s := d.change.Store
	before := s.Viewed()
	marks = lists.Filter(marks, func(mark string) bool { return before[mark] != isViewed })
	if err := s.SetViewed(marks, isViewed); err != nil {
		return err
	}
	d.session().CanUndo(engine.Undone{What: "the viewed mark in " + path}, func() error {
		return s.SetViewed(marks, !isViewed)
	})
	return nil
}

// Scopes returns the ways to take the branch's work as a change.
func (d *Desk) Scopes(ctx context.Context) ([]workspace.Scope, error) {
	c, _, err := d.current()
	if err != nil {
		return nil, err
	}
	return c.Scopes(ctx, c.Target)
}

// Rounds returns the latest rounds of the branch, the newest first.
func (d *Desk) Rounds() (rounds []store.Round) {
	const most = 30
	for round := range d.change.rounds(false) {
		if rounds = append(rounds, round); len(rounds) == most {
			break
		}
	}
	return rounds
}

// Notes returns the user's own notes.
func (d *Desk) Notes() []store.Lesson { return d.change.Store.Lessons() }

// RemoveNote removes one.
func (d *Desk) RemoveNote(l store.Lesson) error {
	s := d.change.Store
	if err := s.Forget(l); err != nil {
		return err
	}
	d.session().CanUndo(engine.Undone{What: "the removal of a note"}, func() error { return s.Learn(l) })
	return nil
}

// ShareNote writes one into the team's file, and returns that file's path.
func (d *Desk) ShareNote(l store.Lesson) (string, error) {
	_, err := d.change.ShareNotes([]string{l.ID})
	return d.change.Team.NotesPath(), err
}
