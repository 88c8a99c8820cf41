package cli

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/lensreview/lensreview/internal/code"
	"github.com/lensreview/lensreview/internal/code/astgrep"
	"github.com/lensreview/lensreview/internal/code/syntax"
	"github.com/lensreview/lensreview/internal/hint"
	"github.com/lensreview/lensreview/internal/lsp"
	"github.com/lensreview/lensreview/internal/proc"
	"github.com/lensreview/lensreview/internal/report"
	"github.com/lensreview/lensreview/internal/slowcheck"
	"github.com/lensreview/lensreview/lenses"
)

// serverCommands are the code commands that a language server answers.
func (a *app) serverCommands() []*cobra.Command {
	var outgoing, write bool
	calls := positionCommand(a, "calls POSITION", "List the calls of a function", 1,
		func(r codeRun, at code.Position) (code.Locations, error) { return r.Calls(r.ctx, at, outgoing) })
	calls.Flags().BoolVar(&outgoing, "outgoing", false, "list the calls that it makes instead")

	rename := positionCommand(a, "rename POSITION NAME", "Preview giving a name a new one everywhere", 2,
		func(r codeRun, at code.Position) (code.Edit, error) { return r.Rename(r.ctx, at, r.args[1], write) })
	renameFile := codeSubcommand(a, "rename-file FILE NEW", "Preview moving a file and mending its imports", cobra.ExactArgs(2),
		func(r codeRun) (code.Edit, error) {
			return r.RenameFile(r.ctx, r.path(r.args[0]), r.path(r.args[1]), write)
		})
	for _, cmd := range []*cobra.Command{rename, renameFile} {
		cmd.Flags().BoolVar(&write, "write", false, "make the edit")
	}

	return []*cobra.Command{
		calls, rename, renameFile,
		positionCommand(a, "definition POSITION", "Say where a name is declared", 1,
			func(r codeRun, at code.Position) (code.Locations, error) { return r.Definition(r.ctx, at) }),
		positionCommand(a, "references POSITION", "List the uses of a name", 1,
			func(r codeRun, at code.Position) (code.Locations, error) { return r.References(r.ctx, at) }),
		positionCommand(a, "hover POSITION", "Print a name's type and documentation", 1,
			func(r codeRun, at code.Position) (code.Hover, error) { return r.Hover(r.ctx, at) }),
		codeSubcommand(a, "symbols FILE", "List a file's symbols as its language server sees them", cobra.ExactArgs(1),
			func(r codeRun) (code.Outline, error) { return r.Symbols(r.ctx, r.path(r.args[0])) }),
		codeSubcommand(a, "capabilities FILE", "Say which language server reads a file, and what it offers", cobra.ExactArgs(1),
			func(r codeRun) (code.Capabilities, error) { return r.Capabilities(r.ctx, r.path(r.args[0])) }),
		codeSubcommand(a, "diagnostics PATH...", "Ask language servers for problems; exit 1 on an error, 3 on no answer", cobra.MinimumNArgs(1), a.diagnostics),
	}
}

func (a *app) diagnostics(r codeRun) (code.Diagnostics, error) {
	d, err := r.Diagnostics(r.ctx, r.paths(r.args)...)
	if slices.ContainsFunc(d.Diagnostics, func(d lsp.Diagnostic) bool { return d.Level == lsp.Error }) {
		a.exit = report.ExitFindings
	} else if !d.Complete() {
		a.exit = report.ExitIncomplete
	}
	return d, err
}

const positionHelp = "a position is FILE:LINE:COL, or FILE:LINE with --symbol NAME"

// positionCommand returns a code command whose first argument is a position.
func positionCommand[A answer](a *app, use, short string, args int, ask func(codeRun, code.Position) (A, error)) *cobra.Command {
	var at code.Position
	cmd := codeSubcommand(a, use, short, cobra.ExactArgs(args), func(r codeRun) (none A, _ error) {
		parts := regexp.MustCompile(`^(.+?):(\d+)(?::(\d+))?$`).FindStringSubmatch(r.args[0])
		if parts == nil {
			return none, hint.With(fmt.Errorf("%q is not a position", r.args[0]), positionHelp)
		}
		at.File = r.path(parts[1])
		at.Line, _ = strconv.Atoi(parts[2])
		at.Column, _ = strconv.Atoi(parts[3])
		return ask(r, at)
	})
	cmd.Long = short + "; " + positionHelp + "."
	cmd.Flags().StringVar(&at.Symbol, "symbol", "", "the position is at `NAME` on its line; NAME#2 is the second")
	return cmd
}

// diagnoseCode reports on the parsers, on ast-grep, and on the scanners, formatters and language servers for the repository's files. It starts none.
func (a *app) diagnoseCode(cmd *cobra.Command) []diagnosis {
	all := []diagnosis{{"parsers", healthy, "outlines and the graph are available", ""}}
	if !syntax.Available {
		all[0] = diagnosis{"parsers", absent, syntax.ErrUnavailable.Error(), hint.Of(syntax.ErrUnavailable)}
	}
	if program, err := proc.Find("ast-grep"); err == nil {
		all = append(all, diagnosis{"ast-grep", healthy, program, ""})
	} else {
		all = append(all, diagnosis{"ast-grep", absent, "code grep and code replace need it", astgrep.Install})
	}
	p, err := a.openProject(cmd.Context(), &codeFlags{}, false)
	if err != nil {
		return all // the other parts say what is wrong
	}
	files, _ := p.Files()
	jobs, unserved := code.Assign(p.Servers.Table, p.Root(), files)
	var servers []diagnosis
	for _, job := range jobs {
		servers = append(servers, diagnosis{"lsp", healthy, job.Name + " is at " + job.Program, ""})
	}
	for _, file := range unserved {
		if _, ok := p.Servers.Table.Usual(file); ok && lenses.IsCode(file) {
			err := code.NoServer(p.Servers.Table, file)
			servers = append(servers, diagnosis{"lsp", absent, err.Error(), hint.Of(err)})
		}
	}
	for _, program := range slowcheck.Programs(p.Root(), files) {
		if program.Installed {
			all = append(all, diagnosis{program.Kind, healthy, program.Name + " is installed", ""})
		} else {
			all = append(all, diagnosis{program.Kind, absent, program.Name + " is not installed", program.Install})
		}
	}
	slices.SortFunc(servers, func(a, b diagnosis) int { return cmp.Compare(a.detail, b.detail) })
	return append(all, slices.Compact(servers)...)
}
