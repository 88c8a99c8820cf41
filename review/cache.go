package review

import (
	"maps"
	"slices"
	"strings"

	"github.com/lensreview/lensreview/diffparse"
	"github.com/lensreview/lensreview/internal/base/filename"
	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/base/prompt"
	"github.com/lensreview/lensreview/lenses"
)

// Cache keeps answers between runs. Keys are 64 hex digits. It may forget anything at any time.
type Cache interface {
	Get(key string) (value []byte, ok bool)
	Put(key string, value []byte)
}

// reading is what one lens said of one file, or of one part.
type reading struct {
	// Fingerprint is the change in which the file was read.
	Fingerprint string `json:"fingerprint"`
	// Reports holds those on this file, and those of the same answer that are on no file which it was given.
	Reports      []*report    `json:"reports,omitempty"`
	Plan         []delegation `json:"plan,omitempty"`
	Danger       Severity     `json:"danger,omitempty"`
	Introduction introduction `json:"introduction,omitzero"`
	// Units holds the keys of the units that were read. It and Lines are kept only in the latest reading of a file.
	Units []string `json:"units,omitempty"`
	// Lines holds the [unitIndex.codeHashes] of the lines that were read, sorted.
	Lines []uint32 `json:"lines,omitempty"`
}

func load[T any](r *Run, key string) (value T, ok bool) {
	if r.opts.Cache == nil || r.opts.Fresh {
		return value, false
	}
	data, ok := r.opts.Cache.Get(r.inLanguage(key))
	return value, ok && filename.Unmarshal(data, &value) == nil
}

func save[T any](r *Run, key string, value T) {
	if r.opts.Cache != nil {
		r.opts.Cache.Put(r.inLanguage(key), encode(value))
	}
}

// inLanguage keeps the answers in each language apart.
func (r *Run) inLanguage(key string) string {
	if r.opts.Language == "" {
		return key
	}
	return digest(key, r.opts.Language)
}

// readerKey is a hash of everything about a lens that could change its answer.
func (l *lensJob) readerKey() string {
	instructions := l.lens.Prompt(lenses.Subject{Background: l.background()}).Own
	parts := []string{l.lens.Blob, instructions, l.model, prompt.Version()}
	if len(l.lens.References) > 0 {
		parts = append(parts, l.lens.Revision)
	}
	return digest(append(parts, l.keyParts...)...)
}

// readingKeys returns the cache keys of a reader's answer on a file. The first is for exactly these units of it.
// The second is for the latest answer, whatever the file was changed to.
func readingKeys(reader, path string, units []unit) (exact, latest string) {
	return digest(append([]string{"reading", reader, path}, keysOf(units)...)...), digest("last reading", reader, path)
}

func (c *Change) blobs(path string) File { return fileAt(c.Files, path) }

// fileAt returns the file at a path, among some that are sorted, or else the zero File.
func fileAt(files []File, path string) File {
	byPath := func(f File, path string) int { return strings.Compare(f.Path, path) }
	if i, ok := slices.BinarySearchFunc(files, path, byPath); ok {
		return files[i]
	}
	return File{}
}

// loadReadings takes a lens's cached answers on some files, and returns the parts of them that it must still read.
func (l *lensJob) loadReadings(files []diffparse.File) (unread []diffparse.File) {
	r := l.run
	if l.retried || r.opts.Cache == nil {
		return files
	}
	if r.isEstimate {
		return l.neverRead(files)
	}
	reader := l.readerKey()
	earlier := map[string]introduction{}
	defer func() { l.keepIntroductions(earlier) }()
	for _, f := range files {
		units := r.units.in(&f)
		exact, latest := readingKeys(reader, f.Path(), units)
		cached, ok := load[reading](r, exact)
		cached.Units = keysOf(units)
		if !ok {
			cached, _ = load[reading](r, latest)
		}
		earlier[f.Path()] = cached.Introduction
		left := lists.Without(units, func(u unit) bool { return slices.Contains(cached.Units, u.key) })
		if len(left) == len(units) || slices.Contains(cached.Reports, nil) {
			unread = append(unread, f)
			continue
		}
		l.reuse(f.Path(), cached, units)
		if len(left) > 0 {
			unread = append(unread, sliceOf(&f, left))
		}
	}
	return unread
}

