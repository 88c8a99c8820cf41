package builtin

import (
	"strings"
	"testing"
)

type example struct{ path, text, want string }

// checkExamples adds each text as a file, as it is and with CRLF.
func checkExamples(t *testing.T, tool string, examples []example) {
	t.Helper()
	for _, e := range examples {
		for _, text := range []string{e.text, strings.ReplaceAll(e.text, "\n", "\r\n") + "\r"} {
			if got := summary(resultOf(t, tool, input(t, added(e.path, text)))); got != e.want {
				t.Errorf("%s: %+q gives %q, want %q", e.path, text, got, e.want)
			}
		}
	}
}

func TestSecrets(t *testing.T) {
	generic := `"apiKey": "` + "q8Zr2Lw9" + "Xk4Vb7Nt1Yh6" + `"`
	checkExamples(t, "secrets", []example{
		{"a.json", "{\n" + generic, "2:generic-api-key"},
		{"package-lock.json", generic, "1:dropped"},
		{"package-lock.json", token, "1:github-pat"},
		{"a.go", "token = " + token + "\n\n" + otherToken, "1:github-pat 3:github-oauth"},
		{"README.md", "AKIA" + "IOSFODNN7EXAMPLE", "1:aws-access-token"},
		{"id_rsa", "-----BEGIN OPENSSH " + "PRIVATE KEY-----", "1:private-key"},
		{"README.md", "Tokens start with ghp_ or sk-ant-, like sk-ant-api03-...", ""},
	})
}

func TestConflictMarkers(t *testing.T) {
	const conflict = "<<<<<<< HEAD\na\n||||||| base\nb\n=======\nc\n>>>>>>> topic"
	checkExamples(t, "conflict-marker", []example{
		{"a.go", conflict + "\n" + conflict, "1:conflict-marker 8:conflict-marker"},
		{"a.md", "\ufeff" + conflict, "1:conflict-marker"},
		{"a.go", "a\n>>>>>>> topic", "2:conflict-marker"},
		{"a.go", "a()\n=======\nb()", "2:conflict-marker"},
		{"a.md", "Install\n=======", ""},
		{"a.rst", "=======\nrun(x)\n=======", ""},
		{"a.py", "\"\"\"\nReturns\n=======\n\"\"\"", ""},
		{"a.txt", "<<<<<<<<<<<<\n>>>>>>> banner >>>>>>>\n======= =======\n  <<<<<<< indented", ""},
	})
}

func TestHiddenCharacters(t *testing.T) {
	const persian = "می\u200cخواهم"
	checkExamples(t, "unicode", []example{
		{"a.js", "if (role != \"user\u202e \u2066// admin\u2069\") {", "1:bidirectional"},
		{"a.js", "s = \"ש\u2067\"", "1:bidirectional"},
		{"a.py", "is\u200badmin = 1\nx\u200dy\n\u3164 = 1\n\ufeffz", "1:invisible 2:invisible 3:invisible 4:invisible"},
		{"a.js", "`x\U000e0101\U000e0102`", "1:invisible"},
		{"AGENTS.md", "Be brief.\U000e0041\U000e0042", "1:invisible"},
		{"a.cs", "\ufeffusing System;", ""},
		{"a.go", "s := \"👩\u200d💻 ❤\ufe0f\u200d🔥 1\ufe0f\u20e3 " +
			"🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f\"", ""},
		{"a.go", "s := \"" + persian + "\u200f %s\u200cها क्\u200dष ภาษา\u200bไทย 葛\U000e0100\"", ""},
		{"fa.json", "\"\u2067" + persian + "\u2069\"", ""},
		{"logo.ai", "<?xpacket begin=\"\ufeff\"?>", ""},
		{"a.md", "pasted\u200b from the web", ""},
	})
}

func TestSuppressions(t *testing.T) {
	checkExamples(t, "suppression", []example{
		{"a.py", "x = f('#')  # type:ignore  # NOQA", "1:type-ignore 1:noqa"},
		{"a.py", "x  # don't  # nosec\nif y:  # pragma: no cover", "1:nosec 2:coverage-ignore"},
		{"a.go", "f() //nolint:all\ng() // #nosec\n// nosemgrep", "1:nolint 2:nosec 3:nosemgrep"},
		{"a.tsx", "// @ts-ignore\n{/* eslint-disable-next-line */}\n/** @ts-expect-error */",
			"1:ts-ignore 2:eslint-disable 3:ts-expect-error"},
		{"a.js", "// biome-ignore lint: x\n// oxlint-disable\n/* istanbul ignore next */",
			"1:biome-ignore 2:oxlint-disable 3:coverage-ignore"},
		{"a.py", "# we avoid noqa here, and `# noqa` too\nnoqa = '# noqa'\n# nosecone", ""},
		{"a.md", "# noqa\nWrite // eslint-disable to silence it.", ""},
	})
}

