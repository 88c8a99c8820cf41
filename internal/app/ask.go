package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/lensreview/lensreview/internal/base/hint"
	"github.com/lensreview/lensreview/internal/engine"
	"github.com/lensreview/lensreview/internal/fix/chat"
	"github.com/lensreview/lensreview/internal/workspace"
	"github.com/lensreview/lensreview/internal/workspace/lookup"
	"github.com/lensreview/lensreview/review"
)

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
