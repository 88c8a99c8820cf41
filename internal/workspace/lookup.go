package workspace

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/lensreview/lensreview/internal/base/phrase"
)

// Bounds on one look-up.
const (
	mostLines   = 200
	mostMatches = 40
	widestLine  = 300
)

// ReadRange returns some lines of a file as it is after the change, numbered. It says where it stopped short.
func (s *Snapshot) ReadRange(name string, start, end int) (string, error) {
	name = path.Clean(name)
	text, ok := "", false
	if s.Read != nil {
		text, ok = s.Read(name)
	}
	if !ok {
		return "", fmt.Errorf("%q is not a text file of the repository that may be read", name)
	}
	start = max(start, 1)
	if end < start || end-start >= mostLines {
		end = start + mostLines - 1
	}
	var b strings.Builder
	n := 0
	for line := range strings.Lines(text) {
		if n++; n >= start && n <= end {
			fmt.Fprintf(&b, "%5d   %s\n", n, shorten(line))
		}
	}
	if n > end || n < start {
		fmt.Fprintf(&b, "(the file has %d lines)\n", n)
	}
	return b.String(), nil
}

// Search returns the lines that hold some text, in the files that match a glob, or in all. It says when there are more.
func (s *Snapshot) Search(ctx context.Context, query, glob string) (string, error) {
	switch {
	case strings.TrimSpace(query) == "":
		return "", errors.New("the text to search for is empty")
	case !doublestar.ValidatePattern(glob):
		return "", fmt.Errorf("%q is not a glob", glob)
	}
	var b strings.Builder
	found := 0
	for name, unmasked := range s.files {
		if ctx.Err() != nil {
			return "", ctx.Err()
		}
		if !strings.Contains(unmasked, query) || !within(glob, name) {
			continue
		}
		// Only the masked text decides, or a search could spell out a secret.
		text, _ := s.Read(name)
		n := 0
		for line := range strings.Lines(text) {
			if n++; !strings.Contains(line, query) {
				continue
			}
			if found++; found > mostMatches {
				return b.String() + "(there are more matches; narrow the search)\n", nil
			}
			fmt.Fprintf(&b, "%s:%d: %s\n", name, n, shorten(line))
		}
	}
	if found == 0 {
		return "no match\n", nil
	}
	return b.String(), nil
}

func within(glob, name string) bool {
	return glob == "" || doublestar.MatchUnvalidated(glob, name) || doublestar.MatchUnvalidated(glob, path.Base(name)) ||
		strings.HasPrefix(name, strings.TrimSuffix(glob, "/")+"/")
}

func shorten(line string) string {
	line = strings.TrimRight(line, "\r\n")
	if len(line) > widestLine {
		return phrase.Cut(line, widestLine) + " [line cut]"
	}
	return line
}
