package slowcheck

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/lensreview/lensreview/internal/base/classify"
	"github.com/lensreview/lensreview/internal/capture"
)

// detection is a row of the table of commands that a repository is taken to have.
type detection struct {
	name string
	// manifest is the default branch's file that must match sign, and reads holds globs, one of which a changed file must match.
	manifest, sign, reads string
	command               string
	// nearest returns the arguments that pick the tests of some changed files, out of all files. It is nil for a linter.
	nearest func(changed, all []string) []string
}

func detectionTable() []detection {
	const scripts = "**/*.{js,jsx,mjs,cjs,ts,tsx,mts,cts,vue,svelte}"
	same := func(changed, _ []string) []string { return changed }
	return []detection{
		{"npm-lint", "package.json", `"lint"\s*:`, scripts, "npm run --silent lint", nil},
		{"npm-typecheck", "package.json", `"typecheck"\s*:`, scripts, "npm run --silent typecheck", nil},
		{"npm-type-check", "package.json", `"type-check"\s*:`, scripts, "npm run --silent type-check", nil},
		{"vitest", "package.json", `"vitest"\s*:`, scripts, "npx --no vitest related --run --passWithNoTests", same},
		{"jest", "package.json", `"jest"\s*:`, scripts, "npx --no -- jest --passWithNoTests --findRelatedTests", same},
		{"make-lint", "Makefile", `(?m)^lint\s*:`, "**", "make lint", nil},
		{"make-typecheck", "Makefile", `(?m)^typecheck\s*:`, "**", "make typecheck", nil},
		{"ruff", "pyproject.toml", `\[tool\.ruff`, "**/*.py", "ruff check --no-cache --no-fix --output-format sarif .", nil},
		{"mypy", "pyproject.toml", `\[tool\.mypy`, "**/*.py", "mypy .", nil},
		{"pytest", "pyproject.toml", `pytest`, "**/*.py", "pytest -q -p no:cacheprovider", pythonTests},
		{"clippy", "Cargo.toml", ``, "**/*.rs", "cargo clippy --quiet --message-format short", nil},
		{"cargo-test", "Cargo.toml", ``, "**/*.rs", "cargo test --quiet --", rustModules},
		{"go-vet", "go.mod", ``, "**/*.go", "go vet ./...", nil},
		{"go-test", "go.mod", ``, "**/*.go", "go test", goPackages},
	}
}

func goPackages(changed, all []string) (packages []string) {
	for _, file := range all {
		dir := path.Dir(file)
		if strings.HasSuffix(file, "_test.go") && !strings.Contains(file, "testdata/") && slices.ContainsFunc(changed, func(c string) bool { return path.Dir(c) == dir }) {
			packages = append(packages, "./"+dir)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(packages)))
}

func pythonTests(changed, all []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(file string) bool {
		base := path.Base(file)
		return !strings.HasPrefix(base, "test_") || !slices.ContainsFunc(changed, func(c string) bool { return c == file || "test_"+path.Base(c) == base })
	})
}

func rustModules(changed, _ []string) (filters []string) {
	for _, file := range changed {
		name := strings.TrimSuffix(path.Base(strings.TrimSuffix(file, "/mod.rs")), ".rs")
		if name == "lib" || name == "main" || classify.IsTest(file) {
			return []string{""}
		}
		filters = append(filters, name+"::")
	}
	return filters
}

// detect returns the commands that the default branch's manifests point to, for the changed files.
func (s *Subject) detect() (all []command) {
	paths := func(entries []capture.Entry) (names []string) {
		for _, e := range entries {
			names = append(names, e.Path)
		}
		return names
	}
	for _, d := range detectionTable() {
		changed := s.changed(func(path string) bool { return matchesAny(d.reads, path) && classify.IsCode(path) })
		if len(changed) == 0 {
			continue
		}
		if manifest, err := s.Workspace.Team.Root.Read(d.manifest); err != nil || !regexp.MustCompile(d.sign).Match(manifest) {
			continue
		}
		c := command{name: d.name, shown: d.command, words: strings.Fields(d.command), tests: d.nearest != nil}
		if c.tests {
			picked := d.nearest(changed, paths(s.Snapshot.Entries()))
			if picked = slices.DeleteFunc(picked, func(arg string) bool { return strings.HasPrefix(arg, "-") }); len(picked) == 0 {
				continue
			}
			c.words, c.shown = append(c.words, picked...), c.shown+" (the tests nearest the change)"
		}
		all = append(all, c)
	}
	return all
}
