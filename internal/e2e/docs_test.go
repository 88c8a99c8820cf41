package e2e

import (
	"cmp"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/lensreview/lensreview/internal/cli"
	"github.com/lensreview/lensreview/internal/forge/forgetest"
	"github.com/lensreview/lensreview/internal/git/gittest"
	"github.com/lensreview/lensreview/internal/model/modeltest"
)

// manual returns the text of the README and of each page, by its file.
func manual(t *testing.T) map[string]string {
	project := os.DirFS(root)
	names, _ := fs.Glob(project, "docs/*.md")
	pages := map[string]string{}
	for _, name := range append(names, "README.md") {
		text, err := fs.ReadFile(project, name)
		if err != nil {
			t.Fatal(err)
		}
		pages[name] = string(text)
	}
	return pages
}

// found returns the first group of each match.
func found(pattern, text string) (groups []string) {
	for _, m := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		groups = append(groups, m[1])
	}
	return groups
}

// shellLines returns the commands in a page's sh blocks that start with one of some programs.
func shellLines(page, programs string) []string {
	return found(`(?m)^((?:\w+=\S+ )*(?:`+programs+`)\b.*?)(?: +#.*)?$`,
		strings.Join(found("(?s)```sh\n(.*?)```", page), ""))
}

// The lines that start with go are run by TestIntegrationInstall. The tutorial has a test of its own.
func TestTheManualsCommandsRun(t *testing.T) {
	ran := 0
	for name, page := range manual(t) {
		if name == "docs/tutorial.md" {
			continue
		}
		lines := shellLines(page, "lensreview|git")
		if ran += len(lines); len(lines) == 0 {
			continue
		}
		t.Run(name, func(t *testing.T) {
			repo, standIns := readersRepository(t)
			for _, line := range lines {
				cmd := exec.Command("sh", "-c", standIns.Replace(line))
				cmd.Dir = repo.Dir
				out, _ := cmd.CombinedOutput()
				want := 0
				if strings.Contains(line, "--records") { // the page says to review the cases first
					want = 3
				}
				if code := cmd.ProcessState.ExitCode(); code != want {
					t.Fatalf("%s: exit %d\n%s", line, code, out)
				}
			}
		})
	}
	if ran < 15 {
		t.Errorf("only %d commands were found", ran)
	}
}

// readersRepository returns a pushed branch with a pull request, one finding and a model,
// and what must stand in for the parts of a command that only its reader could supply.
func readersRepository(t *testing.T) (*gittest.Repo, *strings.Replacer) {
	remote := gittest.New(t, "--bare")
	repo := remote.Clone()
	repo.Write(".claude/skills/react-patterns/SKILL.md",
		"---\nname: react-patterns\ndescription: Rendering rules\n---\nKeep keys stable.\n")
	repo.Commit("Start")
	repo.Git("push", "-q", "origin", "HEAD:main")
	repo.Git("switch", "-qc", "feature")
	repo.Write("db/migrate/1.sql", "DROP TABLE carts;\n")
	repo.Commit("Drop the carts")
	repo.Git("push", "-qu", "origin", "feature", "feature:refs/pull/7/head")
	repo.Write("shop.py", "total = price()  # noqa\n")
	forgetest.GitHub(t, remote.Dir)

	server := modeltest.New(t,
		modeltest.Script(modeltest.Answer(`{"status":"ok","findings":[],"danger":"LOW","confidence":0.9,"plan":[]}`)))
	programs := t.TempDir()
	claude := "#!/bin/sh\ncat >/dev/null\necho '{\"type\":\"result\",\"structured_output\":" + modeltest.Clean + "}'\n"
	if err := os.WriteFile(filepath.Join(programs, "claude"), []byte(claude), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", programs+string(os.PathListSeparator)+os.Getenv("PATH"))
	t.Setenv("GIT_EDITOR", "echo Work >")
	t.Setenv("LENSREVIEW_BASE_URL", server.URL)
	t.Setenv("LENSREVIEW_MODEL", modeltest.Model)
	return repo, strings.NewReplacer(
		"https://gateway.example/v1", server.URL,
		"lensreview setup", "lensreview setup --base-url "+server.URL+" --model "+modeltest.Model,
		"lensreview --provider claude-cli", "LENSREVIEW_BASE_URL= lensreview --provider claude-cli",
		"f-3fa94c01be77", recordOf(t, program(repo, "check", "--format=json")).Findings[0].ID,
	)
}

// eachCommand visits the program's commands, parents first.
func eachCommand(cmd *cobra.Command, visit func(*cobra.Command)) {
	visit(cmd)
	for _, child := range cmd.Commands() {
		eachCommand(child, visit)
	}
}

func TestTheManualNamesOnlyCommandsAndFlagsThatExist(t *testing.T) {
	root := cli.Commands()
	root.InitDefaultCompletionCmd()
	root.InitDefaultVersionFlag()
	for name, page := range manual(t) {
		for _, use := range slices.Concat(found("`lensreview ([^`]+)`", page),
			found(`(?m)^ +- (?:run: )?lensreview (.+)`, page)) {
			words, commands := strings.Fields(
				strings.NewReplacer(`\|`, "|", "-C change", "", "-C base", "").Replace(use)), []*cobra.Command{root}
			for ; len(words) > 0 && commands[0].HasSubCommands() && words[0][0] >= 'a' &&
				words[0][0] <= 'z'; words = words[1:] {
				parent := commands[0]
				commands = slices.DeleteFunc(slices.Clone(parent.Commands()), func(c *cobra.Command) bool {
					return !slices.Contains(strings.Split(words[0], "|"), c.Name())
				})
				if len(commands) != strings.Count(words[0], "|")+1 {
					t.Fatalf("%s shows lensreview %s, and %s has no %s", name, use, parent.CommandPath(), words[0])
				}
			}
			for _, flag := range found(`--([a-z][a-z-]*)`, use) {
				if commands[0].Flag(flag) == nil {
					t.Errorf("%s shows lensreview %s, which has no --%s", name, use, flag)
				}
			}
		}
	}
}

func TestTheManualNamesEveryFlag(t *testing.T) {
	var all string
	for _, page := range manual(t) {
		all += page
	}
	eachCommand(cli.Commands(), func(cmd *cobra.Command) {
		cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
			if !regexp.MustCompile(`(--` + f.Name + `|\W-` + cmp.Or(f.Shorthand, "-"+f.Name) + `)[^\w-]`).MatchString(
				all) {
				t.Errorf("no page names %s --%s", cmd.CommandPath(), f.Name)
			}
		})
	})
}

