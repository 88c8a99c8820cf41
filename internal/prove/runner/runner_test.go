package runner

import (
	"slices"
	"strings"
	"testing"

	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/config"
	"github.com/lensreview/lensreview/internal/git/gittest"
	"github.com/lensreview/lensreview/internal/workspace"
	"github.com/lensreview/lensreview/internal/workspace/testbed"
)

func TestThePolicyCanNameEveryRunner(t *testing.T) {
	if names := lists.Map(table(), func(k kind) string { return k.name }); !slices.Equal(names, config.TestRunners) {
		t.Errorf("the runners are %v, and the policy knows %v", names, config.TestRunners)
	}
}

func TestEachProjectOfARepositoryHasItsOwnRunner(t *testing.T) {
	repo := gittest.New(t)
	for name, text := range map[string]string{
		"package.json": `{"devDependencies": {"jest": "*"}}`, "a/package.json": "{}",
		"b/package.json": `{"devDependencies": {"vitest": "*"}}`, "c/package.json": "{}",
		"c/test/c.js": "require('node:test')", "svc/go.mod": "module svc", "api/pyproject.toml": "[tool.pytest]",
		"api/tests/test_a.py": "", "api/tests/test_cart.py": "import unittest", "old/setup.py": "",
		"api/examples/setup.py": "", "api/examples/test_cart.py": "", "c/test/__mocks__/c.js": "",
		"w/vitest.config.ts": "test: {projects: ['*']}", "w/p/package.json": `{"devDependencies": {"vitest": "*"}}`,
		"jest.config.js": "verbose: true",
	} {
		repo.Write(name, text)
	}
	repo.Commit("Start")
	w, err := workspace.Open(repo.Dir, workspace.Target{})
	if err != nil {
		t.Fatal(err)
	}
	s, err := w.Capture(t.Context(), workspace.Target{})
	if err != nil {
		t.Fatal(err)
	}
	for _, tt := range []struct{ file, dir, runner, nearest string }{
		{"a/src/a.ts", "a", "jest", ""},
		{"b/b.js", "b", "vitest", ""},
		{"c/c.js", "c", "node", "c/test/c.js"},
		{"svc/x/x.go", "svc", "go", ""},
		{"api/src/cart.py", "api", "pytest", "api/tests/test_cart.py api/tests/test_a.py"},
		{"old/x.py", "old", "unittest", ""},
	} {
		p, err := For(s, tt.file)
		if nearest := strings.Join(p.Nearest(tt.file), " "); err != nil || p.Dir != tt.dir || p.Runner() != tt.runner ||
			nearest != tt.nearest {
			t.Errorf("%s is in %q, with %s and %q: %v", tt.file, p.Dir, p.Runner(), nearest, err)
		}
	}
	for file, want := range map[string]string{"w/p/a.test.ts": "w ./p/a.test.ts", "a/a.test.js": "a ./a.test.js"} {
		p, _ := For(s, file)
		if job := p.Job(testbed.Job{}, []string{file}, ""); job.Dir+" "+job.Args[len(job.Args)-1] != want {
			t.Errorf("%s is run in %q by %q, want %q", file, job.Dir, job.Args, want)
		}
	}
	if _, err := For(s, "x.go"); err == nil || !strings.Contains(err.Error(), "no go.mod above it") {
		t.Errorf("a file in no module gave %v", err)
	}
}

func TestAReportMustLeaveNoDoubt(t *testing.T) {
	const began, passed = `{"Action":"run","Test":"a"}` + "\n", `{"Action":"pass","Test":"a"}` + "\n"
	suite := func(cases string) string { return "<testsuites><testsuite>" + cases + "</testsuite></testsuites>" }
	for _, tt := range []struct {
		name   string
		read   func([]byte) []Case
		report string
		exit   int
		want   string
	}{
		{"a crash", readGo, began, 2, "fails"},
		{"an early exit", readGo, began, 0, "exit code is 0"},
		{"a pass that never began", readGo, passed, 0, "set-up failed"},
		{"a printed pass", readGo, began + passed + `{"Action":"skip","Test":"a"}`, 0, "more than once"},
		{"a skipped subtest", readGo, began + `{"Action":"run","Test":"a/b"}
			{"Action":"skip","Test":"a/b"}` + "\n" + passed, 0, "skipped"},
		{"one parameter fails", junit(Broken),
			suite("<testcase name='a[1]'/><testcase name='a[2]'><failure>\x1b</failure></testcase>"), 1, "fails"},
		{"a fixture fails", junit(Broken), suite("<testcase name='a'><error/></testcase>"), 1, "set-up failed"},
		{"an exception", junit(Failed), suite("<testcase name='a(int)[1]'><error/></testcase>"), 1, "fails"},
		{"another test fails", junit(Failed),
			suite("<testcase name='a'/><testcase name='ab'><failure/></testcase>"), 1, "exit code is 1"},
		{"another title with brackets", readNode, suite("<testcase name='a() adds (b)'/>"), 0, "no test named"},
		{"half a report", junit(Failed), "<testsuite><testcase name='a'/>", 0, "no test named"},
		{"a todo", readJest, `{"testResults":[{"assertionResults":[{"title":"a","status":"todo"}]}]}`, 0, "skipped"},
		{"one of two projects fails", readJest, `{"testResults":[{"assertionResults":[{"title":"a","status":"passed"}]},
			{"assertionResults":[{"title":"a","status":"failed"}]}]}`, 1, "fails"},
		{"twice in one file", readJest, `{"testResults":[{"assertionResults":[{"title":"a","status":"passed"},
			{"title":"a","status":"passed"}]}]}`, 0, "more than once"},
		{"in a module", readCargo, "test m::a - should panic ... ok\n", 0, "passes"},
		{"a printed line", readCargo, "test a ... ok\ntest a ... ignored\n", 0, "more than once"},
	} {
		passes, err := Report{Cases: tt.read([]byte(tt.report)), Exit: tt.exit}.Passes("a")
		got := map[bool]string{true: "passes", false: "fails"}[passes]
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, tt.want) {
			t.Errorf("%s: %s, want %s", tt.name, got, tt.want)
		}
	}
}
