// Package cli is the command line: it reads flags, calls a use case of package app, and prints.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/lensreview/lensreview/internal/app"
	"github.com/lensreview/lensreview/internal/base/hint"
	"github.com/lensreview/lensreview/internal/receipt"
	"github.com/lensreview/lensreview/internal/report"
	"github.com/lensreview/lensreview/internal/secret"
	"github.com/lensreview/lensreview/internal/sys/clock"
	"github.com/lensreview/lensreview/internal/workspace"
)

// version is set by the release build.
var version string

// call is one run of the program. Each command is a function of it.
type call struct {
	console
	flags
	env *app.Env
	// ctx, cmd and args are those of the command that runs.
	ctx  context.Context
	cmd  *cobra.Command
	args []string
}

func newCall(stdin, stdout, stderr *os.File) *call {
	c := &call{env: app.New(".", clock.Real{})}
	c.stdin = stdin
	c.stdout = stream{secret.NewWriter(stdout, c.env.Masker), stdout}
	c.stderr = stream{secret.NewWriter(stderr, c.env.Masker), stderr}
	c.env.Warn = c.warn
	c.env.Progress = c.showProgress
	c.env.Ask = c.askConsent
	return c
}

// Main runs the program's command line, and returns its exit code.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	// With SIGPIPE caught, writing to a closed pipe is an error, and the programs that we started are still stopped.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	return int(newCall(os.Stdin, os.Stdout, os.Stderr).run(ctx, os.Args[1:]))
}

// Commands returns the tree of commands, from which the man pages and the completions are made.
func Commands() *cobra.Command { return rootCommand(newCall(os.Stdin, os.Stdout, os.Stderr)) }

func (c *call) run(ctx context.Context, args []string) report.Exit {
	defer c.env.Close()
	c.ctx = ctx
	root := rootCommand(c)
	root.SetArgs(args)
	err := root.Execute()
	err = cmp.Or(err, c.unprinted)
	switch {
	case err == nil:
		return c.exit
	case errors.Is(c.unprinted, syscall.EPIPE): // as after "| head", which needs no message
		return report.ExitCouldNotRun
	}
	c.warn(err.Error())
	if remedy := hint.Of(err); remedy != "" {
		fmt.Fprintln(c.stderr, "hint:", report.Line(remedy))
	}
	if errors.Is(err, receipt.ErrNoMatch) || errors.Is(err, app.ErrDeclined) {
		return report.ExitIncomplete
	}
	return report.ExitCouldNotRun
}

// The help lists commands in the order in which they are added.
func init() { cobra.EnableCommandSorting = false }

// rootCommand lists every command, in the sections of the help.
func rootCommand(c *call) *cobra.Command {
	root := reviewCommand(c)
	section := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, cmd := range commands {
			cmd.GroupID = title
		}
		root.AddCommand(commands...)
	}
	section("Every day", checkCommand(c), showCommand(c), triageCommand(c), fixCommand(c), proveCommand(c),
		askCommand(c), briefCommand(c), sinceCommand(c))
	section("Pull requests and CI", prCommand(c), exportCommand(c), verifyCommand(c))
	section("Keep track", commentCommand(c), viewedCommand(c), notesCommand(c), logCommand(c), watchCommand(c))
	section("Set up", setupCommand(c), doctorCommand(c), lensCommand(c), configCommand(c), consentCommand(c),
		evalCommand(c))
	section("Agents and tools", mcpCommand(c), skillCommand(c), hookCommand(c), localCommand(c), codeCommand(c))
	addExamples(root)
	root.Version = buildVersion()
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetVersionTemplate("lensreview {{.Version}}\n")
	root.SetIn(c.stdin)
	root.SetOut(c.stdout.file) // for help and completions, which are our own text
	root.SetErr(c.stderr)
	root.SetFlagErrorFunc(usageError)

	dir := root.PersistentFlags().StringP("directory", "C", "", "run as if started in `DIR`")
	root.PersistentPreRunE = func(*cobra.Command, []string) error {
		if *dir == "" {
			return nil
		}
		if err := os.Chdir(*dir); err != nil {
			return hint.With(fmt.Errorf("-C %s: %w", *dir, errors.Unwrap(err)), "name a folder of the repository")
		}
		return nil
	}
	return root
}

// command returns a command that has some groups of flags, and calls run.
func (c *call) command(
	use, short string, args cobra.PositionalArgs, run func() error, groups ...flagGroup,
) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Args: arguments(args)}
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		c.cmd, c.args = cmd, args
		if err := applyFlags(c); err != nil {
			return usageError(cmd, err)
		}
		return run()
	}
	for _, register := range groups {
		register(c, cmd.Flags())
	}
	return cmd
}

// onChange is [call.command] for a command that works on the change that its flags name. If its usage ends in
// [PATH...], the arguments narrow the change.
func (c *call) onChange(
	use, short string, args cobra.PositionalArgs, open func(workspace.Target) (app.Change, error),
	run func(app.Change) error, groups ...flagGroup,
) *cobra.Command {
	return c.command(use, short, args, func() error {
		if strings.HasSuffix(use, "[PATH...]") {
			c.target.Paths = c.args
		}
		if err := readDiff(c); err != nil {
			return err
		}
		change, err := open(c.target)
		if err != nil {
			return err
		}
		return run(change)
	}, append(groups, targetFlags)...)
}

// insteadIf gives a command a flag that makes it do something else.
func insteadIf(cmd *cobra.Command, flag, usage string, other func() error) {
	given := cmd.Flags().Bool(flag, false, usage)
	usual := cmd.RunE
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if *given {
			return other()
		}
		return usual(cmd, args)
	}
}

// misuse returns the error for flags or arguments that do not go together.
func (c *call) misuse(text string) error { return usageError(c.cmd, errors.New(text)) }

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); version == "" && ok {
		return info.Main.Version
	}
	return version
}

func usageError(cmd *cobra.Command, err error) error {
	return hint.With(err, "see "+cmd.CommandPath()+" --help")
}

// mistyped gives an error another remedy if the first argument looks like a slip for one of cmd's commands.
func mistyped(cmd *cobra.Command, args []string, err error) error {
	cmd.SuggestionsMinimumDistance = 2
	if len(args) > 0 {
		if near := cmd.SuggestionsFor(args[0]); len(near) > 0 {
			return hint.With(err, "did you mean "+cmd.CommandPath()+" "+strings.Join(near, ", or ")+"?")
		}
	}
	return err
}

// arguments gives cobra's checks of a command's arguments a remedy.
func arguments(check cobra.PositionalArgs) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if err := check(cmd, args); err != nil {
			return mistyped(cmd, args, usageError(cmd, err))
		}
		return nil
	}
}

// group returns a command that only holds others.
func group(name, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: short, Args: arguments(cobra.NoArgs),
		RunE: func(cmd *cobra.Command, _ []string) error {
			return usageError(cmd, fmt.Errorf("%s needs a command", name))
		}}
	cmd.AddCommand(commands...)
	return cmd
}
