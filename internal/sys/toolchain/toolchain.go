// Package toolchain finds the compilers, interpreters and package caches that a project uses, so that a sandbox can be
// shown those and nothing else of the home folder.
//
// It runs no program of the project's, and runs none in the project's folder. Version managers are asked where the
// real program is, since their shims need all of their own settings.
package toolchain

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/sys/proc"
	"github.com/lensreview/lensreview/internal/sys/sandbox"
)

// Language names a row of the table.
type Language string

// The languages.
const (
	Go     Language = "Go"
	Python Language = "Python"
	Node   Language = "Node.js"
	Rust   Language = "Rust"
	Maven  Language = "Maven"
)

// Row describes the projects of one language.
type Row struct {
	Language Language
	// Manifests are the names of the files that mark a project's folder.
	Manifests []string
	find      func(context.Context, Project) (Toolchain, error)
}

// Table lists the languages.
func Table() []Row {
	return []Row{
		{Go, []string{"go.mod"}, findGo},
		{Python, strings.Fields("pyproject.toml setup.py setup.cfg pytest.ini tox.ini requirements.txt"), findPython},
		{Node, []string{"package.json"}, findNode},
		{Rust, []string{"Cargo.toml"}, findRust},
		{Maven, []string{"pom.xml"}, findMaven},
	}
}

// Row returns the language's row.
func (l Language) Row() Row {
	row, _ := lists.Find(Table(), func(r Row) bool { return r.Language == l })
	return row
}

// Project is a folder of a working tree.
type Project struct {
	// Root is the working tree, and Dir the project's folder in it, which is relative and has slashes.
	Root, Dir string
	// Installed lists the folders of installed packages in the same way.
	Installed []string
	// Cache is the sandbox's folder for what compilers keep.
	Cache string
}

// Toolchain is what a sandbox needs to run a project's code.
type Toolchain struct {
	// Path holds the folders for PATH, and Readable all that must be seen.
	Path, Readable []string
	Env            []string
	// Imports holds the folders that Python is to search after the project's own.
	Imports []string
}

// Find returns a project's toolchain for a language.
func Find(ctx context.Context, l Language, p Project) (Toolchain, error) {
	t, err := l.Row().find(ctx, p)
	if err != nil {
		return t, fmt.Errorf("cannot find %s: %w", l, err)
	}
	return t, nil
}

// program looks for the first of some programs on PATH, outside the working tree.
func (p Project) program(names ...string) (path string, err error) {
	dirs := lists.Without(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool {
		return sandbox.Holds(p.Root, sandbox.RealPath(dir))
	})
	for _, name := range names {
		if path, err = proc.FindIn(name, dirs); err == nil {
			break
		}
	}
	return path, err
}

// ask runs a program in an empty folder, with some more variables, and returns the lines that it prints.
func ask(ctx context.Context, program string, env []string, args ...string) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	dir, err := proc.TempDir(nil)
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	result, err := proc.Run(ctx, proc.Command{Path: program, Args: args, Dir: dir, Env: append(os.Environ(), env...)})
	if err == nil && result.Exit != 0 {
		err = fmt.Errorf("%s: %s", filepath.Base(program), result.ExitMessage())
	}
	output := cmp.Or(string(result.Stdout), string(result.Stderr))
	return strings.Split(strings.TrimSpace(output), "\n"), err
}

// upwards lists the project's folder and each one above it, as far as the root. They are relative.
func (p Project) upwards() (dirs []string) {
	for dir := filepath.FromSlash(p.Dir); ; dir = filepath.Dir(dir) {
		if dirs = append(dirs, dir); dir == filepath.Dir(dir) {
			return dirs
		}
	}
}

// setting returns the first group that a pattern matches in the nearest of the project's files of some name, or "".
func (p Project) setting(name, pattern string) string {
	for _, dir := range p.upwards() {
		if value := settingIn(filepath.Join(p.Root, dir, name), pattern); value != "" {
			return value
		}
	}
	return ""
}

func settingIn(file, pattern string) string {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() > 1<<20 {
		return ""
	}
	text, _ := os.ReadFile(file)
	if m := regexp.MustCompile(pattern).FindSubmatch(text); m != nil {
		return string(m[1])
	}
	return ""
}

// installation returns the parts of the folder that a program is installed in which hold code. Settings, which may have
// tokens in them, are elsewhere. Of a folder that all the user's programs share, it returns only the program.
func installation(program string) []string {
	prefix := filepath.Dir(filepath.Dir(program))
	if prefix == home() || prefix == home(".local") {
		return []string{program, filepath.Join(prefix, "lib")}
	}
	return append(under(prefix, "bin", "lib", "lib64", "libexec", "include", "pyvenv.cfg"), program)
}

func under(dir string, names ...string) []string {
	return lists.Map(names, func(name string) string { return filepath.Join(dir, name) })
}

func home(inside ...string) string {
	dir, _ := os.UserHomeDir() // without one the path is relative, and no sandbox is shown it
	return filepath.Join(append([]string{dir}, inside...)...)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