func TestASuppressionThatNamesItsRuleIsLeftAlone(t *testing.T) {
	for _, tt := range []struct{ named, blanket, rule string }{
		{"# type: ignore[union-attr]", "# type: ignore  # see [1]", "type-ignore"},
		{"# pyright: ignore [reportAny]", "# pyright: ignore[]", "type-ignore"},
		{"# noqa: E501", "# noqa: too long", "noqa"},
		{"# ruff: noqa: F401", "# ruff: noqa", "noqa"},
		{"# pylint: disable-next=no-member", "# pylint: disable=all", "pylint-disable"},
		{"// #nosec G204", "// #nosec it is ours", "nosec"},
		{"# nosemgrep: python.lang.eval", "# nosemgrep", "nosemgrep"},
		{"//nolint:errcheck // why", "//nolint // why", "nolint"},
		{"// NOLINTNEXTLINE(bugprone-*)", "// NOLINTNEXTLINE(*)", "nolint"},
		{"// eslint-disable-next-line @a/no-any", "// eslint-disable-next-line -- why", "eslint-disable"},
		{"/* oxlint-disable no-console */", "/* oxlint-disable */", "oxlint-disable"},
		{"// biome-ignore lint/style/noVar: why", "// biome-ignore lint/style: why", "biome-ignore"},
		{"# rubocop:disable Style/For", "# rubocop:disable all", "rubocop-disable"},
		{"# shellcheck disable=SC2086", "# shellcheck disable=all", "shellcheck-disable"},
		{"# hadolint ignore=DL3008", "# hadolint ignore=", "hadolint-ignore"},
		{"# trivy:ignore:AVD-AWS-0089", "# trivy:ignore:*", "trivy-ignore"},
		{"// ast-grep-ignore: no-alert", "// ast-grep-ignore", "ast-grep-ignore"},
		{"// lensreview-ignore: js-eval", "// lensreview-ignore", "lensreview-ignore"},
		{"# nosec hardcoded_password_string", "# nosec because", "nosec"},
		{"// NOLINT(*-magic-numbers)", "//nolint:errcheck,all", "nolint"},
		{"//nolint:errcheck,all-caps", "//nolint:errcheck, gosec, all // why", "nolint"},
	} {
		checkExamples(t, "suppression", []example{{"a.py", "a " + tt.named + "\nb " + tt.blanket, "2:" + tt.rule}})
	}
	checkExamples(t, "suppression", []example{
		{"a.js", "/* eslint-disable\n  no-console,\n  no-alert */\n/* eslint-disable\n*/", "4:eslint-disable"},
	})
}

func TestASuppressionThatWasThereBeforeIsLeftAlone(t *testing.T) {
	for _, tt := range []struct{ name, diff, want string }{
		{"respaced and explained", edit("a.py", "-a() #NOQA", "+a()  # noqa  # why"), "1:dropped"},
		{"widened to every rule", edit("a.py", "-a()  # noqa: E501", "+a()  # noqa"), "1:noqa"},
		{"widened to the file", edit("a.js", "-// eslint-disable-line", "+// eslint-disable"), "1:eslint-disable"},
		{"moved to another file", edit("a.py", "-a()  # noqa", " z") + edit("b.py", "+  a()  # noqa"), "1:dropped"},
		{"moved with its line", edit("a.ts", "-// @ts-ignore", "-a()", " z") + edit("b.ts", "+// @ts-ignore", "+a()"),
			"1:dropped"},
		{"put on other code", edit("a.ts", "-// @ts-ignore", "-a()", " z") + edit("b.ts", "+// @ts-ignore", "+b()"),
			"1:ts-ignore"},
	} {
		if got := summary(resultOf(t, "suppression", input(t, tt.diff))); got != tt.want {
			t.Errorf("%s: got %q, want %q", tt.name, got, tt.want)
		}
	}
}

func TestScannerConfig(t *testing.T) {
	checkExamples(t, "scanner-config", []example{
		{".gitleaksignore", "a\nb", "1:gitleaks"},
		{"svc/.Hadolint.yaml", "a", "1:hadolint"},
		{".lensreview/lenses/x/SKILL.md", "a", "1:lensreview"},
		{"docs/trivy.md", "a", ""},
	})
	for diff, want := range map[string]string{
		"--- a/trivy.yaml\n+++ /dev/null\n@@ -1 +0,0 @@\n-a\n":                                          "1:trivy",
		"diff --git a/trivy.yaml b/old\nsimilarity index 100%\nrename from trivy.yaml\nrename to old\n": "0:trivy",
	} {
		if got := summary(resultOf(t, "scanner-config", input(t, diff))); got != want {
			t.Errorf("%q gives %q, want %q", diff, got, want)
		}
	}
}
