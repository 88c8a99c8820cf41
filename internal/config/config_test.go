package config

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/lensreview/lensreview/internal/base/hint"
	"github.com/lensreview/lensreview/internal/git/capture"
	"github.com/lensreview/lensreview/internal/git/gittest"
	"github.com/lensreview/lensreview/review"
)

func write(t *testing.T, name, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

func commit(t *testing.T, r *gittest.Repo, files map[string]string) string {
	t.Helper()
	for name, text := range files {
		write(t, filepath.Join(r.Dir, name), text)
	}
	r.Git("add", "-A")
	r.Git("commit", "-qm", "Work")
	return strings.TrimSpace(r.Git("rev-parse", "HEAD"))
}

func teamOf(t *testing.T, r *gittest.Repo, load func(*capture.Repo) (Team, error)) (Team, error) {
	t.Helper()
	repo, err := capture.Open(r.Dir)
	if err != nil {
		t.Fatal(err)
	}
	return load(repo)
}

func skillText(description string) string {
	return "---\nname: any\ndescription: " + description + "\n---\nRead with care.\n"
}

func TestEveryKey(t *testing.T) {
	const policy = `required: tests, api
models: {router: 2}
Depth: Quick
checks: {lint: {command: make lint}}
checks-only: yes
scanners: {trivy: {min_severity: low}, osv-scanner: off}
warm_files: main.go

exclude: ["gen/**"]
min_confidence: 0
always_block: []
never_block: [slop]
fail_on: medium
signers: ['a@example.com']
`
	r := gittest.New(t)
	for _, text := range []string{policy, "\ufeff" + strings.ReplaceAll(policy, "\n", "\r\n")} {
		commit(t, r, map[string]string{PolicyPath: text})
		got, err := teamOf(t, r, LoadTeam)
		want := got
		want.Policy = review.Policy{
			Blob: strings.TrimSpace(r.Git("rev-parse", "HEAD:"+PolicyPath)), Required: []string{
				"tests", "api",
			}, Checks: got.Policy.Checks, ChecksOnly: true, NeverBlock: []string{"slop"},
			FirmConfidence: true,
		}
		want.Rungs = map[string]int{"router": 2}
		want.Depth = review.DepthQuick
		want.FailOn = review.Medium
		want.Checks = []CheckCommand{{"lint", "make lint"}}
		want.Signers = []string{"a@example.com"}
		want.Scanners = map[string]Scanner{"trivy": {On: true, MinSeverity: review.Low}, "osv-scanner": {}}
		want.WarmFiles = []string{"main.go"}
		want.Exclude = []string{"gen/**"}
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("error %v; settings %v; policy %+v", err, got.Settings, got.Policy)
		}
	}
}

func TestFaults(t *testing.T) {
	r := gittest.New(t)
	for text, want := range map[string]string{
		"\nfailon: HIGH":                          `:2: unknown key "failon" (the nearest valid key is "fail_on")`,
		"key_env: HOME":                           `:1: unknown key "key_env"`,
		"provider: openai":                        `:1: unknown key "provider"`,
		"models:\n  router: some-model":           ":2: models.router is not a rung",
		"exclude:\n  - ok\n  - 'a[b'":             `:3: exclude: "a[b" is not a glob`,
		"exclude:\n  - *.go":                      ":2: *.go is read as an alias",
		"checks_only: perhaps":                    ":1: checks_only takes true or false",
		"min_confidence: 60":                      ":1: min_confidence takes a number from 0 to 1",
		"required: {a: b}":                        ":1: required takes a list",
		"depth: full\nDEPTH: quick":               ":2: depth is set twice",
		"depth: full\n---\ndepth: quick":          ":3: a second document",
		"lenses:\n  Security: {skill: x}":         `:2: the name "Security" belongs to a built-in`,
		"lenses:\n  a: {skill: x, headers: b}":    `:2: unknown key "headers"`,
		"lenses:\n  a: {applies_to: b}":           `:2: the lens "a" names no skill`,
		"extends: github:a/b/c@main":              `:1: "github:a/b/c@main" is not pinned`,
		"# " + strings.Repeat("long ", 1<<20/5+1): ": the file is over the limit of 1 MB",
	} {
		write(t, filepath.Join(r.Dir, PolicyPath), text)
		team, err := teamOf(t, r, LoadWorkingTeam)
		if err == nil || !strings.HasPrefix(err.Error(), PolicyPath+want) || hint.Of(err) == "" || team.Broken == nil {
			t.Errorf("%.40q: error = %v, hint %q; want %s", text, err, hint.Of(err), want)
		}
	}
}

func TestAMisspeltLensIsNamed(t *testing.T) {
	r := gittest.New(t)
	commit(t, r, map[string]string{
		PolicyPath: "models: {routr: 2, verifier: 2, a: 1}\nnever_block: [Slop, slop, a, checks/rules]\n" +
			"lenses: {a: ./a}\n",
	})
	team, err := teamOf(t, r, LoadTeam)
	if w := team.Warnings; err != nil || len(w) != 2 || !strings.Contains(w[0],
		`config.yml:1: no lens is named "routr"`) || !strings.Contains(w[1], `:2: no lens is named "Slop"`) {
		t.Errorf("warnings %q, error %v", w, err)
	}
}

func TestPacks(t *testing.T) {
	pack := gittest.New(t)
	sha := commit(t, pack, map[string]string{
		"go/config.yml":        "depth: quick\nfail_on: low\n",
		"go/lenses.yml":        "lenses: {a: lenses/a, b: lenses/a}\n",
		"go/lenses/a/SKILL.md": skillText("from the pack"),
		"go/rules/x.yml":       "id: x\n",
	})
	commit(t, pack, map[string]string{"go/lenses/a/SKILL.md": skillText("moved on")})
	hub := gittest.TempDir(t)
	pack.Git("clone", "-q", "--bare", ".", filepath.Join(hub, "acme", "rules.git"))

	r := gittest.New(t)
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	r.Git("config", "--global", "url.file://"+filepath.ToSlash(hub)+"/.insteadOf", "https://github.com/")
	commit(t, r, map[string]string{
		PolicyPath: "extends: github:acme/rules/go@" + sha +
			"\nfail_on: medium\nlenses:\n  b: ./own\n  c: github:acme/rules/go/lenses/a@" + sha,
		"own/SKILL.md": skillText("our own"),
	})
	for _, when := range []string{"fetched", "cached"} {
		team, err := teamOf(t, r, LoadTeam)
		if err != nil {
			t.Fatalf("%s: %v", when, err)
		}
		var got []string
		for _, c := range team.Custom {
			got = append(got, c.Name+" "+c.Lens.Description)
		}
		rule, _ := team.Folders[0].Read("rules/x.yml")
		if team.Depth != review.DepthQuick || team.FailOn != review.Medium || string(rule) != "id: x\n" ||
			!slices.Equal(got, []string{"a from the pack", "b our own", "c from the pack"}) {
			t.Errorf("%s: depth %s, fail_on %s, rule %q, lenses %q", when, team.Depth, team.FailOn, rule, got)
		}
		if err := os.RemoveAll(hub); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	if _, err := teamOf(t, r, LoadTeam); err == nil ||
		!strings.Contains(err.Error(), "config.yml:1: cannot fetch github:acme/rules") {
		t.Errorf("with the pack out of reach: %v", err)
	}
}

func TestAPreviewTakesNoIgnoredFile(t *testing.T) {
	r := gittest.New(t)
	commit(t, r, map[string]string{
		".gitignore": "CLAUDE.md\nscratch/\n", "CLAUDE.md": "mine", "AGENTS.md": "ours", PolicyPath: "lenses: {a: ./a}",
		"a/SKILL.md": skillText("a"), "a/guide.md": "ours", "a/scratch/notes.md": "mine",
	})
	team, err := teamOf(t, r, LoadWorkingTeam)
	rules := team.HouseRules([]string{"a.go"}, unmasked)
	if err != nil || len(rules) != 1 || rules[0].Text != "ours" ||
		!slices.Equal(team.Custom[0].Lens.References, []string{"guide.md"}) {
		t.Errorf("house rules %v, lenses %+v, error %v", rules, team.Custom, err)
	}
}

func TestAPreviewTakesNoTestCommand(t *testing.T) {
	r := gittest.New(t)
	commit(t, r, map[string]string{PolicyPath: "test_commands: {go: ./run}"})
	if team, err := teamOf(t, r, LoadWorkingTeam); err != nil || len(team.TestCommands) > 0 {
		t.Errorf("commands %v, error %v", team.TestCommands, err)
	}
}

func TestRegisterOnlyAddsLines(t *testing.T) {
	const entry = "  a:\n    skill: x/a\n    applies_to: ['*.go']\n"
	for before, after := range map[string]string{
		"":                    "lenses:\n" + entry,
		"# ours":              "# ours\nlenses:\n" + entry,
		"lenses: {} # none\n": "lenses: # none\n" + entry,
		"lenses:\n  # why\n  b: y # because\n\n# next\ndepth: full\n": "lenses:\n  # why\n  b: y # because\n" + entry +
			"\n# next\ndepth: full\n",
		"lenses:\r\n  b: y\r\n": strings.ReplaceAll("lenses:\n  b: y\n"+entry, "\n", "\r\n"),
		"lenses: {b: y}\n":      "lenses: {b: y}\n",
	} {
		name := filepath.Join(t.TempDir(), lensesFile)
		write(t, name, before)
		err := Register(name, Entry{Name: "a", Ref: "x/a", AppliesTo: []string{"*.go"}})
		refused := err != nil && strings.Contains(err.Error(), "no safe place to add the lens")
		if got, _ := os.ReadFile(name); string(got) != after || before == after && !refused ||
			before != after && err != nil {
			t.Errorf("%q became %q, %v", before, got, err)
		}
	}
}

func TestUser(t *testing.T) {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	write(t, UserFile(), "# mine\nmodel: a, b\nguard: off\nonline: true\nkeys: {accept: ','}\n")
	if u, err := LoadUser(); err != nil || !slices.Equal(u.Ladder, Names{"a", "b"}) || u.Guard != GuardOff ||
		!u.Online || u.Keys["accept"][0] != "," {
		t.Errorf("user = %+v, %v", u, err)
	}
	if err := SaveChoice(Choice{Provider: "ollama", Ladder: Names{"c"}}); err != nil {
		t.Fatal(err)
	}
	if u, err := LoadUser(); err != nil || !slices.Equal(u.Ladder, Names{"c"}) || u.Guard != GuardOff {
		t.Errorf("after saving, user = %+v, %v", u, err)
	}
}
