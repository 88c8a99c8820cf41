package ui

import (
	"strings"

	tea "github.com/charmbracelet/bubbletea"
)

// contextStep is how many more lines each request for context shows on a side.
const contextStep = 10

// moreContext shows more of the file around the cursor, or around the finding in the detail.
func (m *model) moreContext() tea.Cmd {
	if f := m.list.current().finding; f != nil && !m.inFiles {
		m.diff.toFinding(f)
	}
	change := m.state.Change
	if change == nil || change.Read == nil || len(m.diff.doc.rows) == 0 {
		m.refuse("the diff is all that this review has of the files")
		return nil
	}
	path, _ := m.diff.place()
	return slowly(func() func() {
		text, ok := change.Read(path)
		lines := strings.Split(strings.TrimSuffix(strings.ReplaceAll(text, "\r\n", "\n"), "\n"), "\n")
		return func() {
			if now, _ := m.diff.place(); change == m.state.Change && now == path && (!ok || !m.diff.expand(lines)) {
				m.refuse("there is no more of " + path + " to show")
			}
		}
	})
}

// expand opens the gap under the cursor, or else the gaps on both sides of it, and reports whether there were any.
func (v *diffView) expand(text []string) bool {
	first, end := v.doc.bounds(v.file())
	above, below, current := v.cursor.row, v.cursor.row, v.finding()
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
	v.annotateAround(v.record, current)
	return true
}
