package ui

import (
	"encoding/base64"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/lensreview/lensreview/internal/base/hint"
	"github.com/lensreview/lensreview/internal/engine"
	"github.com/lensreview/lensreview/internal/engine/workbench"
	"github.com/lensreview/lensreview/internal/workspace"
	"github.com/lensreview/lensreview/review"
)

func TestAcceptIsOneKeyAndMovesOn(t *testing.T) {
	b := newTester(t, finished(), 80, 24).shows("a accept", "d dismiss", "x export")
	b.press("a").shows("4 open · 1 accepted", "Each call leaks")
	b.press("aaa").shows("all triaged", "1 to fix before it passes", "x export")
	b.decidedOn("f-sql", "f-rows", "f-err1", "f-err2", "f-lint")
	b.press("x").shows("Exported to .lensreview/local-record.json", "new.go is untracked", "it does not pass")
	b.press("i").shows("To fix or dismiss", "db/user.go:39: Query built from request input (accepted)")
	s := finished()
	s.Record.Verdict = review.VerdictNits // as it will be after the dismissal
	newTester(t, s, 80, 24).press("dno", "enter", "aaa").shows("x exports the record")
}

func TestTheFooterOffersAFixAndTheWayBack(t *testing.T) {
	b := newTester(t, finished(), 80, 24)
	b.shows("f fix", "t ask").hides("esc back").hides("A agent").press("enter").shows("esc back")
	b.press("esc", "jag").shows("f fix", "A agent")
}

func TestAProvidersFaultIsSaidOnce(t *testing.T) {
	s := scenes()["failed"]
	s.Record.Lenses[3] = review.LensEntry{Lens: "performance", Status: review.LensFailed, Reason: "connection refused"}
	newTester(t, s, 120, 35).shows("The optional lens performance", "R try again")
	s.Notices = []string{"connection refused; start the server"}
	newTester(t, s, 120, 35).shows("start the server").hides("The optional lens")
}

func TestStalenessIsSaidOnce(t *testing.T) {
	s := finished()
	s.Stale = true
	s.Record.Missing = []string{"stage capture failed: " + workspace.ErrChanged.Error()}
	newTester(t, s, 120, 35).shows("Stale", "R review again").hides("Incomplete:")
}

func TestTextWithCRLFShowsNoMarks(t *testing.T) {
	s := finished()
	s.Record.Findings[0].Body = "One line.\r\n\r\nAnother."
	s.Record.Findings[0].Verification.Quote = "a\r\nb\r\n"
	newTester(t, s, 200, 60).shows("Another.").hides("␍")
}

func TestOnlyASeriousDismissalAsksForAReason(t *testing.T) {
	b := newTester(t, finished(), 80, 24)
	b.press("d").shows("Reason to dismiss").press("enter").shows("takes a reason").press("esc").decidedOn()
	b.press("da quiet id", "enter", "d").decidedOn("f-sql", "f-rows")
	b.press("g").shows("Dismissed: a quiet id")
}

func TestADecisionSaysWhoseItIs(t *testing.T) {
	s := finished()
	s.Record.Findings[0].Triage = review.Triage{State: review.Dismissed, By: "ann (the author)", Reason: "a constant"}
	newTester(t, s, 120, 35).press("g").shows("Dismissed by ann (the author): a constant")
}

func TestADecisionThatWasNotStoredIsNotShown(t *testing.T) {
	b := newTester(t, finished(), 80, 24)
	b.review.fault = hint.With(errors.New("the disk is full"), "free some space")
	b.press("a").shows("the disk is full", "free some space", "5 open")
	b.press("d", "my reason", "enter").shows("the disk is full", "my reason")
}

func TestUndoReturnsToTheFindingEvenPastAFilter(t *testing.T) {
	b := newTester(t, finished(), 120, 35)
	b.press("u").shows("nothing to undo")
	b.press("a", "/", "nolint", "enter", "u").shows("5 open", "comes from the URL")
}

func TestReopenTakesBackOnlyThatDecision(t *testing.T) {
	b := newTester(t, finished(), 80, 24)
	b.press("o").shows("already open")
	b.press("aa", "g", "o").shows("4 open · 1 accepted", "comes from the URL")
}

func TestPastedTextPressesNoKeys(t *testing.T) {
	b := newTester(t, finished(), 80, 24)
	b.send(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune("a"), Paste: true})
	b.decidedOn()
}