// reuse takes from a cached reading what it says of those units that are as they were.
func (l *lensJob) reuse(path string, cached reading, units []unit) {
	kept := reading{Fingerprint: cached.Fingerprint, Plan: cached.Plan, Danger: cached.Danger,
		Introduction: cached.Introduction}
	for _, rep := range cached.Reports {
		u, ok := lists.Find(units, func(u unit) bool { return u.key == rep.Unit })
		if !ok {
			continue
		}
		if shift := u.lines.First - rep.UnitLine; rep.File == path && rep.Line > 0 {
			rep.shift(shift)
		}
		rep.ID, rep.UnitLine, rep.cached = "", u.lines.First, true
		if rep.Unanchored || l.run.lines.follow(rep) {
			rep.finalize()
			kept.Reports = append(kept.Reports, rep)
		}
	}
	l.reused[path] = kept
	l.keep(kept.Reports...)
	l.adoptPlan(kept)
}

// shift moves a report, with its edit, down by some lines.
func (r *report) shift(lines int) {
	r.Line += lines
	if r.EndLine > 0 {
		r.EndLine += lines
	}
	if r.Edit != nil {
		r.Edit.Line += lines
	}
}

// saveReadings caches each file of a finished part, once every part that holds some of the file has finished.
func (l *lensJob) saveReadings(done *part) {
	r := l.run
	if r.opts.Cache == nil {
		return
	}
	reader := l.readerKey()
	holders := map[string][]*part{}
	for _, p := range l.parts {
		for _, f := range p.files {
			holders[f.Path()] = append(holders[f.Path()], p)
		}
	}
	for _, piece := range done.files {
		path := piece.Path()
		if slices.ContainsFunc(holders[path], func(p *part) bool { return p.status != LensOK || p.relabeled }) {
			continue
		}
		f := l.given[path]
		units, read := r.units.in(&f), l.reused[path]
		read.Fingerprint, read.Reports, read.Plan = r.change.Fingerprint, slices.Clone(read.Reports),
			slices.Clone(read.Plan)
		for _, p := range holders[path] {
			read.gather(p, path, units, func(other string) bool { return slices.Contains(holders[other], p) })
		}
		read.Introduction = l.introductions[path]
		exact, latest := readingKeys(reader, path, units)
		save(r, exact, read)
		read.Units, read.Lines = keysOf(units), lists.SortedSet(slices.Collect(maps.Values(r.units.codeHashes(&f))))
		save(r, latest, read)
	}
}

// gather adds what a part said of one file, each report with the nearest of the file's units.
// What it said of files that it did not hold is kept with its first file.
func (read *reading) gather(p *part, path string, units []unit, held func(path string) bool) {
	for _, rep := range p.read.Reports {
		if rep.File == path || !held(rep.File) && p.files[0].Path() == path {
			kept := *rep
			u := slices.MinFunc(units, func(a, b unit) int { return a.distance(rep.Line) - b.distance(rep.Line) })
			kept.Unit, kept.UnitLine = u.key, u.lines.First
			read.Reports = append(read.Reports, &kept)
		}
	}
	for _, d := range p.read.Plan {
		d.Scope.Spans = lists.Without(d.Scope.Spans, func(s Span) bool { return s.Path != path && held(s.Path) })
		isNew := !slices.ContainsFunc(read.Plan, func(old delegation) bool {
			return old.Lens == d.Lens && slices.Equal(old.Scope.Spans, d.Scope.Spans)
		})
		if len(d.Scope.Spans) > 0 && isNew {
			read.Plan = append(read.Plan, d)
		}
	}
	if p.read.Danger.AtLeast(read.Danger) {
		read.Danger = p.read.Danger
	}
}
