package review

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/lensreview/lensreview/internal/base/phrase"
	"github.com/lensreview/lensreview/lenses"
)

// Options set up a [Run]. The zero value reviews at full depth with the built-in lenses and no model.
type Options struct {
	// Lenses are those to choose from. Nil means [LensesAt] the depth.
	Lenses []lenses.Lens
	// Picked names the lenses to run, when the user chose by hand.
	Picked []string
	// Background is the text that lenses are shown beside the change.
	Background lenses.Background
	// Language, unless it is empty, names the language in which models are to write, such as "German".
	Language string
	// Policy is [DefaultPolicy] when nil.
	Policy *Policy
	// Depth is [DepthFull] when empty.
	Depth Depth

	// Editor has one more request group the reports into problems and pick those to show, lets the verifier
	// raise a severity, and gives the record an overview. Depth standard always has it.
	Editor bool
	// Gate is the least severity that fails the review, and that the editor therefore may not fold. It is HIGH at most.
	Gate Severity

	// Ladder names the models, cheapest first. With none, no lens can run.
	Ladder []string
	// Pins fixes the model of a lens, the router or the verifier, by name.
	Pins map[string]Pin
	// Attempts is the number of tries at each task (3), and Timeout the life of each (5 minutes).
	Attempts int
	Timeout  time.Duration
	// Fits reports whether a model has room for a prompt. A task that does not fit is split.
	Fits func(model string, p lenses.Prompt) bool
	// CachesStart reports whether a model's provider charges much less for the start of a prompt that it has just
	// read. At depth standard, the requests to such a model have the same start and schema where they can.
	CachesStart func(model string) bool

	// Checks holds the results of the checks that finish before any prompt is built.
	Checks []CheckResult
	// Ledger holds the findings and decisions of earlier reviews. Keep [Run.LedgerUpdate] in it.
	Ledger Ledger
	// Previous is the record of the round before. Its findings are followed even with no ledger.
	Previous *Record
	// Decisions are from [Record.Decision], for a caller that keeps no ledger.
	Decisions []Finding
	// Inherited and the findings of Receipt hold someone else's decisions, which stand where the user has made none.
	Inherited []Finding
	Receipt   *Record
	// Waivers are from [Record.Waiver]. Those that are not for the change's files are ignored.
	Waivers []Waiver
	// Cache keeps answers between runs. With Fresh set, it is written and not read.
	Cache Cache
	Fresh bool
	// RerunProofs says that the caller runs the tests of [Run.Reruns]. The verifier waits for each one's result.
	RerunProofs bool
	// Preview marks the record as no receipt, and defers nothing as already read.
	Preview bool

	// Repository yields the text of every file, in which to look for the verifier's evidence.
	Repository iter.Seq[string]
	// Mask hides secrets in what models, checks and the user write.
	Mask func(text string) string
	// CheckEdit reports whether an edit may be made to the real file, and whether it may also be made by writing
	// its lines anew as UTF-8. An edit that may not be made is dropped. Nil allows both.
	CheckEdit func(path string, e Edit) (fits, asLines bool)
}

// Pin is a model by name, or else a rung of the ladder, counted from 1.
type Pin struct {
	// Model need not be on the ladder. If it is set, Rung is ignored.
	Model string
	Rung  int
}

// LensesAt returns the built-in lenses to choose from at a depth: the specialists, and at depth standard the
// general lens too.
func LensesAt(depth Depth) []lenses.Lens {
	if general, _ := lenses.Get(lenses.General); depth == DepthStandard {
		return slices.Insert(lenses.Builtin(), 0, general)
	}
	return lenses.Builtin()
}

