// Package external runs the checks that need outside programs, beside the lenses or on their own.
//
// Each check has a deadline, runs in a folder that holds the snapshot's files, and waits for the user's consent if it
// runs the change's code. A check that did not finish never counts as clean.
package external

import (
	"context"
	"slices"
	"time"

	"github.com/lensreview/lensreview/internal/checks/consent"
	"github.com/lensreview/lensreview/internal/code"
	"github.com/lensreview/lensreview/internal/code/lsp"
	"github.com/lensreview/lensreview/internal/config"
	"github.com/lensreview/lensreview/internal/workspace"
	"github.com/lensreview/lensreview/review"
)

// Source plans the checks of one kind that a change needs, if any. It must be quick, and must not run a program.
type Source func(*Input) []PlannedCheck

// Sources lists every kind of external check. When two checks have the same name only the earlier one runs, so a
// command in the policy replaces our tool of that name.
func Sources() []Source {
	return []Source{commands, LanguageServers, scanners, astGrepRules, importCycles, Formatters}
}

// PlannedCheck is a check that a change needs: either how to run it, or why it does not run.
type PlannedCheck struct {
	// Tool names the check in the record. Its findings are tagged checks/<Tool>.
	Tool string
	// Commands are shown in the consent question, and a check that has any waits for consent. They leave out the names
	// of the changed files, because the user is asked again whenever a command's text differs.
	Commands []string
	// Deadline is two minutes unless it is set.
	Deadline time.Duration
	// Run returns the findings and the dropped results. The runner fills in the tool's name, defaults the status to
	// "ran", and masks the text. If Run returns an error, the check has failed but keeps its findings; if the deadline
	// has passed, it has expired.
	Run func(ctx context.Context, workDir *WorkDir) (review.CheckResult, error)
	// Status and Reason say why the check does not run. They are set only when Run is nil.
	Status review.CheckStatus
	Reason string
}

// notRun returns a check that only reports a status and its reason.
func notRun(tool string, status review.CheckStatus, reason string) PlannedCheck {
	return PlannedCheck{Tool: tool, Status: status, Reason: reason}
}

// Options are the user's choices.
type Options struct {
	// Sources is usually [Sources].
	Sources []Source
	// RunChecks gives consent for this run only, without storing it.
	RunChecks bool
	// Sandbox runs the repository's commands in the sandbox, for which they need no consent.
	Sandbox bool
	// Online lets scanners use the network.
	Online bool
	// All also reports the problems that the change did not introduce.
	All bool
	// Servers keeps the working tree's language servers warm between runs. With none, each run starts its own.
	Servers *lsp.Pool
	// User returns the user's configuration. The language servers and the scanners need it.
	User func() (config.User, error)
}

// Input is the change to check, with the user's options.
type Input struct {
	Options
	Workspace *workspace.Workspace
	Target    workspace.Target
	Snapshot  *workspace.Snapshot
	// Project is the snapshot's code project. It is optional, and saves building a second one.
	Project *code.Project
}

func (s *Input) project() *code.Project {
	if s.Project != nil {
		return s.Project
	}
	return code.New(s.Workspace, s.Snapshot)
}

// Plan holds the checks that a change needs.
type Plan struct {
	// The Ready checks may start at once. The Held checks may start only after the user agrees to Question.
	Ready, Held Batch
	Question    *consent.Question
}

// NewPlan collects the checks from each source, and holds back those that lack consent. The plan for a piped diff is
// empty, because there are no files to check.
func NewPlan(ctx context.Context, s *Input) (p Plan, err error) {
	p.Ready.input = s
	p.Held.input = s
	if s.Target.Piped {
		return p, nil
	}
	var checks []PlannedCheck
	var commands []string
	for _, source := range s.Sources {
		for _, c := range source(s) {
			if !slices.ContainsFunc(checks, func(earlier PlannedCheck) bool { return earlier.Tool == c.Tool }) {
				checks = append(checks, c)
				commands = append(commands, c.Commands...)
			}
		}
	}
	if !s.RunChecks {
		p.Question, err = consent.QuestionFor(ctx, s.Workspace, s.Snapshot, commands)
	}
	if p.Question != nil && s.mayOfferSandbox() {
		p.Question.Reasons = append(p.Question.Reasons, sandboxOffer)
	}
	for _, c := range checks {
		if len(c.Commands) > 0 && (err != nil || p.Question != nil && !p.Question.Allows(c.Commands)) {
			p.Held.checks = append(p.Held.checks, c)
		} else {
			p.Ready.checks = append(p.Ready.checks, c)
		}
	}
	return p, err
}

// run plans a change's checks, asks for consent if needed, and waits for them to finish.
func run(
	ctx context.Context, s *Input, ask func(*consent.Question) bool,
) (results []review.CheckResult, notices []string, err error) {
	p, err := NewPlan(ctx, s)
	if err != nil {
		return nil, nil, err
	}
	if p.Question != nil && !p.Question.Refused && ask != nil && ask(p.Question) {
		p.Ready.checks = append(p.Ready.checks, p.Held.checks...)
		p.Held.checks = nil
	}
	results = p.Ready.Unfinished()
	notices = p.Ready.run(ctx, func(i int, result review.CheckResult) { results[i] = result })
	return append(results, p.Held.Withheld()...), notices, nil
}

// Question returns what the user would have to agree to for the change's checks, or nil.
func Question(ctx context.Context, s *Input) (*consent.Question, error) {
	p, err := NewPlan(ctx, s)
	return p.Question, err
}
