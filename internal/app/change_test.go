package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/code/lsp"
	"github.com/lensreview/lensreview/internal/config"
	"github.com/lensreview/lensreview/internal/eval"
	"github.com/lensreview/lensreview/internal/git/capture"
	"github.com/lensreview/lensreview/internal/model/modeltest"
	"github.com/lensreview/lensreview/internal/receipt"
	"github.com/lensreview/lensreview/internal/store"
	"github.com/lensreview/lensreview/internal/sys/clock"
	"github.com/lensreview/lensreview/internal/workspace"
	"github.com/lensreview/lensreview/review"
)

func TestEveryUseCaseSharesOnePoolUntilClose(t *testing.T) {
	f := newFixture(t)
	pool := f.Servers(f.repo.Dir)
	c := f.change()
	project, err := f.Project(t.Context(), "", false)
	must(t, err)
	quickFixes, err := c.Fixer().Servers()
	must(t, err)
	expect(t, "a review's pool", c.Options().Checks.Servers, pool)
	expect(t, "the code tools' pool", project.Servers.Pool, pool)
	expect(t, "the fixer's pool", quickFixes.Pool, pool)
	f.Close()
	_, err = pool.Capabilities(t.Context(), lsp.Launch{})
	expectText(t, "asking after Close", err, "the servers have been stopped")
}

func TestAChangeIsTheSameUntilItsFilesDiffer(t *testing.T) {
	f := newFixture(t)
	record := f.review()
	c := f.change()
	for _, step := range []struct {
		name                string
		do                  func()
		matches, canBeShown bool
	}{
		{"as reviewed", func() {}, true, true},
		{"committed", func() { f.repo.Commit("Halve") }, true, true},
		{"edited, with HEAD as reviewed", func() { f.repo.Write("a.go", "package b\n") }, false, true},
		{"the edit committed", func() { f.repo.Commit("Edit") }, false, false},
	} {
		step.do()
		expect(t, step.name+": matches", c.Matches(t.Context(), c.Target, record.BaseSHA, record.Fingerprint),
			step.matches)
		expect(t, step.name+": can be shown", c.SnapshotOf(t.Context(), record) != nil, step.canBeShown)
	}
}

func TestStatusAndExportFollowTheReview(t *testing.T) {
	f := newFixture(t)
	status := func() string {
		out, err := f.change().Status(t.Context())
		must(t, err)
		return out.Status
	}
	expect(t, "before a review", status(), "none")
	f.serve(says(modeltest.Clean))
	f.review()
	expect(t, "after it", status(), Reviewed)
	_, place, err := f.change().Export(t.Context(), Destination{})
	must(t, err)
	expect(t, "exported to", place, capture.RecordPath)

	f.repo.Write("a.go", "package b\n")
	expect(t, "after an edit", status(), "changed")
	_, _, err = f.change().Export(t.Context(), Destination{})
	expect(t, "an export finds no match", errors.Is(err, receipt.ErrNoMatch), true)
}

func TestFinishStoresOnlyACompleteRecord(t *testing.T) {
	f := newFixture(t)
	c := f.change()
	described, err := c.Describe(t.Context())
	must(t, err)
	expect(t, "files", strings.Join(described.Files, ","), "a.go")
	out, err := c.Finish(t.Context(), []byte("not JSON"))
	must(t, err)
	expect(t, "status of text that is no record", out.Status, "invalid")
	expect(t, "its receipt", out.Receipt, nil)

	out, err = c.Finish(t.Context(), fmt.Appendf(nil, `{"fingerprint": %q, "findings": [],
		"lenses": [{"lens": "router", "status": "ok", "scope": "full"}],
		"stages": [{"stage": "checks", "status": "ok"}, {"stage": "router", "status": "ok"},
			{"stage": "verify", "status": "ok"}]}`, described.Fingerprint))
	must(t, err)
	expect(t, fmt.Sprint("status ", out.Errors, out.Missing), out.Status, string(review.StatusComplete))
	stored, err := c.Record(t.Context())
	must(t, err)
	expect(t, "the stored record", stored.Fingerprint, described.Fingerprint)
}

