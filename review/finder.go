package review

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/lensreview/lensreview/diffparse"
	"github.com/lensreview/lensreview/internal/base/filename"
	"github.com/lensreview/lensreview/review/internal/place"
	"github.com/lensreview/lensreview/review/internal/search"
)

// finder finds, in a change, the places that earlier reviews have reported on.
type finder struct {
	lines  *lineIndex
	change *Change
	ledger Ledger
	// extraTexts holds the texts that came with the options, by id.
	extraTexts map[string]LedgerText

	// now is the change's own version, and addedIn lists the files that add each line of code, by its [lineKey].
	now     func() *version
	addedIn func() map[string][]string

	// These remember what has been worked out.
	textIDs  map[string]string
	versions map[string]*version
	sameWork map[string]bool
	files    map[fileVersion]*place.File
	pairs    map[[2]*place.File]*place.Pair
	edits    map[string][]diffparse.File
	origins  map[originQuery]place.Match
}

// fileVersion names one text of a file.
type fileVersion struct {
	Path string `json:"path"`
	Text string `json:"text"`
}

// spot is some lines of one text of a file.
type spot struct {
	fileVersion
	First int `json:"first"`
	Last  int `json:"last"`
}

// found is where a spot is in the change.
type found struct {
	path string
	place.Match
	// touched says that its lines are not written as they were, if only for a comment.
	touched bool
	// transplant is set if the lines were altered in place, and their old code is now somewhere else as well.
	transplant *found
}

func newFinder(lines *lineIndex, ledger Ledger) *finder {
	c := lines.change
	return &finder{
		lines: lines, change: c, ledger: ledger, extraTexts: map[string]LedgerText{},
		now: sync.OnceValue(c.version), addedIn: sync.OnceValue(c.addedLines),
		textIDs: map[string]string{}, versions: map[string]*version{}, sameWork: map[string]bool{},
		files: map[fileVersion]*place.File{}, pairs: map[[2]*place.File]*place.Pair{},
		edits: map[string][]diffparse.File{}, origins: map[originQuery]place.Match{},
	}
}

// addedLines lists, for the key of each line that the change adds to code, the files that it is added to.
func (c *Change) addedLines() map[string][]string {
	files := map[string][]string{}
	for _, f := range c.Readable() {
		keyOf := place.KeyFunc(f.Path())
		for _, l := range f.Added() {
			if code := keyOf(l.Text); place.IsDistinctive(code) {
				key := lineKey(code)
				if known := files[key]; len(known) == 0 || known[len(known)-1] != f.Path() {
					files[key] = append(known, f.Path())
				}
			}
		}
	}
	return files
}

// remembered returns a map's value for a key, and computes it the first time.
func remembered[K comparable, V any](values map[K]V, key K, compute func() V) V {
	value, ok := values[key]
	if !ok {
		value = compute()
		values[key] = value
	}
	return value
}

func (f *finder) text(id string) (string, bool) {
	if text, ok := f.extraTexts[id]; ok {
		return text.Read(), true
	}
	if f.ledger == nil || id == "" {
		return "", false
	}
	return f.ledger.Text(id)
}

// current names a file's text as it is in the change.
func (f *finder) current(path string) fileVersion {
	return fileVersion{path, remembered(f.textIDs, path, func() string { return f.change.textID(path) })}
}

// file returns a text of a file, or nil if that is not to be had.
func (f *finder) file(v fileVersion) *place.File {
	return remembered(f.files, v, func() *place.File {
		text, ok := f.change.textOf(v.Path)
		if v != f.current(v.Path) {
			text, ok = f.text(v.Text)
		}
		if !ok {
			return nil
		}
		return place.NewFile(v.Path, text)
	})
}

// currentFile returns a file as it is in the change, or nil.
func (f *finder) currentFile(path string) *place.File { return f.file(f.current(path)) }

// version returns what is kept of an earlier change. It is empty if nothing is.
func (f *finder) version(fingerprint string) *version {
	return remembered(f.versions, fingerprint, func() *version {
		v := new(version)
		if text, ok := f.text(versionID(fingerprint)); !ok || filename.Unmarshal([]byte(text), v) != nil {
			return new(version)
		}
		return v
	})
}

