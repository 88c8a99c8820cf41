package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lensreview/lensreview/internal/base/hint"
	"github.com/lensreview/lensreview/internal/code"
	"github.com/lensreview/lensreview/internal/code/syntax"
)

// readingCommands are the code commands that need no language server.
func readingCommands(c *call) []*cobra.Command {
	var focus string
	outline := codeSubcommand(c, "outline FILE", "List a file's symbols, who uses them, and which to read first",
		cobra.ExactArgs(1),
		func(r codeRun) (code.Outline, error) { return r.Outline(r.ctx, r.path(r.args[0]), focus) })
	outline.Flags().StringVar(&focus, "focus", "", "rank the symbols by these `WORDS`")

	symbol := codeSubcommand(c, "symbol FILE NAME", "Print one symbol; NAME may be Type.member, or NAME#2",
		cobra.ExactArgs(2),
		func(r codeRun) (code.Reading, error) { return r.Symbol(r.ctx, r.path(r.args[0]), r.args[1]) })

	read := codeSubcommand(c, "read FILE:A-B", "Print some lines; up to 60 are widened to their symbol",
		cobra.ExactArgs(1),
		func(r codeRun) (code.Reading, error) {
			file, start, end, err := parseLines(r.args[0])
			if err != nil {
				return code.Reading{}, err
			}
			return r.Read(r.ctx, r.path(file), start, end)
		})

	most := atLeast{1, 20}
	search := codeSubcommand(c, "search WORDS...", "Find symbols by the words in their names and their code",
		cobra.MinimumNArgs(1),
		func(r codeRun) (code.Found, error) { return r.Search(r.ctx, strings.Join(r.args, " "), most.value) })
	search.Flags().Var(&most, "limit", "print at most `N` symbols")

	depth := atLeast{1, 2}
	impact := codeSubcommand(c, "impact [FILE]", "List what depends on the change, or on a file", cobra.MaximumNArgs(1),
		func(r codeRun) (code.Impact, error) {
			return r.Impact(r.ctx, strings.Join(r.paths(r.args), ""), depth.value)
		})
	impact.Flags().Var(&depth, "depth", "follow users of users, to `N` steps")

	return []*cobra.Command{outline, symbol, read, search, impact, grepCommand(c), replaceCommand(c), dumpCommand(c)}
}

// atLeast is a flag's value: a whole number with a floor.
type atLeast struct{ floor, value int }

func (n *atLeast) String() string { return strconv.Itoa(n.value) }
func (n *atLeast) Type() string   { return "N" }

func (n *atLeast) Set(text string) error {
	value, err := strconv.ParseInt(text, 10, 30)
	n.value = int(value)
	if err != nil || n.value < n.floor {
		return fmt.Errorf("it takes a whole number from %d", n.floor)
	}
	return nil
}

func parseLines(text string) (file string, start, end int, err error) {
	colon := strings.LastIndex(text, ":")
	from, to, _ := strings.Cut(text[colon+1:], "-")
	start, badStart := strconv.Atoi(from)
	end, badEnd := strconv.Atoi(cmp.Or(to, from))
	if colon < 1 || badStart != nil || badEnd != nil {
		return "", 0, 0, hint.With(fmt.Errorf("%q names no lines", text), "write it like main.go:10-20")
	}
	return text[:colon], start, end, nil
}

func registerPattern(cmd *cobra.Command, p *code.Pattern) {
	cmd.Flags().StringVar(&p.Language, "lang", "", "read the pattern as this `LANGUAGE`, and search only its files")
	cmd.Flags().StringVar(&p.Strictness, "strictness", "",
		"match at this `LEVEL`: cst, smart (the default), ast, relaxed or signature")
}

func grepCommand(c *call) *cobra.Command {
	var pattern code.Pattern
	offset, limit := atLeast{0, 0}, atLeast{1, 50}
	cmd := codeSubcommand(c, "grep PATTERN [PATH...]",
		"Find code by its shape, with ast-grep: $X is one node, $$$X several", cobra.MinimumNArgs(1),
		func(r codeRun) (code.Matches, error) {
			pattern.Code = r.args[0]
			pattern.Paths = r.paths(r.args[1:])
			return r.Grep(r.ctx, pattern, offset.value, limit.value)
		})
	registerPattern(cmd, &pattern)
	cmd.Flags().Var(&offset, "offset", "skip the first `N` matches")
	cmd.Flags().Var(&limit, "limit", "print at most `N` matches")
	return cmd
}

func replaceCommand(c *call) *cobra.Command {
	var pattern code.Pattern
	var write bool
	cmd := codeSubcommand(c, "replace PATTERN NEW [PATH...]",
		"Preview a structural replacement; then --write makes it", cobra.MinimumNArgs(2),
		func(r codeRun) (code.Edit, error) {
			pattern.Code = r.args[0]
			pattern.Paths = r.paths(r.args[2:])
			return r.Replace(r.ctx, pattern, r.args[1], write)
		})
	registerPattern(cmd, &pattern)
	cmd.Flags().BoolVar(&write, "write", false, "make the edit that was previewed")
	return cmd
}

func dumpCommand(c *call) *cobra.Command {
	var name string
	cmd := codeSubcommand(c, "dump FILE|CODE", "Print the syntax tree of a file or, with --lang, of some code",
		cobra.ExactArgs(1),
		func(r codeRun) (code.Dump, error) {
			if name != "" {
				language, err := languageNamed(name)
				if err != nil {
					return code.Dump{}, err
				}
				return code.DumpOf(language, r.args[0]+"\n")
			}
			text, err := r.Text(r.path(r.args[0]))
			if err != nil {
				return code.Dump{}, hint.With(err, "name a file, or pass code with --lang")
			}
			language, _ := syntax.LanguageOf(r.args[0])
			return code.DumpOf(language, text)
		})
	cmd.Flags().StringVar(&name, "lang", "", "the argument is code in this `LANGUAGE`")
	return cmd
}

// languageNamed takes a language's name or its extension.
func languageNamed(name string) (syntax.Language, error) {
	if language, ok := syntax.LanguageOf("." + name); ok {
		return language, nil
	}
	if language := syntax.Language(strings.ToLower(name)); slices.Contains(syntax.Languages(), language) {
		return language, nil
	}
	return "", hint.With(errors.New("there is no parser for "+strconv.Quote(name)),
		"the languages are "+strings.Trim(fmt.Sprint(syntax.Languages()), "[]"))
}
