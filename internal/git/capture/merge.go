package capture

import (
	"context"
	"slices"
	"strings"

	"github.com/lensreview/lensreview/internal/base/linediff"
	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/git/gitrepo"
)

const noticeMerge = "a merge is being concluded, so only what none of its parents has is checked; " +
	"--base HEAD checks all that it brings in"

// ownOfMerge takes the staged files, compared with HEAD, and cuts them down to what the merge that is being concluded
// adds itself. A file's old text becomes those of its lines that some parent has.
func (s *fileListing) ownOfMerge(ctx context.Context, files []compared, x *excluder) ([]compared, error) {
	parents := s.snapshot.repo.MergeHeads()
	if len(parents) == 0 {
		return files, nil
	}
	s.notices = append(s.notices, noticeMerge)
	added := addedLines(files)
	for _, parent := range parents {
		theirs, err := s.against(ctx, parent, x)
		if err != nil {
			return nil, err
		}
		alsoAdded := addedLines(theirs)
		files = slices.DeleteFunc(files, func(f compared) bool { return alsoAdded[f.Path()] == nil })
		for name, lines := range added {
			for n := range lines {
				lines[n] = lines[n] && alsoAdded[name][n]
			}
		}
	}
	s.snapshot.inherited = map[string]string{}
	for i := range files {
		f := &files[i]
		text, ok := s.snapshot.read(f.NewPath)
		if !ok || len(f.Hunks) == 0 {
			continue
		}
		old := withoutLines(text, added[f.NewPath])
		f.Hunks = linediff.Hunks(old, text)
		if old != "" {
			f.OldPath, f.OldMode = f.NewPath, f.NewMode
			s.snapshot.inherited[f.OldPath] = old
		}
	}
	return files, nil
}

// against compares the index with another parent. It leaves out the files that are as HEAD has them.
func (s *fileListing) against(ctx context.Context, parent string, x *excluder) ([]compared, error) {
	w, err := s.snapshot.repo.work(ctx, parent, "", s.work.scan)
	if err != nil {
		return nil, err
	}
	// A deleted file stays, as the other end of a rename.
	return w.mounts.compare(ctx, lists.Without(w.all(), func(d gitrepo.Delta) bool {
		return d.New.Mode != "" && findDelta(s.selected, d.Path) == nil
	}), x)
}

// addedLines returns the numbers of each file's added lines, by path.
func addedLines(files []compared) map[string]map[int]bool {
	all := map[string]map[int]bool{}
	for _, f := range files {
		lines := map[int]bool{}
		for _, l := range f.Added() {
			lines[l.New] = true
		}
		all[f.Path()] = lines
	}
	return all
}

func withoutLines(text string, numbers map[int]bool) string {
	var kept strings.Builder
	n := 0
	for line := range strings.Lines(text) {
		n++
		if !numbers[n] {
			kept.WriteString(line)
		}
	}
	return kept.String()
}
