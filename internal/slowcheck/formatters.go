package slowcheck

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lensreview/lensreview/diffparse"
	"github.com/lensreview/lensreview/internal/capture/linediff"
	"github.com/lensreview/lensreview/internal/proc"
	"github.com/lensreview/lensreview/internal/workspace"
	"github.com/lensreview/lensreview/review"
)

// FormatRule is the rule of every formatter's finding.
const FormatRule = "format"

// formatter is a row of the table of formatters.
type formatter struct {
	name, extensions string
	// configs are the files, one of which must be beside or above a file. One written NAME:TEXT must hold the text.
	// A formatter with none runs whenever it is installed.
	configs string
	// command reads stdin and writes stdout, and FILE stands for the file's name. With COPY, it rewrites a copy instead.
	command string
}

func formatterTable() []formatter {
	const scripts = ".js .jsx .mjs .cjs .ts .tsx .mts .cts"
	return []formatter{
		{"biome", scripts + " .json .css", "biome.json biome.jsonc", "biome format --stdin-file-path=FILE"},
		{"prettier", scripts + " .json .css .scss .md .yml .yaml .html .vue", `.prettierrc* prettier.config.* package.json:"prettier"`, "prettier --stdin-filepath FILE"},
		{"oxfmt", scripts, ".oxfmtrc.json .oxfmtrc.jsonc", "oxfmt --stdin-filepath FILE"},
		{"black", ".py", "pyproject.toml:[tool.black", "black -q --stdin-filename FILE -"},
		{"ruff-format", ".py", "ruff.toml .ruff.toml pyproject.toml:[tool.ruff", "ruff format --no-cache --stdin-filename FILE -"},
		{"sqlfluff", ".sql", ".sqlfluff", "sqlfluff format --stdin-filename FILE -"},
		{"standardrb", ".rb", ".standard.yml", "standardrb --fix --fail-level fatal --stderr --stdin FILE"},
		{"rubocop", ".rb", ".rubocop.yml", "rubocop --fix-layout --fail-level fatal --stderr --stdin FILE"},
		{"clang-format", ".c .h .cc .cpp .hpp .m", ".clang-format _clang-format", "clang-format --assume-filename=FILE"},
		{"ocamlformat", ".ml .mli", ".ocamlformat", "ocamlformat --name FILE -"},
		{"stylua", ".lua", "stylua.toml .stylua.toml", "stylua --search-parent-directories --stdin-filepath FILE -"},
		{"php-cs-fixer", ".php", ".php-cs-fixer.php .php-cs-fixer.dist.php", "php-cs-fixer fix --quiet --using-cache=no COPY"},
		{"google-java-format", ".java", "pom.xml:google-java-format pom.xml:googleJavaFormat build.gradle*:googleJavaFormat", "google-java-format -"},
		{"cljfmt", ".clj .cljs .cljc", ".cljfmt.edn cljfmt.edn", "cljfmt fix COPY"},
		{"cmake-format", ".cmake", ".cmake-format*", "cmake-format -"},
		{"gleam", ".gleam", "gleam.toml", "gleam format --stdin"},
		{"gofmt", ".go", "", "gofmt"},
		{"rustfmt", ".rs", "", "rustfmt --edition 2021"},
		{"zig-fmt", ".zig", "", "zig fmt --stdin"},
		{"dart-format", ".dart", "", "dart format --stdin-name FILE"},
		{"shfmt", ".sh .bash", "", "shfmt --filename FILE"},
		{"nixfmt", ".nix", "", "nixfmt"},
		{"mix-format", ".ex .exs", "", "mix format --stdin-filename FILE -"},
		{"ktlint", ".kt .kts", "", "ktlint --format --log-level=none --stdin"},
		{"terraform-fmt", ".tf", "", "terraform fmt -"},
		{"csharpier", ".cs", "", "csharpier format COPY"},
		{"fantomas", ".fs .fsx", "", "fantomas COPY"},
		{"swiftformat", ".swift", "", "swiftformat stdin --quiet --stdinpath FILE"},
		{"ormolu", ".hs", "", "ormolu --stdin-input-file FILE"},
		{"taplo", ".toml", "", "taplo fmt --stdin-filepath FILE -"},
		{"fish_indent", ".fish", "", "fish_indent"},
		{"psscriptanalyzer", ".ps1", "", "pwsh -NoProfile -Command [Console]::Out.Write((Invoke-Formatter([Console]::In.ReadToEnd())))"},
	}
}

