package engine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/lensreview/lensreview/internal/model"
	"github.com/lensreview/lensreview/internal/model/modeltest"
	"github.com/lensreview/lensreview/internal/sys/clock"
	"github.com/lensreview/lensreview/internal/workspace"
	"github.com/lensreview/lensreview/review"
)

func hangs(
	lens string, otherwise func(modeltest.Request) modeltest.Response,
) func(modeltest.Request) modeltest.Response {
	return func(r modeltest.Request) modeltest.Response {
		if who(r) == lens {
			return modeltest.Hang()
		}
		return otherwise(r)
	}
}

// onlyRunning reports whether a lens is running, and every other one has finished.
func onlyRunning(s State, lens string) bool {
	covered, of := s.Record.Covered()
	return entry(s, lens).Status == review.LensRunning && covered == of-1
}

func askedOf(server *modeltest.Server, since int) string {
	var names []string
	for _, r := range server.Requests()[since:] {
		names = append(names, who(r))
	}
	slices.Sort(names)
	return strings.Join(names, " ")
}

func TestEachAttemptHasItsOwnDeadline(t *testing.T) {
	now := clock.NewFake(time.Unix(1000, 0))
	opts := options(t, shop(t), modeltest.New(t, hangs("security", sound)).URL)
	opts.Clock, opts.Attempts = now, 2
	s := begin(t, opts)
	for attempt := 1; attempt <= 2; attempt++ {
		state := until(t, s, func(s State) bool {
			return onlyRunning(s, "security") && entry(s, "security").Attempt == attempt
		})
		expect(t, "time left", entry(state, "security").ExpiresAt.Sub(now.Now()), 5*time.Minute)
		now.Advance(5 * time.Minute)
	}
	expect(t, "status", entry(until(t, s, done), "security").Status, review.LensExpired)
}

func TestQuittingCancelsAndStartingAgainResumes(t *testing.T) {
	repo := shop(t)
	s := begin(t, options(t, repo, modeltest.New(t, hangs("security", findsBug)).URL))
	state := until(t, s, func(s State) bool {
		return onlyRunning(s, "security") && len(s.Record.Findings) > 0
	})
	_, err := s.Decide(Decision{IDs: []string{state.Record.Findings[0].ID}, State: review.Accepted})
	must(t, err)
	expect(t, "status on quitting", entry(s.Close(), "security").Status, review.LensCancelled)

	server := modeltest.New(t, sound)
	state = reviewed(t, options(t, repo, server.URL))
	expect(t, "asked", askedOf(server, 0), "security verifier")
	expect(t, "triage", state.Record.Findings[0].Triage.State, review.Accepted)
}

func TestAFindingFollowsTheWorkToANewBranchAndNoFurther(t *testing.T) {
	repo := shop(t)
	reviewed(t, options(t, repo, modeltest.New(t, findsBug).URL))
	forgetful := modeltest.New(t, sound).URL

	repo.Git("switch", "-c", "sums")
	repo.Write("sum.go", "package shop\n\n// Sum adds.\n"+loopLine+"\n")
	record := reviewed(t, options(t, repo, forgetful)).Record
	expect(t, "round", record.Round, 2)
	expect(t, "findings", len(record.Findings), 1)

	repo.Git("switch", "-c", "other")
	repo.Write("sum.go", "package shop\n")
	record = reviewed(t, options(t, repo, forgetful)).Record
	expect(t, "round of other work", record.Round, 1)
	expect(t, "fixed findings of other work", len(record.Fixed), 0)
}

