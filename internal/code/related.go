package code

import (
	"slices"
	"strings"

	"github.com/lensreview/lensreview/diffparse"
	"github.com/lensreview/lensreview/internal/base/charset"
	"github.com/lensreview/lensreview/internal/base/classify"
	"github.com/lensreview/lensreview/internal/base/phrase"
	"github.com/lensreview/lensreview/internal/code/graph"
	"github.com/lensreview/lensreview/internal/code/syntax"
	"github.com/lensreview/lensreview/lenses"
)

// These bound what is related to one changed symbol. A lens can look up the rest.
const (
	mostDefinitions = 12
	mostCallers     = 4
	mostTests       = 2
	// A definition of up to shortDefinition lines is given whole, and a longer one as its first definitionStart.
	shortDefinition, definitionStart = 24, 10
	longestComment                   = 6
	longestCall                      = 4
	widestQuoted                     = 160
)

// relater finds the code that is related to a change.
type relater struct {
	*Project
	probe *graph.Probe
}

func newRelater(p *Project) relater {
	return relater{p, graph.NewProbe(p.ownFiles(), p.snapshot.Unmasked, p.snapshot.Read, p.Trees)}
}

// block is a part of a file that has definitions of its own: a function, or else a run of changed lines.
type block struct {
	lines lenses.Extent
	uses  []syntax.Use
}

// blocks groups the names that a file's added lines use.
func (r relater) blocks(f *diffparse.File) (all []block) {
	added := map[int]bool{}
	for _, l := range f.Added() {
		added[l.New] = true
	}
	outline := r.probe.Outline(f.NewPath)
	for _, u := range r.probe.Mentions(f.NewPath) {
		if !added[u.Line] {
			continue
		}
		s := functionAround(outline, u.Line)
		if around := outline.Around(u.Line, u.Line); s == nil && len(around) > 0 {
			if inner := around[len(around)-1]; len(inner.Members) == 0 {
				s = inner
			}
		}
		lines := lenses.Extent{Start: u.Line, End: u.Line}
		if s != nil {
			lines = lenses.Extent{Start: s.Line, End: s.EndLine}
		}
		if len(all) == 0 || all[len(all)-1].lines != lines {
			all = append(all, block{lines: lines})
		}
		all[len(all)-1].uses = append(all[len(all)-1].uses, u)
	}
	return all
}

// definitions returns the declarations that a file's added lines use. In each block, those that it calls come first.
func (r relater) definitions(f diffparse.File) (all []lenses.Related) {
	for _, b := range r.blocks(&f) {
		var found []graph.Declared
		slices.SortStableFunc(b.uses, func(x, y syntax.Use) int { return callsFirst(x.Call, y.Call) })
		for _, u := range b.uses {
			d, ok := r.probe.Definition(f.NewPath, u)
			isAround := ok && d.File == f.NewPath && d.Line <= u.Line && u.Line <= d.EndLine
			// The first lines of a long class say little. The methods that are called on it are listed by themselves.
			isLongClass := ok && (d.Kind == syntax.Class || d.Kind == syntax.Module) &&
				d.EndLine-d.Line >= shortDefinition
			if !ok || isAround || isLongClass && !u.Call || slices.Contains(found, d) {
				continue
			}
			found = append(found, d)
			item := r.definition(constructorOf(d))
			item.For = b.lines
			all = append(all, item)
			if len(found) == mostDefinitions {
				break
			}
		}
	}
	return all
}

func callsFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

// constructorOf returns the constructor of a long class, if it has one, and otherwise d.
func constructorOf(d graph.Declared) graph.Declared {
	for _, s := range d.Members {
		if d.Kind == syntax.Class && d.EndLine-d.Line >= shortDefinition &&
			slices.Contains([]string{"constructor", "__init__", "__construct", d.Name}, s.Name) {
			return graph.Declared{File: d.File, Symbol: s}
		}
	}
	return d
}

// definition quotes a declaration: whole if it is short, and otherwise its comment and its start.
func (r relater) definition(d graph.Declared) lenses.Related {
	const gap = "…"
	end := d.EndLine
	if end-d.Line >= shortDefinition {
		end = d.Line + definitionStart - 1
	}
	lines := r.lines(d.File, d.FirstLine, end)
	if comment := d.Line - d.FirstLine; comment > longestComment+1 && comment < len(lines) {
		// The last line stays, since it closes the comment or is a decorator.
		lines = slices.Replace(lines, longestComment-1, comment-1, gap)
	}
	if end < d.EndLine {
		lines = append(lines, gap)
	}
	return lenses.Related{
		Kind: lenses.RelatedDefinition, Name: d.Qualified(), Path: d.File,
		Lines: lenses.Extent{Start: d.FirstLine, End: end}, Text: strings.Join(lines, "\n"),
	}
}

