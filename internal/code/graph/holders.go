package graph

import (
	"cmp"
	"context"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/lensreview/lensreview/internal/base/classify"
	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/code/syntax"
)

// Holders are the files whose text holds a symbol's name, and that could refer to it.
type Holders struct {
	Symbol Symbol
	// Tested is false only if no test holds the name at all.
	Tested bool
	files  []holder
}

// holder is a file that holds some of the names of a search.
type holder struct {
	*source
	// mentions parses the parts of it that hold any of them.
	mentions func() *parsedFile
}

// Found is a use, with the symbols of its file. Only those around the use are sure to be among them.
type Found struct {
	Use
	Outline syntax.Outline
}

// Search reads the files once, and returns the holders of each symbol.
func (p *Probe) Search(ctx context.Context, symbols []Symbol) ([]Holders, error) {
	all := make([]Holders, len(symbols))
	names := newWordSet()
	byName := map[string][]*Holders{}
	scopes := map[string]bool{}
	for i, s := range symbols {
		all[i].Symbol = s
		// A name that is no word, such as an operator's, cannot be searched for.
		all[i].Tested = !names.add(s.Name)
		byName[s.Name] = append(byName[s.Name], &all[i])
		scopes[scopeOf(s)] = true
	}
	var mu sync.Mutex
	var reading errgroup.Group
	reading.SetLimit(runtime.GOMAXPROCS(0))
	for _, f := range p.files {
		if ctx.Err() != nil || !scopes[string(f.language.Family())] && !scopes[f.module()] {
			continue
		}
		reading.Go(func() error {
			from := holder{source: p.sources[f.Path]}
			from.mentions = sync.OnceValue(func() *parsedFile { return from.using(names) })
			var text string
			if scopes[f.module()] {
				text = from.text() // the package will be searched again, for declarations
			} else {
				text, _ = p.read(f.Path)
			}
			for _, name := range names.in(text) {
				for _, h := range byName[name] {
					h.consider(from, text, &mu)
				}
			}
			return nil
		})
	}
	_ = reading.Wait()
	return all, ctx.Err()
}

// scopeOf returns where a symbol can be used: in one Go package, or else in a family of languages.
func scopeOf(s Symbol) string {
	language, _ := syntax.LanguageOf(s.File)
	if language == syntax.Go && !s.Exported {
		return moduleOf(s.File, language)
	}
	return string(language.Family())
}

// consider notes a file that holds the symbol's name. mu guards h.
func (h *Holders) consider(f holder, text string, mu *sync.Mutex) {
	if scope := scopeOf(h.Symbol); scope != string(f.language.Family()) && scope != f.module() {
		return
	}
	dir := path.Dir(h.Symbol.File)
	sees := f.language != syntax.Go || f.dir() == dir || dir == "." || strings.Contains(text, path.Base(dir)+`"`)
	// A method can be called without an import, and Rust keeps tests beside the code.
	tests := (sees || h.Symbol.Kind == syntax.Method) && (classify.IsTest(f.Path) || strings.Contains(text, "#[test]"))
	// Where a Go file spells out the package's name, any other use of the symbol's name is of a namesake.
	qualifier := path.Base(dir) + "."
	isNamesake := sees && f.language == syntax.Go && f.dir() != dir && h.Symbol.Kind != syntax.Method &&
		strings.Contains(text, qualifier) && !strings.Contains(text, qualifier+h.Symbol.Name)
	mu.Lock()
	defer mu.Unlock()
	h.Tested = h.Tested || tests
	if sees && !isNamesake {
		h.files = append(h.files, f)
	}
}

// Uses returns the certain uses of a symbol in the nearest of its holders whose path passes a test, nearest first. It
// stops at the file in which it has found enough. It also works for a symbol that the change removed.
func (p *Probe) Uses(h Holders, within func(path string) bool, enough int) (all []Found) {
	s := h.Symbol
	files := lists.Filter(h.files, func(f holder) bool { return within(f.Path) })
	slices.SortFunc(files, func(a, b holder) int {
		return cmp.Or(sharedPrefix(b.Path, s.File)-sharedPrefix(a.Path, s.File), strings.Compare(a.Path, b.Path))
	})
	size := 0
	for _, f := range files[:min(len(files), mostProbed)] {
		if len(all) >= enough || size >= mostProbedBytes {
			break
		}
		if f.Path != s.File && len(f.text()) <= largestProbed {
			size += len(f.text())
		}
		parse := f.mentions
		if f.Path == s.File {
			parse = f.parsed // a changed file is parsed whole in any case
		}
		all = append(all, resolver{p, s}.usesIn(parse())...)
	}
	return slices.CompactFunc(all, func(a, b Found) bool { return a.File == b.File && a.Line == b.Line })
}
