package e2e

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/lensreview/lensreview/internal/cli"
	"github.com/lensreview/lensreview/internal/code/syntax"
	"github.com/lensreview/lensreview/internal/model/modeltest"
	"github.com/lensreview/lensreview/review"
)

// module is the import path of the project, and root its folder.
const module, root = "github.com/lensreview/lensreview", "../.."

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"lensreview": func() { os.Exit(cli.Main()) }})
}

// TestScripts runs each story in testdata/script, with a bare environment and a HOME of its own.
func TestScripts(t *testing.T) { runScripts(t, "testdata/script") }

func runScripts(t *testing.T, dir string) {
	testscript.Run(t, testscript.Params{
		Dir: dir, Setup: setUpScript, Cmds: scriptCommands, Condition: condition, RequireExplicitExec: true,
	})
}

// condition knows [parsers], which is false in a build without cgo.
func condition(name string) (bool, error) {
	if name != "parsers" {
		return false, fmt.Errorf("unknown condition %q", name)
	}
	return syntax.Available, nil
}

var scriptCommands = map[string]func(*testscript.TestScript, bool, []string){
	"exits":    cmdExits,
	"repo":     cmdRepo,
	"commit":   cmdCommit,
	"append":   cmdAppend,
	"replace":  cmdReplace,
	"model":    cmdModel,
	"requests": cmdRequests,
	"finding":  cmdFinding,
}

func setUpScript(env *testscript.Env) error {
	home := filepath.Join(env.WorkDir, "home")
	env.Setenv("HOME", home)
	testdata, err := filepath.Abs("testdata")
	if err != nil {
		return err
	}
	env.Setenv("TESTDATA", testdata)
	env.Defer(func() { validateRecords(env) })
	env.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	env.Setenv("GIT_CEILING_DIRECTORIES", filepath.Dir(env.WorkDir))
	env.Setenv("FAKE_KEY", "AKIA"+"Q7W2E5R4T6Y3U2I7")
	if err := os.MkdirAll(home, 0o777); err != nil {
		return err
	}
	const gitconfig = "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n[advice]\n" +
		"detachedHead = false\n"
	return os.WriteFile(filepath.Join(home, ".gitconfig"), []byte(gitconfig), 0o666)
}

// exits CODE PROGRAM ARG... runs a program that must exit with that code.
func cmdExits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	var exit *exec.ExitError
	if err := ts.Exec(args[1], args[2:]...); errors.As(err, &exit) {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// repo makes the current folder a repository whose first commit holds what is there.
func cmdRepo(ts *testscript.TestScript, _ bool, _ []string) {
	ts.Check(ts.Exec("git", "init", "-q"))
	cmdCommit(ts, false, []string{"Start"})
}

// commit MESSAGE commits everything.
func cmdCommit(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(ts.Exec("git", "add", "-A"))
	ts.Check(ts.Exec("git", "commit", "-q", "--allow-empty", "-m", args[0]))
}

// append FILE LINE... adds lines to a file, which need not exist.
func cmdAppend(ts *testscript.TestScript, _ bool, args []string) {
	name := ts.MkAbs(args[0])
	text, _ := os.ReadFile(name)
	ts.Check(os.MkdirAll(filepath.Dir(name), 0o777))
	ts.Check(os.WriteFile(name, append(text, strings.Join(args[1:], "\n")+"\n"...), 0o666))
}

// replace FILE PATTERN NEW replaces every match of a regular expression, of which there must be one at least.
func cmdReplace(ts *testscript.TestScript, _ bool, args []string) {
	text, pattern := ts.ReadFile(args[0]), regexp.MustCompile(args[1])
	if !pattern.MatchString(text) {
		ts.Fatalf("%s has no match for %s", args[0], pattern)
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(pattern.ReplaceAllLiteralString(text, args[2])), 0o666))
}

// finding NAME TEXT sets $NAME to the id of the finding whose title holds TEXT, in the record that was just printed.
func cmdFinding(ts *testscript.TestScript, _ bool, args []string) {
	record, err := review.DecodeRecord([]byte(ts.ReadFile("stdout")))
	ts.Check(err)
	i := slices.IndexFunc(record.Findings, func(f review.Finding) bool { return strings.Contains(f.Title, args[1]) })
	if i < 0 {
		ts.Fatalf("no finding's title holds %q", args[1])
	}
	ts.Setenv(args[0], record.Findings[i].ID)
}

