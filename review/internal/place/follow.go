package place

import (
	"slices"
	"strings"

	"github.com/lensreview/lensreview/diffparse"
	"github.com/lensreview/lensreview/internal/base/linediff"
	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/review/internal/search"
)

// Fate is what became of some lines. A greater one is a surer match.
type Fate int

const (
	// Gone says that nothing like the lines is left.
	Gone Fate = iota
	// Altered says that the lines were edited.
	Altered
	// Transplanted says that the same code now stands in another function.
	Transplanted
	// Same says that the code and its function are the same, although either may have moved or been renamed.
	Same
)

// Match is where some lines are now.
type Match struct {
	Lines
	Fate Fate
	// Likeness is the share of their words that the old and the new lines have in common.
	Likeness float64
	// Context is the share of the old lines' neighbours that are still beside them.
	Context float64
	// InPlace says that the lines were altered, but stand in their own function and are still [Alike].
	InPlace bool
}

// IsOwn reports whether the lines are plainly the old ones, edited or not, in their own function.
func (m Match) IsOwn() bool { return m.Fate == Same || m.InPlace }

// Pair is two versions of a file, or two files. It is not safe for concurrent use.
type Pair struct {
	old, now *File
	// aligned holds the line diff of each view of the files that has been needed.
	aligned map[*search.Text]*alignment
}

// Compare returns the pair in which lines are followed from old to now.
func Compare(old, now *File) *Pair { return &Pair{old, now, map[*search.Text]*alignment{}} }

// alignment is a line diff of two views. Its numbers are indexes of the views' lines.
type alignment struct {
	*Pair
	before, after *search.Text
	// forward and back give each line's partner in the other view, or -1.
	forward, back []int
	// newLines lists, for each word, the lines that have it and have no partner. It is built on first use.
	newLines map[string][]int
}

func (p *Pair) align(before, after *search.Text) *alignment {
	if a := p.aligned[before]; a != nil {
		return a
	}
	a := &alignment{Pair: p, before: before, after: after}
	a.forward, a.back = make([]int, len(before.Lines)), make([]int, len(after.Lines))
	text := func(t *search.Text) string { return strings.Join(append(slices.Clone(t.Lines), ""), "\n") }
	for _, h := range linediff.Hunks(text(before), text(after)) {
		for _, l := range h.Lines {
			switch l.Kind {
			case diffparse.Removed:
				a.forward[l.Old-1] = -1
			case diffparse.Added:
				a.back[l.New-1] = -1
			}
		}
	}
	j := 0
	for i := range a.forward {
		if a.forward[i] < 0 {
			continue
		}
		for a.back[j] < 0 {
			j++
		}
		a.forward[i], a.back[j] = j, i
		j++
	}
	p.aligned[before] = a
	return a
}

// Follow returns where some lines of the old file are in the new one. Of several copies, it returns the original.
// If the original has been altered, and its old code is now in another function, that is the second result.
// It passes over a match for which isOthers, unless that is nil, reports that it was made from other code.
func (p *Pair) Follow(l Lines, isOthers func(Match) bool) (original, transplant Match) {
	if !p.old.Has(l) {
		return Match{}, Match{}
	}
	before, after := p.old.code(), p.now.code()
	if len(p.old.keys(before, l)) == 0 { // the lines are comments
		before, after = p.old.withComments(), p.now.withComments()
	}
	first, _ := before.Index(l.First)
	end, _ := before.Index(l.Last + 1)
	if first == end {
		return Match{}, Match{}
	}
	s := seeker{alignment: p.align(before, after), lines: l, place: search.Stretch{First: first, Last: end - 1}}
	s.owner = p.old.definitionAt(l.First)
	s.isOthers = func(m Match) bool { return isOthers != nil && isOthers(m) }
	unaltered := s.unaltered()
	if unaltered.Fate == Same {
		return unaltered, Match{}
	}
	if altered := s.altered(); unaltered.Fate == Gone || altered.IsOwn() {
		return altered, unaltered
	}
	return unaltered, Match{}
}

// seeker looks for one place.
type seeker struct {
	*alignment
	lines    Lines
	place    search.Stretch
	owner    *definition
	isOthers func(Match) bool
}

func flat(t *search.Text, s search.Stretch) string {
	return strings.Join(t.Lines[s.First:s.Last+1], "")
}

func (s *seeker) linesOf(found search.Stretch) Lines {
	return Lines{s.after.Numbers[found.First], s.after.Numbers[found.Last]}
}

// gap returns the run of old lines with no partner that holds the place, and the new lines that replaced them.
func (s *seeker) gap() (old, now search.Stretch) {
	old = s.place
	for old.First > 0 && s.forward[old.First-1] < 0 {
		old.First--
	}
	for old.Last+1 < len(s.forward) && s.forward[old.Last+1] < 0 {
		old.Last++
	}
	now = search.Stretch{Last: len(s.back) - 1}
	if old.First > 0 {
		now.First = s.forward[old.First-1] + 1
	}
	if old.Last+1 < len(s.forward) {
		now.Last = s.forward[old.Last+1] - 1
	}
	return old, now
}

