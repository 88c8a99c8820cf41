package ui

import (
	"fmt"
	"sort"
	"strings"
	"unicode"

	"github.com/lensreview/lensreview/diffparse"
	"github.com/lensreview/lensreview/internal/base/phrase"
)

// An echo is changed lines that say nothing new: they have moved, or differ in white space alone.
type echo struct {
	// from or to is the other end of a move. Neither is set for a change of white space.
	from, to string
}

var respaced = &echo{}

func (e *echo) String() string {
	switch {
	case e.from != "":
		return "moved from " + e.from
	case e.to != "":
		return "moved to " + e.to
	}
	return "white space only"
}

func (e *echo) mark() string {
	if e == respaced {
		return "≈"
	}
	return "↕"
}

// echoFinder holds a document's changed lines without their white space, by row.
type echoFinder struct {
	*document
	bare []string
}

// findEchoes marks the rows that are echoes.
func (d *document) findEchoes() {
	if d.added == 0 || d.removed == 0 {
		return
	}
	f := echoFinder{d, make([]string, len(d.rows))}
	for i := range d.rows {
		if d.rows[i].isChanged() {
			f.bare[i] = strings.Join(strings.Fields(d.rows[i].line().Text), "")
		}
	}
	for start := 0; start < len(d.rows); start++ {
		middle := f.runEnd(start, diffparse.Removed)
		end := f.runEnd(middle, diffparse.Added)
		if start < middle && middle < end {
			f.markRespaced(start, middle, end)
		}
		start = max(start, end-1)
	}
	f.markMoves()
}

func (f echoFinder) runEnd(i int, kind diffparse.Kind) int {
	for i < len(f.rows) && f.rows[i].is(kind) {
		i++
	}
	return i
}

// markRespaced looks at removed rows from start, and at the added rows that replace them, from middle up to end.
func (f echoFinder) markRespaced(start, middle, end int) {
	const reach = 20
	if strings.Join(f.bare[start:middle], "") == strings.Join(f.bare[middle:end], "") {
		for i := start; i < end; i++ {
			f.rows[i].echo = respaced
		}
		return
	}
	next := start
	for added := middle; added < end; added++ {
		for removed := next; removed < min(next+reach, middle) && f.bare[added] != ""; removed++ {
			// A line with no word, such as a brace, may be any other, unless it follows a pair.
			isSure := hasWord(f.bare[added]) || removed == next && f.rows[added-1].echo != nil
			if f.bare[removed] == f.bare[added] && isSure {
				f.rows[removed].echo, f.rows[added].echo = respaced, respaced
				next = removed + 1
				break
			}
		}
	}
}

func hasWord(s string) bool { return strings.ContainsFunc(s, unicode.IsLetter) }

// markMoves pairs runs of added lines with runs of removed lines that read the same, in any file.
func (f echoFinder) markMoves() {
	const mostTried, fewestLines = 8, 3
	removed := map[string][]int{}
	for i, text := range f.bare {
		if f.isFree(i, diffparse.Removed) && hasWord(text) && len(removed[text]) < mostTried {
			removed[text] = append(removed[text], i)
		}
	}
	for to := 0; to < len(f.rows); to++ {
		if !f.isFree(to, diffparse.Added) {
			continue
		}
		var from, length, worded int
		for _, i := range removed[f.bare[to]] {
			if n, w := f.alike(i, to); w > worded {
				from, length, worded = i, n, w
			}
		}
		if worded < fewestLines {
			continue
		}
		left, arrived := &echo{to: f.place(to, from)}, &echo{from: f.place(from, to)}
		for n := range length {
			f.rows[from+n].echo, f.rows[to+n].echo = left, arrived
		}
	}
}

func (f echoFinder) isFree(i int, kind diffparse.Kind) bool {
	return i < len(f.rows) && f.rows[i].is(kind) && f.rows[i].echo == nil
}

// alike counts the lines that read the same from two rows on, and those of them that have a word.
func (f echoFinder) alike(from, to int) (n, worded int) {
	for ; f.isFree(from+n, diffparse.Removed) && f.isFree(to+n, diffparse.Added); n++ {
		if f.bare[from+n] != f.bare[to+n] {
			break
		}
		if hasWord(f.bare[to+n]) {
			worded++
		}
	}
	return n, worded
}

// place names the line of a row, for a reader who is at another.
func (f echoFinder) place(i, seenFrom int) string {
	row := &f.rows[i]
	number := max(row.line().Old, row.line().New)
	if row.file == f.rows[seenFrom].file {
		return fmt.Sprint("line ", number)
	}
	return fmt.Sprint(safe(f.files[row.file].Path()), ":", number)
}

// refold finds the runs of echoes to fold. A row with a finding stays in view.
func (v *diffView) refold() {
	v.folds = nil
	if !v.isFolding {
		return
	}
	for i := range v.doc.rows {
		row := &v.doc.rows[i]
		if row.echo == nil || v.shown(i) != i || v.doc.rows[v.newSide(i)].echo == nil || len(v.notes[i]) > 0 ||
			v.opened[row.line()] {
			continue
		}
		if last := len(v.folds) - 1; last >= 0 && v.folds[last].end == i && v.doc.rows[i-1].echo == row.echo {
			v.folds[last].end++
		} else {
			v.folds = append(v.folds, extent{i, i + 1})
		}
	}
	for _, p := range []*position{&v.cursor, &v.top} {
		if fold, ok := v.foldAt(p.row); ok {
			*p = position{row: fold.start}
		}
	}
}

func (v *diffView) openFold(fold extent) {
	if v.opened == nil {
		v.opened = map[*diffparse.Line]bool{}
	}
	for i := fold.start; i < fold.end; i++ {
		v.opened[v.doc.rows[i].line()] = true
	}
	v.refold()
}

// foldAt returns the fold that holds a row. Its first row is drawn for all of them.
func (v *diffView) foldAt(row int) (extent, bool) {
	i := sort.Search(len(v.folds), func(i int) bool { return v.folds[i].end > row })
	if i == len(v.folds) || v.folds[i].start > row {
		return extent{}, false
	}
	return v.folds[i], true
}

// toggleFolds closes every fold, or opens them all if none is open.
func (p *diffPane) toggleFolds() {
	v := &p.diff
	v.isFolding = !v.isFolding || len(v.opened) > 0
	v.opened = nil
	v.refold()
	if v.isFolding && len(v.folds) == 0 {
		v.isFolding = false
		p.refuse("no code has only moved, or changed only in white space")
	}
}

func (t styles) foldLine(row *docRow, fold extent) string {
	size := phrase.Count(fold.end-fold.start, "line")
	return t.Muted.Paint(fmt.Sprintf("   %s  %s, %s", row.echo.mark(), size, row.echo))
}
