package engine

import (
	"errors"
	"strings"
	"testing"

	"github.com/lensreview/lensreview/internal/base/hint"
	"github.com/lensreview/lensreview/internal/model/modeltest"
	"github.com/lensreview/lensreview/review"
)

func asking(s State) bool { return s.Phase == Asking }

func TestAHugeReviewAsksFirst(t *testing.T) {
	repo := shop(t)
	writeLines(repo, 600_000)
	server := modeltest.New(t, sound)
	opts := options(t, repo, server.URL)
	refused := until(t, begin(t, opts), func(s State) bool { return s.Phase == Broken })
	expect(t, "the remedy names the flag", strings.Contains(hint.Of(refused.Err), "--budget-tokens"), true)

	opts.Attended = true
	declined := begin(t, opts)
	until(t, declined, asking)
	expect(t, "the phase when the user leaves with no answer", declined.Close().Phase, Asking)

	s := begin(t, opts)
	question := until(t, s, asking)
	prices := question.Prices
	expect(t, "the checks that ran before the question", len(question.Record.Checks), 0)
	expect(t, "the offers", len(prices), 2)
	expect(t, "quick is cheaper", prices[1].Depth == review.DepthQuick && prices[1].Tokens < prices[0].Tokens, true)
	expect(t, "the remedy has its price", strings.Contains(hint.Of(refused.Err), prices[1].String()), true)
	expect(t, "asked before the yes", askedOf(server, 0), "")
	s.Proceed(review.DepthQuick)
	record := until(t, s, done).Record
	expect(t, "depth", record.Depth, review.DepthQuick)
	expect(t, "verdict", record.Verdict, review.VerdictGood)
}

func TestALargeReviewIsPricedFairlyAndAskedAboutOnce(t *testing.T) {
	repo := shop(t)
	writeLines(repo, 600_000)
	server := modeltest.New(t, sound)
	opts := options(t, repo, server.URL)
	tasks, _, err := DryRun(t.Context(), opts)
	expect(t, "the dry run's error", err, nil)
	exact := new(plan).priceOf(tasks).Tokens

	opts.Attended = true
	s := begin(t, opts)
	price := until(t, s, asking).Prices[0]
	if price.Tokens > exact || price.Tokens < exact*85/100 {
		t.Errorf("the estimate is %d tokens, and the prompts have %d", price.Tokens, exact)
	}
	s.Proceed(price.Depth)
	expect(t, "verdict", until(t, s, done).Record.Verdict, review.VerdictGood)
	s.Close()

	opts.Attended = false // so a question would be an error
	repo.Write("more.go", "package shop\n\nvar more = 1\n")
	expect(t, "the next round's verdict", reviewed(t, opts).Record.Verdict, review.VerdictGood)
}

func TestAReviewOverItsLimitIsRefusedWhateverTheBudget(t *testing.T) {
	repo := shop(t)
	repo.Write("a.py", strings.Repeat("x\n", mostLines/2))
	repo.Write("b.py", strings.Repeat("y\n", mostLines/2))
	opts := options(t, repo, modeltest.New(t, sound).URL)
	opts.BudgetTokens = 1 << 30
	refused := until(t, begin(t, opts), func(s State) bool { return s.Phase == Broken })
	expect(t, "it is over the limit", errors.Is(refused.Err, errOverLimit), true)
}
