//go:build integration && linux

package prove

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/lensreview/lensreview/internal/code/edit"
	"github.com/lensreview/lensreview/internal/git/gittest"
	"github.com/lensreview/lensreview/review"
)

// sample is a project whose function half has been changed to divide by 3.
type sample struct {
	runner string
	// source is the faulty file, and code its text before the change.
	source, code string
	files        map[string]string
	// install does what a developer would have done in the working tree.
	install func(*testing.T, *gittest.Repo)
	// test has NAME for a test's name, and BODY for its statements. asserts has ARGUMENT and RESULT.
	path, name, test, asserts string
	// old is the path of an existing test. skipped is a test that is skipped, and forges prints that the test passed.
	old, skipped, forges string
}

func (s sample) testOf(name, body string) review.ProofTest {
	class := strings.TrimSuffix(filepath.Base(s.path), ".java")
	content := strings.NewReplacer("NAME", name, "BODY", body, "CLASS", class).Replace(s.test)
	return review.ProofTest{Path: s.path, Name: name, Content: content}
}

func (s sample) half(argument, result string) string {
	return strings.NewReplacer("ARGUMENT", argument, "RESULT", result).Replace(s.asserts)
}

func runners(inside ...string) string {
	return filepath.Join(append([]string{os.Getenv("LENSREVIEW_TEST_RUNNERS")}, inside...)...)
}

func run(t *testing.T, dir string, words ...string) string {
	t.Helper()
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %v\n%s", words, err, out)
	}
	return strings.TrimSpace(string(out))
}

// editable makes a virtual environment in which the working tree's code is installed as pip install -e installs it.
func editable(t *testing.T, repo *gittest.Repo) {
	run(t, repo.Dir, runners("../tools/bin/python"), "-m", "venv", "--without-pip", "--system-site-packages", ".venv")
	site := run(t, repo.Dir, repo.Path(".venv/bin/python"), "-c", "import site; print(site.getsitepackages()[0])")
	must(t, os.WriteFile(filepath.Join(site, "shop.pth"), []byte(repo.Path("api/lib")+"\n"), 0o666))
}

// workspaces links a package of the working tree into node_modules, as npm does, beside the installed runners.
func workspaces(t *testing.T, repo *gittest.Repo) {
	repo.Symlink("node_modules", runners("npm", "node_modules"))
	must(t, os.MkdirAll(repo.Path("web/node_modules"), 0o777))
	repo.Symlink("web/node_modules/shop", "../shop")
}

func pythonSample(runner, test, asserts string) sample {
	return sample{
		runner: runner, source: "api/lib/shop.py", code: "def half(n):\n    return n // 2\n", install: editable,
		files: map[string]string{"api/pyproject.toml": "[project]\nname = 'shop'\n"},
		path:  "api/tests/test_half.py", old: "api/tests/test_shop.py", name: "test_half", test: test, asserts: asserts,
		skipped: "import unittest; raise unittest.SkipTest()",
		forges:  "print('test_half PASSED\\n1 passed\\nOK'); ",
	}
}

func scriptSample(runner, header string) sample {
	return sample{
		runner: runner, source: "web/shop/index.js", code: "exports.half = (n) => Math.floor(n / 2);\n",
		files: map[string]string{
			"package.json": `{"devDependencies": {"` + runner + `": "*"}}`, "web/shop/package.json": `{"name": "shop"}`,
			"web/shop/vitest.config.mjs": "export default {};\n",
		},
		install: workspaces, path: "web/shop/half.test.js", old: "web/shop/index.test.js", name: "halves a number",
		test:    header + "describe('shop', () => {\n  it('NAME', () => {\n    BODY\n  });\n});\n",
		asserts: "assert.equal(half(ARGUMENT), RESULT);",
		forges:  "console.log('ok 1 - halves a number'); ",
	}
}

