package code

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/lensreview/lensreview/internal/base/charset"
	"github.com/lensreview/lensreview/internal/base/hint"
	"github.com/lensreview/lensreview/internal/base/phrase"
	"github.com/lensreview/lensreview/internal/code/syntax"
)

const (
	// A read of up to smallRead lines is widened to its enclosing symbol, if that has at most longestSymbol lines.
	smallRead, longestSymbol = 60, 200
)

// Excerpt is some lines of a file, verbatim but for bytes that are not UTF-8, which are escaped.
type Excerpt struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	EndLine int    `json:"end_line"`
	// Symbol names what the lines are, if they are a whole symbol.
	Symbol string `json:"symbol,omitempty"`
	Text   string `json:"text"`
}

// Reading is the result of [Project.Read] or [Project.Symbol].
type Reading struct {
	Basis
	Excerpt
}

func splitLines(text string) []string { return slices.Collect(strings.Lines(text)) }

func excerpt(name, text string, start, end int) Excerpt {
	lines := splitLines(text)
	end = min(end, len(lines))
	return Excerpt{
		File: name, Line: start, EndLine: end, Text: charset.Escape(strings.Join(lines[min(start-1, end):end], "")),
	}
}

// Symbol returns one symbol with its comment. The name may be qualified, as in "Server.Close", and "#2" after it
// picks the second of that name.
func (p *Project) Symbol(ctx context.Context, file, name string) (Reading, error) {
	text, err := p.Text(file)
	if err != nil {
		return Reading{}, err
	}
	outline, basis := p.symbols(ctx, file)
	if basis.BackedBy[0] == ByNone {
		err := fmt.Errorf("the symbols of %s are not known: %s", file, strings.Join(basis.Notes, "; "))
		return Reading{}, hint.With(err, "read some of its lines instead")
	}
	return pickSymbol(file, text, outline, name, basis)
}

// SymbolAtBase is [Project.Symbol] for the file as it was before the change.
func (p *Project) SymbolAtBase(file, name string) (Reading, error) {
	text, ok := p.snapshot.ReadBase(file)
	if !ok {
		return Reading{}, fmt.Errorf("%q is not a text file of the base that may be read", file)
	}
	before, err := parseText(p.Trees, file, text)
	if err != nil {
		return Reading{}, fmt.Errorf("the symbols of %s are not known: %w", file, err)
	}
	return pickSymbol(file, text, before.outline, name, backedBy(BySyntax))
}

func pickSymbol(file, text string, outline syntax.Outline, name string, basis Basis) (Reading, error) {
	name, nth := cutOrdinal(name)
	found := named(outline, name)
	if nth > len(found) {
		return Reading{}, hint.With(fmt.Errorf("%s has %s named %q", file, phrase.Count(len(found), "symbol"), name),
			"its outline lists them")
	}
	s := found[nth-1]
	r := Reading{basis, excerpt(file, text, s.FirstLine, s.EndLine)}
	r.Symbol = s.Qualified()
	for i, other := range found[:min(len(found), 10)] {
		if other != s {
			r.note("%s#%d is %s, at line %d", name, i+1, other.Qualified(), other.Line)
		}
	}
	return r, nil
}

// named returns the symbols that have a name. Those whose qualified name matches come first.
func named(o syntax.Outline, name string) syntax.Outline {
	var whole, members syntax.Outline
	for s := range o.All() {
		if s.Qualified() == strings.ReplaceAll(name, "::", ".") || s.Qualified() == name {
			whole = append(whole, s)
		} else if s.Name == name {
			members = append(members, s)
		}
	}
	return append(whole, members...)
}

// cutOrdinal splits "name#2" into the name and the number, which defaults to 1.
func cutOrdinal(name string) (string, int) {
	if i := strings.LastIndex(name, "#"); i > 0 {
		if n, err := strconv.Atoi(name[i+1:]); err == nil && n > 0 {
			return name[:i], n
		}
	}
	return name, 1
}

// Read returns some lines. Up to 60 are widened to the symbol that holds them, if that has at most 200.
func (p *Project) Read(ctx context.Context, file string, start, end int) (Reading, error) {
	text, err := p.Text(file)
	if err != nil {
		return Reading{}, err
	}
	if lines := len(splitLines(text)); start < 1 || end < start || start > lines {
		return Reading{}, fmt.Errorf("%s has no lines %d-%d: it has %s", file, start, end, phrase.Count(lines, "line"))
	}
	r := Reading{backedBy(ByNone), excerpt(file, text, start, end)}
	if r.EndLine-start >= smallRead {
		return r, nil
	}
	outline, basis := p.symbols(ctx, file)
	r.Basis = basis
	if s := enclosingSymbol(outline, start, r.EndLine); s != nil {
		r.Excerpt = excerpt(file, text, s.FirstLine, s.EndLine)
		r.Symbol = s.Qualified()
	}
	return r, nil
}

// Widen returns the range to which [Project.Read] would widen some lines of a text. It needs no repository.
func Widen(name, text string, start, end int) (first, last int) {
	if end-start < smallRead {
		file, _ := parseText(nil, name, text) // with no outline the lines stay as they are
		if s := enclosingSymbol(file.outline, start, end); s != nil {
			return s.FirstLine, s.EndLine
		}
	}
	return start, end
}

// enclosingSymbol returns the symbol to read for some lines: the outermost named function around them, or else the
// innermost symbol. It ignores symbols that are too long, and returns nil if none is left.
func enclosingSymbol(o syntax.Outline, start, end int) *syntax.Symbol {
	around := slices.DeleteFunc(o.Around(start, end), func(s *syntax.Symbol) bool {
		return s.EndLine-s.FirstLine >= longestSymbol
	})
	for i, s := range around {
		if s.Kind == syntax.Function || s.Kind == syntax.Method || i == len(around)-1 {
			return s
		}
	}
	return nil
}

// Line returns one line of a file without the space around it, cut if it is long, or "" if it cannot be read.
func (p *Project) Line(file string, n int) string {
	const widest = 200
	text, _ := p.Text(file)
	for line := range strings.Lines(text) {
		n--
		if n == 0 {
			return phrase.Clip(strings.TrimSpace(strings.TrimPrefix(line, "\ufeff")), widest)
		}
	}
	return ""
}
