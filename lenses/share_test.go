package lenses

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lensreview/lensreview/diffparse"
)

func TestTheTriggersOfDepthStandardAreSharp(t *testing.T) {
	for _, tt := range []struct {
		lens, path, removed, added string
		want                       bool
	}{
		{Concurrency, "a.tsx", "", "const [n, setN] = useState(0)", false},
		{Concurrency, "a.go", "", "mu.Lock()", true},
		{Accessibility, "a.tsx", "", "const list: Array<Item> = a < b ? x : y", false},
		{Accessibility, "a.tsx", "", "return <img src={url} />", true},
		{Accessibility, "a.tsx", `alt="A map"`, "", true},
		{Accessibility, "a.tsx", "<br />", "", false},
		{API, "a.go", "", "func Added() {}", false},
		{API, "a.go", "func Sum(a int) {", "func Sum(a, b int) {", true},
		{API, "internal/a/a.go", "func Sum(a int) {", "func Sum(a, b int) {", false},
		{API, "api.proto", "string name = 1;", "", true},
		{Performance, "a.py", "", "for x in xs:\n+    total += x", false},
		{Performance, "a.py", "", "for x in xs:\n+    requests.get(x)", true},
		{Correctness, "a_test.go", "", "x := 1", false},
		{Tests, "a_test.go", "", "x := 1", true},
		{General, "README.md", "", "Words.", true},
		{Slop, "README.md", "", "Words.", false},
	} {
		var body strings.Builder
		var before, after int
		if tt.removed != "" {
			before = 1
			body.WriteString("-" + tt.removed + "\n")
		}
		if tt.added != "" {
			after = 1 + strings.Count(tt.added, "\n")
			body.WriteString("+" + tt.added + "\n")
		}
		diff, err := diffparse.Parse(fmt.Sprintf("--- a/%[1]s\n+++ b/%[1]s\n@@ -1,%d +1,%d @@\n%s", tt.path, before,
			after, &body))
		if err != nil {
			t.Fatal(err)
		}
		lens, _ := Get(tt.lens)
		if got := len(lens.Share(Subject{Diff: diff})) > 0; got != tt.want {
			t.Errorf("%s on %s with\n%sruns = %v, want %v", tt.lens, tt.path, &body, got, tt.want)
		}
	}
}
