package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/lensreview/lensreview/internal/base/classify"
	"github.com/lensreview/lensreview/internal/base/hint"
	"github.com/lensreview/lensreview/internal/checks/external"
	"github.com/lensreview/lensreview/internal/code"
	"github.com/lensreview/lensreview/internal/code/astgrep"
	"github.com/lensreview/lensreview/internal/code/syntax"
	"github.com/lensreview/lensreview/internal/config"
	"github.com/lensreview/lensreview/internal/git/capture"
	"github.com/lensreview/lensreview/internal/git/hooks"
	"github.com/lensreview/lensreview/internal/sys/proc"
	"github.com/lensreview/lensreview/internal/sys/sandbox"
	"github.com/lensreview/lensreview/internal/workspace"
)

// Health is how a part of the set-up stands.
type Health string

// A part works, is not there, or is there and does not work.
const (
	Healthy Health = "ok"
	Absent  Health = "none"
	Broken  Health = "broken"
)

// Diagnosis is one line of the doctor's report.
type Diagnosis struct {
	Part           string
	Health         Health
	Detail, Remedy string
}

type diagnoses []Diagnosis

func (all *diagnoses) healthy(part, detail string) {
	*all = append(*all, Diagnosis{part, Healthy, detail, ""})
}

func (all *diagnoses) absent(part, detail, remedy string) {
	*all = append(*all, Diagnosis{part, Absent, detail, remedy})
}

func (all *diagnoses) failed(part string, health Health, err error) {
	*all = append(*all, Diagnosis{part, health, err.Error(), hint.Of(err)})
}

// Doctor says what is set up. It asks each chosen model one question, and starts each language server once.
func (e *Env) Doctor(ctx context.Context) []Diagnosis {
	var all diagnoses
	all.models(ctx, e)
	all.policy(e)
	if repo, err := capture.Open(e.Dir); err == nil {
		if err := hooks.Idle(ctx, repo); err != nil {
			all.failed("hooks", Broken, err)
		}
	}
	all.programs(ctx, e)
	if _, err := sandbox.Find(ctx); err != nil {
		all.failed("sandbox", Absent, err)
	} else {
		all.healthy("sandbox", "it works, so findings can be proved")
	}
	return all
}

func (all *diagnoses) models(ctx context.Context, e *Env) {
	client, ladder, err := e.Connect()
	if err != nil {
		all.failed("model", Broken, err)
		return
	}
	if client == nil {
		all.absent("model", "no model is chosen, so only the checks run", "run lensreview setup")
	}
	for i, name := range ladder {
		if err := e.probe(ctx, client, name); err != nil {
			all.failed("model", Broken, err)
		} else {
			all.healthy("model", fmt.Sprintf("rung %d: %s answers at %s", i+1, name, client.Destination()))
		}
	}
}

func (all *diagnoses) policy(e *Env) {
	switch c, err := e.Open(workspace.Target{}); {
	case c.Workspace == nil:
		all.failed("repository", Absent, err)
	case err != nil || c.Team.Broken != nil:
		all.failed("policy", Broken, cmp.Or(err, c.Team.Broken))
	case c.Team.Branch.Commit == "":
		all.absent("policy", "there is no default branch, so the defaults apply", hint.Of(capture.ErrNoDefaultBranch))
	case c.Team.Policy.Blob+c.Team.Policy.LensesBlob == "":
		all.absent("policy", c.Team.Branch.Name+" has none, so the defaults apply",
			"to set one, commit "+config.PolicyPath+" there")
	default:
		all.healthy("policy", fmt.Sprintf("from %s at %.12s", c.Team.Branch.Name, c.Team.Branch.Commit))
	}
}

// programs reports on the parsers, on ast-grep, and on the scanners, formatters and language servers for the
// repository's files.
func (all *diagnoses) programs(ctx context.Context, e *Env) {
	if syntax.Available {
		all.healthy("parsers", "outlines and the graph are available")
	} else {
		all.failed("parsers", Absent, syntax.ErrUnavailable)
	}
	if program, err := proc.Find("ast-grep"); err == nil {
		all.healthy("ast-grep", program)
	} else {
		all.absent("ast-grep", "code grep and code replace need it", astgrep.Install)
	}
	p, err := e.Project(ctx, "", false)
	if err != nil {
		return // the other parts say what is wrong
	}
	files, _ := p.Files()
	for _, program := range external.Programs(p.Root(), files) {
		if program.Installed {
			all.healthy(program.Kind, program.Name+" is installed")
		} else {
			all.absent(program.Kind, program.Name+" is not installed", program.Install)
		}
	}
	table := p.Servers.Table
	jobs, unserved := code.AssignServers(table, p.Root(), files)
	var servers diagnoses
	tried := map[string]bool{}
	for _, job := range jobs {
		if !tried[job.Program] {
			tried[job.Program] = true
			servers.try(ctx, p, job)
		}
	}
	for _, file := range unserved {
		if _, ok := table.Usual(file); ok && classify.IsCode(file) {
			servers.failed("lsp", Absent, code.NoServer(table, file))
		}
	}
	slices.SortFunc(servers, func(a, b Diagnosis) int { return cmp.Compare(a.Detail, b.Detail) })
	*all = append(*all, slices.Compact(servers)...)
}

func (all *diagnoses) try(ctx context.Context, p *code.Project, job code.Job) {
	switch did, err := p.Try(ctx, job); {
	case errors.Is(err, code.ErrNotTried):
		all.failed("lsp", Absent, err)
	case err != nil:
		all.failed("lsp", Broken, err)
	default:
		all.healthy("lsp", fmt.Sprintf("%s is at %s, and %s", job.Name, job.Program, did))
	}
}
