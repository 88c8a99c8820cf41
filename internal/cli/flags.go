package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/lensreview/lensreview/internal/base/hint"
	"github.com/lensreview/lensreview/internal/config"
	"github.com/lensreview/lensreview/internal/engine"
	"github.com/lensreview/lensreview/internal/git/gitrepo"
	"github.com/lensreview/lensreview/internal/model"
	"github.com/lensreview/lensreview/internal/report"
	"github.com/lensreview/lensreview/internal/workspace"
	"github.com/lensreview/lensreview/review"
)

// flags holds the flags that several commands have. Those that a use case reads go straight into the [app.Env].
// A flag of one command is a variable of the function that makes the command.
type flags struct {
	target   workspace.Target
	diffFile string

	format format
	failOn severity
	// json is --format for a result that is not a record.
	json textOrJSON

	ladder, depth, lenses string
	eventsFile            string
	dryRun, preview       bool
}

// flagGroup registers some flags that belong together.
type flagGroup func(*call, *pflag.FlagSet)

func targetFlags(c *call, f *pflag.FlagSet) {
	f.StringVar(&c.target.Base, "base", "", "compare with `REF` instead of the default branch")
	f.BoolVar(&c.target.Staged, "staged", false, "take the change from the index")
	f.StringVar(&c.target.Commit, "commit", "", "take the commit `REV`, against its first parent")
	f.StringVar(&c.target.Range, "range", "", "take the commits `A..B`")
	f.StringVar(&c.diffFile, "diff", "", "take the diff in `FILE`, or - for stdin")
}

func recordFlags(c *call, f *pflag.FlagSet) {
	f.Var(&c.format, "format", "print with no workbench, as one of "+strings.Join(report.Formats(), ", "))
	failOnFlag(c, f)
}

func failOnFlag(c *call, f *pflag.FlagSet) {
	f.Var(&c.failOn, "fail-on",
		"exit 1 on a finding this severe that is not dismissed (default: the policy's, else HIGH)")
}

func jsonFlag(c *call, f *pflag.FlagSet) { f.Var(&c.json, "format", "print as text or json") }

func runChecksFlag(c *call, f *pflag.FlagSet) {
	f.BoolVar(&c.env.Checks.RunChecks, "run-checks", false,
		"run language servers and other programs that run the change's code, without asking")
}

func checkFlags(c *call, f *pflag.FlagSet) {
	runChecksFlag(c, f)
	f.BoolVar(&c.env.Checks.Sandbox, "sandbox", false,
		"run the repository's lint and test commands in a sandbox, without asking")
	f.BoolVar(&c.env.Checks.Online, "online", false, "let scanners use the network")
}

func eventsFlag(c *call, f *pflag.FlagSet) {
	f.StringVar(&c.eventsFile, "events", "", "write events to `FILE` as JSON lines, or - for stdout")
}

func modelFlags(c *call, f *pflag.FlagSet) {
	f.StringVar(&c.env.Choice.Provider, "provider", "", "ask the provider `NAME`; lensreview setup lists them")
	f.StringVar(&c.env.Choice.BaseURL, "base-url", "",
		"ask the OpenAI-compatible endpoint at `URL` (or LENSREVIEW_BASE_URL)")
	f.StringVar(&c.ladder, "model", "", "ask the models `a,b`, cheapest first (or LENSREVIEW_MODEL)")
	f.Var((*effort)(&c.env.Choice.Effort), "effort",
		"how much the model reasons: "+strings.Join(model.Efforts(), ", ")+" (default "+string(model.DefaultEffort)+")")
}

func languageFlag(c *call, f *pflag.FlagSet) {
	f.StringVar(&c.env.Review.Language, "language", "", "have the model write in `NAME`, such as German")
}

func timeoutFlag(c *call, f *pflag.FlagSet) {
	f.DurationVar(&c.env.Review.Timeout, "timeout", engine.DefaultTimeout, "give each attempt this `TIME`")
}

func noCacheFlag(c *call, f *pflag.FlagSet) {
	f.BoolVar(&c.env.Review.Fresh, "no-cache", false, "ask again, even where an answer is cached")
}

// effortFlags say who reviews, and how hard they try.
func effortFlags(c *call, f *pflag.FlagSet) {
	modelFlags(c, f)
	timeoutFlag(c, f)
	languageFlag(c, f)
	opts := &c.env.Review
	f.StringVar(&c.depth, "depth", "",
		"review at `DEPTH` standard (the lenses that the change needs), full (every lens) or quick (one router)")
	f.StringVar(&c.lenses, "lens", "", "run only the lenses `a,b`")
	f.IntVar(&opts.Attempts, "attempts", 3, "give each lens `N` tries")
	f.IntVar(&c.env.Jobs, "jobs", 0,
		"send `N` requests at once (default 16; fewer for a local server or an agent program)")
	f.IntVar(&opts.ContextTokens, "context-tokens", 0,
		"the model's context is `N` tokens; a larger change is read in parts")
	budgetFlag(c, f)
}

