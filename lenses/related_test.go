package lenses

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/lensreview/lensreview/diffparse"
)

// oneLineEdit returns a subject that changes line n of a file of 200 lines.
func oneLineEdit(t *testing.T, path string, n int, code Surroundings) Subject {
	s := subject(t,
		fmt.Sprintf("diff --git a/%[1]s b/%[1]s\n--- a/%[1]s\n+++ b/%[1]s\n@@ -%[2]d +%[2]d @@\n-old\n+new\n", path, n))
	s.Read = func(string) (string, bool) { return "// comment\n" + strings.Repeat("code\n", 199), true }
	s.Code = map[string]Surroundings{path: code}
	return s
}

// runs returns the line numbers of a listing, as "1-3 7-7".
func runs(listing string) string {
	var all []string
	for run := range strings.SplitSeq(listing, "   ...\n") {
		if numbers := regexp.MustCompile(`(?m)^ +(\d+) `).FindAllStringSubmatch(run, -1); numbers != nil {
			all = append(all, numbers[0][1]+"-"+numbers[len(numbers)-1][1])
		}
	}
	return strings.Join(all, " ")
}

func TestMargins(t *testing.T) {
	for _, tt := range []struct {
		name, path string
		line       int
		symbols    []Extent
		want       string
	}{
		{"a short function whole", "a.go", 20, []Extent{{5, 30}}, "5-30"},
		{"a long one's first line, after its comment, and a window", "a.go", 100, []Extent{{1, 190}}, "2-2 85-110"},
		{"the window stays inside it", "a.go", 100, []Extent{{96, 190}}, "96-110"},
		{"outside functions", "a.go", 100, nil, "97-103"},
		{"a list of dependencies", "package.json", 100, nil, "97-103"},
		{"a test", "a_test.go", 100, []Extent{{90, 110}}, "90-90 97-103"},
	} {
		if got := runs(oneLineEdit(t, tt.path, tt.line, Surroundings{Symbols: tt.symbols}).Listing()); got != tt.want {
			t.Errorf("%s: lines %s, want %s", tt.name, got, tt.want)
		}
	}
}

func TestASliceOfANewFileShowsNoLineAsUnchanged(t *testing.T) {
	s := oneLineEdit(t, "a.go", 100, Surroundings{})
	s.Diff.Files[0].OldPath = ""
	if got := s.Listing(); runs(got) != "100-100" || strings.Count(got, "   ...\n") != 2 {
		t.Errorf("the listing is\n%s", got)
	}
}

func TestRelatedCodeIsListedOnceAndOnlyWhereItIsNew(t *testing.T) {
	here := Extent{99, 101}
	sum := Related{
		For: here, Kind: RelatedDefinition, Name: "sum", Path: "b.go", Lines: Extent{7, 8}, Text: "func sum(\n=== x",
	}
	again := sum
	again.For = Extent{100, 100}
	s := oneLineEdit(t, "a.go", 100, Surroundings{Related: []Related{
		{For: here, Kind: RelatedTests, Name: "g", Text: "no test names it"},
		{For: here, Kind: RelatedTests, Name: "f", Path: "a_test.go", Lines: Extent{4, 4}, Text: "TestF"},
		{For: here, Kind: RelatedCaller, Name: "f", Path: "c.go", Lines: Extent{3, 3}, Text: "in run: f()"},
		{For: here, Kind: RelatedCaller, Name: "listed", Path: "a.go", Lines: Extent{102, 102}, Text: "code"},
		{For: Extent{5, 9}, Kind: RelatedCaller, Name: "otherHunk", Path: "c.go", Lines: Extent{9, 9}, Text: "x"},
		sum, again,
	}})
	const want = "other callers and tests\n* sum is defined at b.go:7\n| func sum(\n| === x\n" +
		"* f is used at c.go:3, in run: f()\n* f is named by the test at a_test.go:4, TestF\n* no test names g\n"
	if got := s.Shared(); !strings.Contains(got, want) || strings.Contains(got, "otherHunk") {
		t.Errorf("the prompt lacks\n%s\nin\n%s", want, got)
	}
	s.Tight = true
	if strings.Contains(s.Shared(), "=== related") {
		t.Error("a tight prompt has related code")
	}
}

func TestRelatedCodeKeepsToItsBudget(t *testing.T) {
	var code Surroundings
	for i := range 10 {
		code.Related = append(code.Related, Related{
			For: Extent{100, 100}, Kind: RelatedDefinition, Name: fmt.Sprint("f", i), Path: "b.go", Lines: Extent{i, i},
			Text: strings.Repeat("x", 1200),
		})
	}
	got := oneLineEdit(t, "a.go", 100, code).Shared()
	if !strings.Contains(got, "* f2 is") || !strings.Contains(got, "(and 7 more, left out for room)") {
		t.Errorf("want the first three, and a count of the rest:\n%s", got)
	}
}

func TestAChangeInManyPlacesHasLessAroundEach(t *testing.T) {
	for others, want := range map[int]string{19: "2-2 85-110", 20: "2-2 94-104"} {
		s := oneLineEdit(t, "a.go", 100, Surroundings{Symbols: []Extent{{1, 190}}})
		s.Diff.Files = append(s.Diff.Files, diffparse.File{NewPath: "b.go", Hunks: make([]diffparse.Hunk, others)})
		if first, _, _ := strings.Cut(s.Listing(), "=== b.go"); runs(first) != want {
			t.Errorf("beside %d other hunks: lines %s, want %s", others, runs(first), want)
		}
	}
}
