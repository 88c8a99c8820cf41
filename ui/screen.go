package ui

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

const (
	minWidth, minHeight = 40, 10
	// From wideFrom columns, panes stand side by side.
	wideFrom = 100
	// A diff in two columns leaves room for the list of files from splitWideFrom.
	splitWideFrom = 160
)

func (m *model) tooSmall() bool { return m.width < minWidth || m.height < minHeight }

func (m *model) wide() bool { return m.width >= wideFrom }

// draw makes the frame, and notes where the mouse can act on it.
func (m *model) draw() {
	m.zones = m.zones[:0]
	var lines []string
	if m.tooSmall() {
		plea := fmt.Sprintf("More room, please: lensreview needs %d×%d.", minWidth, minHeight)
		lines = centred(rect{w: m.width, h: m.height}, wrap(plea, m.width)...)
	} else {
		footer := m.footer()
		footer = footer[:min(len(footer), m.height/3)]
		area := rect{0, 1, m.width, m.height - 1 - len(footer)}
		lines = slices.Concat([]string{m.header()}, exactly(m.body(area), area.h), footer)
	}
	m.frame = strings.Join(each(exactly(lines, m.height), func(line string) string {
		return ansi.Truncate(line, m.width, "")
	}), "\n")
}

func (m *model) body(area rect) []string {
	if m.overlay != nil {
		if lines := m.overlay.draw(m, area.w, area.h); lines != nil {
			return lines
		}
	}
	lines := append(m.drawMatches(area.w, area.h/3), m.banners(clamp(area.h/8, 1, 4))...)
	// The diff needs the room more than the lenses do, until they have the focus.
	room := area.h * 3 / 10
	if m.inFiles && m.focus != onLenses && area.h < 45 {
		room = 0
	}
	lines = append(lines, m.drawLenses(rect{0, area.y + len(lines), area.w, room})...)
	rest := rect{0, area.y + len(lines), area.w, area.h - len(lines)}
	if m.inFiles {
		return append(lines, m.drawFilesView(rest)...)
	}
	return append(lines, m.drawFindingsView(rest)...)
}

func (m *model) drawFindingsView(r rect) []string {
	if len(m.list.rows) == 0 {
		return m.drawNoFindings(pane{r, m.wide(), m.focus != onLenses})
	}
	if m.wide() {
		list, detail := m.columns(r, clamp(r.w*2/5, 42, 78))
		return beside(m.drawList(list), m.drawDetail(detail))
	}
	h := 1 + min(len(m.list.rows), max(r.h/4, 1))
	if m.focus == onDetail {
		h = 2
	}
	list := pane{rect{r.x, r.y, r.w, h}, false, m.focus == onList}
	detail := pane{rect{r.x, r.y + h, r.w, r.h - h}, false, m.focus == onDetail}
	return append(m.drawList(list), m.drawDetail(detail)...)
}

func (m *model) drawFilesView(r rect) []string {
	if !m.wide() || m.diff.split && m.width < splitWideFrom || len(m.diff.doc.files) == 0 {
		if m.focus == onList {
			return m.drawFiles(pane{r, m.wide(), true})
		}
		return m.drawDiff(pane{r, m.wide(), m.focus == onDetail})
	}
	files, diff := m.columns(r, clamp(r.w/4, 30, 44))
	return beside(m.drawFiles(files), m.drawDiff(diff))
}

func (m *model) columns(r rect, leftWidth int) (left, right pane) {
	return pane{rect{r.x, r.y, leftWidth, r.h}, true, m.focus == onList},
		pane{rect{r.x + leftWidth, r.y, r.w - leftWidth, r.h}, true, m.focus == onDetail}
}
