//go:build integration

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestIntegrationReceipts runs the stories that need ssh-keygen, reviewdog and pre-commit.
func TestIntegrationReceipts(t *testing.T) {
	testscript.Run(t, testscript.Params{Dir: "testdata/receipt", Cmds: scriptCommands, RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			project, err := filepath.Abs(root)
			if err != nil {
				return err
			}
			env.Setenv("PROJECT", project)
			return setUpScript(env)
		}})
}

func TestIntegrationTheManualsWorkflowsPassActionlint(t *testing.T) {
	page, err := os.ReadFile(root + "/docs/ci.md")
	if err != nil {
		t.Fatal(err)
	}
	workflows := regexp.MustCompile("(?s)```yaml\n(# [^\n]*\nname: .*?)```").FindAllStringSubmatch(string(page), -1)
	if len(workflows) != 3 {
		t.Fatalf("found %d workflows, want 3", len(workflows))
	}
	for _, workflow := range workflows {
		lint := exec.Command("actionlint", "-")
		lint.Stdin = strings.NewReader(workflow[1])
		if out, err := lint.CombinedOutput(); err != nil {
			t.Errorf("%v\n%s", err, out)
		}
	}
}
