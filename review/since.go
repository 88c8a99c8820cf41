package review

import (
	"maps"
	"slices"
	"strings"

	"github.com/lensreview/lensreview/diffparse"
	"github.com/lensreview/lensreview/internal/base/classify"
	"github.com/lensreview/lensreview/internal/base/lazy"
	"github.com/lensreview/lensreview/internal/base/linediff"
	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/review/internal/place"
	"github.com/lensreview/lensreview/review/internal/split"
)

// EditsSince returns what the author has edited since the reviewed change with that fingerprint, rebases aside.
func (r *Run) EditsSince(fingerprint string) []diffparse.File {
	return slices.Clone(r.tracker.editsSince(fingerprint))
}

// editsSince returns the edits that the author has made since an earlier change, in the files that lenses read.
// What a rebase or a merge brought in is left out. If nothing is kept of that change, all of this one counts.
func (f *finder) editsSince(fingerprint string) []diffparse.File {
	if fingerprint == f.change.Fingerprint {
		return nil
	}
	return remembered(f.edits, fingerprint, func() (edits []diffparse.File) {
		then := f.version(fingerprint)
		left := maps.Clone(then.Files) // the files of the earlier change that have no counterpart yet
		for _, file := range f.change.Readable() {
			delete(left, file.Path())
		}
		for _, file := range f.change.Readable() {
			oldPath := file.Path()
			if _, same := then.Files[oldPath]; !same {
				oldPath = f.formerName(&file, left)
				delete(left, oldPath)
			}
			if old, ok := then.Files[oldPath]; ok {
				file.OldPath, file.Hunks = oldPath, f.ownHunks(old, file.Path(), file.Hunks)
			}
			edits = append(edits, file)
		}
		for _, path := range slices.Sorted(maps.Keys(left)) {
			if f.change.Diff.File(path) == nil && f.change.Read != nil {
				edits = append(edits,
					diffparse.File{OldPath: path, NewPath: path, Hunks: f.ownHunks(left[path], path, nil)})
			}
		}
		return lists.Filter(edits, func(file diffparse.File) bool { return len(file.Hunks) > 0 })
	})
}

// formerName returns the one of some files of an earlier change that a file was renamed from, or "".
func (f *finder) formerName(file *diffparse.File, candidates map[string]versionFile) string {
	if _, ok := candidates[file.OldPath]; ok {
		return file.OldPath
	}
	now := f.now().Files[file.Path()].Changed
	for _, path := range slices.Sorted(maps.Keys(candidates)) {
		old := candidates[path].Changed
		shared := len(lists.Filter(old, func(hash uint32) bool { return holdsHash(now, hash) }))
		if 2*shared > max(len(old), len(now)) && f.lines.file(path) == nil {
			return path
		}
	}
	return ""
}

// ownHunks returns the author's edits to a file since an earlier version of it, or fallback if its text is not kept.
func (f *finder) ownHunks(old versionFile, path string, fallback []diffparse.Hunk) []diffparse.Hunk {
	now, isInChange := f.now().Files[path]
	if isInChange && now.Text == old.Text {
		return nil
	}
	before, ok := f.text(old.Text)
	if !ok && old.Text != "" {
		return fallback
	}
	after, _ := f.change.textOf(path)
	hunks := linediff.Hunks(before, after)
	if isInChange && now.Base == old.Base {
		return hunks
	}
	// The base has moved. An edit is the author's if one of the two changes has its line and the other does not.
	return lists.Filter(hunks, func(h diffparse.Hunk) bool {
		return slices.ContainsFunc(h.Lines, func(l diffparse.Line) bool {
			hash := lineHash(l.Text)
			return l.Kind != diffparse.Context && holdsHash(now.Changed, hash) != holdsHash(old.Changed, hash)
		})
	})
}

// editHunk is one hunk of the edits since a finding was reported.
type editHunk struct {
	file *diffparse.File
	diffparse.Hunk
}

// alone returns the hunk as a file that has no other.
func (h editHunk) alone() *diffparse.File {
	return &diffparse.File{NewPath: h.file.Path(), Hunks: []diffparse.Hunk{h.Hunk}}
}

// newSide returns the lines that a hunk covers after the change. A bare deletion covers the line before it.
func newSide(h diffparse.Hunk) place.Lines {
	return place.Lines{First: h.NewStart, Last: h.NewStart + max(h.NewLines-1, 0)}
}

// nearestFirst returns the hunks of some edits in the order of their nearness to a finding: those of its own file by
// their distance, then those that name its file or a name in its quote, then the others by the folders that they share.
func nearestFirst(edits []diffparse.File, f *Finding) (hunks []editHunk) {
	names := lists.Filter(identifier().FindAllString(f.Quote+" "+f.Title, -1), func(name string) bool {
		return len(name) > 3
	})
	type ranked struct {
		editHunk
		rank []int
	}
	var all []ranked
	for i := range edits {
		file := &edits[i]
		for _, h := range file.Hunks {
			rank := []int{0, max(h.NewStart-f.Line, f.Line-h.NewStart-h.NewLines, 0)}
			if file.Path() != f.File && file.OldPath != f.File {
				related := classify.Stem(file.Path()) == classify.Stem(f.File) ||
					slices.ContainsFunc(h.Lines, func(l diffparse.Line) bool {
						return l.Kind != diffparse.Context &&
							slices.ContainsFunc(names, func(name string) bool { return strings.Contains(l.Text, name) })
					})
				rank = []int{2 - oneIf(related), -sharedFolders(file.Path(), f.File)}
			}
			all = append(all, ranked{editHunk{file, h}, rank})
		}
	}
	slices.SortStableFunc(all, func(a, b ranked) int { return slices.Compare(a.rank, b.rank) })
	return lists.Map(all, func(r ranked) editHunk { return r.editHunk })
}

var identifier = lazy.Regexp(`\w*(?:[A-Z_]\w*|\w\()`)

func sharedFolders(a, b string) (n int) {
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] {
			break
		}
		n += oneIf(a[i] == '/')
	}
	return n
}

// fitHunks returns as many of some hunks as fit in so many bytes, taken in order, as files. A hunk that does not
// fit is cut short, unless little room is left. left counts the hunks that are not there in full.
func fitHunks(hunks []editHunk, room int) (files []diffparse.File, left int) {
	const worthShowing = 500
	for _, h := range hunks {
		fitting := 0
		for size := 0; fitting < len(h.Lines) && size+split.LineSize(h.Lines[fitting]) <= room; fitting++ {
			size += split.LineSize(h.Lines[fitting])
		}
		if fitting < len(h.Lines) {
			left++
			if room < worthShowing || fitting == 0 {
				continue
			}
			h.Hunk, _ = split.CutHunk(h.Hunk, fitting)
		}
		i := slices.IndexFunc(files, func(f diffparse.File) bool { return f.Path() == h.file.Path() })
		if i < 0 {
			i = len(files)
			files = append(files, diffparse.File{OldPath: h.file.OldPath, NewPath: h.file.NewPath})
		}
		files[i].Hunks = append(files[i].Hunks, h.Hunk)
		room -= split.Size(diffparse.File{Hunks: []diffparse.Hunk{h.Hunk}})
	}
	for _, f := range files {
		slices.SortFunc(f.Hunks, func(a, b diffparse.Hunk) int { return a.NewStart - b.NewStart })
	}
	return files, left
}
