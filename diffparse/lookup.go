package diffparse

import "sort"

// fileIndex maps the paths of one Files slice to their positions.
type fileIndex struct {
	files  []File
	byPath map[string]int
}

// File returns the section whose [File.Path] is path, or nil. Of several, as
// in a series of patches, it returns the last. It is safe for concurrent use.
//
// The first call builds an index, which is renewed when Files grows, shrinks
// or is replaced, but not when a path is edited in place.
func (d *Diff) File(path string) *File {
	if d == nil || len(d.Files) == 0 {
		return nil
	}
	index, _ := d.index.Load().(*fileIndex)
	if index == nil || len(index.files) != len(d.Files) || &index.files[0] != &d.Files[0] {
		index = &fileIndex{d.Files, make(map[string]int, len(d.Files))}
		for i := range d.Files {
			index.byPath[d.Files[i].Path()] = i
		}
		d.index.Store(index)
	}
	if i, ok := index.byPath[path]; ok {
		return &d.Files[i]
	}
	return nil
}

// Added returns the added lines, in order.
func (f *File) Added() []Line { return f.lines(func(k Kind) bool { return k == Added }) }

// Changed returns the added and the removed lines, in order.
func (f *File) Changed() []Line { return f.lines(func(k Kind) bool { return k != Context }) }

func (f *File) lines(keep func(Kind) bool) []Line {
	var lines []Line
	for _, h := range f.Hunks {
		for _, l := range h.Lines {
			if keep(l.Kind) {
				lines = append(lines, l)
			}
		}
	}
	return lines
}

// Line returns line n of the new side, if a hunk shows it.
func (f *File) Line(n int) (Line, bool) {
	i := sort.Search(len(f.Hunks), func(i int) bool { return f.Hunks[i].NewStart > n }) - 1
	for i >= 0 && f.Hunks[i].NewLines == 0 && f.Hunks[i].NewStart == n {
		i-- // a hunk that only deletes is numbered after the line before it
	}
	if i < 0 || n < 1 {
		return Line{}, false
	}
	// Removed lines only push line n further down, so each jump is safe.
	lines := f.Hunks[i].Lines
	for at := n - f.Hunks[i].NewStart; at < len(lines); {
		switch l := lines[at]; {
		case l.New == n:
			return l, true
		case l.New > n:
			return Line{}, false
		case l.New == 0:
			at++
		default:
			at += n - l.New
		}
	}
	return Line{}, false
}

// Ranges returns the runs of changed lines, in order. Runs that meet are joined.
func (f *File) Ranges() []Range {
	var ranges []Range
	add := func(r Range) {
		if n := len(ranges) - 1; n >= 0 && r.Start >= ranges[n].Start && r.Start <= ranges[n].End+1 {
			ranges[n].End = max(ranges[n].End, r.End)
			return
		}
		ranges = append(ranges, r)
	}
	for _, h := range f.Hunks {
		if f.NewPath != "" {
			h.eachRange(add)
			continue
		}
		for _, l := range h.Lines {
			if l.Kind == Removed {
				add(Range{l.Old, l.Old, true})
			}
		}
	}
	return ranges
}

// eachRange reports each added line, and the lines around each pure deletion.
func (h Hunk) eachRange(add func(Range)) {
	before := h.NewStart - 1 // the last new-side line passed
	if h.NewLines == 0 {
		before = h.NewStart
	}
	gap, replaced := false, false
	for _, l := range h.Lines {
		switch l.Kind {
		case Removed:
			gap = !replaced
			continue
		case Added:
			add(Range{Start: l.New, End: l.New})
		case Context:
			if gap {
				add(Range{Start: max(before, 1), End: l.New})
			}
		}
		before, gap, replaced = l.New, false, l.Kind == Added
	}
	switch {
	case gap && h.NewLines == 0 && before > 0:
		// With no context, nothing says that the file ends at the gap.
		add(Range{Start: before, End: before + 1})
	case gap:
		add(Range{Start: max(before, 1), End: max(before, 1)})
	}
}
