package code

import (
	"context"
	"flag"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/lensreview/lensreview/internal/base/classify"
	"github.com/lensreview/lensreview/internal/code/graph"
	"github.com/lensreview/lensreview/internal/code/lsp"
	"github.com/lensreview/lensreview/internal/code/syntax"
	"github.com/lensreview/lensreview/internal/git/gittest"
	"github.com/lensreview/lensreview/internal/sys/clock"
)

var (
	project = flag.String("project", "",
		"the absolute path of a clone for BenchmarkCallers, whose language server is run on it (default: our helpers)")
	extension = flag.String("extension", ".go", "the kind of file that BenchmarkCallers draws from")
	seed      = flag.Uint64("seed", 1, "the seed of BenchmarkCallers' draw")
)

// BenchmarkCallers draws 50 exported functions, and 50 exported methods, from outside a project's tests. It scores
// the other files that the graph says use each, guesses included, against those in which the language server finds
// a reference.
func BenchmarkCallers(b *testing.B) {
	dir := *project
	if dir == "" {
		dir = ownHelpers(b)
	}
	p, err := Open(b.Context(), dir, "", false)
	must(b, err)
	p.Servers = &Servers{Table: lsp.NewTable(nil), Pool: lsp.NewPool(p.Root(), clock.Real{}), Timeout: 5 * UsualTimeout}
	defer p.Servers.Pool.Close()
	x, err := p.Graph(b.Context())
	must(b, err)
	for _, kind := range []syntax.Kind{syntax.Function, syntax.Method} {
		b.Run(string(kind), func(b *testing.B) {
			var scored, both, ours, theirs int
			for _, s := range shuffled(b, p, kind) {
				if scored == 50 {
					break
				}
				listed, referring, err := usersOf(b.Context(), p, x, s)
				if err != nil { // as for a file that build tags leave out
					b.Logf("%s is passed over: %v", s.Qualified(), err)
					continue
				}
				scored++
				missed := slices.DeleteFunc(slices.Clone(referring), func(file string) bool {
					return slices.Contains(listed, file)
				})
				both = both + len(referring) - len(missed)
				ours += len(listed)
				theirs += len(referring)
				if testing.Verbose() && !slices.Equal(listed, referring) {
					wrong := slices.DeleteFunc(listed, func(file string) bool {
						return slices.Contains(referring, file)
					})
					b.Logf("%s:%d %s: missed %v, wrong %v", s.File, s.Line, s.Qualified(), missed, wrong)
				}
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(scored), "symbols")
			b.ReportMetric(100*float64(both)/float64(theirs), "%-recall")
			b.ReportMetric(100*float64(both)/float64(ours), "%-precision")
			b.ReportMetric(float64(theirs), "server-files")
		})
	}
}

// ownHelpers returns a repository with a small part of this project.
func ownHelpers(b *testing.B) string {
	r := gittest.New(b)
	for _, dir := range []string{"diffparse", "internal/base"} {
		must(b, os.CopyFS(r.Path(dir), os.DirFS("../../"+dir)))
	}
	r.Write("go.mod", "module github.com/lensreview/lensreview\n\ngo 1.26\n")
	r.Commit("Start")
	b.Setenv("GOPROXY", "off")
	return r.Dir
}

// shuffled returns the exported symbols of a kind. Those that the language calls by itself, such as __init__, are
// left out.
func shuffled(b *testing.B, p *Project, kind syntax.Kind) (all []graph.Symbol) {
	files, err := p.Files()
	must(b, err)
	for _, file := range files {
		if path.Ext(file) == *extension && !classify.IsTest(file) {
			parsed, _ := p.parse(file)
			all = append(all, reachable(file, parsed.outline)...)
		}
	}
	all = slices.DeleteFunc(all, func(s graph.Symbol) bool {
		return s.Kind != kind || !s.Exported || strings.HasPrefix(s.Name, "__") || s.Name == "constructor" ||
			wordColumns(p.Line(s.File, s.Line), s.Name) == nil
	})
	rand.New(rand.NewPCG(*seed, 0)).Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	return all
}

// usersOf returns the other files that use a symbol, as the graph and as the server have them.
func usersOf(ctx context.Context, p *Project, x *graph.Index, s graph.Symbol) (listed, referring []string, err error) {
	found, err := p.Navigator().References(ctx, Position{lsp.Place{File: s.File, Line: s.Line}, s.Name})
	ours, theirs := map[string]bool{}, map[string]bool{}
	for _, u := range x.Uses(s) {
		ours[u.File] = true
	}
	for _, l := range found.Locations {
		theirs[l.File] = true
	}
	delete(ours, s.File)
	delete(theirs, s.File)
	return slices.Sorted(maps.Keys(ours)), slices.Sorted(maps.Keys(theirs)), err
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
