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

// Exclusion is a file that no lens reads, and the reason that a record gives.
type Exclusion struct{ Path, Reason string }

// The groups of the plain order.
const (
	code = iota
	settings
	tests
	documents
	generated
	unread
)

var names = []string{"Code", "Settings and build", "Tests", "Documents", "Generated and locked", "Binary and excluded"}

// groupOf returns a file's group. reason is empty unless it is excluded.
func groupOf(path, reason string) int {
	switch kind := classify.KindOfName(path); {
	case reason == classify.Generated || reason == classify.Vendored || classify.IsLock(path):
		return generated
	case reason != "":
		return unread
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
func Plain(files []diffparse.File, excluded []Exclusion) []Group {
	reasons := map[string]string{}
	for _, e := range excluded {
		reasons[e.Path] = e.Reason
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
		g := &groups[groupOf(path, reasons[path])]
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