func TestWatchChecksAgainAfterAnEdit(t *testing.T) {
	f := newFixture(t)
	f.Clock = hasty{f.clock}
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var findings []int
	must(t, f.change().Watch(ctx, Reviewing{}, func(record review.Record, _ []store.Touch) error {
		findings = append(findings, len(record.Findings))
		f.repo.Write("a.go", "package shop //nolint:all\n")
		if len(findings) == 2 {
			stop()
		}
		return nil
	}))
	if !slices.Equal(findings, []int{0, 1}) {
		t.Errorf("findings of each check: %v, want none and then one", findings)
	}
}

func TestWatchReviewsStillFilesUntilItsBudgetIsUsed(t *testing.T) {
	f := newFixture(t)
	f.Clock = clock.Real{}
	// One review is billed nearly all of the budget, however long its prompt is.
	server := f.serve(modeltest.Script(modeltest.Response{Content: bug, PromptTokens: 9000}))
	f.Review.Depth = review.DepthQuick
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var verdicts []string
	var requests []int
	must(t, f.change().Watch(ctx, Reviewing{Still: time.Millisecond, Budget: 9500},
		func(record review.Record, _ []store.Touch) error {
			if !record.ChecksOnly {
				verdicts = append(verdicts, string(record.Verdict))
				requests = append(requests, len(server.Requests()))
				f.repo.Write("a.go", buggy+strings.Repeat("var more = 1\n", len(verdicts)))
			} else if len(verdicts) == 2 {
				stop()
			}
			return nil
		}))
	expect(t, "the reviews", strings.Join(verdicts, " "), "nits incomplete")
	expect(t, "requests after the budget was used", len(server.Requests()), requests[0])
	expect(t, "it says so", strings.Contains(strings.Join(f.warnings, "\n"), "the budget is used up"), true)
}

// hasty is a clock that jumps to the end of every wait.
type hasty struct{ *clock.Fake }

func (c hasty) AfterFunc(d time.Duration, f func()) func() bool {
	defer c.Advance(d)
	return c.Fake.AfterFunc(d, f)
}

func TestANewLensRunsInAPreviewThatIsNotKept(t *testing.T) {
	f := newFixture(t)
	server := f.serve(says(modeltest.Clean))
	_, err := f.NewLens(config.Entry{Name: "money", AppliesTo: []string{"*.go"}}, "blank")
	must(t, err)
	rows, _, err := f.ListLenses()
	must(t, err)
	expect(t, "its kind", rows[len(rows)-1][1], "--preview only")

	c, err := f.OpenReview(t.Context(), workspace.Target{}, true)
	must(t, err)
	c.Checks.Sources = nil
	record, err := f.Outcome(f.Run(t.Context(), c.Options()))
	must(t, err)
	expect(t, "the record says that it is a preview", record.Preview, true)
	expectText(t, "the excluded files", record.Excluded, "money/SKILL.md being previewed")
	_, asked := lists.Find(server.Requests(), func(r modeltest.Request) bool { return r.Lens == "money" })
	expect(t, "the lens was asked", asked, true)
	stored, err := f.change().Store.Latest()
	must(t, err)
	expect(t, "the stored record", stored, nil)
}

func TestEvaluateNeedsAModelAndScoresItsFindings(t *testing.T) {
	f := newFixture(t)
	cases := []eval.Case{{
		Name: "halve", After: []eval.File{{Path: "a.go", Text: buggy}},
		Bugs: []eval.Bug{{Places: []review.Span{{Path: "a.go", Start: 3, End: 3}}, Description: "Division by zero"}},
	}}
	_, err := f.Evaluate(t.Context(), cases, "", review.Low)
	expect(t, "with no model, that is the error", errors.Is(err, ErrNoModel), true)
	f.serve(says(bug))
	score, err := f.Evaluate(t.Context(), cases, "", review.Low)
	must(t, err)
	expect(t, "bugs caught", score.Total.Caught, 1)
}
