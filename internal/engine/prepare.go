package engine

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/lensreview/lensreview/internal/base/hint"
	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/checks"
	"github.com/lensreview/lensreview/internal/checks/external"
	"github.com/lensreview/lensreview/internal/code"
	"github.com/lensreview/lensreview/internal/code/syntax"
	"github.com/lensreview/lensreview/internal/model"
	"github.com/lensreview/lensreview/internal/workspace"
	"github.com/lensreview/lensreview/lenses"
	"github.com/lensreview/lensreview/review"
)

// Stacked starts the notice that offers another branch as the base.
const Stacked = "this branch is stacked on"

// plan is a run that is ready to start, and has sent nothing.
type plan struct {
	run         *review.Run
	rules       review.Options
	origins     *workspace.Origins
	look        lastLook
	inputPrices map[string]float64
	models      Models
	project     *code.Project
	// gateway is nil when no model is chosen, and in a hosted review. noModel is true in the first case only.
	gateway *Gateway
	noModel bool
	// revision and waivers are those of the store when the run last read it.
	revision int64
	waivers  []review.Waiver

	slow     external.Plan
	warnings []string
}

// milestones are called while a review is prepared. Either may be nil.
type milestones struct {
	// captured is called as soon as there is a snapshot.
	captured func(*workspace.Snapshot)
	// isLarge is called if the review needs the user's yes, before anything slow. Its error ends the review.
	isLarge func([]Price) error
}

// prepare does all that comes before the first request.
func prepare(ctx context.Context, opts Options, limits promptLimits, on milestones) (plan, error) {
	var p plan
	warn := func(line string) { p.warnings = append(p.warnings, line) }
	w := opts.Workspace
	if opts.Reload != nil {
		if now, err := opts.Reload(ctx); err == nil {
			w = now
		} else {
			warn(err.Error() + "; the lenses are as they were at the start")
		}
	}
	models, err := opts.models()
	if err != nil {
		return p, err
	}
	p.inputPrices = models.InputPrices
	p.models = models
	p.noModel = len(models.Ladder) == 0
	if models.Asker != nil {
		p.gateway = NewGateway(models.Asker, opts)
	}
	runsLenses := !p.noModel && !w.Team.Policy.ChecksOnly
	snapshot, err := w.CaptureIf(ctx, opts.Target, func(change *review.Change) error {
		if !runsLenses {
			return nil
		}
		return checkSize(change)
	})
	if err != nil {
		return p, err
	}
	if on.captured != nil {
		on.captured(snapshot)
	}
	p.project = code.New(w, snapshot)
	commits, err := snapshot.Commits(ctx)
	if err != nil {
		return p, err
	}
	p.origins = w.Origins(snapshot, commits)
	if !opts.Target.Named() {
		if parent := w.ParentBranch(ctx, commits); parent != "" && parent != snapshot.BaseRef {
			warn(fmt.Sprintf("%s %s; --base %[2]s reviews only its own work", Stacked, parent))
		}
	}
	if p.look, err = lookBack(w, snapshot, opts.Attended || opts.IsSeen); err != nil {
		return p, err
	}
	about, err := background(snapshot, commits, opts.SpecFile)
	if err != nil {
		return p, err
	}
	about.Focus, about.Notes = snapshot.Masker.Text(strings.TrimSpace(opts.Focus)), notesOf(w, snapshot.Masker)
	chosen := review.Options{
		Background: about, Depth: opts.Depth, Gate: opts.Gate, Picked: opts.Picked, Ladder: models.Ladder,
		Pins: models.Pins, Language: opts.Language, CachesStart: models.CachesStart,
		Fits: limits.fits, Attempts: opts.Attempts, Timeout: opts.Timeout, Fresh: opts.Fresh,
	}
	if on.isLarge != nil && p.gateway != nil && runsLenses && mayBeLarge(&snapshot.Change, len(w.Team.Lenses)) {
		p.rules = checks.Unchecked(w, snapshot, chosen)
		p.rules.Cache = w.Store.Cache()
		p.rules = opts.completed(p.rules, &snapshot.Change, models.Effort)
		if err := p.askIfLarge(&snapshot.Change, on.isLarge); err != nil {
			return p, err
		}
	}
	// The related code is looked for while the checks run. Both start from the changed files, which are parsed once.
	p.project.Trees = syntax.NewTrees(changedPaths(snapshot))
	defer p.project.Trees.Forget()
	var related errgroup.Group
	var surroundings map[string]lenses.Surroundings
	var unrelated error
	if runsLenses {
		related.Go(func() error {
			return Recover(func() { surroundings, unrelated = p.project.Surroundings(ctx) })
		})
	}
	p.revision = w.Store.Ledger().Revision()
	rules, err := checks.Options(ctx, w, snapshot,
		checks.Request{For: checks.Review, Notify: warn, Trees: p.project.Trees, Chosen: chosen})
	if err := cmp.Or(err, related.Wait()); err != nil {
		return p, err
	}
	rules.Background.Code = surroundings
	if unrelated != nil {
		warn("lenses are not sent the definitions and callers of the changed code: " + unrelated.Error())
	}
	p.waivers = rules.Waivers
	rules.RerunProofs = true
	p.rules = opts.completed(rules, &snapshot.Change, models.Effort)
	p.run, err = review.NewRun(&snapshot.Change, p.rules)
	if err != nil {
		return p, opts.withLensNames(err, rules.Lenses)
	}
	p.slow, err = external.NewPlan(ctx, &external.Input{
		Options: opts.Checks, Workspace: w, Target: opts.Target, Snapshot: snapshot, Project: p.project,
	})
	return p, err
}

