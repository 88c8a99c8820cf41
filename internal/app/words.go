package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/lensreview/lensreview/internal/base/hint"
	"github.com/lensreview/lensreview/internal/base/lazy"
	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/checks"
	"github.com/lensreview/lensreview/internal/engine"
	"github.com/lensreview/lensreview/internal/fix/chat"
	"github.com/lensreview/lensreview/internal/receipt"
	"github.com/lensreview/lensreview/internal/report"
	"github.com/lensreview/lensreview/internal/store"
	"github.com/lensreview/lensreview/internal/workspace"
	"github.com/lensreview/lensreview/internal/workspace/lookup"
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

// Ask puts a question about a finding of the latest review, or about a place such as "pay.go:12-20", and returns the
// whole conversation. With no question, it only returns that.
func (c Change) Ask(ctx context.Context, about, question string, show func(text string)) ([]chat.Turn, error) {
	subject, isPlace := c.lines(about)
	target := c.Target
	var snapshot *workspace.Snapshot
	if !isPlace {
		record, findings, err := c.findings(ctx, []string{strings.ToLower(strings.Trim(about, "[] "))})
		if err != nil {
			return nil, err
		}
		subject, snapshot = findings[0], c.SnapshotOf(ctx, record)
		if !target.Named() {
			target = target.From(record.BaseSHA)
		}
	}
	if question == "" {
		return chat.Read(c.Store, &subject), nil
	}
	client, ladder, err := c.env.Connect()
	if client == nil {
		return nil, cmp.Or(err, errNoPartner)
	}
	if snapshot == nil {
		if snapshot, err = c.Capture(ctx, target); err != nil {
			return nil, err
		}
	}
	if text, ok := snapshot.Unmasked(subject.File); isPlace && ok && subject.Line > 1+strings.Count(text, "\n") {
		return nil, fmt.Errorf("%q has no line %d", subject.File, subject.Line)
	}
	return c.ask(ctx, chat.Partner{Snapshot: snapshot, Asker: engine.NewGateway(client, c.Options())}, ladder,
		&subject, question, show)
}

var errNoPartner = hint.With(errors.New("no model is chosen to ask"), "run lensreview setup")

func (c Change) ask(
	ctx context.Context, p chat.Partner, ladder []string, subject *review.Finding, question string, show func(string),
) ([]chat.Turn, error) {
	p.Workspace, p.Model = c.Workspace, c.modelFor("chat", ladder)
	if subject.ID == "" {
		if _, err := lookup.ReadRange(p.Snapshot, subject.File, subject.Line, subject.EndLine); err != nil &&
			p.Snapshot.Diff.File(subject.File) == nil {
			return nil, err
		}
	}
	turn := chat.Turn{From: chat.User, Text: question}
	if c.env.IsAgent {
		turn.From = chat.Agent
	}
	return p.Ask(ctx, subject, turn, show)
}

// modelFor returns the model that is pinned for a role, or else the top of the ladder.
func (c Change) modelFor(role string, ladder []string) string {
	user, _ := c.env.User() // the ladder came from it
	return engine.Models{Ladder: ladder, Pins: user.Pins(c.Team)}.For(role)
}