// formatting is a formatter and its files. Its program is empty when it is not installed.
type formatting struct {
	formatter
	program string
	files   []string
}

// assignFormatters gives each file the formatter whose config is nearest. With fallback, scripts and Python get one even with no config.
func assignFormatters(root string, files []string, fallback bool) (all []formatting) {
	chosen := map[string]int{}
	for _, file := range files {
		alike := path.Dir(file) + "/" + path.Ext(file)
		i, known := chosen[alike]
		if !known {
			i = -1
			if f, ok := formatterOf(root, file, fallback); ok {
				if i = slices.IndexFunc(all, func(use formatting) bool { return use.name == f.name }); i < 0 {
					program, _ := proc.Find(strings.Fields(f.command)[0], filepath.Join(root, "node_modules", ".bin"), filepath.Join(root, ".venv", "bin"))
					i, all = len(all), append(all, formatting{formatter: f, program: program})
				}
			}
			chosen[alike] = i
		}
		if i >= 0 {
			all[i].files = append(all[i].files, file)
		}
	}
	return all
}

func formatterOf(root, file string, fallback bool) (formatter, bool) {
	able := slices.DeleteFunc(formatterTable(), func(f formatter) bool {
		return !slices.Contains(strings.Fields(f.extensions), strings.ToLower(path.Ext(file)))
	})
	for dir := file; dir != "." && len(able) > 0; {
		dir = path.Dir(dir)
		if i := slices.IndexFunc(able, func(f formatter) bool { return f.configs == "" || f.configuredIn(filepath.Join(root, dir)) }); i >= 0 {
			return able[i], true
		}
	}
	i := slices.IndexFunc(able, func(f formatter) bool { return fallback && (f.name == "biome" || f.name == "ruff-format") })
	if i < 0 {
		return formatter{}, false
	}
	return able[i], true
}

func (f formatter) configuredIn(dir string) bool {
	entries, _ := os.ReadDir(dir)
	return slices.ContainsFunc(strings.Fields(f.configs), func(config string) bool {
		glob, text, _ := strings.Cut(config, ":")
		return slices.ContainsFunc(entries, func(e os.DirEntry) bool {
			if named, _ := path.Match(glob, e.Name()); !named || !e.Type().IsRegular() {
				return false
			}
			data, _ := os.ReadFile(filepath.Join(dir, e.Name()))
			return strings.Contains(string(data), text)
		})
	})
}

// Formatters is the [Source] of the formatters that are configured, or need no configuration and are installed.
func Formatters(s *Subject) []Check { return s.formatters(false) }

// AnyFormatters is [Formatters], with biome for scripts and ruff for Python where nothing is configured.
func AnyFormatters(s *Subject) []Check { return s.formatters(true) }

func (s *Subject) formatters(fallback bool) (all []Check) {
	root := s.Workspace.Root()
	for _, use := range assignFormatters(root, s.changed(func(string) bool { return true }), fallback) {
		switch {
		case use.program != "":
			shown := strings.Fields(use.command)[0]
			if inside := within(root, use.program); filepath.IsLocal(inside) {
				shown = inside
			}
			all = append(all, Check{Tool: use.name, Commands: []string{shown + " (to format)"}, Run: func(ctx context.Context, site *workspace.Site) (review.CheckResult, error) {
				return use.check(ctx, s, site.Dir)
			}})
		case use.configs != "":
			all = append(all, Check{Tool: use.name, Status: review.CheckUnavailable, Reason: "it is not installed"})
		}
	}
	return all
}

