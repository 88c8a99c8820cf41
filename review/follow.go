package review

import (
	"maps"
	"slices"
	"strings"

	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/review/internal/place"
	"github.com/lensreview/lensreview/review/internal/search"
)

// This file follows lines from one change into another, across files.

// mostFiles bounds the files in which one place is looked for, besides its own.
const mostFiles = 20

// trail is some lines that are being followed.
type trail struct {
	spot
	old *place.File
	// fingerprint is that of the change which had the lines, and home is their file's name now, or empty.
	fingerprint, home string
}

// follow finds some lines of an old text: in their own file, or else in a file that they may have moved to.
// The fingerprint is that of the change which had the old text.
func (f *finder) follow(old *place.File, at spot, fingerprint string) found {
	if at.fileVersion == f.current(at.Path) {
		return found{path: at.Path, Match: place.Match{Lines: at.lines(), Fate: place.Same}}
	}
	tr := trail{spot: at, old: old, fingerprint: fingerprint}
	tr.home, _ = f.lines.renamed(at.Path)
	matches := f.followInto(tr, tr.home)
	if len(matches) > 0 && matches[0].Fate == place.Same {
		return matches[0]
	}
	var others []string
	for _, landmark := range old.Landmarks(at.lines()) {
		others = append(others, f.addedIn()[lineKey(landmark)]...)
	}
	others = lists.Without(lists.SortedSet(others), func(path string) bool { return path == tr.home })
	for _, path := range others[:min(len(others), mostFiles)] {
		for _, m := range f.followInto(tr, path) {
			m.Fate = f.fateInOtherFile(tr, m)
			m.InPlace = m.InPlace && m.Fate != place.Transplanted
			if m.Fate != place.Gone {
				matches = append(matches, m)
			}
		}
	}
	if len(matches) == 0 {
		return found{}
	}
	rank := func(m found) []float64 {
		hasName := f.currentFile(m.path).Owner(m.First) == old.Owner(at.First)
		return []float64{
			float64(oneIf(m.IsOwn() && m.path == tr.home)), float64(oneIf(m.IsOwn() && hasName)),
			float64(m.sureness()), float64(oneIf(m.path == tr.home)), m.Likeness, m.Context,
		}
	}
	slices.SortStableFunc(matches, func(a, b found) int { return slices.Compare(rank(b), rank(a)) })
	best := matches[0]
	if to, ok := lists.Find(matches, func(m found) bool { return m.Fate > place.Altered }); ok &&
		best.Fate == place.Altered {
		to.Fate = place.Transplanted
		best.transplant = &to
	}
	return best
}

// sureness ranks matches: lines that were edited in their own function come before their old code in another.
func (m found) sureness() int { return 3*oneIf(m.IsOwn()) + int(m.Fate) }

func (f *finder) pair(old, now *place.File) *place.Pair {
	return remembered(f.pairs, [2]*place.File{old, now}, func() *place.Pair { return place.Compare(old, now) })
}

// followInto returns where a trail leads in one file: the original first, and then any transplant.
func (f *finder) followInto(tr trail, path string) (matches []found) {
	now := f.currentFile(path)
	if path == "" || now == nil {
		return nil
	}
	original, transplant := f.pair(tr.old, now).Follow(tr.lines(), func(m place.Match) bool {
		return f.hasBetterOrigin(tr, found{path: path, Match: m})
	})
	for _, m := range []place.Match{original, transplant} {
		if m.Fate != place.Gone {
			touched := search.Squeeze(now.Text(m.Lines)) != search.Squeeze(tr.old.Text(tr.lines()))
			matches = append(matches, found{path: path, Match: m, touched: touched})
		}
	}
	return matches
}

