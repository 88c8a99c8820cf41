package builtin

import (
	"iter"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/lensreview/lensreview/diffparse"
	"github.com/lensreview/lensreview/internal/base/lazy"
)

const ignoreDirective = "lensreview-ignore"

// directive is the start of a comment that silences a tool.
type directive struct {
	text, rule, tool string
	// naming matches what follows the text if that names a rule, and its group is the name. It is nil if the directive
	// cannot name one.
	naming func() *regexp.Regexp
}

// The ways in which directives name a rule.
var (
	eslint      = lazy.Regexp(`^(?:-next-line|-line)?\s+([@\w][\w@/-]*)`)
	biome       = lazy.Regexp(`^(?:-all|-start)?\s+(\w+/\w+/\w+)`)
	code        = lazy.Regexp(`^\s*:?\s*([A-Z]+\d+)`)
	cop         = lazy.Regexp(`^\s+(\w+/\w+)`)
	afterEquals = lazy.Regexp(`^(?:-next)?\s*=\s*([\w-]+)`)
	afterColon  = lazy.Regexp(`^\s*:\s*([\w.-]+)`)
	bracketed   = lazy.Regexp(`^\s*\[\s*([\w-]+)`)
	nolint      = lazy.Regexp(`^[:(]\s*(\*?[\w-]+)`)
	bandit      = lazy.Regexp(`^\s*:?\s*([A-Z]+\d+|[a-z]+_[a-z_]+)`)
	// laterAll matches a list of rules in which "all" is not the first.
	laterAll = lazy.Regexp(`(?i)^\s*(,\s*[\w/.-]+\s*)*,\s*all($|[\s,)])`)
)

func directives() []directive {
	return []directive{
		{"eslint-disable", "eslint-disable", "ESLint", eslint},
		{"oxlint-disable", "oxlint-disable", "Oxlint", eslint},
		{"biome-ignore", "biome-ignore", "Biome", biome},
		{"@ts-ignore", "ts-ignore", "TypeScript", nil},
		{"@ts-expect-error", "ts-expect-error", "TypeScript", nil},
		{"@ts-nocheck", "ts-nocheck", "TypeScript", nil},
		{"noqa", "noqa", "Ruff or Flake8", code},
		{"ruff: noqa", "noqa", "Ruff", code},
		{"flake8: noqa", "noqa", "Flake8", code},
		{"pylint: disable", "pylint-disable", "Pylint", afterEquals},
		{"type: ignore", "type-ignore", "mypy or Pyright", bracketed},
		{"pyright: ignore", "type-ignore", "Pyright", bracketed},
		{"nosec", "nosec", "Bandit or gosec", bandit},
		{"nosemgrep", "nosemgrep", "Semgrep", afterColon},
		{"nolint", "nolint", "golangci-lint or clang-tidy", nolint},
		{"nolintnextline", "nolint", "clang-tidy", nolint},
		{"nolintbegin", "nolint", "clang-tidy", nolint},
		{"rubocop:disable", "rubocop-disable", "RuboCop", cop},
		{"shellcheck disable", "shellcheck-disable", "ShellCheck", afterEquals},
		{"hadolint ignore", "hadolint-ignore", "Hadolint", afterEquals},
		{"trivy:ignore", "trivy-ignore", "Trivy", afterColon},
		{"ast-grep-ignore", "ast-grep-ignore", "ast-grep", afterColon},
		{"gitleaks:allow", "gitleaks-allow", "gitleaks", nil},
		{"pragma: no cover", "coverage-ignore", "coverage.py", nil},
		{"istanbul ignore", "coverage-ignore", "Istanbul's coverage", nil},
		{"c8 ignore", "coverage-ignore", "c8's coverage", nil},
		{"v8 ignore", "coverage-ignore", "V8's coverage", nil},
		{"node:coverage ignore", "coverage-ignore", "Node's coverage", nil},
		{"node:coverage disable", "coverage-ignore", "Node's coverage", nil},
		{"coverage:ignore", "coverage-ignore", "the coverage report", nil},
		{"coverage-ignore", "coverage-ignore", "the coverage report", nil},
		{"coverage ignore", "coverage-ignore", "the coverage report", nil},
		{"lcov_excl", "coverage-ignore", "LCOV's coverage", nil},
		{":nocov:", "coverage-ignore", "SimpleCov's coverage", nil},
		{ignoreDirective, ignoreDirective, "lensreview", afterColon},
	}
}

// namesRule reports whether a comment that begins with the directive limits it to named rules.
func (d directive) namesRule(comment string) bool {
	if d.naming == nil {
		return false
	}
	rest, _ := d.cut(comment)
	m := d.naming().FindStringSubmatch(rest)
	return m != nil && !strings.EqualFold(m[1], "all") && !laterAll().MatchString(rest[len(m[0]):])
}

func (d directive) advice() string {
	if d.naming == nil {
		return "Fix what is reported, or say why it is wrong here."
	}
	return "Fix what is reported, or name the one rule and say why it is wrong here."
}

