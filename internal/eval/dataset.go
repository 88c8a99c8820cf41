// Package eval scores reviews against changes whose bugs are known.
package eval

import (
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lensreview/lensreview/internal/folder"
	"github.com/lensreview/lensreview/internal/hint"
	"github.com/lensreview/lensreview/internal/yamlfile"
	"github.com/lensreview/lensreview/review"
)

//go:embed starter
var embedded embed.FS

// Starter names the dataset that is built in.
const Starter = "starter"

// Case is one change, and what is wrong with it. With no bugs it is a clean change.
type Case struct {
	Name, Message string
	Bugs          []Bug
	// The change is Commit in Repository, or else the step from Before to After.
	Repository, Commit string
	// After holds only the files that differ.
	Before, After []File
	Deleted       []string
}

// File is a path and its text.
type File struct{ Path, Text string }

// Bug is a known fault.
type Bug struct {
	// Places holds where it is, and then any other place where a reviewer could fairly report it.
	Places      []review.Span `json:"places"`
	Description string        `json:"description"`
}

// Load reads the cases of a folder, one to each YAML file. [Starter] is the built-in set, unless a folder has that name.
func Load(dir string) ([]Case, error) {
	files := os.DirFS(dir)
	if _, err := os.Stat(dir); err != nil && dir == Starter {
		files, _ = fs.Sub(embedded, Starter)
	}
	entries, err := fs.ReadDir(files, ".")
	if err != nil {
		return nil, hint.With(fmt.Errorf("the dataset %s: %w", dir, errors.Unwrap(err)), "name a folder of cases, or starter for the built-in set")
	}
	var cases []Case
	for _, e := range entries {
		ext := path.Ext(e.Name())
		if !slices.Contains([]string{".yml", ".yaml"}, strings.ToLower(ext)) || strings.HasPrefix(e.Name(), ".") {
			continue
		}
		c, err := readCase(files, dir, e.Name())
		if err != nil {
			return nil, err
		}
		if c.Name = strings.TrimSuffix(e.Name(), ext); slices.ContainsFunc(cases, func(other Case) bool { return other.Name == c.Name }) {
			return nil, fmt.Errorf("the dataset %s has two cases named %s", dir, c.Name)
		}
		cases = append(cases, c)
	}
	if len(cases) == 0 {
		return nil, hint.With(fmt.Errorf("the dataset %s has no case", dir), "give each change a .yml file there; docs/eval.md has the format")
	}
	return cases, nil
}

func readCase(files fs.FS, dir, name string) (c Case, err error) {
	const largest = 1 << 20
	f, err := files.Open(name)
	if err != nil {
		return c, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, largest+1))
	if err != nil {
		return c, err
	}
	if name = filepath.Join(dir, name); len(data) > largest {
		return c, hint.With(fmt.Errorf("%s is over the limit of 1 MB", name), "name a repository and a commit instead of holding the files")
	}
	file := yamlfile.Parse(name, folder.Text(data))
	file.Root.Read(yamlfile.Fields{
		"message":    func(v yamlfile.Value) { c.Message = v.Text() },
		"repository": func(v yamlfile.Value) { c.Repository = v.Text() },
		"commit":     func(v yamlfile.Value) { c.Commit = v.Text() },
		"before":     func(v yamlfile.Value) { c.Before = readFiles(v) },
		"after":      func(v yamlfile.Value) { c.After = readFiles(v) },
		"deleted": func(v yamlfile.Value) {
			for _, item := range v.Items() {
				c.Deleted = append(c.Deleted, checkPath(item, item.Text()))
			}
		},
		"bugs": func(v yamlfile.Value) {
			for _, item := range v.Items() {
				c.Bugs = append(c.Bugs, readBug(item))
			}
		},
	})
	if inline := len(c.After)+len(c.Deleted) > 0; inline == (c.Commit != "") || (c.Commit == "") != (c.Repository == "") {
		file.Root.Fail("give before and after, or else repository and commit", "the case must name one change")
	}
	if c.Repository != "" && !filepath.IsAbs(c.Repository) {
		c.Repository = filepath.Join(dir, c.Repository)
	}
	return c, file.Err()
}

func readFiles(v yamlfile.Value) (files []File) {
	for _, entry := range v.Entries() {
		files = append(files, File{checkPath(entry, entry.Key), entry.Text()})
	}
	return files
}

func checkPath(v yamlfile.Value, name string) string {
	inGit := slices.ContainsFunc(strings.Split(filepath.ToSlash(name), "/"), func(part string) bool { return strings.EqualFold(part, ".git") })
	if !filepath.IsLocal(name) || inGit {
		v.Fail("write it from the repository's root", "%q is not a path inside a working tree", name)
	}
	return path.Clean(name)
}

func readBug(v yamlfile.Value) (b Bug) {
	var file, lines string
	var others []string
	v.Read(yamlfile.Fields{
		"file":        func(v yamlfile.Value) { file = v.Text() },
		"lines":       func(v yamlfile.Value) { lines = strings.ReplaceAll(v.Text(), " ", "") },
		"also":        func(v yamlfile.Value) { others = v.Texts() },
		"description": func(v yamlfile.Value) { b.Description = strings.TrimSpace(v.Text()) },
	})
	for _, place := range append([]string{file + ":" + lines}, others...) {
		var span review.Span
		if span.UnmarshalText([]byte(place)) != nil || span.Start == 0 || b.Description == "" {
			v.Fail("give it a file, lines such as 12 or 12-14, and a description", "the bug at %q is not whole", place)
		}
		span.Path = path.Clean(span.Path)
		b.Places = append(b.Places, span)
	}
	return b
}
