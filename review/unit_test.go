package review

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lensreview/lensreview/lenses"
)

func TestAnEditRereadsItsFunctionAndThoseThatCallIt(t *testing.T) {
	const (
		price = "package shop\n\nconst rate = 20\n\nfunc net(n int) int {\n\treturn n - 1\n}\n\n" +
			"func tax(n int) int {\n\treturn n * rate\n}\n"
		order = "package shop\n\nfunc total(n int) int {\n\treturn net(n) + 2\n}\n\nfunc label() string {\n" +
			"\treturn \"order\"\n}\n"
	)
	for _, tt := range []struct{ name, old, new, reread string }{
		{"a function and its caller", "n - 1", "n - 3", "order.go:3-5, price.go:5-7"},
		{"a function that nothing calls", "n * rate", "n / rate", "price.go:9-11"},
		{"a constant and its user", "rate = 20", "rate = 21", "price.go:1-4, price.go:9-11"},
		{"a comment, but no caller", "n - 1", "n - 1 // one less", "price.go:5-7"},
	} {
		s := newSeries(t, only())
		s.round(files{"price.go": price, "order.go": order}, cast{})
		rec, asked := s.round(files{"price.go": strings.Replace(price, tt.old, tt.new, 1), "order.go": order}, cast{})
		expect(t, tt.name, asked[0].Scope.String(), tt.reread)
		expect(t, "status", rec.Status, StatusComplete)
	}
}

func TestAnAnswerIsReusedOnlyWhileItsRelatedCodeIsUnchanged(t *testing.T) {
	s := newSeries(t, only())
	for _, round := range []struct {
		definition string
		line       int
		asked      string
	}{
		{"func first(r Rows) *Row { return r[0] }", 10, "correctness"},
		{"func first(r Rows) *Row { return r[0] }", 40, ""},
		{"func first(r Rows) *Row { return nil }", 40, "correctness"},
	} {
		s.opts.Background.Code = map[string]lenses.Surroundings{"db/user.go": {Related: []lenses.Related{{
			For: lenses.Extent{Start: 3, End: 9}, Kind: lenses.RelatedDefinition, Name: "first", Path: "db/rows.go",
			Lines: lenses.Extent{Start: round.line, End: round.line}, Text: round.definition,
		}}}}
		_, asked := s.round(firstRound, cast{})
		expect(t, fmt.Sprint("asked with ", round.definition, " at ", round.line), names(asked), round.asked)
	}
}

func TestAReusedFindingFollowsItsFunction(t *testing.T) {
	s := newSeries(t, only())
	s.round(firstRound, says(dropped))
	s.opts.Previous = nil // only the cache knows of it
	moved := strings.Replace(userGo, "func find", "func added() {\n\twork()\n}\n\nfunc find", 1)
	rec, asked := s.round(files{"db/user.go": moved, "other.go": "package other\n"}, cast{})
	expect(t, "the unchanged function was read again", strings.Contains(asked[0].Prompt.Shared, "+ \t"+rowsLine), false)
	expect(t, "story", story(rec), "new MEDIUM:10")
}

func TestAnOptionalLensLeavesASmallEditOfALargeChangeToTheGeneralLens(t *testing.T) {
	version := func(edited int) files {
		var text strings.Builder
		for i := range 200 {
			fmt.Fprintf(&text, "func f%d() int {\n\treturn %d\n}\n", i, oneIf(i < edited))
		}
		return files{"a.go": text.String()}
	}
	s := newSeries(t, standard())
	s.round(version(0), cast{})
	rec, asked := s.round(version(1), cast{})
	expect(t, "asked after one edit", names(asked), "general correctness security")
	expect(t, "the reason", entry(t, rec, "tests").Reason, "the latest edits are left to the general lens")
	_, asked = s.round(version(21), cast{})
	expect(t, "asked after many", names(asked), "general correctness security tests")
}

func TestConcurrencyLeavesAnEditWithNothingConcurrentToTheGeneralLens(t *testing.T) {
	const plain = "\nfunc label() string {\n\treturn \"a\"\n}\n"
	for _, tt := range []struct{ old, new, asked string }{
		{`"a"`, `"b"`, "general correctness security tests"},
		{"rows, _", "rows, err", "general correctness security concurrency tests"},
		{`return "a"`, "mu.Lock()", "general correctness security concurrency tests"},
	} {
		s := newSeries(t, standard())
		s.round(files{"db/user.go": userGo + plain}, cast{})
		rec, asked := s.round(files{"db/user.go": strings.Replace(userGo+plain, tt.old, tt.new, 1)}, cast{})
		expect(t, "asked after "+tt.new, names(asked), tt.asked)
		expect(t, "status", rec.Status, StatusComplete)
	}
}
