// Package cli is the command line: it reads flags, calls the packages that do the work, and prints.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"github.com/lensreview/lensreview/internal/clock"
	"github.com/lensreview/lensreview/internal/hint"
	"github.com/lensreview/lensreview/internal/receipt"
	"github.com/lensreview/lensreview/internal/report"
)

// version is set by the release build.
var version string

// app is what every command shares.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	clock          clock.Clock
	// exit is the code of a command that returns no error.
	exit report.Exit
}

// Main runs the program's command line, and returns its exit code.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	a := &app{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr, clock: clock.Real{}}
	return int(a.run(ctx, os.Args[1:]))
}

// Commands returns the tree of commands, from which the man pages and the completions are made.
func Commands() *cobra.Command { return new(app).root() }

func (a *app) run(ctx context.Context, args []string) report.Exit {
	root := a.root()
	root.SetArgs(args)
	err := root.ExecuteContext(ctx)
	if err == nil {
		return a.exit
	}
	a.warn(err.Error())
	if remedy := hint.Of(err); remedy != "" {
		fmt.Fprintln(a.stderr, "hint:", report.Line(remedy))
	}
	if errors.Is(err, receipt.ErrNoMatch) {
		return report.ExitIncomplete
	}
	return report.ExitCouldNotRun
}

func (a *app) root() *cobra.Command {
	root := a.reviewCommand()
	root.AddCommand(a.checkCommand(), a.fixCommand(), a.triageCommand(), a.localCommand(), a.setupCommand(), a.doctorCommand(), a.consentCommand(), a.codeCommand())
	root.AddCommand(a.lensCommand(), a.configCommand())
	root.AddCommand(a.recordCommands()...)
	root.AddCommand(a.mcpCommand(), a.watchCommand(), a.evalCommand())
	root.AddCommand(a.prCommand(), a.hookCommand())
	root.Version, root.SilenceErrors, root.SilenceUsage = buildVersion(), true, true
	root.SetVersionTemplate("lensreview {{.Version}}\n")
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.SetFlagErrorFunc(usageError)

	var dir string
	root.PersistentFlags().StringVarP(&dir, "directory", "C", "", "run as if started in `DIR`")
	root.PersistentPreRunE = func(*cobra.Command, []string) error {
		if dir == "" {
			return nil
		}
		if err := os.Chdir(dir); err != nil {
			return hint.With(fmt.Errorf("-C %s: %w", dir, errors.Unwrap(err)), "name a folder of the repository")
		}
		return nil
	}
	return root
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); version == "" && ok {
		return info.Main.Version
	}
	return version
}

func usageError(cmd *cobra.Command, err error) error {
	return hint.With(err, "see "+cmd.CommandPath()+" --help")
}

// arguments gives cobra's checks of a command's arguments a remedy.
func arguments(check cobra.PositionalArgs) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if err := check(cmd, args); err != nil {
			return usageError(cmd, err)
		}
		return nil
	}
}

// group returns a command that only holds others.
func group(name, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: short, Args: arguments(cobra.NoArgs), RunE: func(cmd *cobra.Command, _ []string) error {
		return usageError(cmd, fmt.Errorf("%s needs a command", name))
	}}
	cmd.AddCommand(commands...)
	return cmd
}

// warn writes one line to stderr.
func (a *app) warn(line string) { fmt.Fprintln(a.stderr, "lensreview:", report.Line(line)) }

// say writes one line to stdout.
func (a *app) say(line string) { fmt.Fprintln(a.stdout, report.Line(line)) }

// print writes a result to stdout.
func (a *app) print(result string) error {
	if _, err := io.WriteString(a.stdout, result); err != nil {
		return fmt.Errorf("cannot print the result: %w", err)
	}
	return nil
}

// isTerminal reports whether a stream is a terminal that can be drawn on.
func isTerminal[S any](stream S) bool {
	f, ok := any(stream).(*os.File)
	return ok && term.IsTerminal(f.Fd()) && os.Getenv("TERM") != "dumb"
}