// fateInOtherFile judges a match in a file that is not the place's own. The code must be new there,
// and must have brought its neighbours along, unless it is the same work and the very same code or function.
func (f *finder) fateInOtherFile(tr trail, m found) place.Fate {
	if !f.isChanged(m) {
		return place.Gone
	}
	owner, home := tr.old.Owner(tr.First), f.currentFile(tr.home)
	hasName := owner == f.currentFile(m.path).Owner(m.First)
	isSameWork, hasNeighbours := f.isSameWork(tr.fingerprint), m.Context >= 0.5
	switch {
	case m.Fate == place.Same && !hasName && tr.home != "" && home != nil && home.Defines(owner):
		// Its function is still where it was, so this one is a copy and not that one renamed.
	case hasNeighbours && (isSameWork || hasName), m.Fate == place.Altered && m.InPlace && owner != "" && isSameWork:
		return m.Fate
	}
	if m.Fate != place.Altered && (isSameWork || tr.Text == "") {
		return place.Transplanted
	}
	return place.Gone
}

// hasBetterOrigin reports whether a match was more likely made from other code of the trail's change. Without this,
// the finding on a deleted line would pass to any line like it that has since been edited, renamed or moved.
func (f *finder) hasBetterOrigin(tr trail, m found) bool {
	if m.Fate == place.Same && m.path == tr.home {
		return false
	}
	rank := func(match place.Match, isInItsFile bool) []float64 {
		return []float64{
			float64(oneIf(match.Fate > place.Altered)), match.Likeness, float64(oneIf(match.IsOwn())),
			float64(oneIf(isInItsFile)),
		}
	}
	return slices.ContainsFunc(f.originFiles(tr, m), func(then fileVersion) bool {
		origin := f.originIn(then, m)
		return origin.IsOwn() && (then != tr.fileVersion || !origin.Overlaps(tr.lines())) &&
			slices.Compare(rank(origin, then.Path == m.path), rank(m.Match, m.path == tr.home)) > 0
	})
}

// originFiles returns the texts of a trail's change that a match may have been made from: the trail's own, that of
// the match's file, and those that have changed since and had one of the lines around the match.
func (f *finder) originFiles(tr trail, m found) []fileVersion {
	const around = 3
	now, then := f.currentFile(m.path), f.version(tr.fingerprint).Files
	var hashes []uint32
	for line := m.First - around; line <= m.Last+around; line++ {
		if l := (place.Lines{First: line, Last: line}); now.Has(l) &&
			place.IsDistinctive(strings.TrimSpace(now.Text(l))) {
			hashes = append(hashes, lineHash(now.Text(l)))
		}
	}
	files := []fileVersion{tr.fileVersion}
	for _, path := range slices.Sorted(maps.Keys(then)) {
		hadLine := then[path].Text != f.now().Files[path].Text && len(files) < mostFiles &&
			slices.ContainsFunc(hashes, func(hash uint32) bool { return holdsHash(then[path].Changed, hash) })
		if path != tr.Path && (path == m.path || hadLine) {
			files = append(files, fileVersion{path, then[path].Text})
		}
	}
	return files
}

// originQuery asks which lines of an earlier text have become some lines of a file.
type originQuery struct {
	then  fileVersion
	path  string
	lines place.Lines
}

// originIn returns the lines of an earlier text that a match was made from, in its own function, or the zero Match.
// Each must lead to the other, and the old lines must not be in their own file still.
func (f *finder) originIn(then fileVersion, m found) place.Match {
	return remembered(f.origins, originQuery{then, m.path, m.Lines}, func() place.Match {
		old, now := f.file(then), f.currentFile(m.path)
		if old == nil {
			return place.Match{}
		}
		origin, _ := f.pair(now, old).Follow(m.Lines, nil)
		if !origin.IsOwn() {
			return place.Match{}
		}
		if to, _ := f.pair(old, now).Follow(origin.Lines, nil); !to.Overlaps(m.Lines) {
			return place.Match{}
		}
		if home := f.currentFile(then.Path); home != nil && then.Path != m.path {
			if stayed, _ := f.pair(old, home).Follow(origin.Lines, nil); stayed.Fate == place.Same {
				return place.Match{}
			}
		}
		return origin
	})
}
