package e2e

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"

	"github.com/lensreview/lensreview/internal/config"
	"github.com/lensreview/lensreview/internal/config/folder"
	"github.com/lensreview/lensreview/internal/eval"
	"github.com/lensreview/lensreview/internal/git/capture"
	"github.com/lensreview/lensreview/internal/git/gittest"
	"github.com/lensreview/lensreview/review"
)

// exampleKinds says which loader reads a yaml or markdown block of the manual: that of the first pattern which the
// block matches. A first line such as "# .lensreview/config.yml" names its file. Otherwise its keys tell.
var exampleKinds = []struct {
	language, pattern string
	load              func(t *testing.T, text string) error
}{
	{"markdown", `\A---\n`, loadSkill},
	{"markdown", ``, nil},
	{"yaml", `\A# \S*\.lensreview/rules/`, loadRule},
	{"yaml", `\A# \S*\.lensreview/lenses\.yml`, teamFile("lenses.yml")},
	{"yaml", `\A# \S*\.lensreview/config\.yml`, teamFile("config.yml")},
	{"yaml", `\A# \S*/lensreview/\w+\.yml`, loadUserFile},
	{"yaml", `(?m)^[ -]*(runs-on|uses|script|repos|pre-commit):`, parseOthers},
	{"yaml", `(?m)^notes:`, teamFile("notes.yml")},
	{"yaml", `(?m)^[ -]*query:`, loadRule},
	{"yaml", `(?m)^(bugs|after|commit):`, loadCase},
	{"yaml", ``, loadEitherConfig},
}

func TestTheManualsExamplesLoad(t *testing.T) {
	block := regexp.MustCompile("(?ms)^( *)```(ya?ml|markdown|md)\n(.*?)^ *```$")
	loaded := 0
	for name, page := range manual(t) {
		for _, at := range block.FindAllStringSubmatchIndex(page, -1) {
			language := strings.NewReplacer("yml", "yaml", "md", "markdown").Replace(page[at[4]:at[5]])
			text := regexp.MustCompile("(?m)^"+page[at[2]:at[3]]).ReplaceAllString(page[at[6]:at[7]], "")
			for _, kind := range exampleKinds {
				if kind.language != language || !regexp.MustCompile(kind.pattern).MatchString(text) {
					continue
				}
				if kind.load != nil {
					loaded++
					t.Run(fmt.Sprint(name, ":", 1+strings.Count(page[:at[0]], "\n")), func(t *testing.T) {
						if err := kind.load(t, text); err != nil {
							t.Errorf("%v, in:\n%s", err, text)
						}
					})
				}
				break
			}
		}
	}
	if loaded < 15 {
		t.Errorf("only %d examples were found", loaded)
	}
}

func loadEitherConfig(t *testing.T, text string) error {
	asUsers := loadUserFile(t, text)
	if asUsers == nil {
		return nil
	}
	if asPolicy := teamFile("config.yml")(t, text); asPolicy != nil {
		return fmt.Errorf("as your own file: %w; as the policy: %w", asUsers, asPolicy)
	}
	return nil
}

// loadUserFile leaves the names under keys to a test of package ui.
func loadUserFile(t *testing.T, text string) error {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	name := config.UserFile()
	if err := errors.Join(os.Mkdir(filepath.Dir(name), 0o777), os.WriteFile(name, []byte(text), 0o666)); err != nil {
		t.Fatal(err)
	}
	_, err := config.LoadUser()
	return err
}

// teamFile returns the loader of a file in the policy folder. It makes the skills that the file names, and only
// checks the form of its packs, which would be fetched.
func teamFile(name string) func(*testing.T, string) error {
	return func(t *testing.T, text string) error {
		for _, pin := range found(`(github:[^\s'"\],}]+)`, text) {
			if _, err := folder.ParsePin(pin); err != nil {
				return err
			}
		}
		text = regexp.MustCompile(`(?m)^extends:.*\n( *-.*\n)*`).ReplaceAllString(text, "")
		text = regexp.MustCompile(`github:[^\s'"\],}]+`).ReplaceAllString(text, "pinned")
		repo := gittest.New(t)
		for _, skill := range found(`skill: ['"]?([\w./-]+)`, text) {
			if !strings.Contains(skill, "/") {
				skill = ".claude/skills/" + skill
			}
			repo.Write(path.Join(strings.TrimSuffix(skill, "SKILL.md"), "SKILL.md"),
				"---\nname: "+path.Base(skill)+"\ndescription: Ours\n---\nKeep it simple.\n")
		}
		repo.Write(".lensreview/"+name, text)
		return loadTeam(t, repo)
	}
}

func loadSkill(t *testing.T, text string) error {
	repo := gittest.New(t)
	repo.Write(".lensreview/lenses/ours/SKILL.md", text)
	repo.Write(".lensreview/lenses.yml", "lenses: {ours: {skill: .lensreview/lenses/ours}}\n")
	return loadTeam(t, repo)
}

// loadTeam takes a warning, or a lens that cannot run, for an error.
func loadTeam(t *testing.T, repo *gittest.Repo) error {
	repo.Commit("Add the policy")
	opened, err := capture.Open(repo.Dir)
	if err != nil {
		t.Fatal(err)
	}
	team, err := config.LoadWorkingTeam(opened)
	for _, warning := range team.Warnings {
		err = errors.Join(err, errors.New(warning))
	}
	for _, lens := range team.Lenses {
		if lens.Problem != "" {
			err = errors.Join(err, errors.New(lens.Problem))
		}
	}
	return err
}

// loadRule runs the rule on a file of each of some languages, since a query is compiled only when it is needed.
func loadRule(t *testing.T, text string) error {
	repo := gittest.New(t)
	repo.Write(".lensreview/rules/example.yml", text)
	repo.Commit("Add a rule")
	for _, extension := range strings.Fields("go py js ts rs rb java") {
		repo.Write("a."+extension, "x\n")
	}
	for _, check := range recordOf(t, program(repo, "check", "--format", "json")).Checks {
		if check.Status == review.CheckFailed {
			return errors.New(check.Reason)
		}
	}
	return nil
}

// loadCase stands a repository of its own in for the one that a case names.
func loadCase(t *testing.T, text string) error {
	repo := gittest.New(t)
	repo.Commit("Start")
	repo.Commit("Go on")
	text = regexp.MustCompile(`(?m)^repository: .*`).ReplaceAllString(text, "repository: ..")
	repo.Write("cases/example.yml", regexp.MustCompile(`(?m)^commit: .*`).ReplaceAllString(text, "commit: HEAD"))
	_, err := eval.Load(repo.Path("cases"))
	return err
}

// parseOthers reads another program's file as YAML. An integration test gives whole workflows to actionlint.
func parseOthers(_ *testing.T, text string) error { return yaml.Unmarshal([]byte(text), new(any)) }
