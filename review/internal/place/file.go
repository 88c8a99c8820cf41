// Package place follows some lines of a file into a later version of it, or into another file.
//
// It compares code, and ignores white space, wrapping and comments. It needs no parser, so a review
// and the later check of its record agree in every build.
package place

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/lensreview/lensreview/internal/base/classify"
	"github.com/lensreview/lensreview/internal/base/lazy"
	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/review/internal/search"
)

// Lines is a run of lines, counted from 1, with both ends included.
type Lines struct{ First, Last int }

// Overlaps reports whether two runs share a line.
func (l Lines) Overlaps(other Lines) bool { return l.First <= other.Last && other.First <= l.Last }

// File is one version of a file.
type File struct {
	lines []string
	// marks are what starts a comment in its language.
	marks []string
	// code holds the lines that have code, as their keys. withComments holds all that are not blank.
	code, withComments func() *search.Text
	definitions        func() []*definition
	wordCounts         func() map[string]int
}

// NewFile returns a version of the file with that path.
func NewFile(name, text string) *File {
	f := &File{lines: strings.Split(strings.TrimSuffix(text, "\n"), "\n"), marks: commentMarks(name)}
	view := func(key func(line string) string) func() *search.Text {
		return sync.OnceValue(func() *search.Text {
			var keys []string
			var numbers []int
			for i, line := range f.lines {
				if k := key(line); k != "" {
					keys = append(keys, k)
					numbers = append(numbers, i+1)
				}
			}
			return search.New(keys, numbers)
		})
	}
	f.code, f.withComments = view(KeyFunc(name)), view(search.Squeeze)
	f.definitions = sync.OnceValue(func() []*definition { return definitionsOf(name, f.lines) })
	f.wordCounts = sync.OnceValue(func() map[string]int {
		counts := map[string]int{}
		for _, w := range word().FindAllString(text, -1) {
			counts[w]++
		}
		return counts
	})
	return f
}

// Has reports whether the file has all of the lines.
func (f *File) Has(l Lines) bool { return 1 <= l.First && l.First <= l.Last && l.Last <= len(f.lines) }

// Text returns some lines that the file has, as they are written.
func (f *File) Text(l Lines) string { return strings.Join(f.lines[l.First-1:l.Last], "\n") }

// Code returns some lines without their comments and white space.
func (f *File) Code(l Lines) string { return strings.Join(f.keys(f.code(), l), "\n") }

// uncommented returns some lines as they are written, but without their comments.
func (f *File) uncommented(l Lines) string {
	return strings.Join(lists.Map(f.lines[l.First-1:l.Last], func(line string) string {
		code, _ := cutComment(line, f.marks)
		return code
	}), "\n")
}

// keys returns the keys of those of the lines that a view holds.
func (*File) keys(view *search.Text, l Lines) []string {
	from, _ := view.Index(l.First)
	to, _ := view.Index(l.Last + 1)
	return view.Lines[from:to]
}

// Landmarks returns the keys of some lines, and of the nearest lines around them that are distinctive.
// A file that has none of those keys does not hold the lines.
func (f *File) Landmarks(l Lines) []string {
	own := f.keys(f.code(), l)
	return append(slices.Clone(own[:min(len(own), 1)]), f.neighbours(l, Lines{1, len(f.lines)})...)
}

// neighbours returns the keys of the nearest distinctive lines on each side of some lines, within bounds.
func (f *File) neighbours(l, bounds Lines) []string {
	const each, reach = 3, 30
	isCommon := func(key string) bool { return !IsDistinctive(key) }
	above := lists.Without(f.keys(f.code(), Lines{max(bounds.First, l.First-reach), l.First - 1}),
		isCommon)
	below := lists.Without(f.keys(f.code(),
		Lines{l.Last + 1, max(l.Last, min(bounds.Last, l.Last+reach))}), isCommon)
	return append(above[max(len(above)-each, 0):], below[:min(len(below), each)]...)
}

// IsDistinctive reports whether a line's key is long enough not to be found in most files.
func IsDistinctive(key string) bool {
	return len(key) >= 8 && key != "iferr!=nil{" && key != "returnnil" && key != "returnerr"
}

var (
	word = lazy.Regexp(`[\pL\pN_]+`)
	mask = lazy.Regexp(`\[REDACTED[:\w]*\]`)

	hashComments = strings.Fields(`.py .rb .sh .bash .zsh .fish .pl .r .jl .ex .exs .nix .ps1 .tf .mk .cmake .yml .yaml
		.toml makefile dockerfile rakefile justfile`)
	dashComments = strings.Fields(".sql .lua .hs")
)

func commentMarks(name string) []string {
	name = strings.ToLower(path.Base(name))
	isOneOf := func(table []string) bool {
		return slices.Contains(table, path.Ext(name)) || slices.Contains(table, name)
	}
	switch {
	case isOneOf(hashComments):
		return []string{"#"}
	case isOneOf(dashComments):
		return []string{"--"}
	case classify.IsSource(name) && path.Ext(name) != ".ipynb":
		return []string{"//", "/*"}
	}
	return nil
}

// KeyFunc returns the function that reduces a line of the named file to its key: its code without its comment,
// its white space, or the commas and backslashes that wrapping adds.
func KeyFunc(name string) func(line string) string {
	marks := commentMarks(name)
	return func(line string) string {
		code, comment := cutComment(line, marks)
		key := strings.ReplaceAll(strings.TrimSuffix(search.Squeeze(code), `\`), ",", "")
		if comment != "" {
			// A secret in a comment is part of the line's identity, so that another secret is another finding.
			key += strings.Join(mask().FindAllString(comment, -1), "")
		}
		return key
	}
}

// cutComment splits a line at a comment that runs to its end.
func cutComment(line string, marks []string) (code, comment string) {
	var quote byte
	for i := 0; i < len(line) && len(marks) > 0; i++ {
		switch c, rest := line[i], line[i:]; {
		case c == '\\':
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '"' || c == '\'' || c == '`':
			quote = c
		case c == '#' && i > 0 && line[i-1] > ' ', c == '/' && i > 0 && line[i-1] == ':':
			// This is part of a word or of an address, as in $# and http://.
		case strings.HasPrefix(rest, "/*") && strings.Contains(strings.TrimSuffix(strings.TrimSpace(rest), "*/"), "*/"):
			// Code follows this comment.
		case slices.ContainsFunc(marks, func(mark string) bool { return strings.HasPrefix(rest, mark) }):
			return line[:i], rest
		}
	}
	return line, ""
}
