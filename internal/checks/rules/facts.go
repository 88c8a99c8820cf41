package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lensreview/lensreview/diffparse"
	"github.com/lensreview/lensreview/internal/code/syntax"
	"github.com/lensreview/lensreview/review"
)

const mostParameters = 7

// A fact is a property of a function, such as being too complex. It is reported only if the change made it true.
type fact struct {
	id       string
	severity review.Severity
	fix      string
	// of describes how the fact holds for a function, or returns "" if it does not.
	of func(*syntax.Symbol) string
}

func over(what string, limit int, measure func(*syntax.Symbol) int) func(*syntax.Symbol) string {
	return func(s *syntax.Symbol) string {
		if n := measure(s); n > limit {
			return fmt.Sprintf("has "+what+", above %d", n, limit)
		}
		return ""
	}
}

func allFacts() []fact {
	const split = "Move a part of it into a function of its own."
	return []fact{
		{"complexity", review.Low, split,
			over("a complexity of %d", syntax.MaxComplexity, func(s *syntax.Symbol) int { return s.Complexity })},
		{"nesting", review.Low, "Return early, or move the inner part out.",
			over("a nesting of %d", syntax.MaxNesting, func(s *syntax.Symbol) int { return s.Nesting })},
		{"fan-out", review.Nit, split,
			over("%d callees", syntax.MaxFanOut, func(s *syntax.Symbol) int { return s.FanOut })},
		{"parameters", review.Nit, "Group those that belong together.",
			over("%d parameters", mostParameters, func(s *syntax.Symbol) int { return len(s.Node.Parameters()) })},
		{"pass-through", review.Nit, "Call the other function directly.", passesThrough},
		{"async-no-await", review.Nit, "Await what it calls, or drop async.", neverAwaits},
	}
}

func (s Input) facts(f *diffparse.File, tree *syntax.Tree) (hits []Hit) {
	var before map[string][]*syntax.Symbol
	heldBefore := func(now *syntax.Symbol, fact fact) bool {
		if before == nil {
			before = s.oldFunctions(f)
		}
		return slices.ContainsFunc(before[now.Qualified()], func(old *syntax.Symbol) bool { return fact.of(old) != "" })
	}
	ranges := f.Ranges()
	for symbol := range tree.Outline().All() {
		touched := slices.ContainsFunc(ranges, func(r diffparse.Range) bool {
			return r.Start <= symbol.EndLine && r.End >= symbol.Line
		})
		if symbol.Kind != syntax.Function && symbol.Kind != syntax.Method || !touched && !s.All {
			continue
		}
		for _, fact := range allFacts() {
			if said := fact.of(symbol); said != "" && (s.All || !heldBefore(symbol, fact)) {
				hits = append(hits, Hit{
					Rule: fact.id, Title: symbol.Qualified() + " " + said, Fix: fact.fix, Severity: fact.severity,
					Line: symbol.Line, EndLine: symbol.Line, Caused: true,
				})
			}
		}
	}
	return hits
}

func (s Input) oldFunctions(f *diffparse.File) map[string][]*syntax.Symbol {
	byName := map[string][]*syntax.Symbol{}
	text, _ := s.ReadOld(f.OldPath)
	if tree, err := s.Trees.Parse(f.OldPath, text); err == nil {
		defer tree.Release()
		for symbol := range tree.Outline().All() {
			if symbol.Kind.Callable() {
				byName[symbol.Qualified()] = append(byName[symbol.Qualified()], symbol)
			}
		}
	}
	return byName
}

// passesThrough reports a function that only forwards its arguments. It exempts methods and exported functions, which
// may have to keep an interface.
func passesThrough(s *syntax.Symbol) string {
	parameters, call := s.Node.Parameters(), s.Node.Body()
	for call != nil && call.Callee() == nil && len(call.Parts()) == 1 {
		call = call.Parts()[0]
	}
	if s.Exported || s.Kind != syntax.Function || len(parameters) == 0 || call == nil ||
		!call.Callee().Is("identifier") {
		return ""
	}
	arguments := call.Child("arguments")
	if arguments == nil ||
		!slices.EqualFunc(parameters, arguments.Parts(), func(parameter, argument *syntax.Node) bool {
			return identifier().FindString(parameter.Text()) == argument.Text()
		}) {
		return ""
	}
	return "only passes its arguments on to " + call.Callee().Text()
}

// neverAwaits reports an async function that awaits nothing. It exempts one that returns or yields, which may be async
// only for the sake of its type.
func neverAwaits(s *syntax.Symbol) string {
	if s.Kind != syntax.Function || s.Node.ChildOfKind("async") == nil ||
		!s.Node.Body().Is("block", "statement_block") {
		return ""
	}
	calls := false
	for n := range s.Node.Body().All() {
		if n.Is("await", "async", "yield", "return") || strings.HasPrefix(n.Kind, "await") {
			return ""
		}
		calls = calls || n.Callee() != nil
	}
	if !calls {
		return ""
	}
	return "is async, and awaits nothing"
}
