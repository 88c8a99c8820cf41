package lenses

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lensreview/lensreview/diffparse"
	"github.com/lensreview/lensreview/internal/base/classify"
	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/base/prompt"
)

// Related code takes up to relatedPercent of the size of the listed hunks, within these bounds in bytes.
const relatedPercent, leastRelated, mostRelated = 50, 4 << 10, 16 << 10

// writeRelated lists the code that is related to the subject's hunks, and that their listing does not show.
func (s Subject) writeRelated(b *strings.Builder) {
	if s.Tight {
		return
	}
	items := s.related()
	room := s.relatedBudget()
	var untested []string
	var text strings.Builder
	leftOut := 0
	for _, item := range items {
		entry := item.entry()
		switch {
		case len(entry) > room:
			leftOut++
			continue
		case item.Path == "":
			untested = append(untested, entry)
		default:
			text.WriteString(entry)
		}
		room -= len(entry)
	}
	if len(items) == 0 {
		return
	}
	b.WriteString("\n=== related code as it is now, for reference; there may be other callers and tests\n")
	b.WriteString(text.String())
	if len(untested) > 0 {
		fmt.Fprintf(b, "* no test names %s\n", strings.Join(untested, ", "))
	}
	if leftOut > 0 {
		fmt.Fprintf(b, "(and %d more, left out for room)\n", leftOut)
	}
}

func (s Subject) relatedBudget() int {
	size := 0
	for _, f := range s.files() {
		if classify.IsLock(f.Path()) {
			continue
		}
		for _, h := range f.Hunks {
			for _, l := range h.Lines {
				size += len(l.Text) + len("+\n")
			}
		}
	}
	return min(max(size*relatedPercent/100, leastRelated), mostRelated)
}

// related returns the items to list, each once and the most useful first.
func (s Subject) related() []Related {
	type ranked struct {
		Related
		rank int
	}
	type group struct {
		lines Extent
		kind  RelatedKind
	}
	var all []ranked
	isListed := s.listedLines()
	for _, f := range s.files() {
		ranges, isTest := f.Ranges(), classify.IsTest(f.Path())
		earlier := map[group]int{}
		for _, item := range s.Code[f.Path()].Related {
			overlaps := func(r diffparse.Range) bool { return r.Start <= item.For.End && item.For.Start <= r.End }
			if slices.ContainsFunc(ranges, overlaps) && !isListed(item.Path, item.Lines) {
				key := group{item.For, item.Kind}
				all = append(all, ranked{item, item.rank(earlier[key], isTest)})
				earlier[key]++
			}
		}
	}
	slices.SortStableFunc(all, func(a, b ranked) int { return cmp.Compare(a.rank, b.rank) })
	seen := map[Related]bool{}
	var items []Related
	for _, r := range all {
		r.For = Extent{}
		if !seen[r.Related] {
			seen[r.Related] = true
			items = append(items, r.Related)
		}
	}
	return items
}

// rank is low for a useful item. earlier counts the items of its kind that come before it for the same lines, so each
// changed symbol gets its first items before any gets its last. What a test uses comes after all else.
func (r Related) rank(earlier int, forTest bool) int {
	switch {
	case forTest:
		return 1000 + earlier
	case r.Path == "":
		return -1
	case r.Kind == RelatedDefinition:
		return 2 * earlier
	case r.Kind == RelatedCaller:
		return 1 + 3*earlier
	}
	return 3 + 8*earlier
}

// listedLines returns a function that reports whether the listing shows most of some lines.
func (s Subject) listedLines() func(path string, lines Extent) bool {
	byPath := map[string]map[int]bool{}
	return func(path string, lines Extent) bool {
		listed, ok := byPath[path]
		if !ok {
			if f, ok := lists.Find(s.files(), func(f diffparse.File) bool { return f.NewPath == path }); ok &&
				path != "" {
				text, _ := s.read(path)
				listed = s.linesToShow(&f, splitLines(text))
			}
			byPath[path] = listed
		}
		shown := 0
		for n := lines.Start; n <= lines.End && listed != nil; n++ {
			if listed[n] {
				shown++
			}
		}
		return 3*shown >= 2*(lines.End-lines.Start+1)
	}
}

// entry returns an item as it is listed. For a symbol that has no test, that is only its name.
func (r Related) entry() string {
	name, place := prompt.Path(r.Name), fmt.Sprintf("%s:%d", prompt.Path(r.Path), r.Lines.Start)
	switch text := strings.Join(splitLines(r.Text), "\n| "); {
	case r.Path == "":
		return name
	case r.Kind == RelatedDefinition:
		return fmt.Sprintf("* %s is defined at %s\n| %s\n", name, place, text)
	case r.Kind == RelatedTests:
		return fmt.Sprintf("* %s is named by the test at %s, %s\n", name, place, text)
	default:
		return fmt.Sprintf("* %s is used at %s, %s\n", name, place, text)
	}
}
