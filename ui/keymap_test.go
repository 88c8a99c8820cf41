package ui

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/lensreview/lensreview/internal/config"
	"github.com/lensreview/lensreview/internal/engine/workbench"
)

func TestRebindingReachesDispatchFooterAndHelp(t *testing.T) {
	b := newTester(t, finished(), 80, 24, func(o *workbench.Options) {
		o.User.Keys = map[string][]string{"Accept": {"Space", "CTRL+A"}}
	})
	b.shows("space accept").press("a").decidedOn()
	b.press(" ", "ctrl+a").decidedOn("f-sql", "f-rows")
	b.press("?").shows("space ctrl+a")
}

func TestKeysCanBeSwappedOrUnbound(t *testing.T) {
	b := newTester(t, finished(), 120, 35, func(o *workbench.Options) {
		o.User.Keys = map[string][]string{"accept": {"d"}, "dismiss": {"a"}, "copy": {}}
	})
	b.shows("d accept", "a dismiss").hides("copy").press("d").shows("1 accepted")
}

func TestFaultyKeysAreRefused(t *testing.T) {
	for _, tt := range []struct{ action, key, wantError string }{
		{"approve", "A", `there is no action "approve" to bind a key to`},
		{"accept", "d", `key "d" is bound to both accept and dismiss`},
		{"accept", "control-a", `"control-a", given for accept, is not a key`},
		{"accept", "", `"", given for accept, is not a key`},
		{"copy", "ctrl+c", `key "ctrl+c" cannot be bound to copy`},
	} {
		_, err := newKeymap(map[string][]string{tt.action: {tt.key}})
		if err == nil || err.Error() != tt.wantError {
			t.Errorf("binding %q to %s gives the error %v, want %s", tt.key, tt.action, err, tt.wantError)
		}
	}
}

func TestTheBindingsAndTheKeyTableNameTheSameActions(t *testing.T) {
	b := newTester(t, finished(), 120, 35)
	var inTable []string
	for _, a := range keyTable() {
		if distance(a.name, b.height) == 0 {
			inTable = append(inTable, a.name)
		}
	}
	slices.Sort(inTable)
	for _, view := range []string{"findings", "files"} {
		for range b.panes {
			if bound := slices.Sorted(maps.Keys(b.bindings())); !slices.Equal(bound, inTable) {
				t.Errorf("in the %s view, with the focus on a %T, the bound actions are\n%q, want\n%q",
					view, b.focus, bound, inTable)
			}
			b.press("tab")
		}
		b.press("v")
	}
}

func TestTheManualListsTheKeyTable(t *testing.T) {
	const page, head = "../docs/workbench.md", "| keys | action | does |\n|---|---|---|\n"
	table := head
	for _, a := range keyTable() {
		table += fmt.Sprintf("| `%s` | %s | %s |\n", strings.ReplaceAll(a.keys, " ", "` `"), a.name, a.help)
	}
	text, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	want := regexp.MustCompile(regexp.QuoteMeta(head)+`(\|.*\n)*`).ReplaceAllLiteralString(string(text), table)
	if *update {
		if err := os.WriteFile(page, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if !strings.Contains(string(text), table+"\n") {
		t.Errorf("%s is out of date; go test ./ui -update rewrites its table", page)
	}
}

func TestTheManualsKeyBindingsAreAccepted(t *testing.T) {
	pages, _ := filepath.Glob("../docs/*.md")
	examples := 0
	for _, name := range append(pages, "../README.md") {
		page, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		for _, example := range regexp.MustCompile(`(?m)^keys:.*\n( +.*\n)*`).FindAll(page, -1) {
			examples++
			t.Setenv("XDG_CONFIG_HOME", t.TempDir())
			file := config.UserFile()
			err := errors.Join(os.Mkdir(filepath.Dir(file), 0o777), os.WriteFile(file, example, 0o666))
			user, unread := config.LoadUser()
			if _, refused := newKeymap(user.Keys); err != nil || unread != nil || refused != nil {
				t.Errorf("%s: %v, in:\n%s", name, errors.Join(err, unread, refused), example)
			}
		}
	}
	if examples == 0 {
		t.Error("no example was found")
	}
}