func TestARunWithNoModelLeavesACompleteRecordAlone(t *testing.T) {
	repo := shop(t)
	opts := options(t, repo, modeltest.New(t, sound).URL)
	reviewed(t, opts)
	opts.Models = func() (Models, error) { return Models{}, nil }
	type verdicts struct {
		shown, stored  review.Verdict
		pointsToStored bool
	}
	outcome := func() verdicts {
		state := reviewed(t, opts)
		stored, err := opts.Workspace.Store.Record(state.Record.Fingerprint)
		must(t, err)
		pointsToStored := strings.Contains(fmt.Sprint(state.Notices), "lensreview show")
		return verdicts{state.Record.Verdict, stored.Verdict, pointsToStored}
	}
	expect(t, "with the same files", outcome(),
		verdicts{shown: review.VerdictIncomplete, stored: review.VerdictGood, pointsToStored: true})
	repo.Write("tax.go", "package shop\n")
	expect(t, "after an edit", outcome(), verdicts{shown: review.VerdictIncomplete, stored: review.VerdictIncomplete})
}

type panicking struct{}

func (panicking) Ask(context.Context, model.Request) (model.Reply, error) { panic("boom") }

func TestAPanicIsAFailedAttempt(t *testing.T) {
	opts := options(t, shop(t), modeltest.New(t, sound).URL)
	opts.Models = func() (Models, error) { return Models{Asker: panicking{}, Ladder: []string{"m"}}, nil }
	e := entry(reviewed(t, opts), "security")
	expect(t, "status", e.Status, review.LensFailed)
	expect(t, "attempts", e.Attempt, 3)
	expect(t, "reason", e.Reason, "internal error: boom")
}

func TestDecisionsUndoAndTheUsersOwnFindings(t *testing.T) {
	opts := options(t, shop(t), modeltest.New(t, findsBug).URL)
	s := begin(t, opts)
	id := until(t, s, done).Record.Findings[0].ID
	_, err := s.Decide(Decision{IDs: []string{id}, State: review.Dismissed})
	expectError(t, "dismissing with no reason", err, review.ErrReasonNeeded)
	_, err = s.Decide(Decision{IDs: []string{id}, State: review.Accepted})
	must(t, err)
	_, err = s.Decide(Decision{IDs: []string{id}, State: review.Dismissed, Reason: "it is padded"})
	must(t, err)
	_, state, err := s.Comment(review.Finding{
		File: "tax.go", Line: 3, Severity: review.Medium, Title: "The rate is 21",
	})
	must(t, err)
	expect(t, "verdict with the user's own", state.Record.Verdict, review.VerdictNits)
	expect(t, "findings in the next run", len(reviewed(t, opts).Record.Findings), 2)

	for _, want := range []struct {
		undone string
		triage review.TriageState
	}{
		{"your comment", review.Dismissed}, {`the dismissal of "The loop runs past the end"`, review.Accepted},
		{`the acceptance of "The loop runs past the end"`, review.Open},
	} {
		undone, state, err := s.Undo()
		must(t, err)
		stored, err := opts.Workspace.Store.Latest()
		must(t, err)
		expect(t, "undone", undone.What, want.undone)
		expect(t, "stored triage of the lens's finding", stored.Findings[0].Triage.State, want.triage)
		expect(t, "findings", len(state.Record.Findings), 1)
	}
	_, _, err = s.Undo()
	expectError(t, "undoing with nothing left", err, errNothingToUndo)
}

func TestADecisionThatCannotBeStoredIsNotShown(t *testing.T) {
	repo := shop(t)
	s := begin(t, options(t, repo, modeltest.New(t, findsBug).URL))
	id := until(t, s, done).Record.Findings[0].ID
	lock := repo.Path(".git/lensreview/ledger/lock")
	must(t, errors.Join(os.Remove(lock), os.Symlink(repo.Path("no/such/folder"), lock)))
	state, err := s.Decide(Decision{IDs: []string{id}, State: review.Accepted})
	expect(t, "the error names the folder", strings.Contains(fmt.Sprint(err), "ledger"), true)
	expect(t, "triage", state.Record.Findings[0].Triage.State, review.Open)
}

