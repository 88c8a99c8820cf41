package ui

import (
	"slices"

	"github.com/lensreview/lensreview/internal/base/order"
	"github.com/lensreview/lensreview/review"
)

// diffPane shows the whole change, with each finding under its line.
type diffPane struct {
	paneBase
	diff diffView
	// change is the capture that diff was made from.
	change *review.Change
	// whole is its document. The view has another while it shows the newest edits, or an unchanged file.
	whole *document
	// groups are its files in reading order, as made from given, which are those of the overview.
	groups []order.Group
	given  []review.FileGroup
	trail  []footprint
	// unfolded is by path, as of the last capture that had the file.
	unfolded map[string]unfolding

	// inView holds the position of each line in view. A wrapped row and the open note repeat theirs.
	inView []position
	// note is the text of the finding under the cursor.
	note []string
}

func (p *diffPane) load() {
	var given []review.FileGroup
	if o := p.state.Record.Overview; o != nil {
		given = o.Groups
	}
	isSame := func(a, b review.FileGroup) bool { return a.Name == b.Name && slices.Equal(a.Files, b.Files) }
	current, isNew := p.diff.finding(), p.state.Change != p.change
	if isNew {
		p.leaveCapture()
		p.change, p.groups = p.state.Change, nil
		p.whole.noteUnfolded(p.unfolded)
		p.whole = newDocument(p.change, p.state.ReadBase)
		p.whole.unfold(p.unfolded)
	}
	if len(p.whole.files) > 0 && (isNew || !slices.EqualFunc(given, p.given, isSame)) {
		p.given, p.groups = given, readingOrder(p.change, p.state.Record.Overview)
		if p.diff.doc == p.whole {
			p.diff.arrange(p.groups)
		} else {
			p.whole.arrange(p.groups)
		}
	}
	if isNew {
		p.diff.load(p.whole)
		p.diff.viewed = p.Desk.Viewed()
	}
	p.diff.hidesUnread = p.state.NoModel || p.state.Record.ChecksOnly
	p.diff.annotate(&p.state.Record, current)
}

func (p *diffPane) move(by int) { p.diff.move(by) }

func (p *diffPane) finding() (*review.Finding, string) { return p.diff.finding(), p.notOnFinding() }

func (p *diffPane) bindings() bindings {
	v := &p.diff
	b := bindings{
		"search":  {run: p.askForSearch},
		"split":   {v.toggleSplit, when(!p.onLenses(), "split")},
		"context": {run: p.moreContext},
		"whole":   {run: p.toggleWhole},
		"fold":    {run: p.toggleFolds},
		"wrap":    {run: func() { v.isUnwrapped, v.left = !v.isUnwrapped, 0 }},
		"follow":  {p.followLink, when(p.focus == p && v.finding() == nil && !v.isSelecting(), "go to")},
		"return":  {p.goBack, when(len(p.trail) > 0, "back")},
		"viewed":  {p.toggleViewed, when(!p.onLenses() && v.finding() == nil && !v.isSelecting(), "viewed")},
		"select":  {p.toggleSelection, when(p.focus == p && v.finding() == nil && !v.isSelecting(), "select")},
	}
	b.pair("next", "previous", p.jumpToMatch)
	b.pair("next-hunk", "previous-hunk", p.jumpToHunk)
	b.pair("next-file", "previous-file", v.moveByFiles)
	if v.doc.kind == unchanged {
		b["back"] = binding{run: p.goBack}
		b["viewed"] = binding{run: func() { p.refuse("this file is not in the change") }}
	}
	if v.query != "" {
		b["back"] = binding{run: func() { v.query = "" }}
	}
	if v.isSelecting() {
		b["back"] = binding{v.clearSelection, "unselect"}
	}
	if p.focus == p {
		b.pair("right", "left", func(dir int) { v.left = clamp(v.left+dir*16, 0, maxLineBytes) })
		if v.left == 0 {
			delete(b, "left") // it moves the focus instead
		}
		if v.finding() == nil {
			b["open"] = binding{run: p.moreContext}
		}
	}
	return b
}

func (p *diffPane) askForSearch() {
	p.ask(prompt{label: "Search the diff", verb: "find", submit: func(text string) bool {
		p.diff.query = text
		if text != "" {
			p.jumpToMatch(1)
		}
		return true
	}})
}

// jumpToMatch moves to the next match of the search, or to the next open finding if there is no search.
func (p *diffPane) jumpToMatch(dir int) {
	if v := &p.diff; v.query == "" && !v.toOpenFinding(dir) {
		p.refuseForNow("no open finding is in the diff")
	} else if v.query != "" && !v.toMatch(dir) {
		p.refuse("no line of the diff has " + v.query)
	}
}

func (p *diffPane) jumpToHunk(dir int) {
	if len(p.diff.doc.rows) > 0 && !p.diff.toHunk(dir) {
		p.refuse("no more hunks that way")
	}
}

func (p *diffPane) layout() {
	v, in := &p.diff, p.inner()
	if len(v.doc.rows) == 0 {
		return
	}
	p.note = p.noteBox(v.finding(), in.w, in.h*3/5)
	v.scroll(in.h-len(p.note), p.linesFor)
	p.inView = nil
	for at, ok := v.top, true; ok && len(p.inView) < in.h; at, ok = v.step(at, 1) {
		p.inView = append(p.inView, slices.Repeat([]position{at}, p.linesFor(at))...)
		if at == v.cursor {
			p.inView = append(p.inView, slices.Repeat([]position{at}, len(p.note))...)
		}
		p.renders.highlight(v.doc.rows[at.row].block)
		p.renders.highlight(v.doc.rows[v.newSide(at.row)].block)
	}
	p.addZone(zone{in, p, wheelLines, func(line int) {
		if line < len(p.inView) {
			v.cursor = p.inView[line]
		}
	}})
}

// noteBox draws a finding's text in a box of at most h lines. It returns nil if f is nil.
func (p *diffPane) noteBox(f *review.Finding, w, h int) []string {
	const indent = 8
	if f == nil || h < 3 {
		return nil
	}
	w = min(w-indent, proseWidth)
	body := p.markdown(explanation(f), w-4)
	more := when(len(body) > h-2, p.keyHint("open", "read all"))
	return prefixed(spaces(indent), box(p.theme.severity(f.Severity), "", more, body[:min(len(body), h-2)], w))
}
