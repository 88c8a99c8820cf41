package ui

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/lensreview/lensreview/internal/base/lists"
)

const (
	minWidth, minHeight = 40, 10
	// wideFrom is the width from which panes stand side by side.
	wideFrom = 100
	// listBesideFrom is the width from which whole titles leave room for a finding's detail beside them.
	listBesideFrom = 190
	// From these widths a diff, in one column or in two, leaves room for the tree of files.
	treeFrom, splitTreeFrom = 140, 220
)

func (m *model) tooSmall() bool { return m.width < minWidth || m.height < minHeight }

// View draws the screen as the last call of Update laid it out. It changes no state.
func (m *model) View() string {
	cut := func(line string) string { return ansi.Truncate(line, m.width, "") }
	if m.tooSmall() {
		text := fmt.Sprintf("More room, please: lensreview needs %d×%d.", minWidth, minHeight)
		lines := centred(rect{w: m.width, h: m.height}, wrap(text, m.width)...)
		return strings.Join(lists.Map(fitHeight(lines, m.height), cut), "\n")
	}
	lines := append([]string{header{m.shared}.view(m.diffPane.whole)}, m.banners...)
	lines = fitHeight(lines, m.height-len(m.footer))
	paste(lines, m.summaryTop, m.summary)
	for _, p := range m.placed {
		paste(lines, p.area().y, p.view())
	}
	// The other lines already fit the window, and measuring them again would be slow.
	return strings.Join(append(lines, lists.Map(m.footer, cut)...), "\n")
}

// layout decides which panes are visible, and gives each its area.
func (m *model) layout() {
	m.theme = styles{m.onLight}
	if m.term.dark {
		m.theme = styles{m.onDark}
	}
	m.zones, m.placed, m.banners, m.summary = nil, nil, nil, nil
	if m.tooSmall() {
		return
	}
	m.lensPane.makeCards()
	m.footer = footer{m.shared}.view(m.bindings())
	rest := rect{0, 1, m.width, m.height - 1 - len(m.footer)}
	if p, ok := m.overlay.(part); ok {
		m.place(p, rest, true)
		return
	}
	height := rest.h
	m.banners = append(previewTable(m.shared, height/3), banners{m.shared}.view(clamp(height/8, 1, 4))...)
	_, rest = rest.splitTop(len(m.banners))
	room, _ := rest.splitTop(height * 3 / 10)
	m.place(m.lensPane, room, false)
	_, rest = rest.splitTop(m.lensPane.h)
	if m.inFiles {
		m.layoutFilesView(rest)
	} else {
		m.layoutFindingsView(rest)
	}
}

func (m *model) layoutFindingsView(r rect) {
	const usualRows = 7
	m.summary, m.summaryTop = m.summaryLines(clamp((r.h-14)/5, 0, 3)), r.y
	_, r = r.splitTop(len(m.summary))
	switch rows := len(m.listPane.list.rows); {
	case rows == 0 && m.showsDiffEarly():
		top, bottom := r.splitTop(min(m.listPane.emptyHeight(r.w), r.h/2))
		m.place(m.listPane, top, false)
		m.layoutFilesView(bottom)
	case rows == 0:
		m.place(m.listPane, r, m.wide())
	case m.width >= listBesideFrom:
		m.placeColumns(m.listPane, m.detailPane, r, 108)
	default:
		if m.focus == m.detailPane {
			rows = min(rows, 1+(r.h-16)/8)
		}
		top, bottom := r.splitTop(1 + clamp(min(max(r.h/3, usualRows), r.h/2-1), 1, max(rows, 1)))
		m.place(m.listPane, top, false)
		m.place(m.detailPane, bottom, false)
	}
}

// showsDiffEarly reports whether the findings view has the diff, because there is no finding to show.
func (m *model) showsDiffEarly() bool {
	l := &m.listPane.list
	return !m.inFiles && len(l.rows) == 0 && l.query == "" && len(m.diffPane.diff.doc.rows) > 0 && m.height >= 20
}

func (m *model) layoutFilesView(r rect) {
	switch v := &m.diffPane.diff; {
	case m.wide() && (m.focus == m.filesPane || m.hasRoomForTree()) && len(v.doc.files) > 0:
		m.placeColumns(m.filesPane, m.diffPane, r, clamp(r.w/4, 34, 48))
	case m.focus == m.filesPane:
		m.place(m.filesPane, r, m.wide())
	default:
		m.place(m.diffPane, r, m.wide())
	}
}

func (m *model) hasRoomForTree() bool {
	return m.width >= splitTreeFrom || m.width >= treeFrom && !m.diffPane.diff.split
}

// place makes a part visible in an area. Parts that share lines must be placed from left to right.
func (m *model) place(p part, r rect, boxed bool) {
	*p.area() = frame{r, boxed, p == m.focus}
	p.layout()
	m.placed = append(m.placed, p)
}

func (m *model) placeColumns(left, right part, r rect, leftWidth int) {
	m.place(left, rect{r.x, r.y, leftWidth, r.h}, true)
	m.place(right, rect{r.x + leftWidth, r.y, r.w - leftWidth, r.h}, true)
}
