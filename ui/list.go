package ui

import (
	"slices"

	"github.com/lensreview/lensreview/review"
)

// findingList is the rows of the findings pane and the cursor among them.
type findingList struct {
	record          *review.Record
	personal, fixed []review.Finding
	// states counts the findings in each state.
	states map[review.TriageState]int

	query    string
	unfolded map[rowKind]bool
	rows     []listRow
	// selected holds the ids of the findings that the user has picked for one decision.
	selected map[string]bool

	// The cursor follows the row with this id as rows come and go. If that row
	// goes away, lost is set, and no decision can be made until the user moves the cursor.
	id     string
	cursor int
	lost   bool
}

type rowKind int

const (
	noRow rowKind = iota
	findingRow
	deferredRow
	fixedRow
	personalRow
	foldRow
)

type listRow struct {
	kind    rowKind
	finding *review.Finding
	// why is set for a deferred finding.
	why review.DeferReason
	// holds is the kind of row in a fold.
	holds rowKind
	// size counts the rows of a fold, or of the group that this row heads.
	size int
	// repeat marks the later rows of a group.
	repeat bool
}

func (r listRow) id() string {
	if r.finding != nil {
		return r.finding.ID
	}
	return r.foldName()
}

func (r listRow) foldName() string {
	switch r.holds {
	case fixedRow:
		return "fixed since your last look"
	case personalRow:
		return "from your personal lenses"
	}
	return "deferred"
}

func (r listRow) has(id string) bool { return r.id() == id || r.finding != nil && r.finding.Has(id) }

func (r listRow) isOpen() bool { return r.kind == findingRow && stateOf(r.finding) == review.Open }

func (l *findingList) current() listRow {
	if l.lost || l.cursor >= len(l.rows) {
		return listRow{}
	}
	return l.rows[l.cursor]
}

func (l *findingList) load(r *review.Record, personal, fixed []review.Finding) {
	if l.unfolded == nil {
		l.unfolded = map[rowKind]bool{personalRow: true, fixedRow: true}
		l.selected = map[string]bool{}
	}
	l.record = r
	l.personal, l.fixed = personal, fixed
	l.states = map[review.TriageState]int{}
	for i := range r.Findings {
		l.states[stateOf(&r.Findings[i])]++
	}
	hadNone := len(l.rows) == 0 || l.rows[0].kind == foldRow
	// A finding that is refuted or fixed while the user reads it stays in view.
	for _, row := range slices.Concat(l.deferred(), rowsOf(fixedRow, fixed)) {
		if l.current().kind == findingRow && row.has(l.id) {
			l.unfolded[row.kind] = true
		}
	}
	l.arrange()
	if hadNone && l.current().finding == nil {
		l.moveTo(max(slices.IndexFunc(l.rows, listRow.isOpen), 0))
	}
}

// arrange builds the rows from the record, the filter and the folds, and finds the cursor's row among them.
func (l *findingList) arrange() {
	if l.record == nil {
		return
	}
	keep := parseFilter(l.query)
	hidden := func(r listRow) bool { return !keep.matches(r) }
	l.rows = grouped(slices.DeleteFunc(rowsOf(findingRow, l.record.Findings), hidden))
	for _, fold := range [][]listRow{rowsOf(personalRow, l.personal), l.deferred(), rowsOf(fixedRow, l.fixed)} {
		fold = slices.DeleteFunc(fold, hidden)
		if len(fold) > 0 {
			l.rows = append(l.rows, listRow{kind: foldRow, holds: fold[0].kind, size: len(fold)})
			if l.unfolded[fold[0].kind] {
				l.rows = append(l.rows, fold...)
			}
		}
	}
	i := slices.IndexFunc(l.rows, func(r listRow) bool { return r.has(l.id) })
	l.lost = i < 0
	if !l.lost {
		l.moveTo(i)
	}
}

func (l *findingList) deferred() (rows []listRow) {
	for i := range l.record.Deferred {
		d := &l.record.Deferred[i]
		rows = append(rows, listRow{kind: deferredRow, finding: &d.Finding, why: d.Reason})
	}
	return rows
}

func rowsOf(kind rowKind, findings []review.Finding) []listRow {
	rows := make([]listRow, len(findings))
	for i := range rows {
		rows[i] = listRow{kind: kind, finding: &findings[i]}
	}
	return rows
}

// grouped brings the findings of each group together, under its first.
func grouped(rows []listRow) []listRow {
	groups := map[string][]listRow{}
	for _, r := range rows {
		if name := r.finding.Group; name != "" {
			r.repeat = len(groups[name]) > 0
			groups[name] = append(groups[name], r)
		}
	}
	if len(groups) == 0 {
		return rows
	}
	out := make([]listRow, 0, len(rows))
	for _, r := range rows {
		switch group := groups[r.finding.Group]; {
		case group == nil:
			out = append(out, r)
		case group[0].finding == r.finding:
			group[0].size = len(group)
			out = append(out, group...)
		}
	}
	return out
}

func (l *findingList) moveTo(i int) {
	if len(l.rows) > 0 {
		l.cursor = clamp(i, 0, len(l.rows)-1)
		l.lost = false
		l.id = l.rows[l.cursor].id()
	}
}

func (l *findingList) move(by int) {
	if l.lost && by == 1 {
		by = 0 // the next row has taken the lost one's place
	}
	l.moveTo(l.cursor + by)
}

// seek moves to the nearest wanted row in a direction, wrapping round, and reports whether there is one.
func (l *findingList) seek(dir int, wanted func(listRow) bool) bool {
	n, from := len(l.rows), l.cursor
	if l.lost && dir > 0 {
		from--
	}
	for step := 1; step <= n; step++ {
		if i := ((from+dir*step)%n + n) % n; wanted(l.rows[i]) {
			l.moveTo(i)
			return true
		}
	}
	return false
}

// reveal moves to a finding, and drops the filter if that hides it.
func (l *findingList) reveal(id string) {
	l.id = id
	l.arrange()
	if l.lost {
		l.filterBy("")
	}
}

func (l *findingList) filterBy(query string) {
	l.query = query
	l.arrange()
	if l.lost {
		l.moveTo(0)
	}
}

func (l *findingList) toggleFold() {
	kind := l.current().holds
	l.unfolded[kind] = !l.unfolded[kind]
	l.arrange()
}