// lines returns some masked lines of a file, less the indentation of the first, and cut if they are long.
func (r relater) lines(file string, start, end int) (lines []string) {
	text, _ := r.snapshot.Read(file)
	n, indent := 0, ""
	for line := range strings.Lines(strings.TrimPrefix(text, charset.BOM)) {
		n++
		if n == start {
			indent = strings.TrimSuffix(line, strings.TrimLeft(line, " \t"))
		}
		if n > end {
			break
		}
		if n >= start {
			line = strings.TrimRight(strings.TrimPrefix(line, indent), " \t\r\n")
			lines = append(lines, phrase.Clip(charset.Escape(line), widestQuoted))
		}
	}
	return lines
}

// tracedSymbol is a changed symbol whose users are wanted.
type tracedSymbol struct {
	changed
	// path is the changed file, which differs from the symbol's if that was removed in a rename.
	path    string
	holders graph.Holders
}

// symbolsToTrace returns the symbols that a file's diff touches. Of a test file it returns only those that are gone.
func (r relater) symbolsToTrace(f diffparse.File) (all []tracedSymbol) {
	for _, c := range r.changedSymbols(&f) {
		if c.removed || !classify.IsTest(c.File) && (!c.added || c.Kind.Callable()) {
			all = append(all, tracedSymbol{changed: c, path: f.Path()})
		}
	}
	return all
}

// users returns some callers of a symbol, and some tests that name it.
func (r relater) users(t tracedSymbol) []lenses.Related {
	return append(r.callersOf(t), r.testsOf(t)...)
}

func (t tracedSymbol) item(kind lenses.RelatedKind, u graph.Use, text string) lenses.Related {
	return lenses.Related{
		For: t.lines, Kind: kind, Name: t.Qualified(), Path: u.File, Lines: lenses.Extent{Start: u.Line, End: u.Line},
		Text: text,
	}
}

// callersOf returns none for a new symbol, whose callers are all in the change. A test counts only if the symbol is
// gone.
func (r relater) callersOf(t tracedSymbol) (all []lenses.Related) {
	room := mostCallers
	switch {
	case t.added:
		return nil
	case !t.Kind.Callable() && !t.removed:
		room /= 2
	}
	uses := r.probe.Uses(t.holders, func(path string) bool { return t.removed || !classify.IsTest(path) }, room)
	slices.SortStableFunc(uses, func(a, b graph.Found) int { return callsFirst(a.Call, b.Call) })
	for _, u := range uses[:min(len(uses), room)] {
		call := r.call(u.Use)
		item := t.item(lenses.RelatedCaller, u.Use, "in "+nameAround(u)+": "+strings.Join(call, " "))
		item.Lines.End += len(call) - 1
		all = append(all, item)
	}
	return all
}

// testsOf returns the tests that name a function, or a note that there is none. In doubt it returns nothing.
func (r relater) testsOf(t tracedSymbol) (all []lenses.Related) {
	switch {
	case t.removed || !t.Kind.Callable() || isCalledImplicitly(t.Symbol):
		return nil
	case !t.holders.Tested:
		return []lenses.Related{t.item(lenses.RelatedTests, graph.Use{}, "no test names it")}
	}
	for _, u := range r.probe.Uses(t.holders, classify.IsTest, mostTests) {
		test := nameAround(u)
		if len(all) < mostTests && !slices.ContainsFunc(all, func(other lenses.Related) bool {
			return other.Text == test
		}) {
			all = append(all, t.item(lenses.RelatedTests, u.Use, test))
		}
	}
	return all
}

// isCalledImplicitly reports whether a function runs without being named, so that no test would name it.
func isCalledImplicitly(s graph.Symbol) bool {
	return strings.HasPrefix(s.Name, "__") ||
		slices.Contains([]string{"main", "init", "constructor", "initialize", "default"}, s.Name)
}

// nameAround returns the name of the function or the test that holds a use.
func nameAround(u graph.Found) string {
	if s := functionAround(u.Outline, u.Line); s != nil {
		return s.Qualified()
	}
	around := u.Outline.Around(u.Line, u.Line)
	for i, s := range slices.Backward(around) {
		if i == 0 || !strings.HasSuffix(s.Name, "()") && s.Name != "(anonymous)" {
			return s.Qualified()
		}
	}
	return "the file's top level"
}

// call returns the line of a use, and the next few while its arguments go on.
func (r relater) call(u graph.Use) (lines []string) {
	open := 0
	for _, line := range r.lines(u.File, u.Line, u.Line+longestCall-1) {
		lines = append(lines, strings.TrimSpace(line))
		open += strings.Count(line, "(") - strings.Count(line, ")")
		if open <= 0 || !u.Call {
			return lines
		}
	}
	if len(lines) > 0 {
		lines[len(lines)-1] += " …"
	}
	return lines
}
