package ui

import (
	"cmp"
	"maps"
	"slices"
	"sort"
	"strings"

	"github.com/lensreview/lensreview/diffparse"
	"github.com/lensreview/lensreview/internal/base/order"
	"github.com/lensreview/lensreview/review"
)

// diffView is a document, with a cursor in it and the review's findings attached to its rows.
type diffView struct {
	doc    *document
	record *review.Record
	// notes holds the findings shown under each row.
	notes map[int][]*review.Finding
	// These are by path. worst is the severity of a file's worst finding that is not dismissed.
	unread   map[string][]review.Span
	excluded map[string]string
	worst    map[string]review.Severity

	cursor, top position
	// previous is where the cursor was in the last capture. It is kept while the next capture is under way.
	previous review.Span
	// anchor is the line at which a selection began, if its path is set.
	anchor review.Span
	// viewed holds the marks of the hunks that the user has viewed.
	viewed map[string]bool
	diffSettings
	// folds are the runs of rows that are drawn as one line, in order.
	folds []extent
	// opened holds the lines of the folds that the cursor has jumped into.
	opened map[*diffparse.Line]bool
	// left is how far the code is scrolled sideways. Long lines wrap only while it is 0.
	left  int
	query string
}

// diffSettings say how to draw a diff. They last from one document to the next.
type diffSettings struct {
	split, isFolding, isUnwrapped bool
	// hidesUnread is set when no model reads anything, so that the mark would be on every line.
	hidesUnread bool
}

// A position is one line of the view: a row if note is 0, else one of the findings under it.
type position struct{ row, note int }

func (p position) before(q position) bool { return cmp.Or(p.row-q.row, p.note-q.note) < 0 }

// load shows another document, and stays on the same line of the same file if that is still there.
func (v *diffView) load(doc *document) {
	if path, line := v.location(); path != "" {
		v.previous = review.Span{Path: path, Start: line}
	}
	*v = diffView{doc: doc, diffSettings: v.diffSettings, viewed: v.viewed, previous: v.previous, query: v.query}
	if file, ok := v.doc.byPath[v.previous.Path]; ok {
		v.jump(position{row: v.shown(v.doc.rowAt(file, v.previous.Start))})
	}
}

// annotate attaches a record's findings to the rows. It keeps the cursor on the finding current, which
// may be nil. If the record no longer has that finding, the cursor goes to the line that it was under.
func (v *diffView) annotate(r *review.Record, current *review.Finding) {
	v.record = r
	v.cursor.note = 0
	v.notes = make(map[int][]*review.Finding, len(r.Findings))
	v.worst = map[string]review.Severity{}
	for i := range r.Findings {
		f := &r.Findings[i]
		if stateOf(f) != review.Dismissed {
			v.worst[f.File] = cmp.Or(v.worst[f.File], f.Severity)
		}
		if _, row, _ := v.doc.locate(f); row >= 0 {
			row = v.shown(row)
			v.notes[row] = append(v.notes[row], f)
			if current != nil && f.Has(current.ID) {
				v.cursor = position{row, len(v.notes[row])}
			}
		}
	}
	v.markUnread(r)
	v.refold()
}

// arrange puts the files in the order of some groups. The cursor stays on its line, unless it is still at the top.
func (v *diffView) arrange(groups []order.Group) {
	if v.cursor == (position{}) {
		v.doc.arrange(groups)
		return
	}
	file := v.doc.files[v.file()]
	before := file.first
	v.doc.arrange(groups)
	v.cursor.row += file.first - before
	v.top = position{row: v.shown(clamp(v.top.row+file.first-before, 0, v.cursor.row))}
}

func (v *diffView) markUnread(r *review.Record) {
	v.unread = map[string][]review.Span{}
	v.excluded = map[string]string{}
	for _, e := range r.Excluded {
		v.excluded[e.Path] = e.Reason
	}
	if v.hidesUnread {
		return
	}
	for _, span := range r.Unread {
		v.unread[span.Path] = append(v.unread[span.Path], span)
	}
	for _, spans := range v.unread {
		slices.SortFunc(spans, func(a, b review.Span) int { return a.Start - b.Start })
	}
}

func (v *diffView) isUnread(path string, line int) bool {
	spans := v.unread[path]
	i := sort.Search(len(spans), func(i int) bool { return spans[i].Start > line })
	return i > 0 && (spans[0].Start == 0 || spans[i-1].End >= line)
}

// shown returns the row that draws row i. Side by side, an added line shares the row of the line that it replaces.
func (v *diffView) shown(i int) int {
	if partner := v.doc.rows[i].partner; v.split && partner < 0 {
		return i + partner
	}
	return i
}

func (v *diffView) finding() *review.Finding {
	if notes := v.notes[v.cursor.row]; v.cursor.note > 0 && v.cursor.note <= len(notes) {
		return notes[v.cursor.note-1]
	}
	return nil
}

func (v *diffView) file() int {
	if len(v.doc.rows) == 0 {
		return 0
	}
	return v.doc.rows[v.cursor.row].file
}

// newSide returns the row that is drawn on the right of row i, side by side. In a unified diff it returns i.
func (v *diffView) newSide(i int) int {
	if v.split {
		return i + v.doc.rows[i].partner
	}
	return i
}

// location returns the file and the line under the cursor. The line is 0 on a file's heading.
func (v *diffView) location() (path string, line int) {
	if len(v.doc.rows) == 0 {
		return "", 0
	}
	row := &v.doc.rows[v.newSide(v.cursor.row)]
	return v.doc.files[row.file].Path(), row.at
}

