package ui

import (
	"context"
	"errors"
	"maps"
	"testing"

	"github.com/lensreview/lensreview/internal/engine/workbench"
	"github.com/lensreview/lensreview/internal/fix/chat"
	"github.com/lensreview/lensreview/internal/report"
	"github.com/lensreview/lensreview/internal/store"
	"github.com/lensreview/lensreview/internal/workspace"
	"github.com/lensreview/lensreview/review"
)

// fakeDesk keeps all in memory, and its model repeats the question.
type fakeDesk struct {
	diff        string
	writes      int
	tried, test string
	keptTest    bool
	subject     review.Finding
	turns       []chat.Turn
	viewed      map[string]bool
	notes       []store.Lesson
	// fault is returned by every action, if it is set.
	fault error
}

func (d *fakeDesk) Fix(context.Context, *review.Record, review.Finding) (workbench.Patch, error) {
	write := func(withTest bool) error {
		d.writes++
		d.keptTest = withTest
		return nil
	}
	return workbench.Patch{Diff: d.diff, Tried: d.tried, Test: d.test, Write: write}, d.fault
}

func (d *fakeDesk) Conversation(*review.Finding) []chat.Turn { return d.turns }

func (d *fakeDesk) Ask(
	_ context.Context, subject *review.Finding, question string, show func(string),
) ([]chat.Turn, error) {
	show("You")
	show("You said")
	if d.fault == nil {
		d.subject = *subject
		d.turns = append(d.turns, chat.Turn{From: chat.User, Text: question},
			chat.Turn{From: chat.Model, Text: "You said " + question})
	}
	return d.turns, d.fault
}

func (*fakeDesk) Send(context.Context, *review.Record, []review.Finding) (workbench.Handover, error) {
	return workbench.Handover{}, errors.New("no coding agent is chosen")
}

func (d *fakeDesk) Viewed() map[string]bool { return maps.Clone(d.viewed) }

func (d *fakeDesk) SetViewed(_ string, marks []string, isViewed bool) error {
	for _, mark := range marks {
		d.viewed[mark] = isViewed
	}
	return d.fault
}

func (d *fakeDesk) Scopes(context.Context) ([]workspace.Scope, error) {
	return []workspace.Scope{
		{Name: "the branch"}, {Name: "the uncommitted work", Target: workspace.Target{}.From("HEAD")},
	}, d.fault
}

func (*fakeDesk) Rounds() []store.Round {
	return []store.Round{{At: epoch, Record: new(finished().Record)}}
}
func (d *fakeDesk) Notes() []store.Lesson                  { return d.notes }
func (d *fakeDesk) RemoveNote(store.Lesson) error          { d.notes = nil; return d.fault }
func (d *fakeDesk) ShareNote(store.Lesson) (string, error) { return ".lensreview/notes.yml", d.fault }

func TestAConversationLeadsToADecisionOrAPatch(t *testing.T) {
	b := newTester(t, finished(), 100, 24)
	b.desk.diff = "+as discussed\n"
	b.press("t", "why", "ctrl+j", "so?\x1b[31m", "enter").shows("You said why", "enter send")
	b.press("tab", "f").shows("+as discussed").press("n")
	b.press("t").shows("You said why").press("a").decidedOn()
	b.desk.fault = errors.New("the model is away")
	b.press("nd then", "enter").shows("the model is away", "and then▏")
	b.press("tab", "a").decidedOn(b.desk.subject.ID)
}

func TestSelectedLinesTakeAQuestionOrAComment(t *testing.T) {
	b := newTester(t, finished(), 100, 24).press("v", "g", "]", "V", "j", "j", "j", "j")
	want := b.diffPane.diff.selection()
	b.shows("┃").press("t", "why", "enter", "esc")
	if got := b.desk.subject; got.ID != "" || got.Line != want.Start || got.EndLine != want.End ||
		want.End == want.Start {
		t.Fatalf("asked about %s, want %s", location(&got), want)
	}
	b.press("V", "k", "k", "k", "c", "Split it", "enter")
	if f := b.listPane.list.current().finding; f.EndLine <= f.Line || f.Title != "Split it" {
		t.Fatalf("the comment is %+v", f)
	}
	b.shows("d done", "c reword").press("c").shows("Split it▏").press("esc", "d").decidedOn("f-own")
}

func TestANoteAndARememberedReason(t *testing.T) {
	b := newTester(t, finished(), 100, 24).press("I", "Use a placeholder", "enter",
		"g").shows("Accepted: Use a placeholder")
	b.press("j", "M", "enter").shows("no reason to remember").press("It is a test",
		"enter").asked("remember It is a test")
	b.desk.notes = []store.Lesson{{Text: "It is a test"}}
	b.press("O", "enter", "enter").shows("notes.yml").press("O", "enter", "j", "enter", "O").shows("you have no note")
}

func TestViewedMarksFollowHunksAndFiles(t *testing.T) {
	b := newTester(t, finished(), 120, 30).press("v", "g", " ", "g").shows("✓ viewed")
	b.press("]", " ", "g").hides("✓ viewed")
}

func TestTheEditsSinceTheLastLookAreShownAlone(t *testing.T) {
	s := finished()
	s.Progress = &report.Progress{Fixed: s.Record.Findings[:1], Open: s.Record.Findings[1:3]}
	b := newTester(t, s, 80, 24).shows("1 fixed, 2 still open, 0 new")
	b.review.edits = s.Change.Diff.Files[1:]
	b.press("L").shows("since your last look", "file 1/1").press("L").shows("/2").hides("since your last look")
}

func TestScopeFocusAndLog(t *testing.T) {
	b := newTester(t, finished(), 100, 24)
	b.press("B", "j", "enter", "F", "rounding", "enter").asked("switch HEAD", "focus rounding")
	b.press("H").shows("Round 1").press("enter").shows("lensreview  feat/search")
	b.press("esc", "A").shows("no finding is accepted").press("a", "A").shows("no coding agent is chosen")
}