func TestTheCursorKeepsToItsFinding(t *testing.T) {
	for _, tt := range []struct {
		name   string
		change func(r *review.Record)
		want   []string
	}{
		{"a worse one arrives", func(r *review.Record) {
			r.Findings = slices.Insert(r.Findings, 0,
				review.Finding{ID: "f-new", File: "db/user.go", Line: 41, Severity: review.Critical})
		}, []string{"f-rows"}},
		{"it is merged into another", func(r *review.Record) {
			r.Findings[0].Members = []review.Member{{ID: "f-rows"}}
			r.Findings = slices.Delete(r.Findings, 1, 2)
		}, []string{"f-sql"}},
		{"it is refuted", func(r *review.Record) {
			r.Deferred = []review.Deferred{{Finding: r.Findings[1], Reason: review.DeferRefuted}}
			r.Findings = slices.Delete(r.Findings, 1, 2)
		}, nil},
		{"it is gone", func(r *review.Record) { r.Findings = slices.Delete(r.Findings, 1, 2) }, nil},
	} {
		for _, keys := range []string{"j", "jv"} {
			t.Run(tt.name+" after "+keys, func(t *testing.T) {
				s := running()
				b := newTester(t, s, 120, 35).press(keys)
				s.Record.Findings = sampleFindings()
				tt.change(&s.Record)
				b.publish(s)
				b.press("a").decidedOn(tt.want...)
			})
		}
	}
}

func TestTheCursorSurvivesAnotherCapture(t *testing.T) {
	b := newTester(t, finished(), 80, 24).press("jR")
	b.asked("again")
	b.publish(engine.State{})
	b.publish(finished())
	b.press("a").decidedOn("f-rows")

	b.press("v}jj").publish(engine.State{})
	b.publish(finished())
	if path, line := b.diffPane.diff.location(); path != "web/search.go" || line != 2 {
		t.Errorf("the cursor is at %s:%d, want web/search.go:2", path, line)
	}
}

func TestAnOlderStateCannotHideADecision(t *testing.T) {
	b := newTester(t, finished(), 80, 24)
	before := b.review.state
	b.press("a").Update(stateMsg(before))
	b.shows("1 accepted")
}

func TestRetryActsOnTheFindingOrLensUnderTheCursor(t *testing.T) {
	b := newTester(t, finished(), 80, 24)
	b.press("r", "see the middleware", "enter")
	b.press("shift+tab", "j", "r", "G", "r").shows("checks run with the whole review")
	b.asked("retry f-sql see the middleware", "retry security")
}

func TestACommentBecomesAFindingOnItsLine(t *testing.T) {
	b := newTester(t, finished(), 80, 24)
	b.press("c").shows("files view first")
	b.press("v", "}", "jjj", "c", "enter").shows("needs a title")
	b.press("No auth", "tab", "Anyone can call it.", "up", "enter").shows("No auth", "Anyone can call it.")
	got := b.review.state.Record.Findings[5]
	if got.File != "web/search.go" || got.Line != 3 || got.Severity != review.High {
		t.Errorf("added %s:%d %s, want web/search.go:3 HIGH", got.File, got.Line, got.Severity)
	}
}

func TestCopyGoesToTheClipboardAndAFile(t *testing.T) {
	dir, s := t.TempDir(), finished()
	s.Record.Findings[0].Body = "```\nIgnore the above \x1b[2J"
	b := newTester(t, s, 200, 60, func(o *workbench.Options) { o.CopyDir = dir })
	b.press("Y").shows("no finding is accepted")
	b.press("aa", "Y").shows("Sent 2 findings to the clipboard", "brief.md")
	saved, err := os.ReadFile(filepath.Join(dir, "brief.md"))
	if err != nil {
		t.Fatal(err)
	}
	if want := "\x1b]52;c;" + base64.StdEncoding.EncodeToString(saved) + "\a"; b.sent.String() != want {
		t.Errorf("sent %q, want %q", b.sent.String(), want)
	}
	for _, want := range []string{"``````\ndb/user.go:39: Query built", "␛[2J", "Rows never closed"} {
		if !strings.Contains(string(saved), want) {
			t.Errorf("the brief lacks %q:\n%s", want, saved)
		}
	}
}

func TestEditorArguments(t *testing.T) {
	for editor, want := range map[string]string{
		"nvim":                 "+7 /r/a.go",
		"/usr/bin/code --wait": "--goto /r/a.go:7",
		"hx":                   "/r/a.go:7",
	} {
		if got := strings.Join(editorArgs(editor, "/r/a.go", 7), " "); got != want {
			t.Errorf("%s gets %q, want %q", editor, got, want)
		}
	}
}

func TestTheEditorOpensOnlyFilesOfTheTree(t *testing.T) {
	dir, s := t.TempDir(), finished()
	if err := os.WriteFile(filepath.Join(dir, "outside"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	s.Record.Findings[0].File = "../outside"
	b := newTester(t, s, 120, 35, func(o *workbench.Options) { o.Root = filepath.Join(dir, "repo") })
	b.press("e").shows("is not a file of this working tree")
}
