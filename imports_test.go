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

// layers lists the folders from the bottom up, as docs/architecture.md does. A package may import
// those of its own layer and of the layers below.
var layers = [][]string{
	{"diffparse", "internal/base", "internal/sys", "theme"},
	{"lenses"},
	{"review"},
	{"internal/config", "internal/git", "internal/model", "internal/secret", "internal/store"},
	{"internal/report", "internal/workspace"},
	{"internal/code"},
	{"internal/checks"},
	{"internal/eval", "internal/fix", "internal/forge", "internal/prove", "internal/receipt"},
	{"internal/engine"},
	{"internal/app"},
	{"internal/agent"},
	{"ui"},
	{"internal/cli"},
	{".", "internal/e2e"},
}

// library lists the folders whose packages do no I/O, and so import none that does.
var library = []string{"diffparse", "internal/base", "lenses", "review"}

func isWithin(dir string, folders []string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(dir+"/", folder+"/") })
}

// layerOf returns the layer of a package, or -1.
func layerOf(dir string) int {
	return slices.IndexFunc(layers, func(layer []string) bool { return isWithin(dir, layer) })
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
		dir = filepath.ToSlash(dir)
		own := layerOf(dir)
		if own < 0 {
			t.Errorf("%s is in no layer", dir)
		}
		for _, path := range p.Imports {
			inside, ours := strings.CutPrefix(path, module+"/")
			if ours && layerOf(inside) > own {
				t.Errorf("%s imports %s, which is above it", dir, inside)
			}
			if isWithin(dir, library) && (slices.Contains(world, path) || ours && !isWithin(inside, library)) {
				t.Errorf("%s is the library, which does no I/O, and imports %s", dir, path)
			}
		}
		return nil
	})
	if err != nil || packages < len(layers) {
		t.Errorf("read %d packages: %v", packages, err)
	}
}
