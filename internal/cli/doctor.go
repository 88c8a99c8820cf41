package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lensreview/lensreview/internal/capture"
	"github.com/lensreview/lensreview/internal/config"
	"github.com/lensreview/lensreview/internal/hint"
	"github.com/lensreview/lensreview/internal/report"
	"github.com/lensreview/lensreview/internal/workspace"
)

// health is how a part of the set-up stands. Only a broken one fails the command.
type health string

const (
	healthy health = "ok"
	absent  health = "none"
	broken  health = "broken"
)

// diagnosis is one line of the doctor's report.
type diagnosis struct {
	part           string
	health         health
	detail, remedy string
}

func brokenBy(part string, err error) diagnosis {
	return diagnosis{part, broken, err.Error(), hint.Of(err)}
}

func (a *app) doctorCommand() *cobra.Command {
	var flags modelFlags
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Say what is set up, what is not, and how to mend it",
		Long:  "Say what is set up, what is not, and how to mend it. Each chosen model is asked one question that holds no code.",
		Args:  arguments(cobra.NoArgs),
		RunE: func(cmd *cobra.Command, _ []string) error {
			for _, d := range slices.Concat(a.diagnoseModels(cmd.Context(), &flags), diagnosePolicy(), a.diagnoseCode(cmd)) {
				a.say(fmt.Sprintf("%-12s %-7s %s", d.part, d.health, d.detail))
				if d.remedy != "" {
					a.say(strings.Repeat(" ", 21) + "hint: " + d.remedy)
				}
				if d.health == broken {
					a.exit = report.ExitCouldNotRun
				}
			}
			return nil
		},
	}
	flags.register(cmd)
	return cmd
}

func (a *app) diagnoseModels(ctx context.Context, flags *modelFlags) (all []diagnosis) {
	c, err := flags.connect(a.clock)
	switch {
	case err != nil:
		return []diagnosis{brokenBy("model", err)}
	case c.client == nil:
		return []diagnosis{{"model", absent, "no model is chosen, so only the checks run", "run lensreview setup"}}
	}
	for i, name := range c.choice.Ladder {
		if err := testModel(ctx, c.client, name); err != nil {
			all = append(all, brokenBy("model", err))
		} else {
			all = append(all, diagnosis{"model", healthy, fmt.Sprintf("rung %d: %s answers at %s", i+1, name, c.client.Destination()), ""})
		}
	}
	return all
}

func diagnosePolicy() []diagnosis {
	w, err := workspace.Open(".", workspace.Target{})
	switch {
	case w == nil:
		return []diagnosis{{"repository", absent, err.Error(), hint.Of(err)}}
	case err != nil:
		return []diagnosis{brokenBy("policy", err)}
	case w.Team.Broken != nil:
		return []diagnosis{brokenBy("policy", w.Team.Broken)}
	case w.Team.Branch.Commit == "":
		return []diagnosis{{"policy", absent, "there is no default branch, so the defaults apply", hint.Of(capture.ErrNoDefaultBranch)}}
	case w.Team.Policy.Blob+w.Team.Policy.LensesBlob == "":
		return []diagnosis{{"policy", absent, w.Team.Branch.Name + " has none, so the defaults apply", "to set one, commit " + config.PolicyPath + " there"}}
	}
	return []diagnosis{{"policy", healthy, fmt.Sprintf("from %s at %.12s", w.Team.Branch.Name, w.Team.Branch.Commit), ""}}
}
