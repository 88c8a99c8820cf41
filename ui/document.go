package ui

import (
	"slices"
	"sort"
	"strings"

	"github.com/lensreview/lensreview/diffparse"
	"github.com/lensreview/lensreview/internal/code/syntax"
	"github.com/lensreview/lensreview/review"
)

// A document is the whole change as rows of data. Only the rows in view are ever drawn.
type document struct {
	kind           documentKind
	rows           []docRow
	files          []*docFile
	nodes          []node
	byPath         map[string]int
	added, removed int
}

type documentKind string

// The kinds of document, as the diff's title names them. The whole change has none.
const (
	sinceLook documentKind = "since your last look"
	unchanged documentKind = "not in the change"
)

type docFile struct {
	*diffparse.File
	// first is the row of the file's heading.
	first          int
	added, removed int
	hunkMarks      []string
	// hunksOnly holds the rows that the file had before it was shown whole, and is otherwise nil.
	hunksOnly []docRow
	// isExpanded says that some of a gap has been opened.
	isExpanded bool

	source source
	// The outlines are nil until some of the file has been in view, and where there is no parser.
	outline, oldOutline syntax.Outline
}

// A docRow is a line of code, a gap between hunks, or else a file's heading.
type docRow struct {
	file int
	// at is the line of the file that the row shows or comes before. It never decreases within a file.
	at    int
	block *block
	index int
	// partner is the distance to the line that replaces this one, or that it replaces.
	partner    int
	startsHunk bool
	gap        *gap
	echo       *echo
}

// A gap is unchanged lines that are not shown, from the row's at up to end.
type gap struct {
	// end is unlimited when the gap runs to the end of the file.
	end int
	// shift is added to a line number of the new file to give that of the old file.
	shift   int
	section string
}

func (r *docRow) line() *diffparse.Line { return &r.block.lines[r.index] }

func (r *docRow) is(kind diffparse.Kind) bool { return r.block != nil && r.line().Kind == kind }

func (r *docRow) isChanged() bool { return r.block != nil && r.line().Kind != diffparse.Context }

func (r *docRow) isSame(other docRow) bool {
	return r.block == other.block && r.index == other.index && r.gap == other.gap
}

// newDocument returns the rows of a change, in the order of its diff. Either argument may be nil.
func newDocument(change *review.Change, readOld func(path string) (string, bool)) *document {
	d := &document{byPath: map[string]int{}}
	if change == nil || change.Diff == nil {
		return d
	}
	size := 0
	for _, f := range change.Diff.Files {
		size += 2
		for _, h := range f.Hunks {
			size += 1 + len(h.Lines)
		}
	}
	d.rows = make([]docRow, 0, size)
	for _, f := range joinTypeChanges(change.Diff.Files) {
		d.addFile(&docFile{File: f, source: source{readOld: readOld, readNew: change.Read}})
	}
	d.findEchoes()
	d.arrange(nil)
	return d
}

// joinTypeChanges returns each file once. git writes a file that became a link as a deletion and then a new file.
func joinTypeChanges(files []diffparse.File) (joined []*diffparse.File) {
	for i := range files {
		f := files[i]
		if last := len(joined) - 1; last >= 0 && f.OldPath == "" && joined[last].NewPath == "" &&
			joined[last].OldPath == f.NewPath {
			gone := joined[last]
			f.OldPath, f.OldMode, f.Hunks = gone.OldPath, gone.OldMode, slices.Concat(gone.Hunks, f.Hunks)
			joined = joined[:last]
		}
		joined = append(joined, &f)
	}
	return joined
}

