package review

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/lensreview/lensreview/diffparse"
	"github.com/lensreview/lensreview/internal/base/charset"
	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/review/internal/place"
	"github.com/lensreview/lensreview/review/internal/search"
)

// Resolution says why a finding counts as fixed.
type Resolution struct {
	// By is the evidence.
	By Evidence `json:"by"`
	// Diff is the edit that fixed the finding, as a unified diff of at most 4 KB. It is empty if that is not known.
	Diff string `json:"diff,omitempty"`
}

// Evidence is a kind of reason to count a finding as fixed.
type Evidence string

// The kinds of evidence.
const (
	// ByVerifier means that the verifier was shown the edits, and quoted the code that mends the finding.
	ByVerifier Evidence = "verifier"
	// ByCheck means that the check which raised the finding ran, and no longer raises it.
	ByCheck Evidence = "check"
	// ByTest means that the test which proved the finding ran, and passed.
	ByTest Evidence = "test"
	// ByRemoval means that the finding's code is gone.
	ByRemoval Evidence = "removal"
)

// fixEvidence is a resolution with the code that it rests on. The finding is open wherever that code is not.
type fixEvidence struct {
	Resolution
	// Change is the fingerprint of the change in which the fix was found, and Since that of the one before the fix.
	Change string `json:"change,omitempty"`
	Since  string `json:"since,omitempty"`
	Spots  []spot `json:"spots,omitempty"`
}

// evidenceOfFix picks the edits that fixed a finding, among those made since an earlier change:
// the one that adds the verifier's quote, and the one at the finding's place. Failing the first, it takes the nearest.
func (f *finder) evidenceOfFix(by Evidence, finding *Finding, since, quote string) *fixEvidence {
	const mostHunks, longestDiff = 5, 4 << 10
	all := nearestFirst(f.editsSince(since), finding)
	hunks := lists.Filter(all, func(h editHunk) bool {
		return h.file.Path() == finding.File && newSide(h.Hunk).Overlaps(finding.place()) || removes(h, finding.Quote)
	})
	fix := &fixEvidence{Resolution: Resolution{By: by}, Change: f.change.Fingerprint, Since: since}
	for _, h := range all {
		if at, ok := addedQuote(h, quote); ok && fix.Spots == nil {
			fix.Spots = []spot{f.spotAt(h, f.extentOfFix(h, at, finding))}
			hunks = append(lists.Without(hunks, func(other editHunk) bool {
				return other.file == h.file && other.NewStart == h.NewStart
			}), h)
		}
	}
	if fix.Spots == nil {
		if by == ByVerifier || by == ByTest || len(hunks) == 0 && by == ByCheck {
			hunks = all[:min(len(all), mostHunks)]
		}
		for _, h := range hunks {
			for _, r := range h.alone().Ranges() {
				fix.Spots = append(fix.Spots, f.spotAt(h, place.Lines{First: r.Start, Last: r.End}))
			}
		}
	}
	files, _ := fitHunks(hunks, longestDiff)
	var diff strings.Builder
	_ = diffparse.Write(&diff, files) // a builder takes any bytes
	fix.Diff = charset.Escape(diff.String())
	return fix
}

// extentOfFix widens the lines of the verifier's quote to the code that the fix depends on: the lines that were added
// with them, such as the body of a guard, and in the finding's own function, all that lies between the two.
func (f *finder) extentOfFix(h editHunk, quoted place.Lines, finding *Finding) place.Lines {
	const most = 6
	extent := quoted
	for _, r := range h.alone().Ranges() {
		if quoted.Overlaps(place.Lines{First: r.Start, Last: r.End}) {
			extent.Last = max(extent.Last, min(r.End, quoted.Last+most))
		}
	}
	file := f.currentFile(h.file.Path())
	if file == nil || !file.Has(extent) {
		return quoted
	}
	function, ok := file.Function(quoted.First)
	extent.Last = min(extent.Last, max(function.Last, quoted.Last))
	if ok && h.file.Path() == finding.File && function.Overlaps(finding.place()) {
		extent = place.Lines{First: min(extent.First, finding.Line), Last: max(extent.Last, finding.place().Last)}
	}
	return extent
}

// removes reports whether a hunk removes the first line of a quote.
func removes(h editHunk, quote string) bool {
	first, _, _ := strings.Cut(quote, "\n")
	return first != "" && slices.ContainsFunc(h.Lines, func(l diffparse.Line) bool {
		return l.Kind == diffparse.Removed && strings.TrimSpace(l.Text) == first
	})
}

// addedQuote returns the lines of a hunk that hold a quote, if the hunk adds one of them.
func addedQuote(h editHunk, quote string) (place.Lines, bool) {
	file := h.alone()
	text := search.Shown(file)
	for _, pieces := range search.Readings(quote) {
		for _, s := range text.Find(pieces...) {
			at := place.Lines{First: text.Numbers[s.First], Last: text.Numbers[s.Last]}
			if slices.ContainsFunc(file.Added(), func(l diffparse.Line) bool {
				return at.First <= l.New && l.New <= at.Last
			}) {
				return at, true
			}
		}
	}
	return place.Lines{}, false
}

// spotAt returns some lines of an edited file as a spot. Lines that the edit only moved are the same
// code before and after it, so their neighbours are taken in too.
func (f *finder) spotAt(h editHunk, at place.Lines) spot {
	v := f.current(h.file.Path())
	if file := f.file(v); file != nil && file.Has(at) {
		first := strings.TrimSpace(file.Text(place.Lines{First: at.First, Last: at.First}))
		isMoved := slices.ContainsFunc(h.file.Hunks, func(other diffparse.Hunk) bool {
			return removes(editHunk{Hunk: other}, first)
		})
		if wider := (place.Lines{First: max(at.First-1, 1), Last: at.Last + 1}); isMoved && file.Has(wider) {
			at = wider
		}
	}
	return spot{v, at.First, at.Last}
}

// stillCloses reports whether the evidence that closed a claim in an earlier change holds in this one.
func (f *finder) stillCloses(s *sighting, repository iter.Seq[string]) bool {
	switch {
	case s.Change == f.change.Fingerprint:
		return true
	case f.find(s).Fate != place.Same:
		return false
	case s.Fix == nil:
		return f.lines.holdsShown(s.Ruling.Quote, s.Reports[0].File, repository)
	case len(s.Fix.Spots) == 0:
		return s.Text == f.current(s.Reports[0].File).Text && s.Fix.By == ByCheck
	}
	return !slices.ContainsFunc(s.Fix.Spots, func(at spot) bool {
		old := f.file(at.fileVersion)
		return at.fileVersion != f.current(at.Path) &&
			(old == nil || f.follow(old, at, cmp.Or(s.Fix.Change, s.Change)).Fate != place.Same)
	})
}
