package ui

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"
	"github.com/muesli/termenv"

	"github.com/lensreview/lensreview/diffparse"
	"github.com/lensreview/lensreview/internal/checks/consent"
	"github.com/lensreview/lensreview/internal/code"
	"github.com/lensreview/lensreview/internal/engine"
	"github.com/lensreview/lensreview/internal/engine/workbench"
	"github.com/lensreview/lensreview/internal/secret"
	"github.com/lensreview/lensreview/internal/workspace"
	"github.com/lensreview/lensreview/review"
)

var epoch = time.Unix(1_800_000_000, 0)

// fakeReview keeps decisions in memory, and a log of what else it was asked.
type fakeReview struct {
	state    engine.State
	decided  []string
	calls    []string
	attempts []review.Attempt
	edits    []diffparse.File
	links    []code.Link
	// fault is returned by every action, if it is set.
	fault error
}

func (r *fakeReview) After(ctx context.Context, _ int) (engine.State, error) {
	<-ctx.Done()
	return engine.State{}, ctx.Err()
}

func (r *fakeReview) edit(change func(*review.Record)) engine.State {
	r.state.Seq++
	r.state.CanUndo = true
	r.state.Record.Findings = slices.Clone(r.state.Record.Findings)
	change(&r.state.Record)
	return r.state
}

func (r *fakeReview) set(id string, triage review.Triage) engine.State {
	return r.edit(func(rec *review.Record) {
		for i := range rec.Findings {
			if rec.Findings[i].Has(id) {
				rec.Findings[i].Triage = triage
			}
		}
	})
}

func (r *fakeReview) Decide(d engine.Decision) (s engine.State, _ error) {
	if r.fault != nil {
		return engine.State{}, r.fault
	}
	for _, id := range d.IDs {
		r.decided = append(r.decided, id)
		s = r.set(id, review.Triage{State: d.State, Reason: d.Reason, Note: d.Note})
	}
	if d.Remember {
		return s, r.log("remember " + d.Reason)
	}
	return s, nil
}

func (r *fakeReview) Waive(path, reason string) (s engine.State, err error) {
	s = r.edit(func(rec *review.Record) {
		var waiver review.Waiver
		waiver, err = rec.Waiver(path, review.Triage{Reason: reason})
		rec.Waive(append(rec.Waivers, waiver))
	})
	return s, err
}

func (r *fakeReview) Unwaive(path string) (engine.State, error) {
	return r.edit(func(rec *review.Record) {
		rec.Waive(slices.DeleteFunc(slices.Clone(rec.Waivers), func(w review.Waiver) bool { return w.Path == path }))
	}), nil
}

func (r *fakeReview) Undo() (engine.Undone, engine.State, error) {
	if len(r.decided) == 0 {
		return engine.Undone{}, engine.State{}, errors.New("there is nothing to undo")
	}
	id := r.decided[len(r.decided)-1]
	r.decided = r.decided[:len(r.decided)-1]
	return engine.Undone{What: "a decision", ID: id}, r.set(id, review.Triage{State: review.Open}), nil
}

func (r *fakeReview) Comment(f review.Finding) (string, engine.State, error) {
	f.ID = "f-own"
	f.Lens = review.UserLens
	return f.ID, r.edit(func(rec *review.Record) { rec.Findings = append(rec.Findings, f) }), nil
}

func (r *fakeReview) log(call string) error {
	r.calls = append(r.calls, call)
	return r.fault
}

func (r *fakeReview) RetryFinding(id, note string) error { return r.log("retry " + id + " " + note) }
func (r *fakeReview) Prove(id string) (*consent.Question, error) {
	return r.state.Consent, r.log("prove " + id)
}

func (r *fakeReview) RetryLens(name string) error      { return r.log("retry " + name) }
func (r *fakeReview) Attempts(string) []review.Attempt { return r.attempts }
func (r *fakeReview) Again()                           { _ = r.log("again") }
func (r *fakeReview) Proceed(d review.Depth)           { _ = r.log("proceed " + string(d)) }

func (r *fakeReview) Switch(t workspace.Target)                 { _ = r.log("switch " + t.Base + t.Commit) }
func (r *fakeReview) Focus(concern string)                      { _ = r.log("focus " + concern) }
func (r *fakeReview) EditsSinceLook() ([]diffparse.File, error) { return r.edits, r.fault }

func (r *fakeReview) Reach(file string, _ int) (string, error) { return "users of " + file, nil }

