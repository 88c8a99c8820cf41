package review

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/lensreview/lensreview/diffparse"
	"github.com/lensreview/lensreview/internal/base/classify"
	"github.com/lensreview/lensreview/internal/base/lazy"
	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/base/notebook"
	"github.com/lensreview/lensreview/internal/base/phrase"
	"github.com/lensreview/lensreview/lenses"
	"github.com/lensreview/lensreview/review/internal/place"
	"github.com/lensreview/lensreview/review/internal/split"
)

// unit is the part of a file's change that is cached as one: the changed lines of one function,
// or a run of changed lines outside any.
type unit struct {
	// key stays the same for as long as a lens would see the same in it, wherever it stands in its file.
	key string
	// name is its function's, or empty.
	name string
	// lines are its function's, unless that is very long, or else its own.
	lines place.Lines
	hunks []diffparse.Hunk
}

// unitIndex divides the changed files into units, and hashes their code. It does so once for each file.
type unitIndex struct {
	change *Change
	// readable holds the changed files that lenses read, and surroundings the code that is sent with each.
	readable     []diffparse.File
	surroundings map[string]lenses.Surroundings
	finder       *finder

	// These remember what has been worked out. hashes holds the [unitIndex.codeHashes] of whole files.
	byFile           map[string][]unit
	hashes           map[string]map[int]uint32
	changedFunctions func() map[string][]changedFunction
}

func newUnitIndex(f *finder, readable []diffparse.File, surroundings map[string]lenses.Surroundings) *unitIndex {
	x := &unitIndex{
		change: f.change, readable: readable, surroundings: surroundings, finder: f,
		byFile: map[string][]unit{}, hashes: map[string]map[int]uint32{},
	}
	x.changedFunctions = sync.OnceValue(x.findChangedFunctions)
	return x
}

func (u unit) distance(line int) int { return max(u.lines.First-line, line-u.lines.Last, 0) }

func keysOf(units []unit) []string { return lists.Map(units, func(u unit) string { return u.key }) }

func (x *unitIndex) keys(files ...diffparse.File) (keys []string) {
	for _, f := range files {
		keys = append(keys, keysOf(x.in(&f))...)
	}
	return keys
}

// in returns the units of a changed file that some of its hunks are in. Every file has one at least.
func (x *unitIndex) in(f *diffparse.File) []unit {
	whole := x.change.Diff.File(f.Path())
	all := remembered(x.byFile, f.Path(), func() []unit { return x.divide(whole) })
	if lineCount(f) == lineCount(whole) {
		return all
	}
	// A lens that is given only some hunks of a function has not read the unit, so it gets a key of its own.
	var some []unit
	for _, u := range all {
		given := lists.Filter(u.hunks, func(piece diffparse.Hunk) bool {
			return slices.ContainsFunc(f.Hunks, func(h diffparse.Hunk) bool { return hasStartOf(h, piece) })
		})
		if len(given) < len(u.hunks) {
			u.key = digest(u.key, changedText(given))
		}
		if len(given) > 0 {
			u.hunks = given
			some = append(some, u)
		}
	}
	if len(some) == 0 {
		return all
	}
	return some
}

// hasStartOf reports whether a hunk has the first line of a piece of one.
func hasStartOf(h, piece diffparse.Hunk) bool {
	first := piece.Lines[0]
	return first.New >= h.NewStart && first.New < h.NewStart+h.NewLines ||
		first.Old >= h.OldStart && first.Old < h.OldStart+h.OldLines
}

// sliceOf returns a file with only the hunks of some units.
func sliceOf(f *diffparse.File, units []unit) diffparse.File {
	slice := *f
	slice.Hunks = nil
	for _, u := range units {
		slice.Hunks = append(slice.Hunks, u.hunks...)
	}
	slices.SortStableFunc(slice.Hunks, func(a, b diffparse.Hunk) int {
		return cmp.Or(a.NewStart-b.NewStart, a.OldStart-b.OldStart)
	})
	return slice
}

// divide returns the units of a changed file.
func (x *unitIndex) divide(f *diffparse.File) (units []unit) {
	file := x.finder.currentFile(f.Path())
	header := []string{f.OldPath, f.NewPath, f.OldMode, f.NewMode}
	if file == nil || len(f.Hunks) == 0 || classify.IsLock(f.Path()) || notebook.IsNamed(f.Path()) {
		blobs := x.change.blobs(f.Path())
		key := digest(append(header, blobs.OldBlob, blobs.NewBlob, changedText(f.Hunks),
			x.relatedText(f, place.Lines{Last: lastLine}))...)
		return []unit{{key: key, hunks: f.Hunks}}
	}
	ofFunction := map[place.Lines]int{}
	for _, h := range f.Hunks {
		for _, u := range piecesOf(h, file) {
			if i, ok := ofFunction[u.lines]; ok && u.name != "" {
				units[i].hunks = append(units[i].hunks, u.hunks...)
				continue
			}
			ofFunction[u.lines] = len(units)
			units = append(units, u)
		}
	}
	outside := outsideFunctions(units)
	for i, u := range units {
		code := ""
		if u.name != "" {
			code = file.Text(u.lines)
		}
		units[i].key = digest(append(header, u.name, code, changedText(u.hunks), outside.usedBy(code),
			x.relatedText(f, u.lines), x.namedIn(f, code))...)
	}
	if len(units) == 0 {
		return []unit{{key: digest(header...), hunks: f.Hunks}}
	}
	return units
}

