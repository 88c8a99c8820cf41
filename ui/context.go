package ui

import (
	"slices"

	"github.com/lensreview/lensreview/diffparse"
)

// contextStep is how many more lines each request for context shows on a side.
const contextStep = 10

// withText reads a file in the background, and then passes its lines on, unless the user has moved to another file or a
// new capture has arrived.
func (p *diffPane) withText(path string, use func(lines []string)) {
	change, doc := p.change, p.diff.doc
	if change == nil || change.Read == nil || len(doc.rows) == 0 {
		p.refuse("the diff is all that this review has of the files")
		return
	}
	before, _ := p.diff.location()
	p.background(func() (func(), error) {
		text, ok := change.Read(path)
		lines := linesOf(text)
		return func() {
			switch now, _ := p.diff.location(); {
			case now != before || doc != p.diff.doc:
			case ok:
				use(lines)
			default:
				p.refuse("there is no more of " + path + " to show")
			}
		}, nil
	})
}

// moreContext shows more of the file around the cursor.
func (p *diffPane) moreContext() {
	if v := &p.diff; len(v.doc.files) > 0 && v.doc.hidesAll(v.file()) {
		p.toggleWhole()
		return
	}
	path, _ := p.diff.location()
	p.withText(path, func(lines []string) {
		if !p.diff.expand(lines) {
			p.refuse("there is no more of " + path + " to show")
		}
	})
}

// toggleWhole shows all of the file under the cursor, or goes back to its hunks.
func (p *diffPane) toggleWhole() {
	path, _ := p.diff.location()
	p.withText(path, func(lines []string) {
		v, current := &p.diff, p.diff.finding()
		file, here := v.file(), v.doc.rows[v.cursor.row]
		above := v.distance(v.top, v.cursor)
		if f := v.doc.files[file]; f.hunksOnly != nil {
			first, end := v.doc.bounds(file)
			v.doc.replace(first, end, f.hunksOnly)
			f.hunksOnly = nil
		} else if !v.doc.showWhole(file, lines) {
			p.refuse("there is no more of " + path + " to show")
			return
		}
		first, end := v.doc.bounds(file)
		row := v.doc.rowAt(file, here.at)
		if i := slices.IndexFunc(v.doc.rows[first:end], here.isSame); i >= 0 {
			row = first + i
		}
		v.cursor = position{row: v.shown(row)}
		v.top = v.cursor
		v.annotate(v.record, current)
		v.top = v.walk(v.cursor, -above)
	})
}

// hidesAll reports whether a file has lines and shows none, as when it was only renamed.
func (d *document) hidesAll(file int) bool {
	first, end := d.bounds(file)
	f := d.files[file]
	return end == first+1 && !f.Binary && f.OldPath != "" && f.NewPath != ""
}

// showWhole opens every gap of a file, and reports whether there was any.
func (d *document) showWhole(file int, text []string) (hadGaps bool) {
	first, end := d.bounds(file)
	var rows []docRow
	for _, row := range d.rows[first:end] {
		if row.gap == nil {
			rows = append(rows, row)
			continue
		}
		hadGaps = true
		rows = append(rows, d.opened(row, text, unlimited, 0)...)
	}
	if d.hidesAll(file) {
		hadGaps = true
		rows = append(rows, d.opened(docRow{file: file, at: 1, gap: &gap{end: unlimited}}, text, unlimited, 0)...)
	}
	if hadGaps {
		d.files[file].hunksOnly = slices.Clone(d.rows[first:end])
		d.replace(first, end, rows)
	}
	return hadGaps
}

// expand opens the gap under the cursor, or else the gaps on both sides of it, and reports whether there were any.
func (v *diffView) expand(text []string) bool {
	first, end := v.doc.bounds(v.file())
	current := v.finding()
	above, below := v.cursor.row, v.cursor.row
	for above > first && v.doc.rows[above].gap == nil {
		above--
	}
	for below < end && v.doc.rows[below].gap == nil {
		below++
	}
	switch {
	case above == below:
		v.doc.expand(above, text, contextStep, contextStep)
		if _, end := v.doc.bounds(v.doc.rows[first].file); v.cursor.row >= end {
			v.cursor = position{row: v.shown(end - 1)} // the gap proved to be empty
		}
	case above == first && below == end:
		return false
	default:
		if below < end {
			v.doc.expand(below, text, contextStep, 0)
		}
		if above > first {
			v.cursor.row += v.doc.expand(above, text, 0, contextStep)
		}
	}
	v.top = position{row: v.shown(min(v.top.row, v.cursor.row))}
	v.annotate(v.record, current)
	return true
}

// expand opens a part of the gap in a row, as [document.opened] says. It returns how many rows the document grew by.
func (d *document) expand(row int, text []string, above, below int) int {
	rows := d.opened(d.rows[row], text, above, below)
	d.files[d.rows[row].file].isExpanded = true
	d.replace(row, row+1, rows)
	return len(rows) - 1
}

// opened returns the rows for a gap, with up to above lines shown at its top, and below lines at its bottom.
func (d *document) opened(old docRow, text []string, above, below int) []docRow {
	shift := old.gap.shift
	start, end := old.at, max(min(old.gap.end, len(text)+1), old.at)
	if old.gap.end == unlimited {
		below = 0
	}
	shown := func(rows []docRow, from, to int) []docRow {
		var lines []diffparse.Line
		for n := from; n < to; n++ {
			lines = append(lines, diffparse.Line{Kind: diffparse.Context, Text: text[n-1], Old: n + shift, New: n})
		}
		return appendLines(rows, old.file, d.files[old.file], from, lines)
	}
	hiddenFrom := min(start+above, end)
	hiddenTo := max(end-below, hiddenFrom)
	rows := shown(nil, start, hiddenFrom)
	if hiddenFrom < hiddenTo {
		rest := *old.gap
		if rest.end != unlimited {
			rest.end = hiddenTo
		}
		rows = append(rows, docRow{file: old.file, at: hiddenFrom, gap: &rest})
	}
	return shown(rows, hiddenTo, end)
}

// replace puts rows in the place of those from first up to end, which are of one file.
func (d *document) replace(first, end int, rows []docRow) {
	file := d.rows[first].file
	for i := range rows {
		rows[i].file = file // the files may have been arranged since the rows were made
	}
	d.rows = slices.Replace(d.rows, first, end, rows...)
	for _, f := range d.files[file+1:] {
		f.first += len(rows) - (end - first)
	}
}
