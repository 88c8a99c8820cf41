package ui

import (
	"slices"
	"testing"

	"github.com/lensreview/lensreview/internal/checks/consent"
	"github.com/lensreview/lensreview/internal/engine"
	"github.com/lensreview/lensreview/review"
)

func TestProvingAsksFirstAndShowsTheTestAsText(t *testing.T) {
	state := finished()
	id := state.Record.Findings[0].ID
	b := newTester(t, state, 160, 70)
	b.review.state.Consent = &consent.Question{Commands: []string{"go test"}, Sandboxed: true}
	b.press("P").shows("Run a model's tests?", "in a sandbox").press("n").hides("Proving")
	b.review.state.Consent = nil
	b.press("P").shows("Proving").asked("prove "+id, "prove "+id)

	state.Prover = &engine.Prover{
		Entry: review.LensEntry{Lens: "prover", Status: review.LensRunning}, Step: "testing", Open: []string{id},
	}
	state.Phase = engine.Reviewing
	b.publish(state)
	b.shows("prover", "testing", "being tested")

	state.Phase, state.Prover = engine.Done, nil
	state.Record.Findings = slices.Clone(state.Record.Findings)
	state.Record.Findings[0].Proof = &review.Proof{
		Outcome: review.Proved, Reason: "it passes on the base", Command: "go test", Output: "got 2\x1b]0;title\a",
		Test: review.ProofTest{Path: "a_test.go", Name: "TestA", Content: "func TestA() {}\n"},
	}
	b.publish(state)
	b.shows("✓ proved", "TestA in a_test.go", "func TestA() {}", "got 2", "]0;title")
}

func TestOneKeyKeepsTheTestWithTheFix(t *testing.T) {
	b := newTester(t, finished(), 100, 24)
	b.desk.diff = "+mended\n"
	if b.press("f", "t").hides("keep the test").press("n"); b.desk.writes != 0 {
		t.Fatal("t wrote a fix that has no test")
	}
	b.desk.tried, b.desk.test = "TestA passes with the patch", "+func TestA() {}\n"
	if b.press("f").shows("TestA passes", "+func TestA", "keep the test").press("y"); b.desk.keptTest {
		t.Error("y kept the test")
	}
	if b.press("f", "t").shows("Written"); !b.desk.keptTest {
		t.Error("t did not keep the test")
	}
}
