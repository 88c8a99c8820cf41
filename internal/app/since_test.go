package app

import (
	"strings"
	"testing"

	"github.com/lensreview/lensreview/diffparse"
	"github.com/lensreview/lensreview/internal/report"
	"github.com/lensreview/lensreview/review"
)

func TestSinceShowsEachEditOnce(t *testing.T) {
	const (
		fix   = "--- a/a.go\n+++ b/a.go\n@@ -3 +3 @@\n-broken\n+mended\n"
		other = "@@ -30 +30 @@\n-before\n+unrelated\n"
	)
	resolution := &review.Resolution{Diff: fix}
	fixed := []review.Finding{{ID: "f-1", Resolution: resolution}, {ID: "f-2", Resolution: resolution}}
	for _, tt := range []struct{ name, edits, want string }{
		{"the fix is the only edit", fix, "Nothing else has been edited"},
		{"there is another", fix + other, "+unrelated"},
	} {
		diff, err := diffparse.Parse(tt.edits)
		must(t, err)
		text := Since{diffText(diff.Files), &report.Progress{Fixed: fixed}, diff.Files}.String()
		expect(t, tt.name+": the copies of the fix", strings.Count(text, "+mended"), 1)
		expectText(t, tt.name, text, "the same edit as for f-1")
		expectText(t, tt.name, text, tt.want)
	}
}
