package review

import (
	"slices"
	"strings"

	"github.com/lensreview/lensreview/diffparse"
	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/base/words"
	"github.com/lensreview/lensreview/lenses"
	"github.com/lensreview/lensreview/review/internal/place"
)

// Rounds end because a lens may not raise a new minor finding on code that it has already passed.

// codeHashes returns, for each new-side line of a file's hunks, a hash of the code that a finding on it depends on:
// its whole function or, outside one, the line and its neighbours.
func (x *unitIndex) codeHashes(f *diffparse.File) map[int]uint32 {
	whole := x.change.Diff.File(f.Path())
	if lineCount(f) < lineCount(whole) {
		return x.hashCode(f)
	}
	return remembered(x.hashes, f.Path(), func() map[int]uint32 { return x.hashCode(whole) })
}

func (x *unitIndex) hashCode(f *diffparse.File) map[int]uint32 {
	file, symbols := x.finder.currentFile(f.Path()), x.surroundings[f.Path()].Symbols
	hashes, ofFunction := map[int]uint32{}, map[place.Lines]uint32{}
	for _, h := range f.Hunks {
		for i, l := range h.Lines {
			if l.Kind == diffparse.Removed {
				continue
			}
			beside := lists.Map(h.Lines[max(i-1, 0):min(i+2, len(h.Lines))], func(l diffparse.Line) string {
				return l.Text
			})
			hashes[l.New] = lineHash(strings.Join(beside, "\n"))
			if function, ok := enclosingFunction(file, symbols, l.New); ok {
				hashes[l.New] ^= remembered(ofFunction, function, func() uint32 {
					return lineHash(file.Text(function))
				})
			}
		}
	}
	return hashes
}

// enclosingFunction returns the function that holds a line: by its indentation, or else the parser's smallest symbol.
func enclosingFunction(file *place.File, symbols []lenses.Extent, line int) (function place.Lines, ok bool) {
	if file == nil || !file.Has(place.Lines{First: line, Last: line}) {
		return function, false
	}
	if function, ok = file.Function(line); ok {
		return function, true
	}
	for _, s := range symbols {
		symbol := place.Lines{First: s.Start, Last: s.End}
		if s.Start <= line && line <= s.End && file.Has(symbol) &&
			(!ok || s.End-s.Start < function.Last-function.First) {
			function, ok = symbol, true
		}
	}
	return function, ok
}

// markAlreadyRead marks the minor reports on code that the same lens and model have read before, just as it is now.
// The mark has no effect on a report that repeats a known finding.
func (l *lensJob) markAlreadyRead(reports []*report) {
	r := l.run
	if l.retried || r.opts.Preview || len(reports) == 0 {
		return
	}
	reader := l.readerKey()
	byFile := map[string][]*report{}
	for _, rep := range reports {
		if !rep.Severity.AtLeast(High) && !rep.Unanchored && !rep.Removed {
			byFile[rep.File] = append(byFile[rep.File], rep)
		}
	}
	for path, minor := range byFile {
		f := r.change.Diff.File(path)
		_, latest := readingKeys(reader, path, nil)
		last, ok := load[reading](r, latest)
		if !ok || f == nil || slices.Contains(last.Reports, nil) {
			continue
		}
		hashes := r.units.codeHashes(f)
		for _, rep := range minor {
			// A lens that reported the line last time, if only with low confidence, has not passed it.
			wasReported := slices.ContainsFunc(last.Reports, func(old *report) bool {
				return !old.AlreadyRead && old.Quote == rep.Quote &&
					words.Likeness(words.ConcernOf(old.Title, old.Body, old.Quote), rep.concern) >= related
			})
			rep.AlreadyRead = !wasReported && last.saw(hashes, rep)
		}
	}
}

func (read *reading) saw(hashes map[int]uint32, rep *report) bool {
	for n := rep.Line; n <= max(rep.Line, rep.EndLine); n++ {
		if hash, shown := hashes[n]; !shown || !holdsHash(read.Lines, hash) {
			return false
		}
	}
	return true
}
