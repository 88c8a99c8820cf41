package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/lensreview/lensreview/internal/app"
	"github.com/lensreview/lensreview/internal/code"
	"github.com/lensreview/lensreview/internal/code/lsp"
	"github.com/lensreview/lensreview/internal/engine/hosted"
)

// compact is an answer as text.
type compact struct {
	Text  string   `json:"text"`
	Notes []string `json:"notes,omitempty"`
	Cut   bool     `json:"cut,omitempty"`
}

func compactOf(a app.Answer) compact {
	c := compact{Text: a.String(), Notes: a.Footer()}
	c.Notes = c.Notes[:min(len(c.Notes), 20)]
	c.Text = c.Text[:min(len(c.Text), hosted.ResultLimit())]
	for c.Text != "" && !hosted.Fits(c) {
		c.Cut = true
		c.Text = c.Text[:strings.LastIndexByte(c.Text[:len(c.Text)*19/20], '\n')+1]
	}
	return c
}

func (c compact) String() string   { return c.Text }
func (c compact) Footer() []string { return c.Notes }

// question is one call of a code tool, on the files as they are now.
type question struct {
	*code.Project
	code.Navigator
	ctx context.Context
}

// addCode serves a code tool. An answer that is too long is given as text instead, and cut if need be.
func addCode[In any](s *server, name string, e effect, description string, ask func(question, In) (app.Answer, error)) {
	add(s, name, e, description, func(ctx context.Context, in In) (json.RawMessage, error) {
		p, err := s.env.Project(ctx, "", false)
		if err != nil {
			return nil, err
		}
		a, err := ask(question{p, p.Navigator(), ctx}, in)
		if err != nil {
			return nil, err
		}
		if hosted.Fits(a) {
			return hosted.Encode(a)
		}
		return hosted.Encode(compactOf(a))
	})
}

func (q question) path(name string) string { return fromRoot(q.Root(), name) }

func (q question) paths(names []string) (paths []string) {
	for _, name := range names {
		paths = append(paths, q.path(name))
	}
	return paths
}

type patternArguments struct {
	Pattern    string   `json:"pattern" jsonschema:"code, with $X for one node and $$$X for several"`
	Lang       string   `json:"lang,omitempty"`
	Strictness string   `json:"strictness,omitempty"`
	Files      []string `json:"files,omitempty"`
}

func (q question) pattern(a patternArguments) code.Pattern {
	return code.Pattern{Code: a.Pattern, Language: a.Lang, Strictness: a.Strictness, Paths: q.paths(a.Files)}
}

func (s *server) addCodeTools() {
	type reportArguments struct {
		File  string `json:"file"`
		Focus string `json:"focus,omitempty" jsonschema:"words to rank symbols by"`
	}
	type symbolArguments struct {
		File string `json:"file"`
		Name string `json:"name" jsonschema:"may be Type.member"`
	}
	type searchArguments struct {
		Query string `json:"query"`
		Limit int    `json:"limit,omitempty"`
	}
	type grepArguments struct {
		patternArguments
		Offset int `json:"offset,omitempty"`
		Limit  int `json:"limit,omitempty"`
	}
	type replaceArguments struct {
		patternArguments
		Replacement string `json:"replacement"`
		Write       bool   `json:"write,omitempty" jsonschema:"make the edit last previewed"`
	}
	type filesArguments struct {
		Files []string `json:"files"`
	}
	limit := func(n int) int { return min(cmp.Or(max(n, 0), 20), 100) }

	addCode(s, "module_report", reads, "Outline a file: its symbols, who uses them, which to read first.",
		func(q question, a reportArguments) (app.Answer, error) {
			outline, err := q.Outline(q.ctx, q.path(a.File), a.Focus)
			if err != nil {
				return nil, err
			}
			return compactOf(outline), nil
		})
	addCode(s, "read_symbol", reads, "Read one symbol, verbatim.",
		func(q question, a symbolArguments) (app.Answer, error) {
			return q.Symbol(q.ctx, q.path(a.File), a.Name)
		})
	addCode(s, "symbol_search", reads, "Find symbols by words.",
		func(q question, a searchArguments) (app.Answer, error) {
			return q.Search(q.ctx, a.Query, limit(a.Limit))
		})
	addCode(s, "ast_grep_search", reads, "Find code by its shape.",
		func(q question, a grepArguments) (app.Answer, error) {
			return q.Grep(q.ctx, q.pattern(a.patternArguments), max(a.Offset, 0), limit(a.Limit))
		})
	addCode(s, "ast_grep_replace", writesFiles, "Preview a structural replacement; then write it.",
		func(q question, a replaceArguments) (app.Answer, error) {
			return q.Replace(q.ctx, q.pattern(a.patternArguments), a.Replacement, a.Write)
		})
	addCode(s, "lsp_diagnostics", reads, "Ask language servers for the problems in files.",
		func(q question, a filesArguments) (app.Answer, error) {
			return q.Diagnostics(q.ctx, q.paths(a.Files)...)
		})
	addCode(s, "lsp_navigation", writesFiles,
		"Ask a language server about a name. Only a rename with write edits files.", navigate)
}

type navigationArguments struct {
	//nolint:lll // a struct tag cannot be wrapped
	Operation string `json:"operation" jsonschema:"definition, references, hover, calls, outgoing_calls, symbols, capabilities, rename or rename_file"`
	File      string `json:"file"`
	Line      int    `json:"line,omitempty"`
	Column    int    `json:"column,omitempty"`
	Symbol    string `json:"symbol,omitempty" jsonschema:"the name on that line, instead of a column"`
	NewName   string `json:"newName,omitempty"`
	Write     bool   `json:"write,omitempty"`
}

func navigate(q question, a navigationArguments) (app.Answer, error) {
	file := q.path(a.File)
	at := code.Position{Place: lsp.Place{File: file, Line: a.Line, Column: a.Column}, Symbol: a.Symbol}
	switch a.Operation {
	case "definition":
		return q.Definition(q.ctx, at)
	case "references":
		return q.References(q.ctx, at)
	case "hover":
		return q.Hover(q.ctx, at)
	case "calls", "outgoing_calls":
		return q.Calls(q.ctx, at, a.Operation == "outgoing_calls")
	case "symbols":
		return q.Symbols(q.ctx, file)
	case "capabilities":
		return q.Capabilities(q.ctx, file)
	case "rename":
		return q.Rename(q.ctx, at, a.NewName, a.Write)
	case "rename_file":
		return q.RenameFile(q.ctx, file, q.path(a.NewName), a.Write)
	}
	return nil, fmt.Errorf("there is no operation %q; the tool's schema lists them", a.Operation)
}
