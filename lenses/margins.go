package lenses

import (
	"slices"
	"strings"

	"github.com/lensreview/lensreview/diffparse"
	"github.com/lensreview/lensreview/internal/base/classify"
)

// The unchanged lines that are shown around a change.
const (
	// margin is for each side of a change that is in no function, or in prose, settings or a test.
	margin = 3
	// opening is how much is shown of a file that only has another name or mode. That says how it is built.
	opening = 20
)

// reach says how much of a changed symbol is shown: all of it up to whole lines, and of a longer one its first line,
// and some lines before and after the change.
type reach struct{ whole, before, after int }

// reach is shorter for a change in many places, such as a rename, where unchanged lines would be most of the prompt.
func (s Subject) reach() reach {
	const many = 20
	hunks := 0
	for _, f := range s.files() {
		if hunks += len(f.Hunks); hunks > many {
			return reach{20, 6, 4}
		}
	}
	return reach{60, 15, 10}
}

// linesToShow returns the new-side lines that a file's listing has: those of its hunks, and some around them. lines
// holds the file after the change, if that is known.
func (s Subject) linesToShow(f *diffparse.File, lines []string) map[int]bool {
	shown := map[int]bool{}
	show := func(start, end int) {
		for n := max(start, 1); n <= min(end, len(lines)); n++ {
			shown[n] = true
		}
	}
	for _, h := range f.Hunks {
		for n := range h.NewLines {
			shown[h.NewStart+n] = true
		}
	}
	switch {
	case len(f.Hunks) == 0 && f.OldMode != f.NewMode && f.NewMode == "100755":
		show(1, len(lines))
	case len(f.Hunks) == 0:
		show(1, opening)
	case f.OldPath != "" && f.NewPath != "": // a new file has no unchanged line, even if only some hunks are listed
		reach := s.reach()
		for _, r := range f.Ranges() {
			for _, e := range s.around(f.Path(), lines, Extent{r.Start, r.End}, reach) {
				show(e.Start, e.End)
			}
		}
	}
	for n := 2; n < len(lines) && f.OldPath != ""; n++ {
		if shown[n-1] && shown[n+1] { // one line is no longer than the mark of a gap
			shown[n] = true
		}
	}
	return shown
}

// around returns the lines to show for a run of changed lines.
func (s Subject) around(path string, lines []string, changed Extent, reach reach) []Extent {
	all := []Extent{{changed.Start - margin, changed.End + margin}}
	window := Extent{changed.Start - reach.before, changed.End + reach.after}
	code, isParsed := s.Code[path]
	isProgram := classify.IsSource(path) && !classify.IsTest(path)
	if !isParsed && isProgram && changed.Start >= 1 && changed.Start <= len(lines) &&
		!isImport(lines[changed.Start-1]) {
		return append(all, window) // with no parser, any other line may be in a function
	}
	for _, line := range []int{changed.Start, changed.End} {
		symbol, ok := code.symbolAt(line)
		if !ok {
			continue
		}
		first := declarationLine(lines, symbol)
		switch {
		case !isProgram:
			all = append(all, Extent{first, first})
		case symbol.End-first < reach.whole:
			all = append(all, Extent{first, symbol.End})
		default:
			all = append(all, Extent{first, first}, Extent{max(window.Start, first), min(window.End, symbol.End)})
		}
	}
	return all
}

func (s Surroundings) symbolAt(line int) (smallest Extent, ok bool) {
	for _, e := range s.Symbols {
		if e.Start <= line && line <= e.End && (!ok || e.End-e.Start < smallest.End-smallest.Start) {
			smallest, ok = e, true
		}
	}
	return smallest, ok
}

// declarationLine returns a symbol's first line after its comment and its decorators.
func declarationLine(lines []string, symbol Extent) int {
	for n := max(symbol.Start, 1); n <= min(symbol.End, len(lines)); n++ {
		if line := strings.TrimSpace(lines[n-1]); line != "" && !strings.ContainsAny(line[:1], "/*#@") {
			return n
		}
	}
	return symbol.Start
}

func isImport(line string) bool {
	first, _, _ := strings.Cut(strings.TrimSpace(line), " ")
	return slices.Contains([]string{"import", "from", "use", "using", "require", "#include", "#import"}, first)
}
