package testbed

import (
	"cmp"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// additions are what a snapshot needs of the working tree, since git ignores it. Their paths are from the root.
type additions struct {
	// installed lists the folders of installed packages, and generated the files that installing a project writes
	// among its sources.
	installed, generated []string
	// linked holds the real paths of the installed folders that are links.
	linked []string
}

// additionsTo looks in each of a snapshot's folders for what has been installed there. Nothing that the snapshot has
// itself is taken, so a change cannot point a link at what it wants to read.
func additionsTo(root string, paths []string) (a additions) {
	known, dirs := map[string]bool{}, map[string]bool{".": true}
	for _, name := range paths {
		known[name] = true
		for dir := path.Dir(name); !dirs[dir]; dir = path.Dir(dir) {
			dirs[dir], known[dir] = true, true
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(dirs)) {
		if resolved, _ := filepath.EvalSymlinks(filepath.Join(root, dir)); resolved != filepath.Join(root, dir) {
			continue
		}
		entries, _ := os.ReadDir(filepath.Join(root, dir)) // a folder that cannot be read adds nothing
		for _, e := range entries {
			name := path.Join(dir, e.Name())
			if known[name] {
				continue
			}
			switch resolved, _ := filepath.EvalSymlinks(filepath.Join(root, name)); {
			case e.Type().IsRegular() && (e.Name() == "_version.py" || path.Ext(name) == ".so"):
				a.generated = append(a.generated, name)
			case !e.Type().IsRegular() && holdsPackages(resolved):
				a.installed = append(a.installed, name)
				if !e.IsDir() {
					a.linked = append(a.linked, resolved)
				}
			}
		}
	}
	return a
}

func holds(dir, name string) bool {
	_, err := os.Stat(filepath.Join(dir, name))
	return err == nil
}

func holdsPackages(dir string) bool {
	name := filepath.Base(dir)
	info, err := os.Stat(dir)
	return err == nil && info.IsDir() && (name == "node_modules" || strings.HasSuffix(name, ".egg-info") ||
		holds(dir, "pyvenv.cfg") || name == "vendor" && (holds(dir, "modules.txt") || holds(dir, "autoload.php")))
}

// addGenerated copies the generated files. One that would go into a folder which the copy lacks is left out.
func (a additions) addGenerated(copied *os.Root, from string) (err error) {
	for _, name := range a.generated {
		if _, missing := copied.Stat(path.Dir(name)); missing == nil {
			data, unread := os.ReadFile(filepath.Join(from, name))
			err = cmp.Or(err, unread, copied.WriteFile(name, data, 0o777))
		}
	}
	return err
}

// matching returns the files that match a glob, which may have a star only in its last name.
func matching(root *os.Root, glob string) (names []string) {
	dir, pattern := path.Split(glob)
	if info, err := root.Stat(path.Clean(dir)); glob == "" || err != nil || !info.IsDir() {
		return nil
	}
	entries, _ := fs.ReadDir(root.FS(), path.Clean(dir))
	for _, e := range entries {
		if ok, _ := path.Match(pattern, e.Name()); ok {
			names = append(names, dir+e.Name())
		}
	}
	return names
}

// readReports reads the plain files of a reasonable size that match a glob. The job may have left anything there.
func readReports(root *os.Root, glob string) (reports [][]byte) {
	room := int64(32 << 20)
	for _, name := range matching(root, glob) {
		if info, err := root.Lstat(name); err == nil && info.Mode().IsRegular() && info.Size() <= room {
			data, _ := root.ReadFile(name) // one that cannot be read reports no test
			reports, room = append(reports, data), room-info.Size()
		}
	}
	return reports
}

// borrow returns the folders to mount in a copy. Vite writes into node_modules as it reads its configuration. So where
// it is installed, each node_modules is a folder of the copy's own, and it is the packages in it that are mounted.
func (a additions) borrow(copied *os.Root, from string) (folders []string, err error) {
	const mostMounts = 2500 // bwrap takes 9,000 arguments
	usesVite := slices.ContainsFunc(a.installed, func(dir string) bool {
		return holds(filepath.Join(from, dir), "vitest") || holds(filepath.Join(from, dir), "vite")
	})
	for _, dir := range a.installed {
		entries, _ := os.ReadDir(filepath.Join(from, dir))
		if !usesVite || path.Base(dir) != "node_modules" || len(folders)+len(entries) > mostMounts {
			folders = append(folders, dir)
			continue
		}
		err = cmp.Or(err, copied.MkdirAll(dir, 0o777))
		for _, e := range entries {
			name := path.Join(dir, e.Name())
			if target, notLink := os.Readlink(filepath.Join(from, name)); notLink == nil {
				err = cmp.Or(err, copied.Symlink(target, name))
			} else if e.IsDir() && !strings.HasPrefix(e.Name(), ".vite") && e.Name() != ".cache" {
				folders = append(folders, name)
			}
		}
	}
	return folders, err
}
