package cli

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func allCommands(cmd *cobra.Command) []*cobra.Command {
	all := []*cobra.Command{cmd}
	for _, child := range cmd.Commands() {
		all = append(all, allCommands(child)...)
	}
	return all
}

// shellWords splits an example as a shell would, and leaves out the program's name and the remark.
func shellWords(line string) (words []string) {
	line, _, _ = strings.Cut(line, " # ")
	for _, word := range regexp.MustCompile(`'[^']*'|\S+`).FindAllString(line, -1)[1:] {
		words = append(words, strings.Trim(word, "'"))
	}
	return words
}

func TestEveryCommandHasExamplesThatParse(t *testing.T) {
	runByHooks := []string{"lensreview hook claude", "lensreview hook pre-push"}
	for _, shown := range allCommands(Commands()) {
		if shown.Example == "" && !slices.Contains(runByHooks, shown.CommandPath()) {
			t.Errorf("%s has no example", shown.CommandPath())
		}
		for line := range strings.Lines(shown.Example) {
			c := newCall(nil, nil, nil)
			cmd, args, err := rootCommand(c).Find(shellWords(line))
			c.cmd = cmd
			if err == nil {
				err = cmd.ParseFlags(args)
			}
			if err == nil {
				err = cmd.ValidateArgs(cmd.Flags().Args())
			}
			if err == nil {
				err = applyFlags(c)
			}
			if err != nil || !strings.HasPrefix(cmd.CommandPath(), shown.CommandPath()) {
				t.Errorf("%s shows %q, which runs %s: %v", shown.CommandPath(), line, cmd.CommandPath(), err)
			}
		}
	}
}

func TestEveryFlagsValueIsNamedInCapitals(t *testing.T) {
	for _, cmd := range allCommands(Commands()) {
		cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
			if name, _ := pflag.UnquoteUsage(f); name != strings.ToUpper(name) && name != "a,b" {
				t.Errorf("%s --%s takes %q", cmd.CommandPath(), f.Name, name)
			}
		})
	}
}

func TestTheHelpOpensWithExamplesAndTheDailyCommands(t *testing.T) {
	const want = `(?s)Examples:\n  lensreview setup .*\nEvery day:\n  check .*\n  show .*\n  triage .*\nSet up:`
	if help := run(t, "--help").stdout; !regexp.MustCompile(want).MatchString(help) {
		t.Errorf("the help is:\n%s", help)
	}
}