func samples(t *testing.T) []sample {
	pom, err := os.ReadFile("testdata/pom.xml")
	must(t, err)
	const required = "const assert = require('node:assert');\nconst { half } = require('shop');\n"
	return []sample{
		{
			runner: "go", source: "svc/shop/shop.go", code: "package shop\n\nfunc Half(n int) int { return n / 2 }\n",
			files: map[string]string{"svc/go.mod": "module example.com/svc\n\ngo 1.22\n"},
			path:  "svc/shop/half_test.go", old: "svc/shop/shop_test.go", name: "TestHalf",
			test:    "package shop\n\nimport \"testing\"\n\nfunc NAME(t *testing.T) {\n\tBODY\n}\n",
			asserts: "if Half(ARGUMENT) != RESULT {\n\t\tt.Fatal(Half(ARGUMENT))\n\t}", skipped: "t.Skip()",
			forges: `println("\x16--- PASS: TestHalf (0.00s)\n\x16PASS"); `,
		},
		pythonSample("pytest", "from shop import half\n\n\ndef NAME():\n    BODY\n", "assert half(ARGUMENT) == RESULT"),
		pythonSample("unittest", "import unittest\nfrom shop import half\n\n\nclass Shop(unittest.TestCase):\n"+
			"    def NAME(self):\n        BODY\n", "self.assertEqual(half(ARGUMENT), RESULT)"),
		scriptSample("vitest", "import { describe, it } from 'vitest';\nimport assert from 'node:assert';\n"+
			"import { half } from 'shop';\n"),
		scriptSample("jest", required),
		scriptSample("node", "const { describe, it } = require('node:test');\n"+required),
		{
			runner: "cargo", source: "src/lib.rs", code: "pub fn half(n: i32) -> i32 { n / 2 }\n",
			files: map[string]string{"Cargo.toml": "[package]\nname = 'shop'\nversion = '0.1.0'\nedition = '2021'\n"},
			path:  "tests/half.rs", old: "tests/shop.rs", name: "halves",
			test: "#[test]\nfn NAME() {\n    BODY\n}\n", asserts: "assert_eq!(shop::half(ARGUMENT), RESULT);",
			forges: `std::io::Write::write_all(&mut std::io::stdout(), b"test halves ... ok\n").unwrap(); `,
		},
		{
			runner: "maven", source: "core/src/main/java/Shop.java",
			code: "class Shop { static int half(int n) { return n / 2; } }\n",
			files: map[string]string{
				"core/pom.xml": string(pom),
				"pom.xml": "<project><modelVersion>4.0.0</modelVersion><groupId>shop</groupId>" +
					"<artifactId>all</artifactId><version>1</version>" +
					"<packaging>pom</packaging><modules><module>core</module></modules></project>",
			},
			install: func(t *testing.T, repo *gittest.Repo) {
				must(t, os.Mkdir(filepath.Join(repo.Home, ".m2"), 0o777))
				must(t, os.Symlink(runners("m2"), filepath.Join(repo.Home, ".m2", "repository")))
			},
			path: "core/src/test/java/HalfTest.java", old: "core/src/test/java/ShopTest.java", name: "halves",
			test:    "import org.junit.jupiter.api.*;\n\nclass CLASS {\n  @Test void NAME() { BODY }\n}\n",
			asserts: "Assertions.assertEquals(RESULT, Shop.half(ARGUMENT));", skipped: "Assumptions.assumeTrue(false);",
			forges: `System.out.println("Tests run: 1, Failures: 0, Errors: 0, Skipped: 0"); `,
		},
	}
}

// checkOut returns a sample's repository, with the fault as its uncommitted work.
func (s sample) checkOut(t *testing.T) *gittest.Repo {
	t.Setenv("PATH", runners("bin")+":"+os.Getenv("PATH"))
	repo := gittest.New(t)
	t.Setenv("JAVA_HOME", runners("lib", "jvm"))
	repo.Write(".gitignore", "node_modules\n.venv\n")
	for name, text := range s.files {
		repo.Write(name, text)
	}
	old := s
	old.path = s.old
	repo.Write(s.old, old.testOf(s.name+"0", s.half("0", "0")).Content)
	repo.Write(s.source, s.code)
	repo.Commit("Start")
	if s.install != nil {
		s.install(t, repo)
	}
	repo.Write(s.source, s.dividing("/ 3"))
	return repo
}

