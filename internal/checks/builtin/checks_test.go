package builtin

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/lensreview/lensreview/diffparse"
	"github.com/lensreview/lensreview/internal/config"
	"github.com/lensreview/lensreview/internal/secret"
	"github.com/lensreview/lensreview/review"
)

var (
	token      = "ghp" + "_" + strings.Repeat("a1B2c3", 6)
	otherToken = "gho" + "_" + strings.Repeat("d4E5f6", 6)
	ignore     = " // " + ignoreDirective + ": "
)

// edit is the diff of a file's first lines, which carry their markers.
func edit(path string, lines ...string) string {
	text := "\n" + strings.Join(lines, "\n")
	before := len(lines) - strings.Count(text, "\n+")
	after := len(lines) - strings.Count(text, "\n-")
	return fmt.Sprintf("--- a/%s\n+++ b/%s\n@@ -%d,%d +%d,%d @@%s\n", path, path, min(1, before), before,
		min(1, after), after, text)
}

// added is the diff that adds text to an empty file.
func added(path, text string) string {
	return edit(path, strings.Split("+"+strings.ReplaceAll(text, "\n", "\n+"), "\n")...)
}

func parse(t testing.TB, text string) *diffparse.Diff {
	t.Helper()
	diff, err := diffparse.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return diff
}

func input(t testing.TB, diff string) Input {
	return Input{Change: review.Change{Diff: parse(t, diff)}}
}

// masked completes an input whose change is set up.
func masked(in Input) Input {
	in.Masked, in.Masker = secret.RulesOnly().Change(in.Change, nil)
	return in
}

func resultOf(t *testing.T, tool string, in Input) review.CheckResult {
	t.Helper()
	results := Run(t.Context(), masked(in))
	result := results[slices.IndexFunc(results, func(r review.CheckResult) bool { return r.Tool == tool })]
	if result.Status != review.CheckRan {
		t.Fatalf("%s: %s, %s", tool, result.Status, result.Reason)
	}
	return result
}

// summary gives "line:rule" for each finding, then "line:dropped" for each candidate.
func summary(result review.CheckResult) string {
	var parts []string
	for _, f := range result.Findings {
		parts = append(parts, fmt.Sprintf("%d:%s", f.Line, f.Rule))
	}
	for _, c := range result.Dropped {
		parts = append(parts, fmt.Sprintf("%d:%s", c.Line, c.Status))
	}
	return strings.Join(parts, " ")
}

func TestSharedRules(t *testing.T) {
	const hidden = "a\u200bb"
	for _, tt := range []struct{ name, tool, diff, want string }{
		{"an old line", "secrets", edit("a.go", " "+token, "+x"), "1:dropped"},
		{"a removed line", "secrets", edit("a.go", "-"+token, "+x"), ""},
		{"gitleaks' own comment", "secrets", edit("a.go", "+"+token+" // gitleaks"+":allow"), "1:github-pat"},
		{"an old comment above", "secrets", edit("a.go", " "+ignore+"secrets", "+"+token), "2:dropped"},
		{"an old comment naming the rule", "secrets", edit("a.go", " "+ignore+"x, GitHub-PAT because", "+"+token),
			"2:dropped"},
		{"an old comment for another rule", "secrets", edit("a.go", " "+ignore+"unicode", "+"+token), "2:github-pat"},
		{"an old comment further up", "secrets", edit("a.go", " "+ignore+"secrets", " x", "+"+token), "3:github-pat"},
		{"a new comment above a blocking rule", "secrets", edit("a.go", "+"+ignore+"secrets", "+"+token),
			"2:github-pat"},
		{"a new comment beside a blocking rule", "secrets", edit("a.go", "+"+token+ignore+"secrets"), "1:github-pat"},
		{"a new comment beside another rule", "unicode", edit("a.go", "+"+hidden+ignore+"unicode"), "1:dropped"},
		{"a string is no comment", "unicode", edit("a.go", "+"+hidden+`"`+ignore+`unicode "`), "1:invisible"},
		{"an edit to a silenced line", "suppression", edit("a.py", "-a()  # noqa", "+b()  # noqa", "+c()  # noqa"),
			"2:noqa 1:dropped"},
	} {
		if got := summary(resultOf(t, tt.tool, input(t, tt.diff))); got != tt.want {
			t.Errorf("%s: got %q, want %q", tt.name, got, tt.want)
		}
	}
}

func TestAllReadsWholeFiles(t *testing.T) {
	in := input(t, edit("a.go", "+x"))
	in.Change.Read = func(string) (string, bool) { return "x\r\n\r\nt := " + token + "\r\n", true }
	if got := summary(resultOf(t, "secrets", in)); got != "" {
		t.Errorf("without All: %s", got)
	}
	in.All = true
	if got := resultOf(t, "secrets", in); summary(got) != "3:github-pat" ||
		!strings.HasPrefix(got.Findings[0].Quote, "t := [REDACTED") {
		t.Errorf("with All: %+v", got)
	}
}

