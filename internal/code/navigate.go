package code

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/lensreview/lensreview/internal/base/hint"
	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/base/phrase"
	"github.com/lensreview/lensreview/internal/code/edit"
	"github.com/lensreview/lensreview/internal/code/lsp"
)

// Navigator asks the questions about a project that only a language server can answer.
type Navigator struct{ p *Project }

// Navigator returns the project's.
func (p *Project) Navigator() Navigator { return Navigator{p} }

// Position names a point on a line of a file, either by its column or by the name written there. "NAME#2" means the
// second occurrence on the line.
type Position struct {
	lsp.Place
	Symbol string
}

func (n Navigator) locate(at Position) (lsp.Place, error) {
	text, err := n.p.Text(at.File)
	if err != nil {
		return at.Place, err
	}
	if n.p.snapshot != nil {
		text, _ = n.p.snapshot.Unmasked(at.File) // a mask would shift the columns
	}
	lines := splitLines(strings.TrimPrefix(text, "\ufeff"))
	switch {
	case at.Line < 1 || at.Line > len(lines):
		return at.Place, fmt.Errorf("%s has no line %d", at.File, at.Line)
	case (at.Symbol == "") == (at.Column == 0):
		return at.Place, hint.With(errors.New("a position needs either a column or a symbol"),
			"write FILE:LINE:COL, or FILE:LINE with --symbol NAME")
	case at.Column < 0 || at.Column > utf8.RuneCountInString(lines[at.Line-1]):
		return at.Place, fmt.Errorf("%s:%d has no column %d", at.File, at.Line, at.Column)
	case at.Symbol == "":
		return at.Place, nil
	}
	name, nth := cutOrdinal(at.Symbol)
	columns := wordColumns(lines[at.Line-1], name)
	if nth > len(columns) {
		return at.Place, fmt.Errorf("%s:%d has %q %s: %s", at.File, at.Line, name, phrase.Count(len(columns), "time"),
			n.p.Line(at.File, at.Line))
	}
	at.Column = columns[nth-1]
	return at.Place, nil
}

// wordColumns returns the columns at which a name stands as a whole word.
func wordColumns(line, name string) (columns []int) {
	inWord := func(r rune, _ int) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' }
	column := 0
	for i := range line {
		column++
		if rest, ok := strings.CutPrefix(line[i:], name); ok && !inWord(utf8.DecodeLastRuneInString(line[:i])) &&
			!inWord(utf8.DecodeRuneInString(rest)) {
			columns = append(columns, column)
		}
	}
	return columns
}

func withServerAt[R any](
	ctx context.Context, n Navigator, at Position, do func(context.Context, lsp.Launch, lsp.Place) (R, error),
) (result R, err error) {
	place, err := n.locate(at)
	if err != nil {
		return result, err
	}
	return withServer(ctx, n.p, at.File, func(ctx context.Context, l lsp.Launch) (R, error) {
		return do(ctx, l, place)
	})
}

// Locations lists the places that a language server returned.
type Locations struct {
	Basis
	Locations []Location `json:"locations"`
}

// Location is a place with the text of its line, which is empty for a file outside the repository. For a call, Name is
// the function at the other end.
type Location struct {
	lsp.Place
	Name string `json:"name,omitempty"`
	Text string `json:"text,omitempty"`
}

func (n Navigator) locations(places []lsp.Place, err error) (Locations, error) {
	withText := func(at lsp.Place) Location { return Location{Place: at, Text: n.p.Line(at.File, at.Line)} }
	return Locations{backedBy(ByServer), lists.Map(places, withText)}, err
}

// Definition returns where a name is declared.
func (n Navigator) Definition(ctx context.Context, at Position) (Locations, error) {
	return withServerAt(ctx, n, at, func(ctx context.Context, l lsp.Launch, at lsp.Place) (Locations, error) {
		return n.locations(n.p.Servers.Pool.Definition(ctx, l, at))
	})
}

// References returns where a name is used.
func (n Navigator) References(ctx context.Context, at Position) (Locations, error) {
	return withServerAt(ctx, n, at, func(ctx context.Context, l lsp.Launch, at lsp.Place) (Locations, error) {
		return n.locations(n.p.Servers.Pool.References(ctx, l, at))
	})
}