// piecesOf divides a hunk where a function starts or ends. Outside functions, and in a very long one, it divides
// a long run of lines too, at blank lines that are chosen by the text before them, so that an edit does not move
// the other divisions.
func piecesOf(h diffparse.Hunk, file *place.File) (pieces []unit) {
	const shortest, longest = 20, 120
	functionAt := func(line int) place.Lines {
		if !file.Has(place.Lines{First: line, Last: line}) {
			return place.Lines{}
		}
		function, _ := file.Symbol(line)
		return function
	}
	for len(h.Lines) > 0 {
		next := h.NewStart + oneIf(h.NewLines == 0) // the new-side line that a removed one stands before
		function, n := functionAt(next), 0
		isWhole := function.First > 0 && function.Last-function.First < longest
		for ; n < len(h.Lines); n++ {
			l := h.Lines[n]
			isBreak := n >= longest ||
				n >= shortest && strings.TrimSpace(h.Lines[n-1].Text) == "" && lineHash(l.Text)%3 == 0
			if n > 0 && (functionAt(next) != function || !isWhole && isBreak) {
				break
			}
			next += oneIf(l.Kind != diffparse.Removed)
		}
		var piece diffparse.Hunk
		piece, h = split.CutHunk(h, n)
		if changedText([]diffparse.Hunk{piece}) == "" {
			continue
		}
		u := unit{lines: newSide(piece), hunks: []diffparse.Hunk{piece}}
		if function.First > 0 {
			u.name = cmp.Or(file.Owner(function.Last), "a function")
		}
		if isWhole {
			u.lines = function
		}
		pieces = append(pieces, u)
	}
	return pieces
}

// changedText returns the added and removed lines of some hunks, with their markers.
func changedText(hunks []diffparse.Hunk) string {
	var text strings.Builder
	for _, l := range (&diffparse.File{Hunks: hunks}).Changed() {
		text.WriteString(string(l.Kind) + l.Text + "\n")
	}
	return text.String()
}

// declarations holds a file's changed lines outside functions, such as imports and constants, by the names that
// they declare.
type declarations map[string][]string

// declared matches the name that such a line gives: the one before "=", or else the last on an import.
var declared = lazy.Regexp(`(\w+)\s*(?::[^=]*)?=[^=>]|^\s*(?:import|from|use|using|#include|")\b.*?(\w+)\W*$`)

func outsideFunctions(units []unit) declarations {
	d := declarations{}
	for _, u := range lists.Filter(units, func(u unit) bool { return u.name == "" }) {
		for _, l := range (&diffparse.File{Hunks: u.hunks}).Changed() {
			if m := declared().FindStringSubmatch(phrase.Cut(l.Text, 400)); m != nil {
				d[m[1]+m[2]] = append(d[m[1]+m[2]], string(l.Kind)+l.Text)
			}
		}
	}
	return d
}

// usedBy returns the declarations of the names that some code uses.
func (d declarations) usedBy(code string) string {
	if len(d) == 0 {
		return ""
	}
	var used []string
	for _, name := range lists.SortedSet(anyName().FindAllString(code, -1)) {
		used = append(used, d[name]...)
	}
	return strings.Join(used, "\n")
}

// relatedText returns the definitions, callers and tests that are sent with some lines of a file.
func (x *unitIndex) relatedText(f *diffparse.File, lines place.Lines) string {
	var texts []string
	for _, related := range x.surroundings[f.Path()].Related {
		if lines.Overlaps(place.Lines{First: related.For.Start, Last: related.For.End}) {
			texts = append(texts, digest(string(related.Kind), related.Name, related.Path, related.Text))
		}
	}
	return strings.Join(lists.SortedSet(texts), "")
}

// namedIn returns the changed functions whose names some code of a file uses. A parser may know better which
// are meant, but it sends only the start of a long one, and in some languages there is none.
func (x *unitIndex) namedIn(f *diffparse.File, code string) string {
	var texts []string
	for _, m := range calledName().FindAllStringSubmatch(code, -1) {
		functions := x.changedFunctions()[m[1]]
		own := lists.Filter(functions, func(c changedFunction) bool { return c.path == f.Path() })
		if len(own) > 0 ||
			slices.ContainsFunc(functions, func(c changedFunction) bool { return c.path != functions[0].path }) {
			functions = own // a name that several other files have says nothing
		}
		texts = append(texts, lists.Map(functions, func(c changedFunction) string { return c.digest })...)
	}
	return strings.Join(lists.SortedSet(texts), "")
}

var calledName = lazy.Regexp(`(\w+)\(`)

// changedFunction is a function that the change touches. Its digest is of its code, without comments.
type changedFunction struct{ path, digest string }

// findChangedFunctions returns the functions that the change touches, by their own names.
func (x *unitIndex) findChangedFunctions() map[string][]changedFunction {
	all := map[string][]changedFunction{}
	for _, f := range x.readable {
		if !classify.IsSource(f.Path()) || classify.IsTest(f.Path()) {
			continue
		}
		file := x.finder.currentFile(f.Path())
		for _, h := range lists.Filter(f.Hunks, func(diffparse.Hunk) bool { return file != nil }) {
			for _, u := range lists.Filter(piecesOf(h, file), func(u unit) bool { return u.name != "" }) {
				name, function := u.name[strings.LastIndexByte(u.name, '.')+1:], changedFunction{
					f.Path(), digest(file.Code(u.lines)),
				}
				if !slices.Contains(all[name], function) {
					all[name] = append(all[name], function)
				}
			}
		}
	}
	return all
}
