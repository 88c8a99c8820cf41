package runner

import (
	_ "embed"
	"path"
	"strings"

	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/sys/toolchain"
)

//go:embed unittest.py
var unittestDriver string

// reportFile is where a runner is told to write its results, in the project's folder.
const reportFile = ".lensreview-report"

const (
	identifier = `[A-Za-z_][A-Za-z0-9_]*`
	scripts    = ".js .jsx .mjs .cjs .ts .tsx .mts .cts .vue .svelte"
)

// kind describes one runner.
type kind struct {
	// name is its key in the policy.
	name     string
	language toolchain.Language
	// extensions are those of the code that it tests.
	extensions string
	// sign is a pattern that a project's manifests or tests match if it uses this runner. Where none is matched,
	// the last runner of the language is used.
	sign string
	// settings is the pattern of the names of its settings files, if those can list several projects.
	settings string
	// files is the pattern of a test file's path from the project's folder, and names that of a test's name. declares
	// matches the declaration of the test NAME. form says all three in words.
	files, names, declares, form string
	// command is the start of the command line, which the policy may replace.
	command string
	// arguments returns the rest, for some files of a project. name is "" to run all of their tests.
	arguments func(p Project, files []string, name string) []string
	// reports is a glob for the files that hold the results, from the project's folder. It is "" for stdout.
	reports string
	read    func(data []byte) []Case
	// text, unless it is nil, turns stdout into what a person would read.
	text func(stdout []byte) string
}

func table() []kind {
	return []kind{
		{
			name: "go", language: toolchain.Go, extensions: ".go",
			files: `_test\.go$`, names: `Test\w*`, declares: `(?m)^func NAME\(`,
			form:    "a file named like x_test.go in the package's folder, and a function such as TestX",
			command: "go test", arguments: goArguments, read: readGo, text: goText,
		},
		python(kind{
			name: "pytest", sign: `pytest|(?m)^(async )?def test_`, command: "python -m pytest",
			form: "a file named like test_x.py, and a function or method such as test_x, without its class",
			arguments: then("-q", "--tb=short", "--maxfail=1000", "--continue-on-collection-errors",
				"--junitxml="+reportFile),
			read: junit(Broken),
		}),
		python(kind{
			name: "unittest", command: "python",
			form:      "a file named like test_x.py, and a TestCase's method such as test_x, without its class",
			arguments: then("-c", unittestDriver, reportFile), read: junit(Broken),
		}),
		script(kind{
			name: "vitest", sign: `["']vitest["'/]`, command: "vitest run", read: readJest,
			settings: `^vite(st)?\.(config|workspace|projects)\.`,
			arguments: then("--reporter=default", "--reporter=json", "--outputFile.json="+reportFile,
				"--coverage.enabled=false", "--no-cache", "--retry=0"),
		}),
		script(kind{
			name: "jest", sign: `"jest"\s*:|@jest/globals`, command: "jest", read: readJest,
			settings: `^jest\.config\.`,
			arguments: then("--json", "--outputFile="+reportFile, "--coverage=false", "--watchman=false", "--runInBand",
				"--runTestsByPath"),
		}),
		script(kind{
			name: "node", sign: `node:test`, command: "node --test", read: readNode,
			form: ". Use node:test and node:assert, even if the project's other tests do not",
			arguments: then("--test-reporter=spec", "--test-reporter-destination=stdout", "--test-reporter=junit",
				"--test-reporter-destination="+reportFile),
		}),
		{
			name: "cargo", language: toolchain.Rust, extensions: ".rs",
			files: `^tests/\w+\.rs$`, names: identifier, declares: `\bfn NAME\b`,
			form:    "a file named like tests/x.rs beside the crate's Cargo.toml, and a #[test] function",
			command: "cargo test", arguments: cargoArguments, read: readCargo,
		},
		{
			name: "maven", language: toolchain.Maven, extensions: ".java",
			files: `^src/test/java/(\w+/)*(Test\w*|\w+Tests?)\.java$`, names: identifier, declares: `\bvoid NAME\s*\(`,
			form:    "a file named like src/test/java/com/example/XTest.java in the module, and a JUnit method",
			command: "mvn test", arguments: mavenArguments, reports: "target/surefire-reports/TEST-*.xml",
			read: junit(Failed),
		},
	}
}

func python(k kind) kind {
	k.language, k.extensions, k.reports = toolchain.Python, ".py", reportFile
	k.files, k.names, k.declares = `(^|/)(test_\w*|\w+_test)\.py$`, `test\w*`, `\bdef NAME\(`
	return k
}

func script(k kind) kind {
	k.language, k.extensions, k.reports = toolchain.Node, scripts, reportFile
	k.files = `([._-](test|spec)|(^|/)(tests?|__tests__|spec)/.*|(^|/)test[^/]*)\.[cm]?[jt]sx?$`
	k.names, k.declares = `\w[\w .,:()/=+-]*`, "[\"'`]NAME[\"'`]"
	k.form = "a file named like x.test.js where the project keeps its tests, and the title of one test() or it(), " +
		"without that of its describe(), in letters, digits and spaces" + k.form
	return k
}

// then returns the arguments of a runner that takes some flags and then the files.
func then(flags ...string) func(Project, []string, string) []string {
	return func(_ Project, files []string, _ string) []string {
		return append(flags[:len(flags):len(flags)],
			lists.Map(files, func(file string) string { return "./" + file })...)
	}
}

func goArguments(_ Project, files []string, name string) []string {
	args := []string{"-json", "-count=1", "-vet=off", "-timeout=0"}
	if name != "" {
		args = append(args, "-run=^"+name+"$")
	}
	return append(args, lists.SortedSet(lists.Map(files, func(file string) string { return "./" + path.Dir(file) }))...)
}

// cargoArguments asks for two threads, since with one a test's output would come between its name and its result.
// The nearest tests are all of the crate's, most of which are in its sources.
func cargoArguments(_ Project, files []string, name string) []string {
	if name == "" {
		return []string{"--tests", "--no-fail-fast", "--", "--test-threads=2"}
	}
	return []string{"--test", stem(files[0]), "--", "--test-threads=2"}
}

// mavenArguments also builds the modules that the project's depends on, from the copy.
func mavenArguments(p Project, files []string, _ string) []string {
	args := []string{
		"--offline", "--batch-mode", "--quiet", "-Dtest=" + strings.Join(lists.Map(files, stem), ","),
		"-Dsurefire.failIfNoSpecifiedTests=false", "-DfailIfNoTests=false", "-Dmaven.test.failure.ignore=false",
		"-Dsurefire.rerunFailingTestsCount=0",
	}
	if module, ok := inside(p.top, p.Dir); ok && p.top != p.Dir {
		up := strings.Repeat("../", strings.Count(module, "/")+1)
		args = append(args, "--file", up+"pom.xml", "--projects", module, "--also-make")
	}
	return args
}

func stem(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }
