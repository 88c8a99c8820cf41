package config

import (
	"encoding/json"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"

	"github.com/lensreview/lensreview/internal/base/hint"
	"github.com/lensreview/lensreview/internal/base/schematest"
)

func contents(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func schemaOf(t *testing.T, kind string) string {
	return contents(t, "../../docs/"+kind+".schema.json")
}

// loaded returns what the loader makes of a policy or a user's file.
func loaded(kind, text string) (Settings, error) {
	if kind == "policy" {
		team, err := readPolicy(text)
		return team.Settings, err
	}
	user, err := readUser(text)
	return user.Settings, err
}

func validate(t *testing.T, kind, text string) error {
	t.Helper()
	data, err := yaml.YAMLToJSON([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return schematest.MustCompile(schemaOf(t, kind))(data)
}

type shape struct{ Properties, Definitions map[string]shape }

func shapeOf(t *testing.T, kind string) (s shape) {
	if err := json.Unmarshal([]byte(schemaOf(t, kind)), &s); err != nil {
		t.Fatal(err)
	}
	return s
}

func TestFilesOfFormat1UseEveryKeyAndPassBothLoaderAndSchema(t *testing.T) {
	for _, kind := range []string{"policy", "user"} {
		text := contents(t, "testdata/format1/"+kind+".yml")
		settings, err := loaded(kind, text)
		if wrong := validate(t, kind, text); err != nil || wrong != nil {
			t.Errorf("%s: the loader says %v, and the schema %v", kind, err, wrong)
		}
		for key := range shapeOf(t, kind).Properties {
			read := slices.ContainsFunc(settings, func(s Setting) bool {
				return s.Source != "default" && strings.HasPrefix(s.Key+".", key+".")
			})
			if !read && key != "ladder" {
				t.Errorf("%s: %s was not read", kind, key)
			}
		}
	}
}

// A table of settings is one whose first column is headed "key".
func TestTheManualsTablesOfSettingsHaveTheLoadersKeysAndDefaults(t *testing.T) {
	page := contents(t, "../../docs/configuration.md")
	tables := regexp.MustCompile(`(?m)^\| key \|.*\n(\|.*\n)+`).FindAllString(page, -1)
	rows := map[string]string{}
	for row := range strings.Lines(strings.Join(tables, "")) {
		for _, m := range regexp.MustCompile("`(\\w+)`").FindAllStringSubmatch(strings.Split(row, "|")[1], -1) {
			rows[m[1]] += row
		}
	}
	keys := shapeOf(t, "policy").Properties
	maps.Copy(keys, shapeOf(t, "user").Properties)
	if got, want := slices.Sorted(maps.Keys(rows)), slices.Sorted(maps.Keys(keys)); !slices.Equal(got, want) {
		t.Errorf("the tables have %v, and the loaders %v", got, want)
	}
	for _, s := range slices.Concat(DefaultTeam().Settings, defaultUser().Settings) {
		for value := range strings.SplitSeq(strings.Trim(s.Value, "[]"), ", ") {
			if value != "" && !strings.Contains(rows[s.Key], "`"+value+"`") {
				t.Errorf("the row of %s lacks its default, %s", s.Key, value)
			}
		}
	}
}

// The loader lists its keys wherever it meets one that it does not know.
func TestTheSchemasHaveTheLoadersKeysAtEveryLevel(t *testing.T) {
	policy, user := shapeOf(t, "policy"), shapeOf(t, "user")
	for _, tt := range []struct {
		kind, text string
		shape      shape
	}{
		{"policy", "zz: 1", policy},
		{"policy", "lenses: {a: {skill: a, zz: 1}}", policy.Definitions["lens"]},
		{"policy", "checks: {a: {command: a, zz: 1}}", policy.Definitions["check"]},
		{"policy", "scanners: {zz: on}", policy.Properties["scanners"]},
		{"policy", "scanners: {trivy: {zz: 1}}", policy.Definitions["scanner"]},
		{"user", "zz: 1", user},
		{"user", "lenses: {a: {skill: a, zz: 1}}", user.Definitions["lens"]},
		{"user", "forges: {a: {kind: gitea, zz: 1}}", user.Definitions["forge"]},
		{"user", "prices: {a: {zz: 1}}", user.Definitions["price"]},
		{"user", "language_servers: {a: {command: a, zz: 1}}", user.Definitions["server"]},
	} {
		_, err := loaded(tt.kind, tt.text)
		want := "the keys here are " + strings.Join(slices.Sorted(maps.Keys(tt.shape.Properties)), ", ") + ";"
		if !strings.HasPrefix(hint.Of(err), want) || validate(t, tt.kind, tt.text) == nil {
			t.Errorf("%s %q: the loader says %q; the schema lets it pass, or says %q", tt.kind, tt.text, hint.Of(err),
				want)
		}
	}
}

func TestLoaderAndSchemaRefuseTheSameValues(t *testing.T) {
	for _, tt := range []struct{ kind, text, wantErr string }{
		{"policy", "depth: deep", "depth takes one of standard, full, quick"},
		{"policy", "min_confidence: 2", "min_confidence takes a number from 0 to 1"},
		{"policy", "fail_on: grave", `"grave"`},
		{"policy", "models: {a: 0}", "models.a is not a rung"},
		{"policy", "checks: {a: {}}", "the check a has no command"},
		{"policy", "checks_only: 1", "checks_only takes true or false"},
		{"policy", "lenses: {a: {applies_to: b}}", `the lens "a" names no skill`},
		{"policy", "scanners: {trivy: {min_severity: 3}}", "min_severity: "},
		{"policy", "required: {a: b}", "required takes a list"},
		{"user", "guard: maybe", "guard takes one of block, warn, off"},
		{"user", "model: a\nladder: b", "model and ladder are two names for one setting"},
		{"user", "prices: {a: {input: -1}}", "input takes a number from 0"},
		{"user", "language_servers: {a: on}", "a takes one of off, false"},
		{"user", "forges: {a: bitbucket}", "a takes one of github, gitlab, gitea, forgejo"},
		{"user", "forges: {a: {url: 'https://a'}}", "the forge a has no kind"},
		{"user", "forges: {a: {kind: gitea, url: a}}", "url must start with https://"},
		{"user", "forges: {a: {kind: gitea, token_env: $TOKEN}}", "token_env must be the name of a variable"},
		{"user", "online: [true]", "online takes true or false"},
	} {
		if _, err := loaded(tt.kind, tt.text); err == nil || !strings.Contains(err.Error(), tt.wantErr) {
			t.Errorf("%s %q: the loader says %v, want %q", tt.kind, tt.text, err, tt.wantErr)
		}
		if validate(t, tt.kind, tt.text) == nil {
			t.Errorf("%s %q passes the schema", tt.kind, tt.text)
		}
	}
}
