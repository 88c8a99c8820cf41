//go:build integration

package diffparse

import (
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

var (
	oldTree = map[string]string{
		"src/pay.go":   "package pay\n\nfunc Pay() {\n\tone()\n\ttwo()\n\tthree()\n}\n\n1\n2\n3\n4\n5\n6\n7\n8\n9\n",
		"src/a b.txt":  "a\n\nb\n",
		"src/gone.txt": "gone\n",
		"src/open.txt": "a\nno newline",
		"src/grow.txt": "a\nb\n",
	}
	newTree = map[string]string{
		"src/pay.go":   "package pay\n\nfunc Pay() {\n\tone()\n\tTWO()\n\n\tthree()\n}\n\n1\n2\n3\n4\n5\n6\n7\n9\n",
		"src/a b.txt":  "a\n\n",
		"src/new.txt":  "new\n",
		"src/open.txt": "a\nstill none",
		"src/grow.txt": "first\na\nb\n",
	}
)

// TestIntegrationPatchesAreReadAsTheyAreApplied has diff write each kind of patch, and git apply or GNU patch apply
// it. The hunks that Parse reads must lead to the same files.
func TestIntegrationPatchesAreReadAsTheyAreApplied(t *testing.T) {
	const (
		git, gnu = "git apply --unidiff-zero", "patch -s --no-backup-if-mismatch -p1"
		trees    = "diff -Nru old new"
		one      = "diff -u old/src/pay.go new/src/pay.go"
		label    = `n() { diff -u --label "$1" --label "$2" old/src/pay.go new/src/pay.go; }; n `
	)
	for _, tt := range []struct{ name, write, apply string }{
		{"two trees", trees, git},
		{"two trees, for patch", trees, gnu},
		{"another time zone", "TZ=EST5 " + trees, git},
		{"no context", "diff -NrU0 old new", git},
		{"one side only", "diff -ru old new", git},
		{"spaces for the tab", trees + ` | sed '/^[-+]\{3\} [on]/s/\t/   /'`, gnu},
		{"spaces for the tab, for git", one + ` | sed '1,2s/\t/ /'`, git},
		{"a date in words", label + "'a/src/pay.go  Wed Feb  4 22:16:18 2015' 'b/src/pay.go 4 Feb 2015 22:17:01'", gnu},
		{"Subversion", label + "'a/src/pay.go   (revision 12)' 'b/src/pay.go   (working copy)'", gnu},
		{"a new name that is no rename", label + "a/src/pay.go b/src/pay.go.new", git},
		{"blank lines stripped", "diff -Nru --suppress-blank-empty old new", git},
		{"the space before a tab lost", one + ` | sed 's/^ \t/\t/'`, gnu},
		{"a comment", one + ` | sed '5a# why'`, gnu},
		{"no space before @@", one + ` | sed 's/ @@$/@@/'`, gnu},
		{"indented", "echo Try this:; " + one + " | sed 's/^/    /'", gnu},
		{"in a shell archive", one + " | sed 's/^/X/'", gnu},
		{"in a signed mail", one + " | sed 's/^-/- -/'", gnu},
		{"no old name", label + "a/src/pay.go b/src/pay.go | sed 1d", gnu},
		{"an Index line alone", "echo Index: src/pay.go; " + one + " | sed 1,2d", "patch -s -p0"},
		{"saved with CRLF", one + ` | sed 's/$/\r/'`, gnu},
		{"context", "diff -Nrc old new", gnu},
		{"context, of no lines", "diff -C0 old/src/open.txt new/src/open.txt", gnu},
		{"context, with function names", "diff -rcp --suppress-blank-empty old new", gnu},
		{"context, indented", "diff -c old/src/pay.go new/src/pay.go | sed 's/^/  /'", gnu},
		{"normal", "for f in pay.go open.txt grow.txt; do echo Index: a/src/$f; diff old/src/$f new/src/$f; done " +
			"| sed 's,^Index: a/,Index: ,'", "patch -s -p0"},
		{"a series whose message has @@", "m() { echo 'From 1 Mon Sep 17 00:00:00 2001'; echo; echo '@@ hi'; " +
			"diff -u old/src/$1 new/src/$1; echo '-- '; }; m pay.go; m open.txt", git},
	} {
		t.Run(tt.name, func(t *testing.T) {
			dir := t.TempDir()
			writeTree(t, filepath.Join(dir, "old"), oldTree)
			writeTree(t, filepath.Join(dir, "new"), newTree)
			text := shell(t, dir, "", tt.write+"; true")
			shell(t, filepath.Join(dir, "old"), text, tt.apply)
			want := readTree(t, filepath.Join(dir, "old"))
			d, err := Parse(text)
			if err != nil || reflect.DeepEqual(want, oldTree) {
				t.Fatalf("%v\n%s", err, text)
			}
			if got := applied(t, d); !reflect.DeepEqual(got, want) {
				t.Errorf("the hunks give %q, and the program %q\n%s", got, want, text)
			}
		})
	}
}

// applied returns the old tree with a diff's hunks made in it, at exactly their lines.
func applied(t *testing.T, d *Diff) map[string]string {
	tree := maps.Clone(oldTree)
	for _, f := range d.Files {
		text, exists := tree[f.OldPath]
		if !exists && f.OldPath != "" {
			t.Fatalf("there is no file %q", f.OldPath)
		}
		lines := slices.Collect(strings.Lines(text))
		for _, h := range f.Hunks {
			for _, l := range h.Lines {
				if l.Kind != Added && strings.TrimSuffix(lines[l.Old-1], "\n") != l.Text {
					t.Fatalf("line %d of %s is not %q", l.Old, f.OldPath, l.Text)
				}
			}
		}
		for _, l := range slices.Backward(f.Changed()) {
			if l.Kind == Removed {
				lines = slices.Delete(lines, l.Old-1, l.Old)
			}
		}
		for _, l := range f.Added() {
			if !l.NoNewline {
				l.Text += "\n"
			}
			lines = slices.Insert(lines, l.New-1, l.Text)
		}
		delete(tree, f.OldPath)
		if f.NewPath != "" {
			tree[f.NewPath] = strings.Join(lines, "")
		}
	}
	return tree
}

func shell(t *testing.T, dir, stdin, script string) string {
	cmd := exec.Command("sh", "-c", script)
	cmd.Dir, cmd.Stdin = dir, strings.NewReader(stdin)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "TZ=UTC", "GIT_CONFIG_NOSYSTEM=1"}
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s\n%s", script, err, out, stdin)
	}
	return string(out)
}

func writeTree(t *testing.T, dir string, tree map[string]string) {
	files := fstest.MapFS{}
	for name, text := range tree {
		files[name] = &fstest.MapFile{Data: []byte(text)}
	}
	if err := os.CopyFS(dir, files); err != nil {
		t.Fatal(err)
	}
}

func readTree(t *testing.T, dir string) map[string]string {
	tree := map[string]string{}
	names, _ := fs.Glob(os.DirFS(dir), "src/*")
	for _, name := range names {
		data, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			t.Fatal(err)
		}
		tree[name] = string(data)
	}
	return tree
}
