package ui

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/chroma/v2"

	"github.com/lensreview/lensreview/diffparse"
	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/code"
	"github.com/lensreview/lensreview/internal/code/syntax"
	"github.com/lensreview/lensreview/internal/engine"
	"github.com/lensreview/lensreview/review"
)

// reading is a clean review of a diff. files holds the new text of some files.
func reading(diff string, files map[string]string) engine.State {
	s := scenes()["clean"]
	s.Change = changeOf(diff)
	s.Change.Read = func(path string) (string, bool) {
		text, ok := files[path]
		return text, ok
	}
	return s
}

func newFiles(paths ...string) (diff string) {
	for _, path := range paths {
		diff += fmt.Sprintf("--- /dev/null\n+++ b/%s\n@@ -0,0 +1 @@\n+in %[1]s\n", path)
	}
	return diff
}

func (b *tester) isAt(want string) *tester {
	b.t.Helper()
	if path, line := b.diffPane.diff.location(); fmt.Sprint(path, ":", line) != want {
		b.t.Fatalf("the cursor is at %s:%d, want %s", path, line, want)
	}
	return b
}

func (b *tester) hasOrder(want ...string) {
	b.t.Helper()
	if got := lists.Map(b.diffPane.whole.files, func(f *docFile) string { return f.Path() }); !slices.Equal(got, want) {
		b.t.Fatalf("the files are in the order %q, want %q", got, want)
	}
}

func TestFilesComeInReadingOrderAndTheCursorKeepsItsLine(t *testing.T) {
	s := reading(newFiles("README.md", "a/a_test.go", "a/one.go", "b/two.go"), nil)
	b := newTester(t, s, 120, 35).press("}j").isAt("b/two.go:1")
	b.hasOrder("a/one.go", "b/two.go", "a/a_test.go", "README.md")

	s.Record.Overview = &review.Overview{
		Summary: "Adds two.", Risk: "Two may be wrong.",
		Groups: []review.FileGroup{{Name: "The core", Files: []string{"b/two.go", "invented.go"}}},
	}
	b.publish(s)
	b.isAt("b/two.go:1").hasOrder("b/two.go", "a/one.go", "a/a_test.go", "README.md")
	b.press("v").shows("Adds two.").press("K").shows("Two may be wrong.", "The core, 1 file").hides("invented")
}

func TestTheDiffAndTheLensesShowBeforeThePlanIsMade(t *testing.T) {
	s := engine.State{Phase: engine.Checking, Change: changeOf(sampleDiff), Planning: []string{"general", "security"}}
	newTester(t, s, 120, 35).shows("general", "queued", "rows.Next()").press("jjj").isAt("db/user.go:38")
}

func TestTheTreeFoldsAndKeepsItsMarks(t *testing.T) {
	s := reading(newFiles("db/deep/a.go", "db/deep/b.go", "main.go"), nil)
	s.Record.Findings = []review.Finding{{ID: "f-a", File: "db/deep/b.go", Line: 1, Severity: review.Low}}
	b := newTester(t, s, 80, 24).press("Z").shows("− db/deep/", "● b.go")
	b.press("g", "enter").shows("+ db/deep/", "● 2").hides("b.go")
	b.press("j").isAt("main.go:0").press(" ").shows("1 viewed")
	b.press("g", "enter", "j").isAt("db/deep/a.go:0")
}

func TestLongLinesWrapUntilTheUserCutsThem(t *testing.T) {
	long := strings.Repeat("word ", 30) + "END"
	diff := "--- a/a.txt\n+++ b/a.txt\n@@ -1,40 +1,40 @@\n" + strings.Repeat("-old\n", 40) +
		strings.Repeat("+"+long+"\n", 39) + "+" + long + "LAST\n"
	b := newTester(t, reading(diff, nil), 80, 24).press("G").shows("ENDLAST")
	b.press("s").shows("ENDLAST").press("W").hides("END")
}

func TestHighlightingStartsFromTheTopOfTheFile(t *testing.T) {
	const text = "def f():\n    \"\"\"One.\n\n    Two.\n    Three.\n    \"\"\"\n    return 2\n"
	const diff = "--- a/a.py\n+++ b/a.py\n@@ -5,3 +5,3 @@\n     Three.\n     \"\"\"\n-    return 1\n+    return 2\n"
	s := reading(diff, map[string]string{"a.py": text})
	s.ReadBase = func(string) (string, bool) { return strings.Replace(text, "2", "1", 1), true }
	b := newTester(t, s, 80, 24).press("G")
	for i, tokens := range b.diffPane.whole.rows[2].block.tokens {
		has := func(kind chroma.TokenType) bool {
			return slices.ContainsFunc(tokens, func(t token) bool { return t.kind == kind })
		}
		if isCode := i >= 2; has(chroma.Keyword) != isCode || has(chroma.LiteralStringDouble) == isCode {
			t.Errorf("line %d has the tokens %v", i, tokens)
		}
	}
	if syntax.Available {
		b.shows("a.py › f ")
	}
}

const movedDiff = `--- a/a.go
+++ b/a.go
@@ -1,8 +1,6 @@
-func moved() {
-	first()
-	second()
-}
 func kept() {
-	inner(a,b)
+	if ready {
+		inner(a, b)
+	}
 }
 // end
--- /dev/null
+++ b/b.go
@@ -0,0 +1,5 @@
+func moved() {
+	first()
+	second()
+}
+var fresh = 1
`