func (f *finder) isSameWork(fingerprint string) bool {
	return fingerprint == f.change.Fingerprint ||
		remembered(f.sameWork, fingerprint, func() bool { return f.version(fingerprint).isSameWork(f.now()) })
}

// find returns where a sighting's place is in the change.
func (f *finder) find(s *sighting) found {
	r := s.Reports[0]
	at := spot{fileVersion{r.File, s.Text}, r.Line, max(r.Line, r.EndLine)}
	if s.Text == "" && s.Change != "" { // a decision names no text, but its change may be known
		at.Text = f.version(s.Change).Files[r.File].Text
	}
	switch {
	case r.File == "" || r.Commit != "", s.Change == f.change.Fingerprint && !s.Quoted:
		return found{path: r.File, Match: place.Match{Lines: at.lines(), Fate: place.Same}}
	case r.Line == 0:
		name, exists := f.lines.renamed(r.File)
		if exists || f.change.Diff.File(r.File) != nil {
			return found{path: cmp.Or(name, r.File), Match: place.Match{Fate: place.Same}}
		}
		return found{}
	}
	old := f.file(at.fileVersion)
	isUsable := old != nil && !r.Removed && old.Has(at.lines()) &&
		(!s.Quoted || strings.Contains(search.Squeeze(old.Text(at.lines())), search.Squeeze(r.Quote)))
	if !isUsable {
		return f.findQuote(s)
	}
	m := f.follow(old, at, s.Change)
	if m.Fate == place.Altered && len(old.Text(at.lines())) > longestQuote {
		// The quote is a small part of a long line, and may be there still.
		if quoted := f.findQuote(s); quoted.Fate == place.Same {
			return quoted
		}
	}
	return m
}

func (s spot) lines() place.Lines { return place.Lines{First: s.First, Last: s.Last} }

// findQuote finds a sighting whose text is not kept, or that is of removed code.
func (f *finder) findQuote(s *sighting) found {
	r := *s.Reports[0]
	if f.lines.follow(&r) {
		m := found{path: r.File, Match: place.Match{Lines: r.place(), Fate: place.Same}}
		// With no text, an edited file's copies of the quote cannot be told apart, so none of them gets a dismissal.
		isEdited := s.Text != f.current(r.File).Text && (s.Text != "" || r.Line != s.Reports[0].Line)
		if f.ledger != nil && isEdited && !r.Removed && len(f.lines.file(r.File).now.FindLines(r.Quote)) > 1 {
			m.Fate = place.Transplanted
		}
		return m
	}
	if r.Removed {
		return found{}
	}
	// The quote alone stands in for the old file, so its function is not known.
	at := spot{fileVersion{Path: r.File}, 1, strings.Count(r.Quote, "\n") + 1}
	m := f.follow(place.NewFile(r.File, r.Quote), at, s.Change)
	switch {
	case m.Fate == place.Transplanted && m.path == r.File:
		m.Fate = place.Same
	case m.Fate == place.Altered && m.Likeness < place.Alike:
		return found{}
	}
	return m
}

// isChanged reports whether the change adds some of a place's lines, or removes lines beside them.
func (f *finder) isChanged(m found) bool {
	file := f.change.Diff.File(m.path)
	return file != nil &&
		(m.First == 0 || slices.ContainsFunc(f.lines.file(m.path).changed(), func(r diffparse.Range) bool {
			return m.Overlaps(place.Lines{First: r.Start, Last: r.End})
		}))
}

// isInChange reports whether a sighting that was found belongs in this review. A place outside the changed lines does
// only if the same work raised it, and not if it has since become part of the base.
func (f *finder) isInChange(s *sighting, m found) bool {
	r, file := s.Reports[0], f.change.Diff.File(m.path)
	switch {
	case s.Change == f.change.Fingerprint:
		return true
	case r.Commit != "":
		return false
	case r.File == "":
		return !r.FromCheck() && f.isSameWork(s.Change)
	case r.Removed || f.isChanged(m):
		return true
	case file == nil:
		return !s.InFile && f.isSameWork(s.Change)
	}
	inHunk := slices.ContainsFunc(file.Hunks, func(h diffparse.Hunk) bool {
		return m.Overlaps(place.Lines{First: h.NewStart, Last: h.NewStart + h.NewLines})
	})
	return (inHunk || !s.OnLines) && f.isSameWork(s.Change)
}
