package review

import (
	"slices"
	"strings"

	"github.com/lensreview/lensreview/internal/base/lists"
)

const submoduleMode = "160000"

// asReviewed returns the change with each submodule as its review had it. One clone may have a submodule's
// commits while another lacks them, and the fingerprint, which holds their ids, is the same in both.
func (c *Change) asReviewed(stated *Record) (_ *Change, notes []string) {
	seen := *c
	for _, f := range c.Files {
		if f.NewMode != submoduleMode || stated.isOfFirstRelease() || fileAt(stated.Files, f.Path) != f {
			continue
		}
		isIt := func(u Unreadable) bool { return u.Path == f.Path }
		excludedThen := slices.ContainsFunc(stated.Excluded, func(e Exclusion) bool { return e.Path == f.Path })
		missingThen, missingNow := slices.ContainsFunc(stated.Unreadable, isIt),
			slices.ContainsFunc(c.Unreadable, isIt)
		switch {
		case missingNow && !missingThen && !excludedThen:
			seen.takeFolder(stated, f.Path)
			notes = append(notes,
				"the submodule "+f.Path+" is not here, so its files were not checked again; the review read them")
		case missingThen && !missingNow:
			seen.takeFolder(stated, f.Path)
			for _, inner := range c.Files {
				if strings.HasPrefix(inner.Path, f.Path+"/") {
					seen.Excluded = append(seen.Excluded, Exclusion{Path: inner.Path, Reason: "submodule"})
				}
			}
		}
	}
	return &seen, notes
}

// takeFolder replaces what the change lists of a folder by what a record does.
func (c *Change) takeFolder(r *Record, dir string) {
	within := func(path string) bool { return path == dir || strings.HasPrefix(path, dir+"/") }
	c.Files = replaceWithin(c.Files, r.Files, within, func(f File) string { return f.Path })
	c.Excluded = replaceWithin(c.Excluded, r.Excluded, within, func(e Exclusion) string { return e.Path })
	c.Unreadable = replaceWithin(c.Unreadable, r.Unreadable, within, func(u Unreadable) string { return u.Path })
	c.Oversized = lists.Without(c.Oversized, within)
}

// replaceWithin returns the items of ours that are outside a folder and those of theirs that are within it, sorted.
func replaceWithin[T any](ours, theirs []T, within func(string) bool, path func(T) string) []T {
	all := slices.Concat(
		lists.Without(ours, func(item T) bool { return within(path(item)) }),
		lists.Filter(theirs, func(item T) bool { return within(path(item)) }))
	slices.SortStableFunc(all, func(a, b T) int { return strings.Compare(path(a), path(b)) })
	return all
}

// lackedFolderOf reports whether a file is in a submodule that the review could not read, and so could not check.
func (r *Record) lackedFolderOf(path string) bool {
	return slices.ContainsFunc(r.Unreadable, func(u Unreadable) bool { return strings.HasPrefix(path, u.Path+"/") })
}