// completed returns a review's rules with the cache for its effort, and with what is known from outside the repository.
func (o Options) completed(rules review.Options, change *review.Change, effort model.Effort) review.Options {
	if rules.Cache != nil && cmp.Or(effort, model.DefaultEffort) != model.DefaultEffort {
		rules.Cache = effortCache{rules.Cache, effort}
	}
	if o.Amend != nil {
		o.Amend(change, &rules)
	}
	return rules
}

// withLensNames gives the error of planning a review a remedy, if the user has picked its lenses.
func (o Options) withLensNames(err error, all []lenses.Lens) error {
	if len(o.Picked) == 0 {
		return err
	}
	names := lists.Map(all, func(l lenses.Lens) string { return l.Name })
	return hint.With(fmt.Errorf("--lens: %w", err), "the lenses are "+strings.Join(names, ", "))
}

// changedPaths lists the names that the readable files have before and after the change.
func changedPaths(s *workspace.Snapshot) (paths []string) {
	for _, f := range s.Readable() {
		paths = append(paths, f.OldPath, f.NewPath)
	}
	return paths
}

// effortCache keeps the answers that were given at one effort apart from the others.
type effortCache struct {
	cache  review.Cache
	effort model.Effort
}

func (c effortCache) key(key string) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(key+string(c.effort))))
}

func (c effortCache) Get(key string) ([]byte, bool) { return c.cache.Get(c.key(key)) }
func (c effortCache) Put(key string, value []byte)  { c.cache.Put(c.key(key), value) }

// models returns who answers the tasks. A host has a name for the record, and nothing to send requests to.
func (o Options) models() (Models, error) {
	if o.host != "" {
		return Models{Ladder: []string{o.host}}, nil
	}
	return o.Models()
}

// DryRun returns the first requests that a review would make, and the record as it would stand before them.
// It sends nothing and stores nothing.
func DryRun(ctx context.Context, opts Options) ([]review.Task, review.Record, error) {
	p, err := prepare(ctx, opts, newPromptLimits(opts.ContextTokens), milestones{})
	if err != nil {
		return nil, review.Record{}, err
	}
	return p.run.Next(), p.run.Record(), nil
}
