package main

import (
	"go/build"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/lensreview/lensreview"

// layers lists the packages from the bottom up. Each may import its own layer and those below.
var layers = []string{"diffparse", "internal/base", "lenses", "review", "internal", "theme", "ui", "internal/cli", "."}

// layerOf returns the layer that names a folder most closely, or -1.
func layerOf(dir string) int {
	for {
		if i := slices.Index(layers, dir); i >= 0 || !strings.Contains(dir, "/") {
			return i
		}
		dir = dir[:strings.LastIndexByte(dir, '/')]
	}
}

func TestImportsPointOneWay(t *testing.T) {
	world := []string{"os", "os/exec", "net", "net/http", "syscall"}
	packages := 0
	err := filepath.WalkDir(".", func(dir string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		if entry.Name() == "testdata" || dir != "." && entry.Name()[0] == '.' {
			return fs.SkipDir
		}
		p, _ := build.ImportDir(dir, 0)
		if len(p.GoFiles) == 0 {
			return nil
		}
		packages++
		own := layerOf(filepath.ToSlash(dir))
		if own < 0 {
			t.Errorf("%s is in no layer", dir)
		}
		for _, path := range p.Imports {
			if inside, ours := strings.CutPrefix(path, module+"/"); ours && layerOf(inside) > own {
				t.Errorf("%s imports %s, which is above it", dir, inside)
			}
			if own < layerOf("internal") && slices.Contains(world, path) {
				t.Errorf("%s is the library, which does no I/O, and imports %s", dir, path)
			}
		}
		return nil
	})
	if err != nil || packages < len(layers) {
		t.Errorf("read %d packages: %v", packages, err)
	}
}