func budgetFlag(c *call, f *pflag.FlagSet) {
	f.IntVar(&c.env.Review.BudgetTokens, "budget-tokens", 0,
		"start no request that would take the review past `N` tokens")
}

func reviewFlags(c *call, f *pflag.FlagSet) {
	for _, register := range []flagGroup{effortFlags, checkFlags, eventsFlag, noCacheFlag, recordFlags} {
		register(c, f)
	}
	f.StringVar(&c.env.Review.SpecFile, "spec", "", "hold the change to what `FILE` asks for")
	f.StringVar(&c.env.Review.Focus, "focus", "", "add a concern, in `TEXT`, for this review")
	f.BoolVar(&c.env.Review.Proofs.Serious, "prove", false,
		"have a test written for each HIGH or CRITICAL finding, and run it in a sandbox")
	f.BoolVar(&c.dryRun, "dry-run", false, "print what would be sent, and to whom, and send nothing")
}

// applyFlags parses the flags that are lists or names, and refuses numbers that could only be slips.
func applyFlags(c *call) (err error) {
	opts := &c.env.Review
	for _, flag := range []struct {
		name     string
		positive bool
	}{
		{"timeout", opts.Timeout > 0}, {"attempts", opts.Attempts > 0}, {"jobs", c.env.Jobs > 0},
		{"context-tokens", opts.ContextTokens > 0}, {"budget-tokens", opts.BudgetTokens > 0},
	} {
		if c.cmd.Flags().Changed(flag.name) && !flag.positive {
			return fmt.Errorf("--%s must be above 0", flag.name)
		}
	}
	if opts.Language, err = config.ParseLanguage(opts.Language); err != nil {
		return fmt.Errorf("--language: %w", err)
	}
	c.env.Choice.Ladder = config.SplitNames(c.ladder)
	opts.Picked = config.SplitNames(c.lenses)
	opts.Gate = review.Severity(c.failOn)
	opts.Depth, err = config.ParseDepth(c.depth)
	return err
}

// readDiff makes the file that --diff names the target, if there is one.
func readDiff(c *call) (err error) {
	if c.diffFile == "" {
		return nil
	}
	if c.target.Named() || len(c.target.Paths) > 0 {
		return hint.With(errors.New("--diff is the whole change, and takes no other way of naming one"),
			"drop --diff, or the others")
	}
	c.target.Piped = true
	c.target.Diff, err = c.readInput(c.diffFile, gitrepo.MaxDiffSize)
	if errors.Is(err, errTooLarge) {
		return gitrepo.ErrDiffTooLarge
	}
	if err != nil {
		return hint.With(fmt.Errorf("--diff: %w", err), "name a file that holds a unified diff, or - for stdin")
	}
	return nil
}

// format is a flag's value.
type format report.Format

func (f *format) String() string { return string(*f) }
func (f *format) Type() string   { return "FORMAT" }
func (f *format) isText() bool   { return *f == "" || *f == "text" }

func (f *format) Set(s string) error {
	*f = format(strings.ToLower(s))
	if !slices.Contains(report.Formats(), string(*f)) {
		return errors.New("the formats are " + strings.Join(report.Formats(), ", "))
	}
	return nil
}

// textOrJSON is a flag's value. It is true for JSON.
type textOrJSON bool

func (f *textOrJSON) Type() string { return "FORMAT" }

func (f *textOrJSON) String() string {
	if *f {
		return "json"
	}
	return "text"
}

func (f *textOrJSON) Set(name string) error {
	*f = textOrJSON(strings.EqualFold(name, "json"))
	if !strings.EqualFold(name, f.String()) {
		return errors.New("the formats here are text and json")
	}
	return nil
}

// severity is a flag's value.
type severity review.Severity

func (s *severity) String() string { return string(*s) }
func (s *severity) Type() string   { return "SEVERITY" }

func (s *severity) Set(text string) error {
	parsed, err := review.ParseSeverity(text)
	*s = severity(parsed)
	return err
}

// effort is a flag's value.
type effort model.Effort

func (e *effort) String() string { return string(*e) }
func (e *effort) Type() string   { return "LEVEL" }

func (e *effort) Set(text string) error {
	parsed, err := model.ParseEffort(text)
	*e = effort(parsed)
	return err
}
