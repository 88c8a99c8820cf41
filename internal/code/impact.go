package code

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/lensreview/lensreview/diffparse"
	"github.com/lensreview/lensreview/internal/base/classify"
	"github.com/lensreview/lensreview/internal/base/phrase"
	"github.com/lensreview/lensreview/internal/base/words"
	"github.com/lensreview/lensreview/internal/code/graph"
	"github.com/lensreview/lensreview/internal/code/syntax"
	"github.com/lensreview/lensreview/lenses"
)

// Found is the result of a search for symbols.
type Found struct {
	Basis
	Hits []Hit `json:"hits"`
	// Total counts the symbols that have any of the words.
	Total int `json:"total"`
}

// Hit is a symbol, with the line that declares it.
type Hit struct {
	graph.Hit
	Text string `json:"text"`
}

// Search returns up to most symbols that best match the words of a query.
func (p *Project) Search(ctx context.Context, query string, most int) (Found, error) {
	if len(words.Split(query)) == 0 {
		return Found{}, errors.New("there is no word to search for")
	}
	x, err := p.Graph(ctx)
	if err != nil {
		return Found{}, err
	}
	hits, total := x.Search(query, most)
	found := Found{graphBasis(x), []Hit{}, total}
	for _, h := range hits {
		found.Hits = append(found.Hits, Hit{h, p.Line(h.File, h.Line)})
	}
	return found, nil
}

func graphBasis(x *graph.Index) Basis {
	b := backedBy(ByGraph)
	if unparsed := x.Unparsed(); len(unparsed) > 0 {
		b.note("%s took too long to parse, such as %s: their symbols are unknown, and their uses guessed",
			phrase.Count(len(unparsed), "file"), unparsed[0])
	}
	return b
}

// Impact lists the files that a change, or an edit to one file, could break.
type Impact struct {
	Basis
	// Symbols lists the symbols whose uses were traced.
	Symbols []graph.Symbol `json:"symbols"`
	graph.Impact
}

// Impact returns the files that depend on a file or, if file is "", on what the change alters. depth is how many steps
// of indirect use it follows.
func (p *Project) Impact(ctx context.Context, file string, depth int) (impact Impact, err error) {
	if file != "" {
		if _, err := p.Text(file); err != nil {
			return impact, err
		}
	}
	x, err := p.Graph(ctx)
	if err != nil {
		return impact, err
	}
	impact = Impact{Basis: graphBasis(x), Symbols: []graph.Symbol{}}
	var whole []string
	if file != "" {
		parsed, err := p.parse(file)
		if err != nil {
			return impact, fmt.Errorf("%s: %w", file, err)
		}
		impact.Symbols = append(impact.Symbols, reachable(file, parsed.outline)...)
		whole = []string{file}
	} else {
		whole = p.followChange(&impact)
	}
	impact.Impact, err = x.Impact(ctx, impact.Symbols, whole, depth)
	if impact.Unfollowed > 0 {
		impact.note("the users of %s were not followed", phrase.Count(impact.Unfollowed, "more symbol"))
	}
	return impact, err
}

// followChange adds the symbols that the change alters to impact, and returns the files that it deletes or renames.
func (p *Project) followChange(impact *Impact) (gone []string) {
	var unknown []string
	for _, f := range p.snapshot.Readable() {
		if _, err := p.parse(f.NewPath); err != nil && f.NewPath != "" && classify.IsCode(f.NewPath) {
			unknown = append(unknown, f.NewPath)
		}
		for _, c := range p.changedSymbols(&f) {
			impact.Symbols = append(impact.Symbols, c.Symbol)
		}
		if f.OldPath != "" && f.OldPath != f.NewPath && !f.Copy {
			gone = append(gone, f.OldPath)
		}
	}
	if len(unknown) > 0 {
		impact.note("what depends on %s is not known, such as %s: they could not be parsed",
			phrase.Count(len(unknown), "changed file"), unknown[0])
	}
	return gone
}

// reachable returns the symbols that code elsewhere could name.
func reachable(file string, o syntax.Outline) (all []graph.Symbol) {
	for _, s := range o {
		if s.Kind != syntax.Callback && s.Kind != syntax.Implementation {
			all = append(all, graph.SymbolOf(file, s))
		}
		if !s.Kind.Callable() {
			all = append(all, reachable(file, s.Members)...)
		}
	}
	return all
}

// changed is a symbol that the change alters, adds or removes.
type changed struct {
	graph.Symbol
	added, removed bool
	// lines spans its changed lines, as [diffparse.File.Ranges] counts them.
	lines lenses.Extent
}