func TestSecretsInEarlierCommits(t *testing.T) {
	in := input(t, added("a.go", "x\n"+token))
	in.Commits = []Commit{
		{"aaaaaaaaaaaa", parse(t, added("a.go", token+"\n"+otherToken))},
		{"bbbbbbbbbbbb", parse(t, edit("a.go", "-"+otherToken)+added("b.go", otherToken))},
	}
	got := resultOf(t, "secrets", in)
	if summary(got) != "2:github-pat 2:github-oauth" || got.Findings[0].Commit != "" ||
		got.Findings[1].Commit != "aaaaaaaaaaaa" {
		t.Fatalf("want each secret once, the deleted one in its first commit: %+v", got)
	}
	if f := got.Findings[1]; !f.Blocking || f.Severity != review.High || f.Category != "secrets" {
		t.Errorf("finding = %+v", f)
	}
}

func TestNoFindingHoldsASecret(t *testing.T) {
	long := strings.Repeat("f(x);", 5000)
	in := input(t, added(".env", "HOST=inner T="+token+" # noqa")+added("a.js",
		long+token+";\u200b"+long)+edit(".gitleaksignore", "-"+token))
	in.Change.Excluded = []review.Exclusion{{Path: ".env", Reason: "credentials"}}
	count := 0
	for _, result := range Run(t.Context(), masked(in)) {
		for _, f := range result.Findings {
			count++
			if text := fmt.Sprint(f); strings.Contains(text, token[:8]) || strings.Contains(text, "inner") ||
				!strings.Contains(f.Quote, "[REDACTED") || len(f.Quote) > 300 {
				t.Errorf("%s: %+v", result.Tool, f)
			}
		}
	}
	if count != 5 {
		t.Errorf("%d findings, want 5", count)
	}
}

// A dismissal hangs on the quote, so it must not pass from a fake key to a real one.
func TestQuotesTellSecretsApart(t *testing.T) {
	key := func(body string) string { return "-----BEGIN " + "PRIVATE KEY-----\n" + strings.Repeat(body, 12) }
	for _, path := range []string{"a.go", ".env"} {
		quotes := map[string]bool{}
		for _, text := range []string{token, otherToken, key("aB1c"), key("dE2f")} {
			quotes[resultOf(t, "secrets", input(t, added(path, text))).Findings[0].Quote] = true
		}
		if len(quotes) != 4 {
			t.Errorf("%s: quotes = %v", path, quotes)
		}
	}
}

func TestACheckThatDoesNotFinishIsNotClean(t *testing.T) {
	in := input(t, added("a.go", token))
	results := runAll(t.Context(),
		append(builtins()[:1], check{name: "broken", find: func(*file) []hit { panic("oops") }}), masked(in))
	if results[0].Status != review.CheckRan || results[1].Status != review.CheckFailed ||
		!strings.Contains(results[1].Reason, "oops") {
		t.Errorf("results = %+v", results)
	}
	late, cancel := context.WithTimeout(t.Context(), 0)
	defer cancel()
	if got := Run(late, in)[0]; got.Status != review.CheckExpired {
		t.Errorf("past the deadline: %+v", got)
	}
}

func BenchmarkBuiltin(b *testing.B) {
	text := strings.Repeat("if value, err := lookup(ctx, key); err != nil { // the token may be stale\n", 100)
	for _, files := range []int{20, 200} {
		var diff strings.Builder
		for i := range files {
			diff.WriteString(added(fmt.Sprint(i, ".go"), text))
		}
		in := input(b, diff.String())
		b.Run(fmt.Sprint(files, "files"), func(b *testing.B) {
			for b.Loop() {
				Run(b.Context(), in)
			}
		})
	}
}

func TestOnlyAKnownFormatOrARandomValueBlocks(t *testing.T) {
	const random = "vT7qZ2" + "mK9xLw4Rb8Hn"
	for _, tt := range []struct {
		line     string
		severity review.Severity
		blocking bool
	}{
		{token, review.High, true},
		{`api_key = "` + random + `"`, review.High, true},
		{`url = "postgres://shop:` + random + `@db/shop"`, review.High, true},
		{`"key": "ctrl+shift+numpad0"`, review.Low, false},
		{`url = "postgres://shop:` + `sunshine1@db/shop"`, review.Low, false},
	} {
		found := resultOf(t, "secrets", input(t, added("a.py", tt.line))).Findings
		if len(found) != 1 || found[0].Severity != tt.severity || found[0].Blocking != tt.blocking {
			t.Errorf("%s: found %+v, want one %s with blocking %v", tt.line, found, tt.severity, tt.blocking)
		}
	}
}

func TestThePolicyKnowsEveryBuiltinName(t *testing.T) {
	var names []string
	for _, c := range builtins() {
		names = append(names, c.name)
	}
	names = append(names, rulesTool)
	if !slices.Equal(names, config.BuiltinChecks) {
		t.Errorf("the checks are %v, and the policy reserves %v", names, config.BuiltinChecks)
	}
}
