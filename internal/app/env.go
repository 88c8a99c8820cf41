// Package app holds the use cases: what lensreview can be asked to do, whoever asks.
//
// A front end makes one [Env], opens a [Change] in it, and calls a use case on either. Nothing here parses flags,
// speaks a protocol or prints.
package app

import (
	"context"
	"fmt"
	"os"
	"sync"
	"sync/atomic"

	"github.com/lensreview/lensreview/internal/checks/consent"
	"github.com/lensreview/lensreview/internal/checks/external"
	"github.com/lensreview/lensreview/internal/code"
	"github.com/lensreview/lensreview/internal/code/lsp"
	"github.com/lensreview/lensreview/internal/config"
	"github.com/lensreview/lensreview/internal/engine"
	"github.com/lensreview/lensreview/internal/git/capture"
	"github.com/lensreview/lensreview/internal/secret"
	"github.com/lensreview/lensreview/internal/sys/clock"
	"github.com/lensreview/lensreview/internal/workspace"
	"github.com/lensreview/lensreview/internal/workspace/credentials"
)

// Env is what the use cases of one process share. Set its fields before the first use case. It is then safe for
// concurrent use.
type Env struct {
	// Dir is the folder that the program runs in.
	Dir   string
	Clock clock.Clock
	// User returns the user's configuration, which is loaded once.
	User func() (config.User, error)

	// Choice outranks the user's choice of models, and Jobs bounds the requests that are sent at once.
	Choice config.Choice
	Jobs   int
	// Review and Checks hold the user's options. Each use case fills in the rest.
	Review engine.Options
	Checks external.Options

	// IsAgent says that a coding agent is asking, whose words are not the user's.
	IsAgent bool
	// Warn shows a notice, Progress shows a review's state, and Ask asks for consent. By default nobody is there.
	Warn     func(string)
	Progress func(engine.State)
	Ask      func(*consent.Question) (yes, answered bool)

	// opened is the workspace that was opened last, and saved the choice that [Setup] has saved.
	opened      atomic.Pointer[workspace.Workspace]
	saved       atomic.Pointer[config.Choice]
	maskerOfDir func() *secret.Masker

	mu, asking sync.Mutex
	pools      map[string]*lsp.Pool
}

// New returns an environment that has read and started nothing. Close it when the work is done.
func New(dir string, c clock.Clock) *Env {
	return &Env{
		Dir: dir, Clock: c, IsAgent: os.Getenv(agentVariable) != "", User: sync.OnceValues(config.LoadUser),
		Warn: func(string) {}, Progress: func(engine.State) {},
		Ask:         func(*consent.Question) (yes, answered bool) { return },
		maskerOfDir: sync.OnceValue(func() *secret.Masker { return credentials.MaskerAt(dir) }),
		pools:       map[string]*lsp.Pool{},
	}
}

// Masker returns the masker of the workspace that was opened last, or else that of the folder.
func (e *Env) Masker() *secret.Masker {
	if w := e.opened.Load(); w != nil {
		return w.Masker()
	}
	return e.maskerOfDir()
}

// Servers returns the language servers of a working tree. They stay warm until [Env.Close].
func (e *Env) Servers(root string) *lsp.Pool {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.pools[root] == nil {
		e.pools[root] = lsp.NewPool(root, e.Clock)
	}
	return e.pools[root]
}

// Close stops the language servers. Call it after every use case has returned.
func (e *Env) Close() {
	for _, pool := range e.pools {
		pool.Close()
	}
}

// Consent asks the user a question, keeps the answer, and reports a yes.
func (e *Env) Consent(q *consent.Question) bool {
	yes, answered := e.ask(q)
	if answered {
		e.warnOf(q.Answer(yes))
	}
	return yes
}

// ask puts one question at a time, since a review and its prover may each have one.
func (e *Env) ask(q *consent.Question) (yes, answered bool) {
	e.asking.Lock()
	defer e.asking.Unlock()
	return e.Ask(q)
}

func (e *Env) warnOf(err error) {
	if err != nil {
		e.Warn(err.Error())
	}
}

func (e *Env) warnAll(notices []string) {
	for _, notice := range notices {
		e.Warn(notice)
	}
}

// Answer is what a [code.Project] answers: some text, and notes on how far to trust it.
type Answer interface {
	fmt.Stringer
	Footer() []string
}

// Project returns the working tree's code, with the user's language servers. The arguments are [code.Open]'s.
func (e *Env) Project(ctx context.Context, base string, needsBase bool) (*code.Project, error) {
	p, err := code.Open(ctx, capture.RealPath(e.Dir), base, needsBase)
	if err == nil {
		p.Servers, err = e.codeServers(p.Root(), e.Consent)
	}
	return p, err
}

func (e *Env) codeServers(root string, ask func(*consent.Question) bool) (*code.Servers, error) {
	user, err := e.User()
	return &code.Servers{
		Table: lsp.NewTable(user.LanguageServers), Pool: e.Servers(root), Admit: consent.NewGate(e.Checks.RunChecks,
			ask),
	}, err
}