// identity is equal for two comments that silence the same thing, whatever their spacing or explanation.
func (d directive) identity(comment string) string {
	rest, _ := d.cut(comment)
	// A suffix such as -next-line, and the word "file", say how far the directive reaches.
	return d.text + reach().FindString(rest)
}

var reach = lazy.Regexp(`^([-_]\w+)*( file\b)?`)

func findSuppressions(f *file) []hit {
	if f.isProse() {
		return nil
	}
	table := directives()
	// Count the removed directives, because editing or moving a line that was already silenced silences nothing new.
	removed := map[string]int{}
	for line := range f.removedLines() {
		for d, comment := range suppressions(table, line) {
			removed[d.identity(comment)]++
		}
	}
	var hits []hit
	for l := range f.lines() {
		for d, comment := range suppressions(table, l.Text) {
			// A block comment may name its rules on the next line.
			isOpen := strings.Contains(l.Text, "/*") && !strings.Contains(comment, "*/")
			if isOpen && d.namesRule(comment+" "+strings.TrimLeft(f.line(l.New+1).Text, " \t*")) {
				continue
			}
			h := hit{
				line: l, column: len(l.Text) - len(comment), rule: d.rule, title: "Comment silences " + d.tool,
				body: "`" + d.text + "` keeps " + d.tool + " from reporting here, now and after later edits.",
				fix:  d.advice(),
			}
			switch id := d.identity(comment); {
			case l.Kind != diffparse.Added:
			case removed[id] > 0:
				removed[id]--
				h.dropReason = NotIntroduced
			case f.movedHere(l):
				h.dropReason = NotIntroduced
			}
			hits = append(hits, h)
		}
	}
	return hits
}

// movedHere reports whether another file of the change lost the line. A comment on a line of its own must have
// come with the line after it.
func (f *file) movedHere(l diffparse.Line) bool {
	text := strings.TrimSpace(l.Text)
	alone := strings.IndexAny(text, "#/<{-") == 0
	return slices.ContainsFunc(f.snapshot.removals()[text], func(r removal) bool {
		return r.from != f && (!alone || r.next == strings.TrimSpace(f.line(l.New+1).Text))
	})
}

// suppressions yields each directive that begins a comment on the line and names no rule, once, with that comment.
func suppressions(table []directive, line string) iter.Seq2[directive, string] {
	return func(yield func(directive, string) bool) {
		var seen []string
		for comment := range comments(line) {
			i := slices.IndexFunc(table, func(d directive) bool { _, ok := d.cut(comment); return ok })
			if i < 0 || slices.Contains(seen, table[i].rule) || table[i].namesRule(comment) {
				continue
			}
			seen = append(seen, table[i].rule)
			if !yield(table[i], comment) {
				return
			}
		}
	}
}

// cut returns what follows the directive, if comment starts with it: in any case and spacing, as whole words.
func (d directive) cut(comment string) (rest string, ok bool) {
	for i := range len(d.text) {
		if d.text[i] == ' ' {
			comment = strings.TrimLeft(comment, " \t")
			continue
		}
		if comment == "" || comment[0]|0x20 != d.text[i]|0x20 {
			return "", false
		}
		comment = comment[1:]
	}
	return comment, comment == "" || !unicode.IsLetter(rune(comment[0]))
}

// comments yields the rest of the line after each marker that opens a comment in some language. It skips markers inside
// quotes, which are part of a string or merely mention a directive.
func comments(line string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for at := 0; at < len(line); at++ {
			rest := line[at:]
			switch c := rest[0]; {
			case c == '"' || c == '`' || c == '\'' &&
				(at == 0 || !unicode.IsLetter(rune(line[at-1])) || strings.IndexByte("rbfu", line[at-1]) >= 0):
				at += quotedLength(rest)
			case c == '#', strings.HasPrefix(rest, "//"), strings.HasPrefix(rest, "/*"),
				strings.HasPrefix(rest, "<!--"), strings.HasPrefix(rest, "-- "):
				comment := strings.TrimLeft(rest, "#/*<!- \t")
				if !yield(comment) {
					return
				}
				at = len(line) - len(comment) - 1
			}
		}
	}
}

// quotedLength takes text that starts with a quotation mark, and returns the offset of the closing one, or 0.
func quotedLength(text string) int {
	const longest = 1000
	for i := 1; i < min(len(text), longest); i++ {
		switch text[i] {
		case '\\':
			i++
		case text[0]:
			return i
		}
	}
	return 0
}

// ignoredRules returns the rules that a lensreview-ignore comment on the line names.
func ignoredRules(line string) (rules []string) {
	for comment := range comments(strings.ToLower(line)) {
		list, ok := strings.CutPrefix(comment, ignoreDirective)
		if list, found := strings.CutPrefix(strings.TrimLeft(list, " "), ":"); ok && found {
			for item := range strings.SplitSeq(list, ",") {
				if words := strings.Fields(strings.ReplaceAll(item, "*/", " ")); len(words) > 0 {
					rules = append(rules, words[0])
				}
			}
			break
		}
	}
	return rules
}
