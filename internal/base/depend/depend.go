// Package depend guesses, from names alone and with no parser, which files an edit may affect.
package depend

import (
	"slices"
	"strings"
	"sync"

	"github.com/lensreview/lensreview/diffparse"
	"github.com/lensreview/lensreview/internal/base/classify"
	"github.com/lensreview/lensreview/internal/base/lazy"
)

var (
	declaration = lazy.Regexp(
		`\b(?:func|def|fn|fun|function|class|type|struct|enum|interface|trait|module)\s+(?:\([^)]*\)\s*)?(\w{3,})` +
			`|(?m)^(?:export\s+|pub\s+)?(?:const|let|var|static)\s+(\w{3,})` +
			`|(?m)^\s*(?:public|protected)\s[^=(\n]*?(\w{3,})\s*\(`)
	identifier = lazy.Regexp(`\w{3,}`)
	importLine = lazy.Regexp(`(?m)^.*(?:\bimport\b|\brequire(?:_relative)?\b|#include\b|^\s*use\b|\bfrom ['"]).*$`)
)

// On returns a test of whether a file depends on any of the edited ones: it imports one of them, or uses a
// name that one declares and that it does not declare itself. With no read, the diffs are all that is known.
func On(edited []diffparse.File, read func(path string) (string, bool)) func(*diffparse.File) bool {
	type provided struct{ names, modules map[string]bool }
	provides := sync.OnceValue(func() provided {
		p := provided{map[string]bool{}, map[string]bool{}}
		for _, f := range edited {
			if classify.IsCode(f.Path()) {
				p.modules[classify.Stem(f.Path())] = true
				declare(p.names, textOf(&f, read))
			}
		}
		return p
	})
	return func(f *diffparse.File) bool {
		if !classify.IsCode(f.Path()) {
			return false
		}
		text, own := textOf(f, read), map[string]bool{}
		declare(own, text)
		imports := strings.ToLower(strings.Join(importLine().FindAllString(text, -1), "\n"))
		return slices.ContainsFunc(strings.FieldsFunc(imports, notInModuleName), func(word string) bool {
			return provides().modules[word]
		}) ||
			slices.ContainsFunc(identifier().FindAllString(text, -1), func(name string) bool {
				return provides().names[name] && !own[name]
			})
	}
}

func notInModuleName(r rune) bool { return strings.ContainsRune(" \t\n./\\:;,'\"(){}<>", r) }

func declare(names map[string]bool, text string) {
	for _, m := range declaration().FindAllStringSubmatch(text, -1) {
		names[m[1]+m[2]+m[3]] = true
	}
}

// textOf returns a changed file as it is now, followed by what was removed from it.
func textOf(f *diffparse.File, read func(string) (string, bool)) string {
	text, whole := "", false
	if read != nil {
		text, whole = read(f.Path())
	}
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