// model starts a scripted model, and chooses it.
//
// A lens, the router or the verifier answers with the file $WORK/answers/NAME.N
// for its Nth request, else with $WORK/answers/NAME. With neither, a lens finds
// nothing, the editor changes nothing and the verifier confirms everything. A file may instead hold "hang",
// "fail STATUS MESSAGE" or "call TOOL ARGUMENTS". In the verifier's, "$ID" stands for each finding's id.
// Every request is appended to $WORK/requests.
func cmdModel(ts *testscript.TestScript, _ bool, _ []string) {
	work := ts.Getenv("WORK")
	var mu sync.Mutex
	asked := map[string]int{}
	server := modeltest.New(cleaner{ts}, func(r modeltest.Request) modeltest.Response {
		mu.Lock()
		defer mu.Unlock()
		name := cmp.Or(r.Lens, r.Role)
		asked[name]++
		log, _ := os.ReadFile(filepath.Join(work, "requests"))
		log = fmt.Appendf(log, "### %s %s\n%s\n%s\n", name, r.Model, r.Prompt, strings.Join(r.Later, "\n"))
		if err := os.WriteFile(filepath.Join(work, "requests"), log, 0o666); err != nil {
			return modeltest.Fail(400, err.Error())
		}
		for _, file := range []string{fmt.Sprintf("%s.%d", name, asked[name]), name} {
			if script, err := os.ReadFile(filepath.Join(work, "answers", file)); err == nil {
				return scripted(r, string(bytes.TrimSpace(script)))
			}
		}
		if r.Role == review.Verifier {
			return scripted(r, `{"id": "$ID", "outcome": "confirmed", "reason": "It holds."}`)
		}
		if r.Role == review.Editor {
			return modeltest.Answer(modeltest.Unedited)
		}
		return modeltest.Answer(modeltest.Clean)
	})
	ts.Setenv("LENSREVIEW_BASE_URL", server.URL)
	ts.Setenv("LENSREVIEW_MODEL", modeltest.Model)
}

type cleaner struct{ ts *testscript.TestScript }

func (c cleaner) Cleanup(f func()) { c.ts.Defer(f) }

func scripted(r modeltest.Request, script string) modeltest.Response {
	words := strings.SplitN(script+"  ", " ", 3)
	switch {
	case words[0] == "hang":
		return modeltest.Hang()
	case words[0] == "fail":
		status, _ := strconv.Atoi(words[1])
		return modeltest.Fail(status, strings.TrimSpace(words[2]))
	case words[0] == "call":
		return modeltest.Call(words[1], words[2])
	case !strings.Contains(script, "$ID"):
		return modeltest.Answer(script)
	}
	var results []json.RawMessage
	for _, m := range regexp.MustCompile(`=== finding (\S+)`).FindAllStringSubmatch(r.Prompt, -1) {
		results = append(results, json.RawMessage(strings.ReplaceAll(script, "$ID", m[1])))
	}
	list, _ := json.Marshal(results)
	return modeltest.Answer(`{"results": ` + string(list) + `}`)
}

// requests NAME... checks who has been asked since the last time, in any order, and moves their prompts to $WORK/sent.
func cmdRequests(ts *testscript.TestScript, _ bool, want []string) {
	name := filepath.Join(ts.Getenv("WORK"), "requests")
	log, _ := os.ReadFile(name)
	var got []string
	for _, m := range regexp.MustCompile(`(?m)^### (\S+) `).FindAllSubmatch(log, -1) {
		got = append(got, string(m[1]))
	}
	slices.Sort(got)
	if slices.Sort(want); !slices.Equal(got, want) {
		ts.Fatalf("requests went to %v, want %v", got, want)
	}
	ts.Check(os.WriteFile(filepath.Join(ts.Getenv("WORK"), "sent"), log, 0o666))
	ts.Check(os.WriteFile(name, nil, 0o666))
}