// unaltered returns the best of the places that have the same code, however it is wrapped.
func (s *seeker) unaltered() Match {
	code := flat(s.before, s.place)
	best := s.best(s.after.FindLines(s.code()))
	if best.Fate == Same {
		return best
	}
	oldGap, newGap := s.gap()
	onlyRewrapped := flat(s.before, oldGap) == flat(s.after, newGap)
	return s.best(slices.DeleteFunc(s.after.Find(code), func(found search.Stretch) bool {
		inGap := found.First >= newGap.First && found.Last <= newGap.Last
		return flat(s.after, found) != code && (!onlyRewrapped || !inGap)
	}))
}

// best picks among places that have the same code: by their function, then by their neighbours, then by the diff.
func (s *seeker) best(places []search.Stretch) (best Match) {
	const most = 200
	partner := s.forward[s.place.First]
	slices.SortStableFunc(places, func(a, b search.Stretch) int {
		return max(a.First-partner, partner-a.First) - max(b.First-partner, partner-b.First)
	})
	bestRun := -1
	for _, found := range places[:min(len(places), most)] {
		m := Match{Lines: s.linesOf(found), Likeness: 1}
		m.Fate = s.fateAt(found)
		if m.Fate < best.Fate || m.Fate == Gone {
			continue
		}
		if run := s.sharedRun(found); (m.Fate > best.Fate || run > bestRun) && !s.isOthers(m) {
			best, bestRun = m, run
		}
	}
	if best.Fate != Gone {
		best.Context = s.context(best.Lines)
	}
	return best
}

// fateAt judges a place that has the same code. It returns Gone for a copy that the old file had as well.
func (s *seeker) fateAt(found search.Stretch) Fate {
	lines := s.linesOf(found)
	owner, source := s.now.definitionAt(lines.First), s.back[found.First]
	isPaired := source >= 0 && (source < s.place.First || source > s.place.Last) &&
		s.old.Owner(s.before.Numbers[source]) == owner.name
	switch {
	case isPaired:
		return Gone
	case owner.name == s.owner.name, s.isRenamed(owner):
		return Same
	case countIn(s.old, s.before, s.code(), owner.name) >= max(countIn(s.now, s.after, s.code(), owner.name), 1):
		return Gone
	}
	// A short line is found in many functions by chance.
	if source < 0 && !IsDistinctive(flat(s.before, s.place)) && s.context(lines) < 0.5 {
		return Gone
	}
	return Transplanted
}

func (s *seeker) code() string {
	return strings.Join(s.before.Lines[s.place.First:s.place.Last+1], "\n")
}

// countIn counts the copies of some code in the definition of that name.
func countIn(f *File, view *search.Text, code, name string) (n int) {
	for _, found := range view.FindLines(code) {
		if f.Owner(view.Numbers[found.First]) == name {
			n++
		}
	}
	return n
}

// isRenamed reports whether a definition is the place's own under a new name: the old name is gone,
// the first line is otherwise the same, and so are most of the others.
func (s *seeker) isRenamed(owner *definition) bool {
	if owner.name == "" || s.owner.name == "" {
		return false
	}
	old, now := s.old.body(s.owner), s.now.body(owner)
	kept := lists.Filter(old, func(key string) bool { return slices.Contains(now, key) })
	return old[0] == now[0] && 2*len(kept) >= len(old) && !s.now.Defines(s.owner.name) && !s.old.Defines(owner.name)
}

// sharedRun counts the lines above and below a place that are, without a break, those around the old place.
// The lines above count for more, since they decide what the code is given.
func (s *seeker) sharedRun(found search.Stretch) (n int) {
	const reach = 20
	same := func(i, j int) bool {
		return i >= 0 && j >= 0 && i < len(s.forward) && j < len(s.back) && s.before.Lines[i] == s.after.Lines[j]
	}
	for d := 1; d <= reach && same(s.place.First-d, found.First-d); d++ {
		n += reach + 1
	}
	for d := 1; d <= reach && same(s.place.Last+d, found.Last+d); d++ {
		n++
	}
	return n
}

// context is [Match.Context] for some lines of the new file.
func (s *seeker) context(l Lines) float64 {
	old, now := s.old.neighbours(s.lines, s.owner.Lines), s.now.neighbours(l, Lines{1, len(s.now.lines)})
	if owner := s.now.definitionAt(l.First); s.owner.isFunction && s.isOwnFunction(l.First) {
		// In their own function they count at any distance, and so does its first line under a new name.
		heading := s.old.Code(Lines{s.owner.First, s.owner.First})
		now = slices.Concat(now, s.now.keys(s.now.code(), owner.Lines))
		if s.isRenamed(owner) {
			now = append(now, heading)
		}
	}
	if len(old) == 0 {
		if slices.Equal(s.old.body(s.owner), s.now.body(s.now.definitionAt(l.First))) ||
			s.owner.name != "" && s.owner.name == s.now.Owner(l.First) {
			return 1
		}
		return 0
	}
	kept := lists.Filter(old, func(key string) bool { return slices.Contains(now, key) })
	return float64(len(kept)) / float64(len(old))
}
