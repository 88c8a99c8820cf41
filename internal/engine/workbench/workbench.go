// Package workbench is the contract between the command line and the screen in package ui.
// It is internal so that the screen can ask for more without a change to any exported name.
package workbench

import (
	"context"
	"os/exec"
	"time"

	"github.com/lensreview/lensreview/diffparse"
	"github.com/lensreview/lensreview/internal/checks/consent"
	"github.com/lensreview/lensreview/internal/code"
	"github.com/lensreview/lensreview/internal/config"
	"github.com/lensreview/lensreview/internal/engine"
	"github.com/lensreview/lensreview/internal/fix/chat"
	"github.com/lensreview/lensreview/internal/forge"
	"github.com/lensreview/lensreview/internal/store"
	"github.com/lensreview/lensreview/internal/workspace"
	"github.com/lensreview/lensreview/review"
)

// Options are all that the screen is given.
type Options struct {
	// Mask hides the secrets in text that leaves the workbench, as for the clipboard.
	Mask func(text string) string
	// Start begins the review. It is not called if the user's theme or keys are at fault.
	Start func() Review
	User  config.User
	// Root is the folder that the change's paths are relative to.
	Root string
	// CopyDir is where copied text is also saved, for terminals with no clipboard.
	CopyDir string
	// FailOn is the least severity that fails the gate.
	FailOn review.Severity
	Now    func() time.Time
	// Setup may be nil, and then there is no form.
	Setup Setup
	// Pull is nil unless the review is of a pull request.
	Pull *PullRequest
	Desk Desk
}

// Review is a review that is under way, or saved. Its methods are safe to call from any goroutine.
type Review interface {
	// After waits for a state with a Seq above seen, and returns the newest.
	After(ctx context.Context, seen int) (engine.State, error)
	// Decide, Undo and Comment return once the result is on disk.
	Decide(engine.Decision) (engine.State, error)
	Undo() (engine.Undone, engine.State, error)
	Comment(f review.Finding) (id string, s engine.State, err error)
	// Waive and Unwaive are for a file that cannot be read, and return once the result is on disk.
	Waive(path, reason string) (engine.State, error)
	Unwaive(path string) (engine.State, error)
	RetryFinding(id, note string) error
	// Prove starts on a finding's proof, or else returns the question that the user must first agree to.
	Prove(id string) (*consent.Question, error)
	RetryLens(name string) error
	Attempts(lens string) []review.Attempt
	// Again captures the change and reviews it again.
	Again()
	// Switch and Focus do so for another target, and with a concern added.
	Switch(workspace.Target)
	Focus(concern string)
	EditsSinceLook() ([]diffparse.File, error)
	// Proceed is the user's answer in phase [engine.Asking]: the depth of one of the state's prices.
	Proceed(review.Depth)
	// Consent answers the state's question.
	Consent(yes bool) (engine.State, error)
	// Reach describes the callers of the code at a line, and the change's blast radius. It may be slow.
	Reach(file string, line int) (string, error)
	// Links returns the definitions and the callers that a line leads to. It may be slow.
	Links(file string, line int) ([]code.Link, error)
	Export() (engine.Exported, error)
}

// Desk is what the user can do with a review, beside deciding on it. The methods that take a context may be slow.
type Desk interface {
	Fix(context.Context, *review.Record, review.Finding) (Patch, error)
	// Conversation and Ask are about a finding, or about some [chat.Lines]. Ask shows the answer as it grows.
	Conversation(subject *review.Finding) []chat.Turn
	Ask(ctx context.Context, subject *review.Finding, question string, show func(string)) ([]chat.Turn, error)
	Send(context.Context, *review.Record, []review.Finding) (Handover, error)

	// Viewed and SetViewed deal in the marks of [store.MarksOf].
	Viewed() map[string]bool
	SetViewed(path string, marks []string, isViewed bool) error
	Scopes(context.Context) ([]workspace.Scope, error)
	Rounds() []store.Round

	Notes() []store.Lesson
	RemoveNote(store.Lesson) error
	// ShareNote returns the path of the team's file.
	ShareNote(store.Lesson) (string, error)
}

// Patch is the fix for a finding, which has not been written.
type Patch struct {
	Diff string
	// Tried says what passed with it, and Test is the diff that adds the finding's test. Either may be empty.
	Tried, Test string
	Write       func(withTest bool) error
}

// Handover is some findings on their way to the user's coding agent.
type Handover struct {
	Command *exec.Cmd
	// Returned is for when the command has ended. It starts the next round, and returns the findings whose dismissal
	// by the agent it has taken back.
	Returned func() ([]review.Finding, error)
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

// PullRequest is a pull request under review.
type PullRequest struct {
	Name string
	// Notices say what its review must do without.
	Notices []string
	// Against returns the addresses of the open threads that a finding's fix goes against.
	Against func(*review.Change, review.Finding) []string
	// Draft lists what Post would post, and Post returns a line that says what it did. Both are nil in a preview.
	Draft func(engine.State, forge.Choice) []forge.Item
	Post  func(engine.State, forge.Choice) (string, error)
}
