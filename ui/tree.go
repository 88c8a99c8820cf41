package ui

import (
	"slices"
	"strings"

	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/base/order"
	"github.com/lensreview/lensreview/review"
)

// A node is a row of the tree of files: a group, a folder or a file. It stands for the files from first up to end.
type node struct {
	label      string
	depth      int
	first, end int
	// key is empty for a file. For the others it stays the same from round to round.
	key string
}

// readingOrder returns the groups of a change: those of the overview, or else the plain ones. The diff is shown before
// there is an overview, and that of a very large change has no groups.
func readingOrder(change *review.Change, overview *review.Overview) []order.Group {
	excluded := lists.Map(change.Excluded, func(e review.Exclusion) order.Exclusion { return order.Exclusion(e) })
	var given []order.Group
	if overview != nil {
		given = lists.Map(overview.Groups, func(g review.FileGroup) order.Group { return order.Group(g) })
	}
	return order.Complete(given, order.Plain(change.Diff.Files, excluded))
}

// A tree is the nodes of some groups, and their files in the same order. In a group, a folder stands where its first
// file does.
type tree struct {
	nodes []node
	paths []string
}

func newTree(groups []order.Group) tree {
	var t tree
	if len(groups) == 1 {
		t.addFiles("", "", groups[0].Files, 0)
		return t
	}
	for _, g := range groups {
		t.addBranch(node{label: g.Name, key: g.Name + "\x00"}, "", g.Files)
	}
	return t
}

// addBranch adds a group or a folder, and its files, whose paths all start with folder.
func (t *tree) addBranch(n node, folder string, files []string) {
	n.first, n.end = len(t.paths), len(t.paths)+len(files)
	t.nodes = append(t.nodes, n)
	t.addFiles(n.key, folder, files, n.depth+1)
}

func (t *tree) addFiles(key, folder string, files []string, depth int) {
	var names []string
	under := map[string][]string{}
	for _, path := range files {
		name := strings.SplitAfterN(path[len(folder):], "/", 2)[0]
		if under[name] == nil {
			names = append(names, name)
		}
		under[name] = append(under[name], path)
	}
	for _, name := range names {
		if inside := under[name]; len(inside) > 1 {
			shared := sharedFolder(inside)
			t.addBranch(node{label: shared[len(folder):], depth: depth, key: key + shared}, shared, inside)
			continue
		}
		path := under[name][0]
		t.nodes = append(t.nodes, node{path[len(folder):], depth, len(t.paths), len(t.paths) + 1, ""})
		t.paths = append(t.paths, path)
	}
}

// sharedFolder returns the deepest folder that holds all of some paths, with its last slash.
func sharedFolder(paths []string) string {
	first, last := slices.Min(paths), slices.Max(paths)
	n := 0
	for n < len(first) && first[n] == last[n] {
		n++
	}
	return first[:strings.LastIndex(first[:n], "/")+1]
}

// arrange puts the document's files in the order of some groups. Their rows stay as they are.
func (d *document) arrange(groups []order.Group) {
	t := newTree(groups)
	if len(t.paths) != len(d.files) { // there are no groups, or a patch names a file twice
		d.nodes = nil
		for i, f := range d.files {
			d.nodes = append(d.nodes, node{label: f.Path(), first: i, end: i + 1})
		}
		return
	}
	d.nodes = t.nodes
	if slices.EqualFunc(t.paths, d.files, func(path string, f *docFile) bool { return path == f.Path() }) {
		return
	}
	rows, files := make([]docRow, 0, len(d.rows)), make([]*docFile, len(d.files))
	firsts := make([]int, len(files))
	for i, path := range t.paths {
		first, end := d.bounds(d.byPath[path])
		files[i], firsts[i] = d.files[d.byPath[path]], len(rows)
		for _, row := range d.rows[first:end] {
			row.file = i
			rows = append(rows, row)
		}
	}
	d.rows, d.files = rows, files
	for i, f := range files {
		f.first = firsts[i]
		d.byPath[f.Path()] = i
	}
}
