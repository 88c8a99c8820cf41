package ui

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"github.com/charmbracelet/x/ansi"

	"github.com/lensreview/lensreview/review"
)

// listPane lists the findings.
type listPane struct {
	paneBase
	list findingList
	// top is the first row in view.
	top int
}

func (p *listPane) load() {
	fixed := p.state.Record.Fixed
	if p.state.Progress != nil {
		fixed = p.state.Progress.Fixed
	}
	p.list.load(&p.state.Record, p.state.Personal.Findings, fixed)
}

func (p *listPane) move(by int) { p.list.move(by) }

func (p *listPane) finding() (*review.Finding, string) {
	switch row := p.list.current(); row.kind {
	case findingRow:
		return row.finding, ""
	case deferredRow:
		return nil, "a deferred finding does not count, so it takes no decision"
	case personalRow:
		return nil, "a personal finding does not count, so it takes no decision"
	case fixedRow:
		return nil, "this finding is fixed, so it takes no decision"
	}
	return nil, "the cursor is not on a finding"
}

func (p *listPane) bindings() bindings {
	l := &p.list
	b := bindings{
		"search": {p.askForFilter, when(len(l.rows) > 0, "search")},
		"back":   {func() { l.filterBy("") }, when(l.query != "", "clear")},
		"select": {run: p.toggleSelected}, "viewed": {run: p.toggleSelected}, "select-below": {run: p.selectBelow},
	}
	if len(l.selection()) > 0 {
		b["back"] = binding{func() { clear(l.selected) }, "unselect"}
	}
	if p.focus != p {
		b["back"] = binding{func() { p.focus = p }, "back"}
	}
	if l.current().kind == foldRow {
		b["open"] = binding{l.toggleFold, "show or hide"}
	}
	b.pair("next", "previous", p.jumpToMatch)
	b.pair("next-file", "previous-file", p.jumpToFile)
	return b
}

func (p *listPane) askForFilter() {
	before := p.list.query
	p.focus = p
	p.ask(prompt{
		label: "Filter", verb: "keep", advice: "words, sev:high lens:tests file:db/ state:open",
		field:  newField(before),
		change: p.list.filterBy,
		cancel: func() { p.list.filterBy(before) },
	})
}

// jumpToMatch moves to the next finding that the filter keeps, or to the next open one if there is no filter.
func (p *listPane) jumpToMatch(dir int) {
	if p.list.query != "" {
		p.list.seek(dir, func(r listRow) bool { return r.finding != nil })
	} else if !p.list.seek(dir, listRow.isOpen) {
		p.refuseForNow("no finding is open")
	}
}

func (p *listPane) jumpToFile(dir int) {
	from := p.list.current().finding
	inOtherFile := func(r listRow) bool { return r.finding != nil && (from == nil || r.finding.File != from.File) }
	if !p.list.seek(dir, inOtherFile) {
		p.refuseForNow("no other file has findings")
	}
}

func (p *listPane) layout() {
	l, in := &p.list, p.inner()
	if len(l.rows) == 0 {
		p.focused = !p.onLenses() // there is no detail pane to have the focus
		return
	}
	p.top = follow(p.top, l.cursor, len(l.rows), in.h)
	p.addZone(zone{in, p, 1, func(line int) {
		if p.top+line < len(l.rows) {
			l.moveTo(p.top + line)
			if l.current().kind == foldRow {
				l.toggleFold()
			}
		}
	}})
}

func (p *listPane) view() []string {
	t, l, in := p.theme, &p.list, p.inner()
	if len(l.rows) == 0 {
		return p.draw(t, p.title(p.w), "", p.emptyView())
	}
	cursor := l.cursor
	if l.lost {
		cursor = -1
	}
	lines := t.rows(in, p.top, cursor, len(l.rows), func(i int) string { return p.line(l.rows[i], in.w-2) })
	note := when(len(l.rows) > in.h, t.Muted.Paint(fmt.Sprintf("%d/%d", min(l.cursor+1, len(l.rows)), len(l.rows))))
	// The cursor stays where it is when a worse finding arrives, so that finding may be above the view.
	if i := slices.IndexFunc(l.rows[:p.top], listRow.isOpen); i >= 0 {
		severity := l.rows[i].finding.Severity
		note = t.severity(severity).Paint("↑ "+safe(string(severity))) + " " + note
	}
	return p.draw(t, p.title(p.w-9-ansi.StringWidth(note)), note, lines)
}

func (p *listPane) title(w int) string {
	t, l := p.theme, &p.list
	title := t.Bold.Paint("Findings")
	switch {
	case l.query != "":
		return joinAll(" ", title, t.Accent.Paint("/"+safe(l.query)), nonzero(len(l.selection()), "selected"))
	case len(l.rows) == 0:
		return title
	case len(l.record.Findings) == 0:
		return title + t.Muted.Paint(" none that count")
	}
	counts := []string{
		t.Accent.Paint(nonzero(len(l.selection()), "selected")),
		cmp.Or(nonzero(l.states[review.Open], "open"), t.Good.Paint("all triaged")),
		nonzero(l.states[review.Accepted], "accepted"),
		nonzero(l.states[review.Dismissed], "dismissed"),
	}
	return title + " " + t.Muted.Paint(joinFitting(counts, " · ", w-8))
}

func (p *listPane) line(row listRow, w int) string {
	t, f := p.theme, row.finding
	if row.kind == foldRow {
		sign := "+"
		if p.list.unfolded[row.holds] {
			sign = "−"
		}
		return t.Muted.Paint(fmt.Sprintf("%s %d %s", sign, row.size, row.foldName()))
	}
	title := safe(f.Title)
	switch {
	case row.repeat:
		title = "└ " + clipPath(location(f), w-11)
	case row.size > 1:
		title = t.Accent.Paint(fmt.Sprintf("%d× ", row.size)) + title
	}
	if !row.isOpen() {
		title = t.Muted.Paint(title)
	}
	mark := t.findingMark(row)
	if row.kind == findingRow && p.list.selected[f.ID] {
		mark = t.Accent.Paint("■") + ansi.TruncateLeft(mark, 1, "")
	}
	// The place has the room that the title leaves. In a wide list it has at least enough for the file's name.
	const shortest, usual = 12, 28
	line := mark + " " + title
	room := w - ansi.StringWidth(line) - 2
	if w >= 90 {
		room = max(room, min(ansi.StringWidth(path.Base(location(f))), usual))
	}
	where := when(room >= shortest || w >= 90, clipPath(location(f), room))
	return spread(line, t.Muted.Paint(when(f.File != "" && !row.repeat, where)), w)
}
