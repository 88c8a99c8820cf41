// Package consent asks the user before anything runs a change's code: the repository's commands, language servers and
// formatters.
//
// Answers are stored in the git folder, where neither a clone nor a change can plant one. An answer covers the commands
// that were shown, the build scripts and manifests as they were then, and the fetched commits that were named. Anything
// beyond those is asked about again.
package consent

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lensreview/lensreview/internal/base/hint"
	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/store"
	"github.com/lensreview/lensreview/internal/workspace"
)

// Remedy tells the user how to give consent.
const Remedy = "pass --run-checks, or agree once with lensreview consent"

// ErrWithheld means that the user has not given consent.
var ErrWithheld = hint.With(errors.New("it runs the change's code, and that has not been agreed to"), Remedy)

// terms list what an answer covers. Each list is sorted.
type terms struct {
	Commands []string `json:"commands"`
	// Scripts holds "blob path" for each build script and manifest.
	Scripts []string `json:"scripts"`
	// Commits are those of the change that were not made in this clone.
	Commits []string `json:"commits"`
}

// beyond returns the terms that are not among the known ones.
func (t terms) beyond(known terms) terms {
	minus := func(all, known []string) []string {
		return lists.Without(all, func(s string) bool { return slices.Contains(known, s) })
	}
	return terms{minus(t.Commands, known.Commands), minus(t.Scripts, known.Scripts), minus(t.Commits, known.Commits)}
}

func (t terms) with(more terms) terms {
	both := func(a, b []string) []string { return lists.SortedSet(slices.Concat(a, b)) }
	return terms{both(t.Commands, more.Commands), both(t.Scripts, more.Scripts), both(t.Commits, more.Commits)}
}

func (t terms) empty() bool { return len(t.Commands)+len(t.Scripts)+len(t.Commits) == 0 }

type answers struct {
	Agreed  terms `json:"agreed"`
	Refused terms `json:"refused"`
}

func stored(w *workspace.Workspace) store.Note[answers] {
	return store.SharedNote[answers](w.Store, "consent")
}

// Question is what the user must agree to before some commands run.
type Question struct {
	// Commands lists every command that would run.
	Commands []string
	// Reasons explain what the user's earlier consent does not cover.
	Reasons []string
	// Refused is set if the user has already declined this. They are then asked again only at their own request.
	Refused bool
	// Sandboxed says that all of the commands run in the sandbox.
	Sandboxed bool

	// terms is all that the question covers, and unagreed the part that no earlier consent covers.
	terms, unagreed terms
	answers         store.Note[answers]
}

// QuestionFor returns the question to ask before the commands run on a snapshot, or nil if they are already allowed.
// Callers skip it when the user passed --run-checks.
func QuestionFor(
	ctx context.Context, w *workspace.Workspace, s *workspace.Snapshot, commands []string,
) (*Question, error) {
	if len(commands) == 0 {
		return nil, nil
	}
	commits, err := s.Commits(ctx)
	if err != nil {
		return nil, err
	}
	asked := terms{}.with(terms{commands, scripts(s.Entries(), commands), fetched(w.Repo, commits)})
	q := &Question{Commands: asked.Commands, terms: asked, answers: stored(w)}
	known := q.answers.Read()
	unagreed := asked.beyond(known.Agreed)
	if unagreed.empty() {
		return nil, nil
	}
	q.unagreed = unagreed
	// A user who declined the commands themselves is not asked again each time a manifest changes.
	rest := unagreed.beyond(known.Refused)
	q.Refused = rest.empty() || len(unagreed.Commands) > 0 && len(rest.Commands) == 0
	q.Reasons = unagreed.reasons(len(known.Agreed.Commands) > 0)
	return q, nil
}

func (t terms) reasons(agreedBefore bool) (all []string) {
	if agreedBefore && len(t.Commands) > 0 {
		all = append(all, "new since you last agreed: "+some(t.Commands, func(c string) string { return c }))
	}
	if agreedBefore && len(t.Scripts) > 0 {
		all = append(all, "changed since you last agreed: "+some(t.Scripts, func(s string) string {
			_, name, _ := strings.Cut(s, " ")
			return name
		}))
	}
	if len(t.Commits) > 0 {
		all = append(all,
			"commits that were not made in this clone: "+some(t.Commits, func(id string) string { return id[:8] }))
	}
	return all
}

func some(items []string, label func(string) string) string {
	const most = 6
	labels := lists.Map(items[:min(len(items), most)], label)
	if len(items) > most {
		labels = append(labels, fmt.Sprintf("and %d more", len(items)-most))
	}
	return strings.Join(labels, ", ")
}

// Lines returns the question for display. The lines contain text from the repository, which the caller must escape.
func (q *Question) Lines() []string {
	lines := []string{"These programs can run code from this repository and this change, with your rights:", ""}
	if q.Sandboxed {
		lines[0] = "This runs code that a model writes after reading the change. It runs on a copy, in a sandbox " +
			"with no network and no sight of your home folder:"
	}
	for _, command := range q.Commands {
		lines = append(lines, "  "+command)
	}
	if len(q.Reasons) > 0 {
		lines = append(lines, "")
	}
	for _, reason := range q.Reasons {
		lines = append(lines, "Note, "+reason)
	}
	return lines
}

// Allows reports whether earlier consent covers the given commands, however this question is answered.
func (q *Question) Allows(commands []string) bool {
	return len(q.unagreed.Scripts)+len(q.unagreed.Commits) == 0 &&
		!slices.ContainsFunc(commands, func(c string) bool { return slices.Contains(q.unagreed.Commands, c) })
}

// Answer stores the user's yes or no.
func (q *Question) Answer(yes bool) error {
	return q.answers.Update(func(a *answers) {
		if yes {
			a.Agreed = a.Agreed.with(q.terms)
			a.Refused = a.Refused.beyond(q.terms)
		} else {
			a.Refused = a.Refused.with(q.terms.beyond(a.Agreed))
		}
	})
}

// Forget drops every answer that was given in the repository.
func Forget(w *workspace.Workspace) error {
	return stored(w).Update(func(a *answers) { *a = answers{} })
}

// Gate returns an error unless some commands may run on a snapshot.
type Gate = func(ctx context.Context, w *workspace.Workspace, s *workspace.Snapshot, commands []string) error

// NewGate returns a gate that puts its question to ask, which is nil if nobody can be asked. With runChecks everything
// may run, and the gate is nil.
func NewGate(runChecks bool, ask func(*Question) bool) Gate {
	if runChecks {
		return nil
	}
	return func(ctx context.Context, w *workspace.Workspace, s *workspace.Snapshot, commands []string) error {
		q, err := QuestionFor(ctx, w, s, commands)
		if err == nil && q != nil && (q.Refused || ask == nil || !ask(q)) {
			return fmt.Errorf("%s: %w", strings.Join(q.Commands, ", "), ErrWithheld)
		}
		return err
	}
}
