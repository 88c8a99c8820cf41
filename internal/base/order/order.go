// Package order puts the files of a change into groups, in the order in which to read them.
package order

import (
	"cmp"
	"slices"

	"github.com/lensreview/lensreview/diffparse"
	"github.com/lensreview/lensreview/internal/base/classify"
	"github.com/lensreview/lensreview/internal/base/lists"
)

// Group is some files that are read together.
type Group struct {
	Name  string
	Files []string
}

// The groups of the plain order.
const (
	code = iota
	settings
	tests
	documents
	generated
)

var names = []string{"Code", "Settings and build", "Tests", "Documents", "Generated and locked"}

func kindOf(path string, isExcluded bool) int {
	switch kind := classify.KindOfName(path); {
	case isExcluded || classify.IsLock(path):
		return generated
	case classify.IsTest(path):
		return tests
	case kind == classify.Inert:
		return documents
	case kind == classify.Settings:
		return settings
	}
	return code
}

// Plain returns the order that needs no model: code, settings, tests, documents, and then what is generated or
// excluded. In each group the largest changes come first. A deleted file counts as small, since little in it needs
// reading.
func Plain(files []diffparse.File, excluded []string) []Group {
	isExcluded := map[string]bool{}
	for _, path := range excluded {
		isExcluded[path] = true
	}
	groups := lists.Map(names, func(name string) Group { return Group{Name: name} })
	size := map[string]int{}
	for i := range files {
		path := files[i].Path()
		for _, h := range files[i].Hunks {
			if files[i].NewPath != "" {
				size[path] += len(h.Lines)
			}
		}
		g := &groups[kindOf(path, isExcluded[path])]
		g.Files = append(g.Files, path)
	}
	for _, g := range groups {
		slices.SortFunc(g.Files, func(a, b string) int { return cmp.Or(size[b]-size[a], cmp.Compare(a, b)) })
	}
	return withoutEmpty(groups)
}

// Complete returns the groups that a model gave, with each file of the plain order exactly once. The files that it left
// out follow in their plain groups, and those that it made up are dropped.
func Complete(given, plain []Group) []Group {
	isLeft := map[string]bool{}
	for _, g := range plain {
		for _, path := range g.Files {
			isLeft[path] = true
		}
	}
	var all []Group
	for _, g := range slices.Concat(given, plain) {
		i := slices.IndexFunc(all, func(other Group) bool { return other.Name == g.Name })
		if i < 0 {
			i, all = len(all), append(all, Group{Name: g.Name})
		}
		for _, path := range g.Files {
			if isLeft[path] {
				all[i].Files = append(all[i].Files, path)
				delete(isLeft, path)
			}
		}
	}
	return withoutEmpty(all)
}

func withoutEmpty(groups []Group) []Group {
	return slices.DeleteFunc(groups, func(g Group) bool { return len(g.Files) == 0 })
}
