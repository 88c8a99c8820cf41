package ui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/lensreview/lensreview/diffparse"
	"github.com/lensreview/lensreview/internal/code/syntax"
)

// unreadMark stands beside lines and files that no reviewer read.
const unreadMark = "░"

func (p *diffPane) view() []string {
	t, v, in := p.theme, &p.diff, p.inner()
	if len(v.doc.rows) == 0 {
		return p.draw(t, t.Bold.Paint("Diff"), "", centred(in, t.Muted.Paint("There is no diff to show")))
	}
	var lines []string
	for len(lines) < len(p.inView) {
		at := p.inView[len(lines)]
		lines = append(lines, p.lines(at, in.w)...)
		if at == v.cursor {
			lines = append(lines, p.note...)
		}
	}
	path, _ := v.location()
	var echoed string
	if e := v.doc.rows[v.newSide(v.cursor.row)].echo; e != nil {
		echoed = t.Accent.Paint(e.String())
	}
	facts := joinFitting([]string{
		t.Accent.Paint(string(v.doc.kind)),
		echoed,
		when(v.doc.kind != unchanged, fmt.Sprintf("file %d/%d", v.file()+1, len(v.doc.files))),
		when(v.query != "", t.Accent.Paint("/"+safe(v.query))),
		when(len(v.unread[path]) > 0, t.Warn.Paint(unreadMark)+" unread"),
	}, " · ", p.w/2)
	room, function := p.w-9-ansi.StringWidth(facts), p.function()
	name := clipPath(safe(path), max(room-ansi.StringWidth(function)-3, room/2))
	return p.draw(t, joinAll(t.Faint.Paint(" › "), t.Bold.Paint(name), t.Accent.Paint(function)),
		t.Muted.Paint(facts), lines)
}

// function names the function that the cursor is in, which for a removed line is the one that it was in. With no
// parser, it is what git names in the hunk's header.
func (p *diffPane) function() string {
	f := p.diff.doc.files[p.diff.file()]
	_, line := p.diff.location()
	row := &p.diff.doc.rows[p.diff.newSide(p.diff.cursor.row)]
	isGone := row.is(diffparse.Removed) && f.oldOutline != nil
	if !isGone && f.outline == nil && line > 0 && len(f.Hunks) > 0 {
		return safe(strings.TrimSpace(f.Hunks[f.hunkAt(line)].Section))
	}
	around := f.outline.Around(line, line)
	if isGone {
		around = f.oldOutline.Around(row.line().Old, row.line().Old)
	}
	for i, s := range slices.Backward(around) {
		if i == 0 || s.Kind.Callable() && s.Kind != syntax.Callback {
			return safe(s.Qualified())
		}
	}
	return ""
}

// A side is one column of a line of code. Its row is -1 where the line has nothing on that side.
type side struct {
	row, width int
	isOld      bool
}

// sides returns the columns in which a row of code is drawn. A new or deleted file has only one, so it is never split.
func (p *diffPane) sides(i, w int) []side {
	v := &p.diff
	row := &v.doc.rows[i]
	if file := row.block.file; !v.split || file.OldPath == "" || file.NewPath == "" || v.doc.kind == unchanged {
		return []side{{i, w - 2, false}}
	}
	half := (w - 3) / 2
	left, right := side{i, half, true}, side{v.newSide(i), w - 3 - half, false}
	if row.is(diffparse.Added) {
		left.row = -1
	}
	if v.doc.rows[right.row].is(diffparse.Removed) {
		right.row = -1
	}
	return []side{left, right}
}

// mostRows is how many lines a line of code may wrap to.
func (p *diffPane) mostRows() int {
	if p.diff.isUnwrapped || p.diff.left > 0 {
		return 1
	}
	return max(p.inner().h/3, 1)
}

// linesFor returns how many lines a position takes.
func (p *diffPane) linesFor(at position) int {
	v, n := &p.diff, 1
	if _, isFolded := v.foldAt(at.row); isFolded || at.note > 0 || v.doc.rows[at.row].block == nil {
		return n
	}
	for _, s := range p.sides(at.row, p.inner().w) {
		if s.row >= 0 {
			n = max(n, len(breaks(v.doc.rows[s.row].line(), s.width, p.mostRows())))
		}
	}
	return n
}

