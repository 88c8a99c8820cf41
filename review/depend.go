package review

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/lensreview/lensreview/diffparse"
	"github.com/lensreview/lensreview/lenses"
)

var (
	declaration = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\b(?:func|def|fn|fun|function|class|type|struct|enum|interface|trait|module)\s+(?:\([^)]*\)\s*)?(\w{3,})` +
			`|(?m)^(?:export\s+|pub\s+)?(?:const|let|var|static)\s+(\w{3,})` +
			`|(?m)^\s*(?:public|protected)\s[^=(\n]*?(\w{3,})\s*\(`)
	})
	identifier = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\w{3,}`) })
	importLine = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)^.*(?:\bimport\b|\brequire(?:_relative)?\b|#include\b|^\s*use\b|\bfrom ['"]).*$`)
	})
)

// dependence returns a test of whether a changed file depends on any of the edited ones. It goes
// by names: the file imports one of them, or uses a name that one declares and that it does not declare itself.
func (c *Change) dependence(edited []diffparse.File) func(*diffparse.File) bool {
	type provided struct{ names, modules map[string]bool }
	provides := sync.OnceValue(func() provided {
		p := provided{map[string]bool{}, map[string]bool{}}
		for _, f := range edited {
			if lenses.IsCode(f.Path()) {
				p.modules[stemOf(f.Path())] = true
				declare(p.names, c.textOf(&f))
			}
		}
		return p
	})
	return func(f *diffparse.File) bool {
		if !lenses.IsCode(f.Path()) {
			return false
		}
		text, own := c.textOf(f), map[string]bool{}
		declare(own, text)
		imports := strings.ToLower(strings.Join(importLine().FindAllString(text, -1), "\n"))
		return slices.ContainsFunc(strings.FieldsFunc(imports, notInModuleName), func(word string) bool { return provides().modules[word] }) ||
			slices.ContainsFunc(identifier().FindAllString(text, -1), func(name string) bool { return provides().names[name] && !own[name] })
	}
}

// Dependents returns those of some files that depend on a changed one, going by names alone. It needs no parser.
func (c *Change) Dependents(paths []string) []string {
	depends := c.dependence(c.Readable())
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !depends(&diffparse.File{NewPath: path}) })
}

func notInModuleName(r rune) bool { return strings.ContainsRune(" \t\n./\\:;,'\"(){}<>", r) }

func declare(names map[string]bool, text string) {
	for _, m := range declaration().FindAllStringSubmatch(text, -1) {
		names[m[1]+m[2]+m[3]] = true
	}
}

// textOf returns a changed file as it is now, followed by what was removed from it.
func (c *Change) textOf(f *diffparse.File) string {
	text, whole := c.read(f.Path())
	var b strings.Builder
	b.WriteString(text)
	for _, h := range f.Hunks {
		for _, l := range h.Lines {
			if !whole || l.Kind == diffparse.Removed {
				b.WriteString("\n" + l.Text)
			}
		}
	}
	return b.String()
}