func (d *document) addFile(f *docFile) {
	n := len(d.files)
	f.first = len(d.rows)
	d.byPath[f.Path()] = n
	d.rows = append(d.rows, docRow{file: n})
	next, shift := 1, 0
	for _, h := range f.Hunks {
		start := h.NewStart
		if h.NewLines == 0 {
			start++ // a hunk with no new lines names the line before it
		}
		if start > next {
			d.rows = append(d.rows, docRow{file: n, at: next, gap: &gap{end: start, shift: shift, section: h.Section}})
		}
		first := len(d.rows)
		d.rows = appendLines(d.rows, n, f, start, h.Lines)
		added, removed := pair(d.rows[first:])
		f.added += added
		f.removed += removed
		next = start + h.NewLines
		shift += h.OldLines - h.NewLines
	}
	if f.source.readNew != nil && f.OldPath != "" && f.NewPath != "" && endsInContext(d.rows[f.first:]) {
		d.rows = append(d.rows, docRow{file: n, at: next, gap: &gap{end: unlimited, shift: shift}})
	}
	d.added += f.added
	d.removed += f.removed
	d.files = append(d.files, f)
}

// endsInContext reports whether a file's last hunk has all three lines of context, so that more may follow.
func endsInContext(rows []docRow) bool {
	return len(rows) > 3 && !slices.ContainsFunc(rows[len(rows)-3:], func(r docRow) bool {
		return !r.is(diffparse.Context)
	})
}

func appendLines(rows []docRow, file int, f *docFile, at int, lines []diffparse.Line) []docRow {
	for chunk := range slices.Chunk(lines, blockLines) {
		b := &block{file: f, lines: chunk}
		for i, line := range chunk {
			if f.NewPath == "" {
				at = line.Old
			}
			rows = append(rows, docRow{file: file, at: at, block: b, index: i})
			if line.Kind != diffparse.Removed {
				at++
			}
		}
	}
	return rows
}

// pair matches each run of removed lines in a hunk with the added lines that follow it, and counts both.
func pair(rows []docRow) (added, removed int) {
	waiting, end := 0, 0 // rows[waiting:end] are removed lines with no partner yet
	for i := range rows {
		switch rows[i].line().Kind {
		case diffparse.Removed:
			if end != i {
				waiting = i
			}
			end = i + 1
			removed++
		case diffparse.Added:
			if waiting < end {
				rows[waiting].partner = i - waiting
				rows[i].partner = waiting - i
				waiting++
			}
			added++
		default:
			waiting = end
			continue
		}
		rows[i].startsHunk = added+removed == 1
	}
	return added, removed
}

// bounds returns the rows of a file, its heading first.
func (d *document) bounds(file int) (first, end int) {
	if file+1 < len(d.files) {
		return d.files[file].first, d.files[file+1].first
	}
	return d.files[file].first, len(d.rows)
}

// rowAt returns the row that shows a line of a file, or the gap that hides it.
func (d *document) rowAt(file, line int) int {
	first, end := d.bounds(file)
	return first + max(sort.Search(end-first, func(i int) bool { return d.rows[first+i].at > line })-1, 0)
}

// locate returns the rows that a finding is about, and whether they show the finding's own lines.
// It returns -1 for a finding whose file is not in the change.
func (d *document) locate(f *review.Finding) (from, to int, exact bool) {
	file, ok := d.byPath[f.File]
	if !ok {
		return -1, -1, false
	}
	if f.Commit != "" || f.Line <= 0 {
		return d.files[file].first, d.files[file].first, false
	}
	from = d.rowAt(file, f.Line)
	if f.Removed {
		if i, ok := d.removedNear(from, f.Quote); ok {
			return i, i, true
		}
		return from, from, false
	}
	row := &d.rows[from]
	return from, d.rowAt(file, max(f.Line, f.EndLine)), row.block != nil && row.at == f.Line
}

// removedNear finds the removed line, nearest to a row, that a quote starts with.
func (d *document) removedNear(row int, quote string) (int, bool) {
	const maxDistance = 400
	quote, _, _ = strings.Cut(strings.TrimSpace(quote), "\n")
	first, end := d.bounds(d.rows[row].file)
	for distance := range maxDistance {
		for _, i := range [...]int{row - distance, row + distance} {
			if i > first && i < end && d.rows[i].is(diffparse.Removed) &&
				strings.Contains(d.rows[i].line().Text, quote) {
				return i, true
			}
		}
	}
	return 0, false
}