// A table of flags is one whose first column is headed "flag".
func TestTheManualsTablesListRealFlagsAndEveryCommand(t *testing.T) {
	root, pages := cli.Commands(), manual(t)
	flags := map[string]bool{}
	eachCommand(root, func(cmd *cobra.Command) {
		cmd.LocalFlags().VisitAll(func(f *pflag.Flag) { flags[f.Name] = true })
		isNamed := regexp.MustCompile("(?m)^\\|.*[` |]" + cmd.Name() + "[` \\\\]").MatchString(pages["docs/cli.md"])
		if cmd.Parent() == root && !isNamed {
			t.Errorf("no table in docs/cli.md has %s", cmd.CommandPath())
		}
	})
	listed := map[string]bool{}
	for name, page := range pages {
		tables := strings.Join(found(`(?m)^\| flag \|.*\n((?:\|.*\n)+)`, page), "")
		for _, flag := range found("`--([a-z-]+)", strings.Join(found(`(?m)^\| (.*?) \|`, tables), " ")) {
			listed[flag] = true
			if !flags[flag] {
				t.Errorf("%s lists --%s, which no command has", name, flag)
			}
		}
	}
	root.LocalNonPersistentFlags().VisitAll(func(f *pflag.Flag) {
		if !listed[f.Name] && f.Name != "mcp" { // which is another name for the command
			t.Errorf("no table of flags has a review's --%s", f.Name)
		}
	})
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	pages := manual(t)
	for name, page := range pages {
		if name != "README.md" && !strings.Contains(pages["README.md"], "]("+name+")") {
			t.Errorf("the README does not list %s", name)
		}
		for _, link := range found(`\]\(([^):\s]+)\)`,
			regexp.MustCompile("(?s)```.*?```|`[^`]*`").ReplaceAllString(page, "")) {
			file, anchor, _ := strings.Cut(link, "#")
			file = filepath.Join(filepath.Dir(name), cmp.Or(file, filepath.Base(name)))
			anchors := found(`(?m)^#+ (.+)`, strings.ToLower(pages[filepath.ToSlash(file)]))
			for i, heading := range anchors {
				anchors[i] = regexp.MustCompile(`[^\w-]`).ReplaceAllString(strings.ReplaceAll(heading, " ", "-"), "")
			}
			if _, err := os.Stat(filepath.Join(root, file)); err != nil ||
				anchor != "" && !slices.Contains(anchors, anchor) {
				t.Errorf("%s links to %s, which is not there", name, link)
			}
		}
	}
}
