//go:build cgo

package syntax

import "testing"

func TestTreesShareEachVersionOfTheirFiles(t *testing.T) {
	trees := NewTrees([]string{"a.go"})
	treeOf := func(path, text string) *Tree {
		tree, err := trees.Parse(path, text)
		if err != nil {
			t.Fatal(err)
		}
		return tree
	}
	const text = "package a\n"
	first := treeOf("a.go", text)
	first.Release()
	if treeOf("a.go", text) != first {
		t.Error("one version was parsed twice")
	}
	if treeOf("a.go", "package b\n").Package() != "b" || treeOf("b.go", text) == first {
		t.Error("another version or file got the same tree")
	}
	trees.Forget()
	if treeOf("a.go", text) == first {
		t.Error("a tree was kept after Forget")
	}
	query, err := Compile(Go, "(package_identifier) @name")
	if err != nil {
		t.Fatal(err)
	}
	if matches := first.Matches(query); len(matches) != 1 {
		t.Errorf("a tree that another reader released has the matches %v, want one", matches)
	}
}
