// Package ui is the workbench: the screen on which a review is watched and triaged.
//
// It draws the states that a [Review] publishes and passes the user's actions
// back. It has no rules of its own, and shows a decision only once the review
// has stored it. Text from the change or from a model never reaches the
// terminal as anything but text.
package ui

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/muesli/termenv"

	"github.com/lensreview/lensreview/internal/engine"
	_ "github.com/lensreview/lensreview/internal/startup" // must be linked wherever Bubble Tea is
	"github.com/lensreview/lensreview/review"
)

// Review is a review that is under way, or saved. Its methods are safe to call from any goroutine.
type Review interface {
	// After waits for a state with a Seq above seen, and returns the newest.
	After(ctx context.Context, seen int) (engine.State, error)
	// Decide, Undo and AddFinding return once the result is on disk.
	Decide(id string, state review.TriageState, reason string) (engine.State, error)
	Undo() (id string, s engine.State, err error)
	AddFinding(f review.Finding) (id string, s engine.State, err error)
	RetryFinding(id, note string) error
	RetryLens(name string) error
	Attempts(lens string) []review.Attempt
	// Again captures the change and reviews it again.
	Again()
	// Proceed is the user's yes in phase [engine.Asking].
	Proceed()
	// Consent answers the state's question.
	Consent(yes bool) (engine.State, error)
	// Reach describes the callers of the code at a line, and the change's blast radius. It may be slow.
	Reach(file string, line int) (string, error)
	Export() (engine.Exported, error)
}

// Setup is what the form for choosing a model needs.
type Setup interface {
	Providers() []Provider
	// Models lists the models of a choice that has none yet.
	Models(ctx context.Context, c Choice) ([]string, error)
	// Save tests a choice and, if it works, makes it the model of the next review.
	Save(ctx context.Context, c Choice) error
}

// Provider is a source of models, with its default address and the name of its key's variable.
type Provider struct{ Name, BaseURL, KeyEnv string }

// Choice is what the user filled in.
type Choice struct{ Provider, BaseURL, KeyEnv, Model string }

// Options configures [Run].
type Options struct {
	Review Review
	// Root is the folder that the change's paths are relative to.
	Root string
	// CopyDir is where copied text is also saved, for terminals with no clipboard.
	CopyDir string
	// Theme is a name that theme.Check accepts.
	Theme string
	// Keys gives actions other keys. See [CheckKeys].
	Keys map[string][]string
	// FailOn is the least severity that fails the gate. The default is HIGH.
	FailOn review.Severity
	// Now is the clock. The default is [time.Now].
	Now func() time.Time
	// Setup may be nil, and then there is no form.
	Setup Setup
	// Poster is nil unless the review is of a pull request.
	Poster *Poster
	// Fix returns the edit that mends a finding, and what makes it. It may be nil.
	Fix func(*review.Record, review.Finding) (diff string, write func() error, err error)
}

// Run shows the workbench on standard output until the user quits, ctx ends or
// the review breaks. It restores the terminal on every way out.
func Run(ctx context.Context, opts Options) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	profile := termenv.NewOutput(os.Stdout, termenv.WithTTY(true)).EnvColorProfile()
	m, err := newModel(ctx, opts, terminal{out: os.Stdout, profile: profile, getenv: os.Getenv, canSuspend: underJobControl()})
	if err != nil {
		return err
	}
	// At the highest frame rate, the first frame waits 8 ms for its turn and not 16.
	_, err = tea.NewProgram(m, tea.WithContext(ctx), tea.WithAltScreen(), tea.WithMouseCellMotion(), tea.WithFPS(120)).Run()
	switch {
	case ctx.Err() != nil, errors.Is(err, tea.ErrInterrupted):
		return nil
	case err != nil:
		return fmt.Errorf("the workbench stopped: %w", err)
	}
	return m.err
}