func (r *fakeReview) Links(string, int) ([]code.Link, error) { return r.links, r.fault }

func (r *fakeReview) Consent(yes bool) (engine.State, error) {
	return engine.State{}, r.log(fmt.Sprint("consent ", yes))
}

func (r *fakeReview) Export() (engine.Exported, error) {
	return engine.Exported{
		Path: ".lensreview/local-record.json", Warnings: []string{"new.go is untracked"},
	}, r.log("export")
}

// A tester drives a workbench that has a fake review, a fake clock and no terminal.
type tester struct {
	*model
	t      testing.TB
	review *fakeReview
	desk   *fakeDesk
	now    time.Time
	env    map[string]string
	// sent is what was written to the terminal, other than frames.
	sent    bytes.Buffer
	hasQuit bool
}

func newTester(t testing.TB, s engine.State, w, h int, configure ...func(*workbench.Options)) *tester {
	t.Helper()
	b := &tester{
		t: t, review: &fakeReview{}, desk: &fakeDesk{viewed: map[string]bool{}}, now: epoch, env: map[string]string{},
	}
	opts := workbench.Options{
		Desk: b.desk, FailOn: review.High, Mask: secret.RulesOnly().Text, Now: func() time.Time { return b.now },
	}
	for _, c := range configure {
		c(&opts)
	}
	var err error
	getenv := func(name string) string { return b.env[name] }
	term := terminal{out: &b.sent, profile: termenv.TrueColor, canSuspend: true, getenv: getenv}
	b.model, err = newModel(t.Context(), opts, term)
	if err != nil {
		t.Fatal(err)
	}
	b.model.review = b.review
	b.ticking = true // the tests move the clock themselves
	b.send(tea.WindowSizeMsg{Width: w, Height: h})
	b.publish(s)
	return b
}

// send delivers a message, and waits until the screen is idle.
func (b *tester) send(msg tea.Msg) {
	switch msg := msg.(type) {
	case nil:
	case tea.QuitMsg:
		b.hasQuit = true
	case tea.BatchMsg:
		for _, cmd := range msg {
			b.send(cmd())
		}
	default:
		if _, cmd := b.Update(msg); cmd != nil {
			b.send(cmd())
		}
	}
}

func (b *tester) publish(s engine.State) {
	s.Seq = b.review.state.Seq + 1
	b.review.state = s
	b.send(doneMsg(func() { b.show(s) }))
}

// keyOf turns a key's name into its message. Anything else is text, typed fast.
func keyOf(name string) tea.KeyMsg {
	for t := tea.KeyF20; t <= tea.KeyBackspace; t++ {
		if t != tea.KeyRunes && t.String() == name {
			return tea.KeyMsg{Type: t}
		}
	}
	return tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(name)}
}

func (b *tester) press(keys ...string) *tester {
	for _, key := range keys {
		b.send(keyOf(key))
	}
	return b
}

func (b *tester) screen() string { return ansi.Strip(b.View()) }

func (b *tester) shows(texts ...string) *tester {
	b.t.Helper()
	for _, text := range texts {
		if !strings.Contains(b.screen(), text) {
			b.t.Fatalf("the screen lacks %q:\n%s", text, b.screen())
		}
	}
	return b
}

func (b *tester) hides(text string) *tester {
	b.t.Helper()
	if strings.Contains(b.screen(), text) {
		b.t.Fatalf("the screen shows %q:\n%s", text, b.screen())
	}
	return b
}

// asked checks the calls that the review got, other than decisions. With no arguments it expects none.
func (b *tester) asked(want ...string) {
	b.t.Helper()
	if !slices.Equal(b.review.calls, want) {
		b.t.Fatalf("the review was asked %q, want %q", b.review.calls, want)
	}
}

// decidedOn checks which findings were decided on, in order. With no arguments it expects none.
func (b *tester) decidedOn(want ...string) {
	b.t.Helper()
	if !slices.Equal(b.review.decided, want) {
		b.t.Fatalf("decisions were on %q, want %q", b.review.decided, want)
	}
}

// click presses the mouse on the first place that shows text.
func (b *tester) click(button tea.MouseButton, text string) *tester {
	b.t.Helper()
	before, _, _ := strings.Cut(b.shows(text).screen(), text)
	x := ansi.StringWidth(before[strings.LastIndex(before, "\n")+1:])
	b.send(tea.MouseMsg{X: x, Y: strings.Count(before, "\n"), Button: button})
	return b
}