func (p *diffPane) lines(at position, w int) []string {
	t, v := p.theme, &p.diff
	row := &v.doc.rows[at.row]
	var text string
	switch fold, isFolded := v.foldAt(at.row); {
	case at.note > 0:
		f := v.notes[at.row][at.note-1]
		mark := t.Faint.Paint("    ╰─") + t.findingMark(listRow{kind: findingRow, finding: f})
		hidden := when(row.gap != nil, t.Muted.Paint(fmt.Sprint("line ", f.Line)))
		text = joinAll(" ", mark, hidden, t.Bold.Paint(safe(f.Title))) + "  " + t.Muted.Paint(reportedBy(f))
	case isFolded:
		text = t.foldLine(row, fold)
	case row.gap != nil:
		text = t.gapLine(row)
	case row.block == nil:
		text = p.fileHeading(v.doc.files[row.file], w-2)
	default:
		return p.codeLines(at, w)
	}
	return []string{t.cursorRow(text, w, at == v.cursor)}
}

func (p *diffPane) codeLines(at position, w int) []string {
	t, v := p.theme, &p.diff
	marker, gutter := " ", p.gutter(at.row)
	if e := v.doc.rows[at.row].echo; e != nil && gutter == " " {
		gutter = t.Accent.Paint(e.mark())
	} else if e != nil {
		marker = t.Muted.Paint(e.mark()) // on the cursor's line, the title says it
	}
	if at == v.cursor {
		marker = t.Accent.Paint("▸")
	} else if v.isSelected(&v.doc.rows[at.row]) {
		marker = t.Accent.Paint("┃")
	}
	lines := slices.Repeat([]string{"  "}, p.linesFor(at))
	lines[0] = marker + gutter
	for column, s := range p.sides(at.row, w) {
		var cells []string
		if s.row >= 0 {
			style := codeStyle{width: s.width, left: v.left, current: at == v.cursor, find: v.query, oldSide: s.isOld}
			cells = t.wrappedCode(v.doc, s.row, style, p.mostRows())
		}
		for n, cell := range fitHeight(cells, len(lines)) {
			lines[n] += when(column > 0, t.Faint.Paint("│")) + cmp.Or(cell, spaces(s.width))
		}
	}
	return lines
}

// gutter marks a row that has a finding, that no reviewer read, or that the user has viewed.
func (p *diffPane) gutter(i int) string {
	v := &p.diff
	if notes := v.notes[i]; len(notes) > 0 {
		return p.theme.severity(notes[0].Severity).Paint("●")
	}
	row := &v.doc.rows[i]
	if !row.is(diffparse.Context) && v.isUnread(row.block.file.Path(), v.doc.rows[i+max(row.partner, 0)].at) {
		return p.theme.Warn.Paint(unreadMark)
	}
	if !row.is(diffparse.Context) && v.isRowViewed(row) {
		return p.theme.Muted.Paint("✓")
	}
	return " "
}

func (p *diffPane) fileHeading(f *docFile, w int) string {
	t := p.theme
	name := t.heading(clipPath(safe(f.Path()), w-12)) + " " + t.lineCounts(f.added, f.removed)
	return topEdge(t.Faint, "─", joinAll("  ", name, t.Muted.Paint(p.fileFacts(f))), "", "─", w)
}

func (p *diffPane) fileFacts(f *docFile) string {
	var kind string
	switch {
	case f.OldPath == "":
		kind = "new"
	case f.NewPath == "":
		kind = "deleted"
	case f.OldPath != f.NewPath:
		kind = "was " + safe(f.OldPath)
	}
	why, excluded := p.diff.excluded[f.Path()]
	return joinAll(" · ",
		kind,
		when(f.OldMode != "" && f.NewMode != "" && f.OldMode != f.NewMode, "mode "+safe(f.OldMode+" → "+f.NewMode)),
		when(excluded, p.theme.Warn.Paint("no lens reads it: "+safe(why))),
		when(f.Binary && !excluded, "binary"),
		when(p.diff.isFileViewed(f), "✓ viewed"),
		when(p.state.isWaived(f.Path()), "waived"),
	)
}
