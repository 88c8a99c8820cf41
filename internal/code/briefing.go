package code

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/lensreview/lensreview/diffparse"
	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/code/graph"
	"github.com/lensreview/lensreview/internal/code/syntax"
	"github.com/lensreview/lensreview/internal/git/capture"
	"github.com/lensreview/lensreview/internal/git/gitrepo"
	"github.com/lensreview/lensreview/lenses"
)

// briefedFiles is the most source files that a change may have for its related code to be worked out.
const briefedFiles = 500

// Surroundings returns the context that prompts give for each changed file that can be parsed: the symbols around its
// changes, and the code related to them. It neither needs nor builds the graph, and what it finds for one symbol does
// not depend on the others. An error only explains why the related code is missing; the rest is still valid.
func (p *Project) Surroundings(ctx context.Context) (map[string]lenses.Surroundings, error) {
	files := lists.Filter(p.snapshot.Readable(), func(f diffparse.File) bool {
		_, ok := syntax.LanguageOf(f.Path())
		return ok
	})
	if len(files) == 0 || p.snapshot.Read == nil || !syntax.Available {
		return nil, nil
	}
	related, err := p.related(ctx, files)
	files = files[:min(len(files), briefedFiles)]
	symbols := inParallel(ctx, files, func(f diffparse.File) []lenses.Extent { return p.enclosingSymbols(&f) })
	all := map[string]lenses.Surroundings{}
	for i, f := range files {
		all[f.Path()] = lenses.Surroundings{Symbols: symbols[i], Related: related[f.Path()]}
	}
	return all, err
}

// CallingFiles returns the other files that hold the callers in [Project.Surroundings], sorted.
func (p *Project) CallingFiles(ctx context.Context) (paths []string) {
	all, _ := p.Surroundings(ctx) // with an error there are no callers
	for changed, s := range all {
		for _, r := range s.Related {
			if r.Kind == lenses.RelatedCaller && r.Path != changed {
				paths = append(paths, r.Path)
			}
		}
	}
	return lists.SortedSet(paths)
}

// inParallel maps some items. Once ctx has ended, the results are zero.
func inParallel[T, U any](ctx context.Context, items []T, convert func(T) U) []U {
	results := make([]U, len(items))
	var work errgroup.Group
	work.SetLimit(runtime.GOMAXPROCS(0))
	for i, item := range items {
		work.Go(func() error {
			if ctx.Err() == nil {
				results[i] = convert(item)
			}
			return nil
		})
	}
	_ = work.Wait()
	return results
}

// related returns the code that is related to each file's changes, by path.
func (p *Project) related(ctx context.Context, files []diffparse.File) (map[string][]lenses.Related, error) {
	if len(files) > briefedFiles {
		return nil, fmt.Errorf("the change has over %d source files", briefedFiles)
	}
	r := newRelater(p)
	traced := slices.Concat(inParallel(ctx, files, r.symbolsToTrace)...)
	holders, err := r.probe.Search(ctx, lists.Map(traced, func(t tracedSymbol) graph.Symbol { return t.Symbol }))
	if err != nil {
		return nil, err
	}
	all := map[string][]lenses.Related{}
	for i, items := range inParallel(ctx, files, r.definitions) {
		all[files[i].Path()] = items
	}
	for i := range traced {
		traced[i].holders = holders[i]
	}
	for i, items := range inParallel(ctx, traced, r.users) {
		all[traced[i].path] = append(all[traced[i].path], items...)
	}
	return all, ctx.Err()
}

// ownFiles lists the files that may be sent unasked: not those of dependencies, nor those that the policy excludes.
func (p *Project) ownFiles() (paths []string) {
	for _, e := range p.snapshot.Entries() {
		isDependency := strings.Contains("/"+e.Path, "/node_modules/") || strings.Contains("/"+e.Path, "/vendor/")
		if e.Mode != gitrepo.ModeSymlink && !isDependency && !capture.PolicyExcludes(p.snapshot.Team.Unread(), e.Path) {
			paths = append(paths, e.Path)
		}
	}
	return paths
}

// enclosingSymbols returns the line ranges of the symbols around both ends of each changed range. It returns none for a
// new file, which the prompt shows whole.
func (p *Project) enclosingSymbols(f *diffparse.File) (all []lenses.Extent) {
	if f.OldPath == "" {
		return nil
	}
	parsed, _ := p.parse(f.NewPath)
	for _, r := range f.Ranges() {
		for _, line := range []int{r.Start, r.End} {
			s := enclosingSymbol(parsed.outline, line, line)
			if s == nil {
				s = functionAround(parsed.outline, line) // of a long one, the prompt shows the first line
			}
			if s != nil {
				all = append(all, lenses.Extent{Start: s.FirstLine, End: s.EndLine})
			}
		}
	}
	return slices.Compact(all)
}

// functionAround returns the outermost named function around a line, or nil.
func functionAround(o syntax.Outline, line int) *syntax.Symbol {
	s, _ := lists.Find(o.Around(line, line), func(s *syntax.Symbol) bool {
		return s.Kind == syntax.Function || s.Kind == syntax.Method
	})
	return s
}
