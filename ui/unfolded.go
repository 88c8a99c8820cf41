package ui

import "slices"

// An unfolding is what the user has opened of one file. It lasts from one capture to the next.
type unfolding struct {
	isWhole bool
	// lines holds the lines that were in view, by their numbers at the base, which an edit does not change. It is
	// empty unless the user asked for more context.
	lines map[int]bool
}

// noteUnfolded records what is open in each of the document's files.
func (d *document) noteUnfolded(byPath map[string]unfolding) {
	for i, f := range d.files {
		delete(byPath, f.Path())
		if !f.isExpanded && f.hunksOnly == nil {
			continue
		}
		first, end := d.bounds(i)
		u, rows := unfolding{f.hunksOnly != nil, map[int]bool{}}, d.rows[first:end]
		if u.isWhole {
			rows = f.hunksOnly
		}
		for _, row := range rows {
			if f.isExpanded && row.block != nil && row.line().Old > 0 {
				u.lines[row.line().Old] = true
			}
		}
		byPath[f.Path()] = u
	}
}

// unfold opens in a new document what was open in an earlier one.
func (d *document) unfold(byPath map[string]unfolding) {
	for i, f := range d.files {
		u, ok := byPath[f.Path()]
		if !ok || f.source.readNew == nil {
			continue
		}
		text, ok := f.source.readNew(f.Path())
		if !ok {
			continue
		}
		lines := linesOf(text)
		first, end := d.bounds(i)
		for n, row := range slices.Backward(slices.Clone(d.rows[first:end])) {
			if above, below := u.edgesOf(row); above+below > 0 {
				d.expand(first+n, lines, above, below)
			}
		}
		if u.isWhole {
			d.showWhole(i, lines)
		}
	}
}

// edgesOf counts the lines at the top and at the bottom of a row's gap that were in view.
func (u unfolding) edgesOf(row docRow) (above, below int) {
	g := row.gap
	if g == nil {
		return 0, 0
	}
	for row.at+above < g.end && u.lines[row.at+above+g.shift] {
		above++
	}
	for g.end != unlimited && g.end-below > row.at && u.lines[g.end-below-1+g.shift] {
		below++
	}
	return above, below
}
