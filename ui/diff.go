package ui

import (
	"cmp"
	"maps"
	"slices"
	"sort"
	"strings"

	"github.com/lensreview/lensreview/review"
)

// diffView is the cursor in the document, and what the review says of its rows.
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
	// was is the cursor's place in the last capture, kept while the next is under way.
	was   review.Span
	split bool
	// left is how far the code is scrolled sideways, and filesTop how far the list of files is scrolled.
	left, filesTop int
	query          string
}

// A position is one line of the view: a row if note is 0, else one of the findings under it.
type position struct{ row, note int }

func (p position) before(q position) bool { return cmp.Or(p.row-q.row, p.note-q.note) < 0 }

// load shows a new capture, and stays on the same line of the same file if that is still there.
func (v *diffView) load(change *review.Change) {
	if path, line := v.place(); path != "" {
		v.was = review.Span{Path: path, Start: line}
	}
	*v = diffView{doc: newDocument(change), split: v.split, was: v.was}
	if file, ok := v.doc.byPath[v.was.Path]; ok {
		v.jump(position{row: v.shown(v.doc.rowAt(file, v.was.Start))})
	}
}

// annotate lays a record over the document. The cursor keeps to its finding, or falls back on the line.
func (v *diffView) annotate(r *review.Record) {
	v.annotateAround(r, v.finding())
}

func (v *diffView) annotateAround(r *review.Record, current *review.Finding) {
	v.record, v.cursor.note = r, 0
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
}

func (v *diffView) markUnread(r *review.Record) {
	v.unread, v.excluded = map[string][]review.Span{}, map[string]string{}
	for _, e := range r.Excluded {
		v.excluded[e.Path] = e.Reason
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
	if mate := v.doc.rows[i].mate; v.split && mate < 0 {
		return i + mate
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

// place returns the file under the cursor, and the line, which is 0 on a heading.
func (v *diffView) place() (path string, line int) {
	if len(v.doc.rows) == 0 {
		return "", 0
	}
	row := &v.doc.rows[v.cursor.row]
	if v.split {
		row = &v.doc.rows[v.cursor.row+row.mate]
	}
	return v.doc.files[row.file].Path(), row.at
}

// step returns the position one line down or up from p, and whether there is one.
func (v *diffView) step(p position, dir int) (position, bool) {
	if note := p.note + dir; note >= 0 && note <= len(v.notes[p.row]) {
		return position{p.row, note}, true
	}
	for row := p.row + dir; row >= 0 && row < len(v.doc.rows); row += dir {
		switch {
		case v.shown(row) != row:
		case dir > 0:
			return position{row, 0}, true
		default:
			return position{row, len(v.notes[row])}, true
		}
	}
	return p, false
}

func (v *diffView) walk(p position, by int) position {
	for dir, ok := cmp.Compare(by, 0), true; by != 0 && ok; by -= dir {
		p, ok = v.step(p, dir)
	}
	return p
}

func (v *diffView) move(by int) {
	switch by {
	case -far:
		v.cursor = position{}
	case far:
		v.cursor = v.walk(position{row: len(v.doc.rows)}, -1)
	default:
		v.cursor = v.walk(v.cursor, by)
	}
}

// scroll keeps the cursor in a view of h lines, with a line to spare, and the view full.
func (v *diffView) scroll(h int) {
	v.top.note = min(v.top.note, len(v.notes[v.top.row]))
	if earliest := v.walk(v.cursor, min(2-h, 0)); v.top.before(earliest) {
		v.top = earliest
	}
	for _, latest := range []position{v.cursor, v.walk(position{row: len(v.doc.rows)}, -max(h, 1))} {
		if latest.before(v.top) {
			v.top = latest
		}
	}
}

// jump moves the cursor a long way, and leaves a few lines above it in view.
func (v *diffView) jump(to position) { v.cursor, v.top = to, v.walk(to, -4) }

func (v *diffView) toFile(file int) {
	if len(v.doc.files) > 0 {
		v.cursor = position{row: v.doc.files[clamp(file, 0, len(v.doc.files)-1)].first}
		v.top = v.cursor
	}
}

func (v *diffView) toHunk(dir int) bool {
	for row := v.cursor.row + dir; row >= 0 && row < len(v.doc.rows); row += dir {
		if v.doc.rows[row].startsHunk {
			v.jump(position{row: row})
			return true
		}
	}
	return false
}

func (v *diffView) toFinding(f *review.Finding) {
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
	has := func(row *docRow) bool {
		if row.block == nil {
			return row.gap == nil && strings.Contains(strings.ToLower(v.doc.files[row.file].Path()), query)
		}
		return strings.Contains(strings.ToLower(row.line().Text), query)
	}
	for step := 1; step <= n; step++ {
		i := (v.cursor.row + dir*step + n) % n
		if row := &v.doc.rows[i]; v.shown(i) == i && (has(row) || v.split && has(&v.doc.rows[i+row.mate])) {
			v.jump(position{row: i})
			return true
		}
	}
	return false
}

func (v *diffView) toggleSplit() {
	v.split = !v.split
	v.annotate(v.record)
	v.cursor.row, v.top = v.shown(v.cursor.row), position{row: v.shown(v.top.row)}
}
