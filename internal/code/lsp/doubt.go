package lsp

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/lensreview/lensreview/internal/base/lazy"
)

// The reasons to doubt a diagnostic: the server took the file for something that it is not.
const (
	isTemplate  = "the file is a template, which the server cannot read"
	hasComments = "this kind of JSON file may have comments and trailing commas"
	hasOwnTags  = "the program that reads the file defines the tag"
	isDialect   = "the file is in a dialect that the server does not know"
	hasNoSchema = "the file's schema could not be loaded"
)

// The codes that the JSON and YAML servers share.
const (
	trailingComma       = "519"
	commentNotPermitted = "521"
)

// dialects recognises, by the language that a file is taken for, one that a build step or a lenient reader makes sound.
var dialects = map[string]func() *regexp.Regexp{
	// Tailwind and PostCSS, and the hacks for old browsers.
	"css":  lazy.Regexp(`(?m)@(tailwind|theme|apply|value|define-mixin)\b|"tailwindcss|^\s*\$[\w-]+:|\A---|progid:`),
	"scss": lazy.Regexp(`\A---`), // Jekyll
	// Flow.
	"javascript":      flowPragma,
	"javascriptreact": flowPragma,
}

var flowPragma = lazy.Regexp(`(?m)^\s*(//|/?\*+) *@flow\b`)

var (
	// templateMark finds the start of an expression in Go templates, Jinja, Handlebars, ERB and their like. GitHub's
	// ${{ }} is plain YAML.
	templateMark = lazy.Regexp(`(^|[^$])\{\{|\{%|\{#|<%`)
	// substitution finds a variable of envsubst, Terraform, Maven or CMake, with the text before it on its line.
	substitution = lazy.Regexp(`^(.*?)(\$\{[^{]|@[\w.-]+@)`)
	// templateStatement matches a line that is code in no language.
	templateStatement = lazy.Regexp(`^\s*(\{%|<%|%\{|\{\{(-|/\*)|\{\{ *(if|range|end|with|define)\b)`)
	schemaTrouble     = lazy.Regexp(`^(Unable to (load|parse) (schema|content)|Problems loading reference)`)
)

// weigh lowers the level of the diagnostics of one file that are not about a fault in it, and says why.
func weigh(file, language, content string, found []Diagnostic) {
	template := isTemplateByErrors(language, content, found)
	dialect := len(found) > 0 && dialects[language] != nil && dialects[language]().MatchString(content)
	for i := range found {
		d := &found[i]
		lenient := strings.HasPrefix(language, "json") && (d.Code == trailingComma || d.Code == commentNotPermitted)
		switch {
		case template:
			d.Doubt = isTemplate
		case dialect:
			d.Doubt = isDialect
		case schemaTrouble().MatchString(d.Message):
			d.Doubt = hasNoSchema
		case language == "yaml" && strings.HasPrefix(d.Message, "Unresolved tag"):
			d.Doubt = hasOwnTags
		case lenient && matches(jsonWithComments, file):
			d.Doubt = hasComments
		case (lenient || someReadersTake(language, content, *d)) && !matches(strictJSON, file):
			d.Level = Warning // only the file's reader knows
		}
		if d.Doubt != "" {
			d.Level = Info
		}
	}
}

const (
	jsonWithComments = "**/{*.jsonc,?sconfig*.json,.eslintrc.json,.babelrc.json,.oxlintrc.json,.oxfmtrc.json," +
		"tslint.json,typedoc.json,api-extractor.json,rush.json,turbo.json,nx.json,deno.json,pyrightconfig.json," +
		"*devcontainer.json,appsettings*.json,launchsettings.json,language-configuration.json,.vscode/*,.zed/*}"
	strictJSON = "**/{package.json,*-lock.json,composer.json}"
)

func matches(glob, file string) bool {
	return doublestar.MatchUnvalidated(glob, strings.ToLower(file))
}

// isTemplateByErrors reports whether a server has stumbled on a template's marks. Marks alone are not enough, since
// they may be inside the strings of an ordinary file, whose errors are real.
func isTemplateByErrors(language, content string, found []Diagnostic) bool {
	isData := slices.Contains(
		[]string{"yaml", "json", "jsonc", "toml", "html", "css", "scss", "less", "dockerfile"}, language)
	lines := strings.Split(content, "\n")
	if isData && len(found) > 0 && slices.ContainsFunc(lines, templateStatement().MatchString) {
		return true
	}
	return slices.ContainsFunc(found, func(d Diagnostic) bool {
		if d.Level != Error || d.Line < 1 || d.Line > len(lines) {
			return false
		}
		line := lines[d.Line-1]
		return templateStatement().MatchString(line) ||
			isData && (templateMark().MatchString(line) || substitutes(language, line))
	})
}

// substitutes reports whether a line has a variable where the language allows none, so that it must be filled in first.
func substitutes(language, line string) bool {
	m := substitution().FindStringSubmatch(line)
	switch {
	case m == nil || language == "dockerfile":
		return false
	case language == "html":
		return true
	case strings.Count(m[1], `"`)%2 == 1 || strings.Count(m[1], "'")%2 == 1:
		return false
	case language == "yaml" && m[2][0] == '$':
		return strings.ContainsAny(m[1], "[{") // elsewhere it is plain YAML
	}
	return true
}

// someReadersTake reports whether an error is about something that the standard forbids and common readers accept:
// NaN or a value on each line in JSON, and in YAML a second merge key, or a key that conda's selectors repeat.
func someReadersTake(language, content string, d Diagnostic) bool {
	if d.Level != Error || !strings.HasPrefix(language, "json") && language != "yaml" {
		return false
	}
	lines := strings.SplitN(content, "\n", d.Line+1)
	if d.Line < 1 || d.Line > len(lines) {
		return false
	}
	line := lines[d.Line-1]
	switch d.Message {
	case "Map keys must be unique":
		return strings.HasPrefix(strings.TrimSpace(line), "<<") || strings.Contains(line, "# [")
	case "Value expected":
		return strings.Contains(line, "NaN") || strings.Contains(line, "Infinity")
	case "End of file expected.":
		return json.Valid([]byte(lines[0])) && json.Valid([]byte(line))
	}
	return false
}