func TestMovedCodeAndWhiteSpaceAreShownAsSuchAndFold(t *testing.T) {
	b := newTester(t, reading(movedDiff, nil), 120, 35).press("j").shows("moved to b.go:1", "↕    2 -", "≈    3 +")
	b.press("z").shows("4 lines, moved to b.go:1", "4 lines, moved from a.go:1", "1 line, white space only")
	b.shows("if ready {", "var fresh").hides("second()").press("j").isAt("a.go:1").shows("▸     1   func kept")
	b.press("/", "second", "enter").isAt("b.go:3").shows("second()", "4 lines, moved to b.go:1")
	b.hides("4 lines, moved from").press("z").shows("4 lines, moved from").press("z").hides("4 lines, moved")

	s := reading(movedDiff, nil)
	s.Record.Findings = []review.Finding{{ID: "f-a", File: "b.go", Line: 3, Title: "Called twice"}}
	newTester(t, s, 120, 35).press("z").shows("second()", "Called twice").hides("first()")
	newTester(t, finished(), 120, 35).press("z").shows("no code has only moved")
}

func TestAMovedLineAlsoShowsThatItIsUnreadOrViewed(t *testing.T) {
	s := reading(movedDiff, nil)
	s.Record.Unread = []review.Span{{Path: "b.go"}}
	newTester(t, s, 120, 35).shows("↕░    2 +").press("jj", " ").shows("↕✓    4 -")
}

func TestWhatWasUnfoldedOutlastsAnotherCapture(t *testing.T) {
	// capture has added so many lines after line 30 of 60.
	capture := func(added int) engine.State {
		var lines []string
		for n := range 60 {
			lines = append(lines, fmt.Sprintf("old%d.\n", n+1))
		}
		diff := fmt.Sprintf("--- a/a.txt\n+++ b/a.txt\n@@ -28,6 +28,%d @@\n %s%s %s", 6+added,
			strings.Join(lines[27:30], " "), strings.Repeat("+new\n", added), strings.Join(lines[30:33], " "))
		text := strings.Join(slices.Insert(lines, 30, strings.Repeat("new\n", added)), "")
		return reading(diff, map[string]string{"a.txt": text})
	}
	b := newTester(t, capture(1), 80, 80).press("jjj")
	again := func(added int) *tester {
		b.press("R").publish(engine.State{})
		b.publish(capture(added))
		return b
	}
	again(1).shows("old28.").hides("old27.").press("+")
	again(3).shows("old18.", "old43.").hides("old17.").hides("old44.").press("E")
	again(2).shows("old1.", "old60.").press("E").shows("old18.", "old43.").hides("old17.")
	again(2).shows("old18.").hides("old17.")
}

func TestALineThatOnlyLooksAlikeIsNoEcho(t *testing.T) {
	const diff = "--- a/a.go\n+++ b/a.go\n@@ -1,3 +1,3 @@\n-if a {\n-\treturn nil\n-}\n+for b {\n+\treturn err\n+}\n"
	for _, row := range newDocument(changeOf(diff), nil).rows {
		if row.echo != nil {
			t.Errorf("%q is marked as %s", row.line().Text, row.echo)
		}
	}
}

func TestTheWholeFileIsOneKeyAway(t *testing.T) {
	b := newTester(t, finished(), 120, 35).press("vE").hides("⋯").press("g").shows("// line 1 of")
	b.press("n", "E").shows("⋯").press("a").decidedOn("f-sql")
}

func TestALinkLeadsToAnyFileAndBack(t *testing.T) {
	b := newTester(t, finished(), 120, 35).press("vk")
	b.review.links = []code.Link{
		{Name: "Query", File: "db/query.go", Line: 30}, {IsCaller: true, Name: "Find", File: "db/user.go", Line: 9},
	}
	b.press(">").shows("definition  Query", "use of Find").press("enter").isAt("db/query.go:30")
	b.shows("not in the change", "// line 30 of").press(">", "j", "enter").isAt("db/user.go:9").shows("// line 9 of")
	b.press("<").isAt("db/query.go:30").press("<").isAt("db/user.go:39").press("<").shows("followed no link")
	b.review.links = nil
	b.press(">").shows("no definition or caller is known for db/user.go:39")
}

func TestPathsAreCutWhereTheySayLeast(t *testing.T) {
	const path = "internal/forge/gitlab/threads.go"
	for w, want := range map[int]string{
		40: path, 30: "internal/…/gitlab/threads.go", 22: "internal/…/threads.go", 13: "…/threads.go", 8: "thre….go",
	} {
		if got := clipPath(path, w); got != want {
			t.Errorf("in %d cells it is %q, want %q", w, got, want)
		}
	}
}

func TestAPatchThatNamesAFileTwiceIsDrawn(t *testing.T) {
	s := reading(newFiles("a.go"), nil)
	s.Change.Diff.Files = slices.Repeat([]diffparse.File{s.Change.Diff.Files[0]}, 2)
	newTester(t, s, 160, 35).press("v").shows("Files 2")
}
