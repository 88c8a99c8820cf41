package cli

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/lensreview/lensreview/internal/app"
	"github.com/lensreview/lensreview/internal/base/visible"
	"github.com/lensreview/lensreview/internal/code"
	"github.com/lensreview/lensreview/internal/git/capture"
)

func codeCommand(c *call) *cobra.Command {
	return group("code", "Outlines, symbols, who uses what, structural search and language servers",
		append(readingCommands(c), serverCommands(c)...)...)
}

// codeRun is one run of a code command.
type codeRun struct {
	*code.Project
	code.Navigator
	ctx  context.Context
	args []string
}

// codeSubcommand returns a command that opens the project, asks it one thing and prints the answer.
func codeSubcommand[A app.Answer](
	c *call, use, short string, args cobra.PositionalArgs, ask func(codeRun) (A, error),
) *cobra.Command {
	var timeout time.Duration
	cmd := c.command(use, short, args, func() error {
		p, err := c.env.Project(c.ctx, c.target.Base, c.cmd.Name() == "impact")
		if err != nil {
			return err
		}
		p.Servers.Timeout = timeout
		result, err := ask(codeRun{p, p.Navigator(), c.ctx, c.args})
		if err != nil || c.json {
			return printJSON(c, result, err)
		}
		printAnswer(c, result)
		return nil
	}, jsonFlag)
	switch f := cmd.Flags(); cmd.Name() {
	case "impact":
		f.StringVar(&c.target.Base, "base", "", "compare with `REF` instead of the default branch")
	case "search", "grep", "replace", "dump":
	default:
		runChecksFlag(c, f)
		f.DurationVar(&timeout, "timeout", code.UsualTimeout, "give a language server this `TIME`")
	}
	return cmd
}

// printAnswer keeps code and diffs byte for byte for a program that reads them, and safe for a terminal.
func printAnswer(c *call, result app.Answer) {
	text := result.String()
	_, isCode := result.(code.Reading)
	_, isDiff := result.(code.Edit)
	if !isCode && !isDiff || isDevice(c.stdout.file) {
		text = visible.Text(text)
	}
	c.print(text)
	for _, line := range result.Footer() {
		fmt.Fprintln(c.stderr, visible.Line(line))
	}
}

// path turns a name that the user typed into the project's.
func (r codeRun) path(name string) string {
	if inside, err := filepath.Rel(r.Root(), capture.RealPath(name)); err == nil {
		name = inside
	}
	return filepath.ToSlash(name)
}

func (r codeRun) paths(names []string) (paths []string) {
	for _, name := range names {
		paths = append(paths, r.path(name))
	}
	return paths
}