func (o Options) withDefaults() Options {
	if o.Lenses == nil {
		o.Lenses = LensesAt(o.Depth)
	}
	o.Editor = o.Editor || o.Depth == DepthStandard
	if o.Gate == "" || o.Gate == Critical {
		o.Gate = High
	}
	if o.Policy == nil {
		o.Policy = new(DefaultPolicy())
	}
	if o.Mask == nil {
		o.Mask = func(text string) string { return text }
	}
	if o.Fits == nil {
		o.Fits = func(string, lenses.Prompt) bool { return true }
	}
	if len(o.Picked) > 0 {
		o.Depth = DepthFull
	}
	o.Depth, o.Attempts, o.Timeout = cmp.Or(o.Depth, DepthFull), cmp.Or(o.Attempts, 3), cmp.Or(o.Timeout, 5*time.Minute)
	return o
}

func (o Options) check() error {
	for _, name := range o.Picked {
		if _, ok := lensNamed(o.Lenses, name); !ok {
			return fmt.Errorf("no lens is named %q", name)
		}
	}
	for i, l := range o.Lenses {
		_, twice := lensNamed(o.Lenses[:i], l.Name)
		if twice || slices.Contains([]string{"", Router, Verifier, UserLens}, l.Name) ||
			strings.HasPrefix(l.Name, checkPrefix) {
			return fmt.Errorf("a lens is named %q, and needs a name of its own", l.Name)
		}
	}
	switch {
	case !slices.Contains([]Depth{DepthStandard, DepthFull, DepthQuick}, o.Depth):
		return fmt.Errorf("the depth %q is not standard, full or quick", o.Depth)
	case o.Attempts < 0 || o.Timeout < 0:
		return errors.New("the attempts and the timeout cannot be negative")
	}
	return nil
}

func lensNamed(all []lenses.Lens, name string) (lenses.Lens, bool) {
	i := slices.IndexFunc(all, func(l lenses.Lens) bool { return l.Name == name })
	if i < 0 {
		return lenses.Lens{}, false
	}
	return all[i], true
}

// maskedClip masks a text and then shortens it, so that no secret is cut in half before it is found.
func (o *Options) maskedClip(text string, most int) string { return phrase.Clip(o.Mask(text), most) }

// defaultRung is where lenses and the verifier start: one above the router.
const defaultRung = 2

// modelFor returns the model and the rung of a reviewer: those that it is pinned to, or else the rung given.
func (o *Options) modelFor(name string, rung int) (string, int) {
	pin := o.Pins[name]
	switch {
	case len(o.Ladder) == 0:
		return "", 0
	case pin.Model != "":
		return pin.Model, slices.Index(o.Ladder, pin.Model) + 1
	}
	return o.modelOnRung(cmp.Or(pin.Rung, rung))
}

// modelOnRung returns the model on a rung, or on the nearest that the ladder has.
func (o *Options) modelOnRung(rung int) (string, int) {
	rung = min(max(rung, 1), len(o.Ladder))
	return o.Ladder[rung-1], rung
}

// canRun reports whether a lens exists and has what it needs.
func (o *Options) canRun(lens lenses.Lens) bool {
	_, exists := lensNamed(o.Lenses, lens.Name)
	return exists && lens.Problem == "" && (lens.Name != lenses.Spec || len(o.Background.Specs) > 0)
}

// delegable reports whether a reviewer may call on the named lens.
func (o *Options) delegable(name string) bool {
	lens, ok := lensNamed(o.Lenses, name)
	return ok && !lens.Personal && !lens.Broad && len(lens.AppliesTo) == 0 && len(o.Picked) == 0 && o.canRun(lens)
}

// runsUnrouted reports whether a lens runs without being asked for by the router.
func (o *Options) runsUnrouted(lens lenses.Lens) bool {
	return o.Depth != DepthQuick || slices.Contains(o.Policy.Required, lens.Name) || len(lens.AppliesTo) > 0 ||
		lens.Name == lenses.Spec || lens.Personal || lens.Problem != ""
}

// runsGeneral reports whether the general lens reads the whole change, beside the specialists.
func (o *Options) runsGeneral() bool {
	return o.Depth != DepthQuick && len(o.Picked) == 0 &&
		slices.ContainsFunc(o.Lenses, func(l lenses.Lens) bool { return l.Broad })
}