func (use formatting) check(ctx context.Context, s *Subject, dir string) (result review.CheckResult, err error) {
	for _, file := range use.files {
		text, _ := s.Snapshot.Unmasked(file)
		text = strings.ReplaceAll(text, "\r\n", "\n")
		formatted, err := use.format(ctx, dir, file, text)
		if err != nil {
			result.Status, result.Reason = review.CheckFailed, cmp.Or(result.Reason, file+": "+err.Error())
			continue
		}
		for _, f := range reformattings(file, text, strings.ReplaceAll(formatted, "\r\n", "\n")) {
			if s.All || s.onChange(file, f.Line, f.EndLine) {
				f.Title = use.name + " would format this otherwise"
				result.Findings = append(result.Findings, f)
			} else {
				result.Dropped = append(result.Dropped, review.Candidate{File: file, Line: f.Line, Reason: "the change did not introduce it"})
			}
		}
	}
	return result, ctx.Err()
}

func (use formatting) format(ctx context.Context, dir, file, text string) (string, error) {
	scratch, err := os.MkdirTemp("", "lensreview-format-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(scratch)
	copied, inPlace := filepath.Join(scratch, path.Base(file)), strings.Contains(use.command, "COPY")
	if err := os.WriteFile(copied, []byte(text), 0o600); err != nil {
		return "", err
	}
	args := strings.Fields(use.command)[1:]
	for i := range args {
		args[i] = strings.NewReplacer("FILE", "./"+file, "COPY", copied).Replace(args[i])
	}
	result, err := proc.Run(ctx, proc.Command{Path: use.program, Args: args, Dir: dir, Stdin: strings.NewReader(text)})
	if err == nil && inPlace {
		result.Stdout, err = os.ReadFile(copied)
	}
	switch {
	case err != nil:
		return "", err
	case result.Exit != 0:
		return "", fmt.Errorf("it ended with %s", result.Complaint())
	case len(strings.Fields(string(result.Stdout))) < len(strings.Fields(text))/4, len(result.Stdout) == 0 && strings.TrimSpace(text) != "":
		return "", errors.New("what it printed is not the file")
	}
	return string(result.Stdout), nil
}

// reformattings returns a finding for each run of lines that differs. Runs that share a hunk
// stay together, since one may be the other moved; each takes in a line beside it if it has none of its own.
func reformattings(file, text, formatted string) (all []review.Finding) {
	for _, h := range linediff.Hunks(text, formatted) {
		isChange := func(l diffparse.Line) bool { return l.Kind != diffparse.Context }
		first, last := slices.IndexFunc(h.Lines, isChange), len(h.Lines)-1
		for !isChange(h.Lines[last]) {
			last--
		}
		sides := func() (before, after []diffparse.Line) {
			for _, l := range h.Lines[first : last+1] {
				if l.Kind != diffparse.Added {
					before = append(before, l)
				}
				if l.Kind != diffparse.Removed {
					after = append(after, l)
				}
			}
			return before, after
		}
		before, after := sides()
		if strings.TrimSpace(joined(before)) == "" || strings.TrimSpace(joined(after)) == "" {
			first, last = max(first-1, 0), min(last+1, len(h.Lines)-1)
			before, after = sides()
		}
		if len(before) > 0 {
			all = append(all, review.Finding{
				File: file, Line: before[0].Old, EndLine: before[len(before)-1].Old, Severity: review.Nit, Rule: FormatRule,
				Quote: strings.TrimSpace(joined(before)), Replacement: joined(after) + "\n",
			})
		}
	}
	return all
}

func joined(lines []diffparse.Line) string {
	texts := make([]string, len(lines))
	for i, l := range lines {
		texts[i] = l.Text
	}
	return strings.Join(texts, "\n")
}
