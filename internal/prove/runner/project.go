// Package runner knows the programs that run tests: which one a project uses, how to have it run one file, and how to
// read what became of each test. The runners are rows of one table, and no word of a command comes from a model.
package runner

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/lensreview/lensreview/internal/base/classify"
	"github.com/lensreview/lensreview/internal/base/lazy"
	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/sys/toolchain"
	"github.com/lensreview/lensreview/internal/workspace"
)

// Project is a folder of a snapshot, with the runner of its tests.
type Project struct {
	// Dir is the folder of its manifest, from the root. top is the highest one that has such a manifest.
	Dir, top string
	kind     kind
	// own is the policy's command for the runner, or "".
	own      string
	snapshot *workspace.Snapshot
	paths    []string
}

// For returns the project that a file is in. The file need not exist.
func For(s *workspace.Snapshot, file string) (Project, error) {
	kinds := lists.Filter(table(), func(k kind) bool {
		return slices.Contains(strings.Fields(k.extensions), path.Ext(file))
	})
	if len(kinds) == 0 {
		return Project{}, fmt.Errorf("there is no test runner for %q", path.Base(file))
	}
	p := Project{snapshot: s, paths: s.Paths(), kind: kinds[0]}
	var manifests []string
	for dir := path.Dir(file); ; dir = path.Dir(dir) {
		for _, name := range p.kind.language.Row().Manifests {
			if name = path.Join(dir, name); p.has(name) {
				manifests = append(manifests, name)
				p.Dir, p.top = cmp.Or(p.Dir, dir), dir
			}
		}
		if dir == path.Dir(dir) {
			break
		}
	}
	if p.Dir == "" && len(kinds) == 1 {
		return p, fmt.Errorf("there is no test runner for %q, which has no %s above it", path.Base(file),
			p.kind.language.Row().Manifests[0])
	}
	p.Dir = cmp.Or(p.Dir, ".")
	p.kind = p.choose(kinds, append(p.Nearest(file), manifests...))
	p.own = s.Team.TestCommands[p.kind.name]
	return p, nil
}

// choose returns the runner that the policy names, or else the one that the first of some files points to.
func (p Project) choose(kinds []kind, evidence []string) kind {
	if k, ok := lists.Find(kinds, func(k kind) bool { return p.snapshot.Team.TestCommands[k.name] != "" }); ok {
		return k
	}
	for _, name := range evidence {
		text, _ := p.snapshot.Unmasked(name)
		for _, k := range kinds {
			if k.sign != "" && regexp.MustCompile(k.sign).MatchString(name+"\n"+text) {
				return k
			}
		}
	}
	return kinds[len(kinds)-1]
}

// startsIn returns the folder in which the runner is started. That is the project's, unless the runner's settings
// in a folder above it list several projects: those settings do not work from anywhere else.
func (p Project) startsIn() string {
	if p.kind.settings == "" || p.own != "" {
		return p.Dir
	}
	isSettings := regexp.MustCompile(p.kind.settings)
	for _, name := range p.paths {
		_, isAbove := inside(path.Dir(name), p.Dir)
		if !isAbove || !isSettings.MatchString(path.Base(name)) {
			continue
		}
		if text, _ := p.snapshot.Unmasked(name); listsProjects().MatchString(path.Base(name) + "\n" + text) {
			return path.Dir(name)
		}
	}
	return p.Dir
}

var listsProjects = lazy.Regexp(`\Avitest\.(workspace|projects)\.|\b(projects|workspace)["']?\s*:`)

func (p Project) has(name string) bool {
	_, found := slices.BinarySearch(p.paths, name)
	return found
}

// inside returns a path from a folder, if it is in that.
func inside(dir, name string) (string, bool) {
	if dir == "." {
		return name, true
	}
	return strings.CutPrefix(name, dir+"/")
}

// Command returns the start of the runner's command line.
func (p Project) Command() string { return cmp.Or(p.own, p.kind.command) }

// Runner names the runner.
func (p Project) Runner() string { return p.kind.name }

// Form says what the path and the name of a test must be like.
func (p Project) Form() string { return p.kind.form }

// Nearest returns a few of the project's test files, the nearest to a file first: those that share the most folders
// with it, and among those, the ones that are named after it.
func (p Project) Nearest(file string) []string {
	const most = 3
	isTest := regexp.MustCompile(p.kind.files)
	tests := lists.Filter(p.paths, func(name string) bool {
		rest, ok := inside(p.Dir, name)
		return ok && isTest.MatchString(rest) && !isSupport().MatchString(rest) && !p.isNested(name)
	})
	subject := classify.Stem(file)
	nearness := func(test string) (n int) {
		if named := classify.Stem(test); named == subject {
			n = 4
		} else if strings.Contains(named, subject) {
			n = 2
		}
		for dir := path.Dir(test); dir != "."; dir = path.Dir(dir) {
			if strings.HasPrefix(file, dir+"/") {
				n += 5
			}
		}
		if path.Dir(test) == path.Dir(file) {
			n += 5
		}
		return n
	}
	scores := map[string]int{}
	for _, test := range tests {
		scores[test] = nearness(test)
	}
	slices.SortStableFunc(tests, func(a, b string) int { return scores[b] - scores[a] })
	return tests[:min(len(tests), most)]
}

// isSupport matches the path of a file that lies among tests and is none.
var isSupport = lazy.Regexp(`(^|/)(testdata|_*(mocks|fixtures)_*)/`)

// isNested reports whether a file belongs to a project inside this one, such as an example.
func (p Project) isNested(file string) bool {
	for dir := path.Dir(file); dir != p.Dir && dir != "."; dir = path.Dir(dir) {
		isThere := func(name string) bool { return p.has(dir + "/" + name) }
		if slices.ContainsFunc(p.kind.language.Row().Manifests, isThere) {
			return true
		}
	}
	return false
}

// Check says why a text is no file of this runner's that declares a test of that name, or returns nil.
func (p Project) Check(file, name, content string) error {
	const longestName = 200
	rest, ok := inside(p.Dir, file)
	declares := strings.ReplaceAll(p.kind.declares, "NAME", regexp.QuoteMeta(name))
	switch {
	case !ok || !regexp.MustCompile(p.kind.files).MatchString(rest):
		return fmt.Errorf("%q is not the path of a test file for %s", file, p.Runner())
	case len(name) > longestName || !regexp.MustCompile(`\A(`+p.kind.names+`)\z`).MatchString(name):
		return fmt.Errorf("%q is not a plain test name", name)
	case !regexp.MustCompile(declares).MatchString(content):
		return fmt.Errorf("the file declares no test named %q", name)
	}
	return nil
}

// HasInlineTests reports whether the project may have tests although [Project.Nearest] finds none.
func (p Project) HasInlineTests() bool { return p.kind.language == toolchain.Rust }
