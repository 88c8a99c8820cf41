// Package lookup reads a snapshot for a model. It gives only masked text of the captured files, in bounded amounts.
package lookup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/lensreview/lensreview/internal/base/charset"
	"github.com/lensreview/lensreview/internal/base/classify"
	"github.com/lensreview/lensreview/internal/base/filename"
	"github.com/lensreview/lensreview/internal/base/notebook"
	"github.com/lensreview/lensreview/internal/base/phrase"
	"github.com/lensreview/lensreview/internal/base/shown"
	"github.com/lensreview/lensreview/internal/workspace"
)

// Bounds on one look-up.
const (
	mostLines = 200
	// mostRows bounds a notebook, where one line of the file can hold every cell.
	mostRows    = 5 * mostLines
	mostMatches = 40
	widestLine  = 300
)

// ReadRange returns some lines of a file as it is after the change, numbered. It says where it stopped short.
func ReadRange(s *workspace.Snapshot, name string, start, end int) (string, error) {
	name = named(s, name)
	text, ok := "", false
	if s.Read != nil && name != s.Team.NotesPath() { // the security lens and the verifier are never shown notes
		text, ok = s.Read(name)
	}
	if !ok {
		return "", fmt.Errorf("%q is not a text file of the repository that may be read", name)
	}
	return numbered(name, text, start, end), nil
}

// ReadBaseRange is [ReadRange] for the file as it was before the change.
func ReadBaseRange(s *workspace.Snapshot, name string, start, end int) (string, error) {
	name = named(s, name)
	text, ok := s.ReadBase(name)
	if !ok || name == s.Team.NotesPath() {
		return "", fmt.Errorf("%q is not a text file of the base that may be read", name)
	}
	return numbered(name, text, start, end), nil
}

// named returns the file that a model means. It is shown a name that is not UTF-8 with \xNN for the odd bytes.
func named(s *workspace.Snapshot, spelled string) string {
	spelled = path.Clean(spelled)
	if raw := filename.Bytes(spelled); raw != spelled && !slices.Contains(s.Paths(), spelled) {
		return raw
	}
	return spelled
}

func numbered(name, text string, start, end int) string {
	start = max(start, 1)
	if end < start || end-start >= mostLines {
		end = start + mostLines - 1
	}
	var b strings.Builder
	rows := 0
	for n, line := range linesOf(name, text) {
		if n < start || n > end {
			continue
		}
		rows++
		if rows > mostRows {
			b.WriteString("(the cells go on; search finds the rest)\n")
			break
		}
		fmt.Fprintf(&b, "%5d   %s\n", n, excerpt(line, ""))
	}
	if n := strings.Count(strings.TrimSuffix(text, "\n"), "\n") + min(len(text), 1); n > end || n < start {
		fmt.Fprintf(&b, "(the file has %d lines)\n", n)
	} else if rows == 0 {
		b.WriteString("(no cell's source is on these lines)\n")
	}
	return b.String()
}

// linesOf yields a file's lines with their numbers. Those of a notebook are its cells', without outputs.
func linesOf(name, text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		if cells, ok := notebook.Cells(name, text); ok {
			for _, l := range cells {
				if !yield(l.Number, l.Text) {
					return
				}
			}
			return
		}
		n := 0
		for line := range strings.Lines(strings.TrimPrefix(text, charset.BOM)) {
			n++
			if !yield(n, charset.Escape(strings.TrimRight(line, "\r\n"))) {
				return
			}
		}
	}
}

// Search returns the lines that hold some text, in the files that match a glob, or in all. It says when there are more.
func Search(ctx context.Context, s *workspace.Snapshot, query, glob string) (string, error) {
	switch {
	case strings.TrimSpace(query) == "":
		return "", errors.New("the text to search for is empty")
	case !doublestar.ValidatePattern(glob):
		return "", fmt.Errorf("%q is not a glob", glob)
	}
	// Matches in source files come first, or a word that each translation holds would crowd them out.
	var inSource, elsewhere []string
	for name, unmasked := range s.UnmaskedFiles {
		if ctx.Err() != nil {
			return "", ctx.Err()
		}
		found := &elsewhere
		if classify.IsSource(name) {
			found = &inSource
		}
		if len(inSource) > mostMatches {
			break
		}
		if len(*found) > mostMatches || !within(glob, name) || name == s.Team.NotesPath() ||
			!notebook.IsNamed(name) && !strings.Contains(charset.Escape(unmasked), query) {
			continue
		}
		// Only the masked text decides, or a search could spell out a secret.
		text, _ := s.Read(name)
		for n, line := range linesOf(name, text) {
			if len(*found) <= mostMatches && strings.Contains(line, query) {
				*found = append(*found, fmt.Sprintf("%s:%d: %s\n", charset.Escape(name), n, excerpt(line, query)))
			}
		}
	}
	all := slices.Concat(inSource, elsewhere)
	if len(all) > mostMatches {
		all = append(all[:mostMatches], "(there are more matches; narrow the search)\n")
	}
	return cmp.Or(strings.Join(all, ""), "no match\n"), nil
}

func within(glob, name string) bool {
	return glob == "" || doublestar.MatchUnvalidated(glob, name) ||
		doublestar.MatchUnvalidated(glob, path.Base(name)) ||
		strings.HasPrefix(name, strings.TrimSuffix(glob, "/")+"/")
}

// excerpt returns a line as a listing shows it. Of a long one it gives the part that holds query.
func excerpt(line, query string) string {
	if short := shown.Line(line); strings.Contains(short, query) {
		line = short
	}
	if len(line) <= widestLine {
		return line
	}
	prefix := ""
	if at := strings.Index(line, query); at > widestLine/2 {
		prefix = "[line cut] "
		line = line[charset.Boundary(line, at-widestLine/4):]
	}
	if len(line) > widestLine {
		return prefix + phrase.Cut(line, widestLine) + " [line cut]"
	}
	return prefix + line
}

// Page returns one page of a text, counted from 1. A text that has several pages says which one this is.
func Page(text string, n int) string {
	const size = 24 << 10
	if len(text) <= size {
		return text
	}
	pages := (len(text) + size - 1) / size
	n = min(max(n, 1), pages)
	page := strings.ToValidUTF8(text[(n-1)*size:min(n*size, len(text))], "")
	return fmt.Sprintf("%s\n(page %d of %d)", page, n, pages)
}