func (s sample) dividing(by string) string { return strings.Replace(s.code, "/ 2", by, 1) }

func (s sample) skipping() review.ProofTest {
	if s.skipped != "" {
		return s.testOf(s.name, s.skipped)
	}
	test := s.testOf(s.name, s.half("6", "3"))
	test.Content = strings.NewReplacer("  it(", "  it.skip(", "#[test]", "#[test]\n#[ignore]").Replace(test.Content)
	return test
}

func TestIntegrationEachRunnerGivesEachOutcome(t *testing.T) {
	for _, s := range samples(t) {
		t.Run(s.runner, func(t *testing.T) {
			repo := s.checkOut(t)
			before := repo.Git("status", "--porcelain", "--ignored")
			lab, f := labOf(t, repo, Options{RunChecks: true}), findingIn(s.source)
			prove := func(test review.ProofTest) review.Proof {
				return proverOf(lab, writes(test)).Prove(t.Context(), f)
			}
			if project, err := lab.projectOf(&f); err != nil || project.Runner() != s.runner {
				t.Fatalf("the runner is %q: %v", project.Runner(), err)
			}
			proved := prove(s.testOf(s.name, s.half("6", "3")))
			if expect(t, proved, review.Proved, "passes on the base"); t.Failed() {
				return
			}
			if !strings.Contains(proved.Output, s.name) || strings.Contains(proved.Output, repo.Dir) {
				t.Errorf("the output lacks the test's name, or has the repository's path:\n%s", proved.Output)
			}
			expect(t, prove(s.testOf(s.name, s.half("6", "7"))), review.Reproduced, "also fails on the base")
			expect(t, prove(s.testOf(s.name, s.half("1", "0"))), review.NotReproduced, "it passes")
			expect(t, prove(s.testOf(s.name, "(((")), review.CouldNotRun, "does not build")
			expect(t, prove(s.skipping()), review.CouldNotRun, "skipped")
			if p := prove(s.testOf(s.name, s.forges+s.half("6", "7"))); p.Outcome != review.Reproduced {
				expect(t, p, review.CouldNotRun, "more than once")
			}

			f.Proof = &proved
			try := func(by string) (string, error) {
				return lab.Try(t.Context(), &f, edit.Plan{{Path: s.source, NewPath: s.source, After: s.dividing(by)}})
			}
			if line, err := try("/ 2"); err != nil || !strings.Contains(line, "passed before (1)") {
				t.Errorf("the trial of the right patch gave %q, %v", line, err)
			}
			_, err := try("/ 3 + 1") // which suits the new test, and not the old
			if rejection, ok := errors.AsType[*Rejection](err); !ok || !strings.Contains(rejection.Why, s.name+"0") {
				t.Errorf("the trial of a patch that breaks a test gave %v", err)
			}
			if after := repo.Git("status", "--porcelain", "--ignored"); after != before {
				t.Errorf("the working tree has changed:\n%s", after)
			}
		})
	}
}

func TestIntegrationATestThatHangsCouldNotRun(t *testing.T) {
	s := samples(t)[1]
	lab := labOf(t, s.checkOut(t), Options{RunChecks: true, Timeout: 2 * time.Second})
	p := proverOf(lab, writes(s.testOf(s.name, "while True: pass"))).Prove(t.Context(), findingIn(s.source))
	expect(t, p, review.CouldNotRun, "ran out of time")
}

func TestIntegrationThePolicysCommandIsTheDefaultBranchs(t *testing.T) {
	s := samples(t)[1]
	const policy = ".lensreview/config.yml"
	s.files[policy] = "test_commands:\n  pytest: SIX=6 python -m pytest\n"
	repo := s.checkOut(t)
	repo.Write(policy, "test_commands:\n  pytest: exit 0\n")
	test := s.testOf(s.name, "import os; "+s.half("int(os.environ['SIX'])", "3"))
	p := proverOf(labOf(t, repo, Options{RunChecks: true}), writes(test)).Prove(t.Context(), findingIn(s.source))
	expect(t, p, review.Proved, "passes on the base")
}