// changedSymbols returns the symbols that a file's diff touches. A class counts only where it is touched outside
// its members.
func (p *Project) changedSymbols(f *diffparse.File) (all []changed) {
	now, _ := p.parse(f.NewPath) // a file that cannot be parsed has no symbols
	text, _ := p.snapshot.UnmaskedOld(f.OldPath)
	before, _ := parseText(p.Trees, f.OldPath, text)
	is := reachable(f.NewPath, now.outline)
	was := reachable(f.OldPath, before.outline)
	touched := touchedLines(f, was, is)
	has := func(side []graph.Symbol, s graph.Symbol) bool {
		return slices.ContainsFunc(side, func(other graph.Symbol) bool {
			return other.Name == s.Name && other.Owner == s.Owner
		})
	}
	for _, s := range was {
		if !has(is, s) {
			s.Line, s.EndLine = 0, 0
			all = append(all, changed{Symbol: s, removed: true, lines: touched[s.Qualified()]})
		}
	}
	for _, s := range is {
		if lines, ok := touched[s.Qualified()]; ok {
			all = append(all, changed{Symbol: s, added: !has(was, s), lines: lines})
		}
	}
	return all
}

// touchedLines returns the span of each symbol's changed lines, by its qualified name. A removed line counts as the
// lines on both sides of its gap or, in a deleted file, as itself.
func touchedLines(f *diffparse.File, was, is []graph.Symbol) map[string]lenses.Extent {
	touched := map[string]lenses.Extent{}
	note := func(side []graph.Symbol, line int, at lenses.Extent) {
		if s, ok := graph.SymbolAt(side, line); ok {
			span := cmp.Or(touched[s.Qualified()], at)
			touched[s.Qualified()] = lenses.Extent{Start: min(span.Start, at.Start), End: max(span.End, at.End)}
		}
	}
	for _, h := range f.Hunks {
		passed := h.NewStart - min(h.NewLines, 1)
		for _, l := range h.Lines {
			passed = max(passed, l.New)
			switch {
			case l.Kind == diffparse.Added:
				note(is, l.New, lenses.Extent{Start: l.New, End: l.New})
			case l.Kind == diffparse.Removed && f.NewPath == "":
				note(was, l.Old, lenses.Extent{Start: l.Old, End: l.Old})
			case l.Kind == diffparse.Removed:
				note(was, l.Old, lenses.Extent{Start: max(passed, 1), End: passed + 1})
			}
		}
	}
	return touched
}

// Caller is one use of a symbol. In names the symbol that contains the use, and Text is its line.
type Caller struct {
	graph.Use
	In   string `json:"in,omitempty"`
	Text string `json:"text"`
}

func (c Caller) String() string {
	place := fmt.Sprintf("%s:%d", c.File, c.Line)
	if c.In != "" {
		place += " in " + c.In
	}
	if c.Guess {
		place += " (by name only)"
	}
	return place + ": " + c.Text
}

// Callers lists the uses of one symbol.
type Callers struct {
	Symbol graph.Symbol `json:"symbol"`
	// Some holds the most relevant uses, and Total counts all of them.
	Some  []Caller `json:"callers"`
	Total int      `json:"total"`
}

// CallersAt returns up to most uses of the symbol that contains a line. It does not wait for the graph to be built.
func (p *Project) CallersAt(ctx context.Context, file string, line, most int) (Callers, error) {
	x, err := p.WarmGraph(ctx)
	if err != nil {
		return Callers{}, err
	}
	parsed, err := p.parse(file)
	if err != nil {
		return Callers{}, fmt.Errorf("%s: %w", file, err)
	}
	s, ok := graph.SymbolAt(reachable(file, parsed.outline), line)
	if !ok {
		return Callers{}, fmt.Errorf("%s:%d is in no symbol", file, line)
	}
	return p.callers(x, s, most), nil
}

// callers returns a symbol's uses, without imports. It ranks first those where a break is most likely to go unseen:
// uses that are certain, outside the diff, and outside tests.
func (p *Project) callers(x *graph.Index, s graph.Symbol, most int) Callers {
	uses := slices.DeleteFunc(x.Uses(s), func(u graph.Use) bool { return u.Import })
	ranks := map[graph.Use]int{}
	for _, u := range uses {
		shown := false
		if f := p.snapshot.Diff.File(u.File); f != nil {
			_, shown = f.Line(u.Line)
		}
		for _, worse := range []bool{u.Guess, shown, classify.IsTest(u.File), !u.Call} {
			ranks[u] *= 2
			if worse {
				ranks[u]++
			}
		}
	}
	slices.SortStableFunc(uses, func(a, b graph.Use) int { return ranks[a] - ranks[b] })
	c := Callers{Symbol: s, Total: len(uses)}
	for _, u := range uses[:min(len(uses), most)] {
		in, _ := graph.SymbolAt(x.Symbols(u.File), u.Line)
		c.Some = append(c.Some, Caller{u, in.Qualified(), p.Line(u.File, u.Line)})
	}
	return c
}
