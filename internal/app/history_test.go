package app

import (
	"testing"

	"github.com/lensreview/lensreview/review"
)

func TestTheLogCountsAFindingThatWasDismissedLater(t *testing.T) {
	f := newFixture(t)
	f.serve(says(bug))
	record, c := f.review(), f.change()
	_, _, err := c.Decide(t.Context(), []string{record.Findings[0].ID}, c.Triage(review.Dismissed, "meant", ""), false)
	must(t, err)
	expectText(t, "the log", c.Log(false, 1), "0 fixed, 0 still open, 1 new")

	f.repo.Write("b.go", "package shop\n")
	f.review()
	expectText(t, "the next round", c.Log(false, 1), "0 fixed, 0 still open, 0 new")
}