func TestFilesThatChangeUnderAReviewMakeItIncomplete(t *testing.T) {
	repo := shop(t)
	server := modeltest.New(t, func(r modeltest.Request) modeltest.Response {
		_ = os.WriteFile(repo.Path("tax.go"), []byte("package shop // edited\n"), 0o666)
		return sound(r)
	})
	s := begin(t, options(t, repo, server.URL))
	state := until(t, s, done)
	expect(t, "stale", state.Stale, true)
	expect(t, "verdict", state.Record.Verdict, review.VerdictIncomplete)
	_, err := s.Export()
	expectError(t, "exporting", err, workspace.ErrChanged)
}

func TestARetriedFindingIsReadAgainstTheFilesAsTheyAreNow(t *testing.T) {
	repo := shop(t)
	server := modeltest.New(t, findsBug)
	s := begin(t, options(t, repo, server.URL))
	first := until(t, s, done)
	repo.Write("sum.go", "package shop\n\n// prices is padded\n"+loopLine+"\n")
	must(t, s.RetryFinding(first.Record.Findings[0].ID, "see the comment"))
	until(t, s, func(s State) bool { return done(s) && s.Record.Round == 2 })
	expect(t, "the verifier saw the edit and the note",
		slices.ContainsFunc(server.Requests(), func(r modeltest.Request) bool {
			return r.Role == review.Verifier && strings.Contains(r.Prompt, "prices is padded") &&
				strings.Contains(r.Prompt, "see the comment")
		}), true)
}

func TestABudgetStopsOptionalLensesFirst(t *testing.T) {
	repo := shop(t)
	server := modeltest.New(t, sound)
	opts := options(t, repo, server.URL)
	tasks, _, err := DryRun(t.Context(), opts)
	must(t, err)
	opts.BudgetTokens = Tokens(tasks[0].Prompt) + Tokens(tasks[1].Prompt) + Tokens(tasks[2].Prompt) + 500
	s := reviewed(t, opts)
	expect(t, "asked", askedOf(server, 0), "correctness general security")
	expect(t, "verdict", s.Record.Verdict, review.VerdictIncomplete)
}

func TestLookUpsServeTheSnapshotAndNoSecret(t *testing.T) {
	const password = "hunter2-" + "correct-horse"
	key := "AKIA" + "Q7W2E5R4T6Y3U2I7"
	repo := shop(t)
	repo.Write("keys.go", "package shop\n\nconst aws = \""+key+"\"\n")
	repo.Write(".gitignore", "private.txt\n")
	repo.Git("add", "keys.go", ".gitignore")
	repo.Git("commit", "-m", "Keys")
	repo.Write(".env", "DB_PASSWORD="+password+"\nCOLOUR=heliotrope\n")
	repo.Write("private.txt", "COLOUR=heliotrope\n")
	repo.Symlink("link.txt", "private.txt")
	calls := []modeltest.Response{
		modeltest.Call("search", `{"query":"COLOUR"}`), modeltest.Call("search", `{"query":"AKIA"}`),
	}
	for _, path := range []string{
		".env", "./.env", "private.txt", "link.txt", "../" + "outside", ".git/config", "keys.go", "lib.go",
	} {
		calls = append(calls, modeltest.Call("read_range", fmt.Sprintf(`{"path":%q,"start":1,"end":9}`, path)))
	}
	var made atomic.Int32
	server := modeltest.New(t, func(r modeltest.Request) modeltest.Response {
		if r.Lens != "security" || int(made.Load()) == len(calls) {
			return sound(r)
		}
		_ = os.WriteFile(repo.Path("lib.go"), []byte("edited since\n"), 0o666)
		return calls[made.Add(1)-1]
	})
	reviewed(t, options(t, repo, server.URL))
	var sent strings.Builder
	for _, r := range server.Requests() {
		sent.WriteString(r.Body)
	}
	for text, want := range map[string]bool{
		"const rounding = 2": true, "const aws": true,
		password: false, key: false, "heliotrope": false, "repositoryformatversion": false, "edited since": false,
	} {
		expect(t, text+" was sent", strings.Contains(sent.String(), text), want)
	}
}
