package forge

import (
	"strings"
	"testing"

	"github.com/lensreview/lensreview/review"
)

func TestAThreadShowsItsProofAsQuotedText(t *testing.T) {
	var e entry
	e.Finding = review.Finding{ID: "f-1", Severity: review.High, Title: "Off by one", Proof: &review.Proof{
		Outcome: review.Proved, Reason: "ask @owner", Output: strings.Repeat("x", 1<<20),
		Test: review.ProofTest{Path: "a_test.go", Name: "TestA", Content: "```\nfunc TestA() {}"},
	}}
	body := threadBody(&e, "")
	if !strings.Contains(body, "**Proof** proved") || !strings.Contains(body, "````\n```\nfunc TestA() {}\n````") ||
		strings.Contains(body, " @owner") || len(body) > largestBody {
		t.Errorf("the body has %d bytes:\n%.600s", len(body), body)
	}
}
