package store

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/lensreview/lensreview/diffparse"
	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/review"
)

// Round is a stored record, with the time at which its review last wrote to it.
type Round struct {
	At     time.Time
	Record *review.Record
}

// Number counts the rounds of the same work from 1. A record that has no number is the first.
func (r Round) Number() int { return max(r.Record.Round, 1) }

// Rounds yields this worktree's records, the newest first. It passes over those that cannot be read.
func (s *Store) Rounds(yield func(Round) bool) {
	dir := filepath.Join(s.dir, "records")
	entries, _ := os.ReadDir(dir) // there is none before the first review
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && filepath.Ext(entry.Name()) == ".json" {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, file := range files {
		if record, _ := s.load(filepath.Join(dir, file.Name())); record != nil &&
			!yield(Round{file.ModTime(), record}) {
			return
		}
	}
}

// look holds the fingerprints of the last two versions of a change that the user has seen.
type look struct{ Last, Before string }

func (s *Store) look(series Series) Note[look] { return ScratchNote[look](s, "look "+series.Name) }

// Saw notes that the user has seen a version of a change.
func (s *Store) Saw(series Series, fingerprint string) error {
	if s.preview {
		return nil
	}
	return s.look(series).Update(func(l *look) {
		if l.Last != fingerprint {
			*l = look{Last: fingerprint, Before: l.Last}
		}
	})
}

// LastSeen returns the fingerprint of the last other version of a change that the user has seen. If they have seen
// none, it is that of the round before. It is "" if there is no such round either.
func (s *Store) LastSeen(series Series, c *review.Change) string {
	l := s.look(series).Read()
	switch {
	case l.Last != "" && l.Last != c.Fingerprint:
		return l.Last
	case l.Before != "":
		return l.Before
	}
	const mostRead = 20
	read := 0
	for round := range s.Rounds {
		r := round.Record
		isRelated := slices.ContainsFunc(r.Files, func(f review.File) bool { return c.Diff.File(f.Path) != nil })
		if r.Fingerprint != c.Fingerprint && r.Branch == c.Branch && isRelated {
			return r.Fingerprint
		}
		read++
		if read == mostRead {
			break
		}
	}
	return ""
}

// Viewed returns the marks of the hunks that the user has viewed.
func (s *Store) Viewed() map[string]bool {
	marks := map[string]bool{}
	for _, mark := range s.viewed().Read() {
		marks[mark] = true
	}
	return marks
}

func (s *Store) viewed() Note[[]string] { return SharedNote[[]string](s, "viewed") }

// SetViewed adds or removes some marks. The oldest go when there are too many.
func (s *Store) SetViewed(marks []string, isViewed bool) error {
	const most = 50_000
	given := map[string]bool{}
	for _, mark := range marks {
		given[mark] = true
	}
	return s.viewed().Update(func(all *[]string) {
		*all = lists.Without(*all, func(mark string) bool { return given[mark] })
		if isViewed {
			*all = append(*all, marks...)
		}
		*all = (*all)[max(len(*all)-most, 0):]
	})
}

// MarksOf returns a mark for each hunk of a changed file, or one for a file that has none. A mark stays the same
// until its hunk's added or removed lines change.
func MarksOf(f *diffparse.File) (marks []string) {
	mark := func(text string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(f.Path()+"\x00"+text))) }
	seen := map[string]int{}
	for _, h := range f.Hunks {
		var text strings.Builder
		for _, l := range h.Lines {
			if l.Kind != diffparse.Context {
				text.WriteString(string(l.Kind) + l.Text + "\n")
			}
		}
		plain := mark(text.String())
		seen[plain]++
		marks = append(marks, mark(fmt.Sprint(plain, seen[plain])))
	}
	if len(marks) == 0 {
		return []string{mark(strings.Join([]string{f.OldPath, f.NewMode, f.NewBlob}, " "))}
	}
	return marks
}
