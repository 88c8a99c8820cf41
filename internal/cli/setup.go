package cli

import (
	"bufio"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lensreview/lensreview/internal/app"
	"github.com/lensreview/lensreview/internal/base/hint"
	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/base/phrase"
	"github.com/lensreview/lensreview/internal/config"
	"github.com/lensreview/lensreview/internal/engine/workbench"
	"github.com/lensreview/lensreview/internal/model"
	"github.com/lensreview/lensreview/internal/report"
)

func doctorCommand(c *call) *cobra.Command {
	const short = "Say what is set up, what is not, and how to mend it"
	cmd := c.command("doctor", short, cobra.NoArgs, func() error {
		for _, d := range c.env.Doctor(c.ctx) {
			c.say(fmt.Sprintf("%-12s %-7s %s", d.Part, d.Health, d.Detail))
			if d.Remedy != "" {
				c.say(strings.Repeat(" ", 21) + "hint: " + d.Remedy)
			}
			c.exitIf(d.Health == app.Broken, report.ExitCouldNotRun)
		}
		return nil
	}, modelFlags, runChecksFlag)
	cmd.Long = short + ". Each chosen model is asked one question that holds no code, and each language server " +
		"is started."
	return cmd
}

func configCommand(c *call) *cobra.Command {
	explain := c.command("explain", "Show each setting in force, and where it came from", cobra.NoArgs, func() error {
		explanation, err := c.env.Explain(c.preview)
		if err != nil {
			return err
		}
		return printResult(c, explanation)
	}, modelFlags, jsonFlag)
	explain.Flags().BoolVar(&c.preview, "preview", false, "show the working tree's policy")
	return group("config", "Show the configuration", explain)
}

func setupCommand(c *call) *cobra.Command {
	var choice workbench.Choice
	cmd := c.command("setup", "Choose a model, test it, and save the choice", cobra.NoArgs, func() error {
		setup := app.Setup{Env: c.env}
		choice.Provider, choice.BaseURL, choice.Model = c.env.Choice.Provider, c.env.Choice.BaseURL, c.ladder
		if err := (questions{c, bufio.NewReader(c.stdin)}).complete(setup, &choice); err != nil {
			return err
		}
		return c.sayUnless(setup.Save(c.ctx, choice),
			choice.Model+" answers. The choice is saved in "+config.UserFile())
	}, modelFlags)
	cmd.Long = `Choose a provider and a model, test it with a question that holds no code, and save the choice.
The name of the key's variable is saved, never the key. With no terminal, give the choice in flags.`
	cmd.Flags().StringVar(&choice.KeyEnv, "key-env", "", "read the key from the variable `NAME`")
	return cmd
}

// complete asks for what the flags left out. With no terminal it says what the choices are instead.
func (q questions) complete(setup app.Setup, c *workbench.Choice) (err error) {
	var names []string
	for _, p := range setup.Providers() {
		names = append(names, p.Name)
	}
	attended := isTerminal(q.stdin)
	if c.Provider == "" && c.BaseURL == "" {
		if !attended {
			return hint.With(errors.New("setup has no terminal to ask on"),
				"give --model, and --base-url or --provider, which is one of "+strings.Join(names, ", "))
		}
		if err := q.endpoint(c); err != nil {
			return err
		}
	}
	if c.Model != "" {
		return nil
	}
	models, err := setup.Models(q.ctx, *c)
	switch {
	case !attended && err != nil:
		return err
	case !attended:
		return hint.With(errors.New("no model is named"), "add --model; on offer: "+strings.Join(models, ", "))
	case err != nil:
		q.warn("the server did not list its models, so type the name of one (" + phrase.Clip(err.Error(), 60) + ")")
	}
	c.Model, err = q.pick("Model", lists.Map(models, func(name string) option { return option{name: name} }))
	return err
}

func (q questions) endpoint(c *workbench.Choice) (err error) {
	var providers []option
	for _, p := range model.Providers() {
		providers = append(providers, option{p.Name, p.Title})
	}
	if c.Provider, err = q.pick("Provider", providers); err != nil {
		return err
	}
	preset, _ := model.LookupProvider(c.Provider)
	if preset.Program != "" {
		return nil
	}
	if preset.BaseURL == "" || preset.Local {
		if c.BaseURL, err = q.ask("Base URL, which usually ends in /v1", preset.BaseURL); err != nil {
			return err
		}
	}
	if c.KeyEnv == "" && !preset.Local {
		question := "Name of the variable that holds the key"
		if preset.KeyEnv == "" {
			question += " (Enter for none)"
		}
		c.KeyEnv, err = q.ask(question, preset.KeyEnv)
	}
	return err
}