// Calls returns the calls of a function or, with outgoing, those that it makes.
func (n Navigator) Calls(ctx context.Context, at Position, outgoing bool) (Locations, error) {
	return withServerAt(ctx, n, at, func(ctx context.Context, l lsp.Launch, at lsp.Place) (Locations, error) {
		calls, err := n.p.Servers.Pool.Calls(ctx, l, at, outgoing)
		withText := func(c lsp.Call) Location { return Location{c.Place, c.Name, n.p.Line(c.File, c.Line)} }
		return Locations{backedBy(ByServer), lists.Map(calls, withText)}, err
	})
}

// Hover is a name's type and documentation.
type Hover struct {
	Basis
	Text string `json:"text"`
}

// Hover returns what a server knows of a name.
func (n Navigator) Hover(ctx context.Context, at Position) (Hover, error) {
	return withServerAt(ctx, n, at, func(ctx context.Context, l lsp.Launch, at lsp.Place) (Hover, error) {
		text, err := n.p.Servers.Pool.Hover(ctx, l, at)
		return Hover{backedBy(ByServer), text}, err
	})
}

// Symbols returns a file's outline as its server sees it.
func (n Navigator) Symbols(ctx context.Context, file string) (Outline, error) {
	symbols, err := n.p.serverSymbols(ctx, file)
	text, _ := n.p.Text(file)
	return Outline{
		Basis: serverBasis(), File: file, Lines: len(splitLines(text)), Symbols: entries(nil, file, symbols, ByServer),
	}, err
}

// Capabilities lists the features that a language server offers.
type Capabilities struct {
	Basis
	Server string   `json:"server"`
	Root   string   `json:"root"`
	Offers []string `json:"offers"`
}

// Capabilities returns what a file's server offers.
func (n Navigator) Capabilities(ctx context.Context, file string) (Capabilities, error) {
	return withServer(ctx, n.p, file, func(ctx context.Context, l lsp.Launch) (Capabilities, error) {
		offers, err := n.p.Servers.Pool.Capabilities(ctx, l)
		return Capabilities{backedBy(ByServer), l.Name, l.Dir, offers}, err
	})
}

// Rename previews renaming a symbol everywhere. With write, it also makes the edit.
func (n Navigator) Rename(ctx context.Context, at Position, name string, write bool) (Edit, error) {
	if strings.TrimSpace(name) == "" {
		return Edit{}, errors.New("the new name is empty")
	}
	return withServerAt(ctx, n, at, func(ctx context.Context, l lsp.Launch, at lsp.Place) (Edit, error) {
		plan, err := n.p.Servers.Pool.Rename(ctx, l, at, name)
		if err != nil {
			return Edit{}, err
		}
		if len(plan) == 0 {
			return Edit{}, fmt.Errorf("%s has nothing to rename at %s:%d:%d", l.Name, at.File, at.Line, at.Column)
		}
		return n.serverEdit(ctx, l, backedBy(ByServer), plan, write)
	})
}

// RenameFile previews moving a file and updating the references to it. With write, it also makes the edit.
func (n Navigator) RenameFile(ctx context.Context, from, to string, write bool) (Edit, error) {
	if _, err := os.Lstat(filepath.Join(n.p.root, to)); err == nil || !filepath.IsLocal(to) {
		return Edit{}, fmt.Errorf("%q exists already, or is outside the repository", to)
	}
	return withServer(ctx, n.p, from, func(ctx context.Context, l lsp.Launch) (Edit, error) {
		plan, consulted, err := n.p.Servers.Pool.RenameFile(ctx, l, from, to)
		if err != nil {
			return Edit{}, err
		}
		basis := backedBy(ByServer)
		if !consulted {
			basis = backedBy(ByNone)
			basis.note("%s does not follow renamed files, so nothing that refers to this one is mended", l.Name)
		}
		return n.serverEdit(ctx, l, basis, plan, write)
	})
}

func (n Navigator) serverEdit(
	ctx context.Context, l lsp.Launch, basis Basis, plan edit.Plan, write bool,
) (Edit, error) {
	e, err := n.p.editOf(basis, plan, write)
	if e.Written {
		if err := n.p.Servers.Pool.Applied(ctx, l, plan); err != nil {
			e.note("the files are written, but the server could not be told: %v", err)
		}
	}
	return e, err
}