// isOnLine reports whether the cursor is on a line of code that is in view, and not on a heading, a gap or a fold.
func (v *diffView) isOnLine() bool {
	_, isFolded := v.foldAt(v.cursor.row)
	return len(v.doc.rows) > 0 && v.doc.rows[v.cursor.row].block != nil && !isFolded
}

// step returns the position one line down or up from p, and whether there is one.
func (v *diffView) step(p position, dir int) (position, bool) {
	if note := p.note + dir; note >= 0 && note <= len(v.notes[p.row]) {
		return position{p.row, note}, true
	}
	for row := p.row + dir; row >= 0 && row < len(v.doc.rows); row += dir {
		switch fold, isFolded := v.foldAt(row); {
		case isFolded && dir < 0:
			return position{row: fold.start}, true
		case isFolded && row > fold.start:
			row = fold.end - 1
		case v.shown(row) != row:
		case dir > 0:
			return position{row, 0}, true
		default:
			return position{row, len(v.notes[row])}, true
		}
	}
	return p, false
}

// walk returns the position a number of lines from p. It stops at either end of the document.
func (v *diffView) walk(p position, by int) position {
	for dir, ok := cmp.Compare(by, 0), true; by != 0 && ok; by -= dir {
		p, ok = v.step(p, dir)
	}
	return p
}

func (v *diffView) move(by int) {
	switch by {
	case -unlimited:
		v.cursor = position{}
	case unlimited:
		v.cursor = v.walk(position{row: len(v.doc.rows)}, -1)
	default:
		v.cursor = v.walk(v.cursor, by)
	}
}

// distance counts the steps from one position down to another.
func (v *diffView) distance(from, to position) (n int) {
	for ok := true; ok && from.before(to); n++ {
		from, ok = v.step(from, 1)
	}
	return n
}

// scroll moves a view of h lines so that it shows the cursor and the line below it, and does not end early.
// height says how many lines a position takes.
func (v *diffView) scroll(h int, height func(position) int) {
	// topFor returns the first position of a view that has room lines and ends with last.
	topFor := func(last position, room int) position {
		room -= height(last)
		for {
			above, ok := v.step(last, -1)
			if !ok || height(above) > room {
				return last
			}
			last, room = above, room-height(above)
		}
	}
	v.top.note = min(v.top.note, len(v.notes[v.top.row]))
	if earliest := topFor(v.cursor, h-1); v.top.before(earliest) {
		v.top = earliest
	}
	for _, latest := range []position{v.cursor, topFor(v.walk(position{row: len(v.doc.rows)}, -1), h)} {
		if latest.before(v.top) {
			v.top = latest
		}
	}
}

// jump moves the cursor a long way, and leaves a few lines above it in view.
func (v *diffView) jump(to position) {
	if fold, ok := v.foldAt(to.row); ok && to.row > fold.start {
		v.openFold(fold)
	}
	v.cursor = to
	v.top = v.walk(to, -4)
}

func (v *diffView) toFile(file int) {
	if len(v.doc.files) > 0 {
		v.cursor = position{row: v.doc.files[clamp(file, 0, len(v.doc.files)-1)].first}
		v.top = v.cursor
	}
}

func (v *diffView) moveByFiles(by int) { v.toFile(v.file() + by) }

func (v *diffView) toHunk(dir int) bool {
	for row := v.cursor.row + dir; row >= 0 && row < len(v.doc.rows); row += dir {
		if fold, ok := v.foldAt(row); v.doc.rows[row].startsHunk && (!ok || fold.start == row) {
			v.jump(position{row: row})
			return true
		}
	}
	return false
}

// toFinding moves to a finding. It does nothing if f is nil, or is not in the diff.
func (v *diffView) toFinding(f *review.Finding) {
	if f == nil {
		return
	}
	if _, row, _ := v.doc.locate(f); row >= 0 {
		row = v.shown(row)
		v.jump(position{row, slices.Index(v.notes[row], f) + 1})
	}
}

// toOpenFinding moves to the nearest open finding in a direction, wrapping round.
func (v *diffView) toOpenFinding(dir int) bool {
	var open []position
	for _, row := range slices.Sorted(maps.Keys(v.notes)) {
		for i, f := range v.notes[row] {
			if stateOf(f) == review.Open {
				open = append(open, position{row, i + 1})
			}
		}
	}
	if len(open) == 0 {
		return false
	}
	ahead := v.cursor.before
	if dir < 0 {
		slices.Reverse(open)
		ahead = func(p position) bool { return p.before(v.cursor) }
	}
	v.jump(open[max(slices.IndexFunc(open, ahead), 0)])
	return true
}

// toMatch moves to the nearest line or path that has the query, wrapping round.
func (v *diffView) toMatch(dir int) bool {
	query, n := strings.ToLower(v.query), len(v.doc.rows)
	has := func(i int) bool {
		row := &v.doc.rows[i]
		if row.block == nil {
			return row.gap == nil && strings.Contains(strings.ToLower(v.doc.files[row.file].Path()), query)
		}
		return strings.Contains(strings.ToLower(row.line().Text), query)
	}
	for step := 1; step <= n; step++ {
		i := (v.cursor.row + dir*step + n) % n
		if v.shown(i) == i && (has(i) || v.split && has(v.newSide(i))) {
			v.jump(position{row: i})
			return true
		}
	}
	return false
}

func (v *diffView) toggleSplit() {
	if len(v.doc.rows) == 0 {
		return
	}
	v.split = !v.split
	current := v.finding()
	v.cursor.row = v.shown(v.cursor.row)
	v.top = position{row: v.shown(v.top.row)}
	v.annotate(v.record, current)
}
