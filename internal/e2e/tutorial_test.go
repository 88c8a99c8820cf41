package e2e

import (
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/lensreview/lensreview/internal/git/gittest"
	"github.com/lensreview/lensreview/internal/model/modeltest"
)

// The tutorial is typed into one shell, in an empty folder, by each kind of reader that it speaks to.
func TestTheManualsTutorialEndsInAVerifiedReceipt(t *testing.T) {
	for _, tt := range []struct {
		name  string
		model func(modeltest.Request) modeltest.Response
		// skips are the sections that the page tells this reader to leave out.
		skips []string
		// asShown says that the output must be the page's.
		asShown bool
	}{
		{"the model of the page", tutorialsModel, []string{"With no model"}, true},
		{"a model that misses the bug", modeltest.Script(modeltest.Answer(modeltest.Clean)),
			[]string{"With no model", "Accept what is right"}, false},
		{"no model", tutorialsModel, []string{"With a model", "Accept what is right"}, false},
	} {
		t.Run(tt.name, func(t *testing.T) {
			gittest.Isolate(t)
			typed, shown := transcript(manual(t)["docs/tutorial.md"], tt.skips)
			setup := "lensreview setup --base-url " + modeltest.New(t, tt.model).URL + " --model " + modeltest.Model
			cmd := exec.Command("sh", "-c", strings.ReplaceAll(typed, "lensreview setup", setup))
			cmd.Dir = gittest.TempDir(t)
			out, err := cmd.CombinedOutput()
			if err != nil || !strings.Contains(string(out), "\n0\n") {
				t.Fatalf("the receipt does not verify: %v\n%s", err, out)
			}
			if !tt.asShown {
				return
			}
			varying := regexp.MustCompile(`\([0-9a-f]{12}\)|\d{4}-\d\d-\d\d|scripted|` + modeltest.Model)
			printed := strings.Split(varying.ReplaceAllString(string(out), ""), "\n")
			for _, line := range shown {
				i := slices.Index(printed, varying.ReplaceAllString(line, ""))
				if i < 0 {
					t.Fatalf("the page shows %q, which was not printed there:\n%s", line, out)
				}
				printed = printed[i+1:]
			}
		})
	}
}

// transcript returns a page's commands as a script, and the lines of output that it shows.
func transcript(page string, skips []string) (typed string, shown []string) {
	var fence, section string
	for line := range strings.SplitSeq(page, "\n") {
		switch {
		case strings.HasPrefix(line, "```"):
			fence = line[3:]
		case fence == "" && strings.HasPrefix(line, "#"):
			section = strings.TrimLeft(line, "# ")
		case slices.Contains(skips, section):
		case fence == "sh", fence == "console" && strings.HasPrefix(line, "$ "):
			typed += strings.TrimPrefix(line, "$ ") + "\n"
		case fence == "console" && line != "…":
			shown = append(shown, line)
		}
	}
	return typed, shown
}

// tutorialsModel finds the tutorial's bug, writes its patch, and sees when that has been made.
func tutorialsModel(r modeltest.Request) modeltest.Response {
	const bug, fix = "return [total // people] * people", "share, extra = divmod(total, people)"
	fixed := strings.Contains(r.Text(), fix)
	switch {
	case r.Role == "editor":
		return modeltest.Answer(modeltest.Unedited)
	case r.Role == "fixer":
		return modeltest.Answer(`{"edits":[{"path":"split.py","old":"` + bug + `","new":"` + fix +
			`\n    return [share + 1] * extra + [share] * (people - extra)"}]}`)
	case r.Role == "verifier":
		ruling := `"outcome":"confirmed","reason":"Nothing adds the remainder back."`
		if fixed {
			ruling = `"outcome":"fixed","quote":"` + fix + `","reason":"The remainder is now shared out."`
		}
		return modeltest.Answer(`{"results":[{"id":"` + found(`=== finding (\S+)`, r.Text())[0] + `",` + ruling + `}]}`)
	case r.Lens == "general" && !fixed:
		return modeltest.Answer(`{"status":"ok","findings":[{"file":"split.py","line":8,"quote":"` + bug + `",
			"severity":"HIGH","confidence":0.9,"title":"The shares do not add up to the total",
			"body":"Integer division drops the remainder: split(1000, 3) returns three shares of 333, ` +
			`so one cent is never paid.",
			"fix":"Give one more cent to the first total % people shares."}]}`)
	}
	return modeltest.Answer(modeltest.Clean)
}
