package search

import (
	"iter"
	"slices"
	"strings"

	"github.com/lensreview/lensreview/internal/base/lazy"
)

// Finders yields ever more tolerant ways to look for a quote that is said to be at a line.
func Finders(quote string, line int) iter.Seq[func(*Text) []Stretch] {
	return func(yield func(func(*Text) []Stretch) bool) {
		// Most quotes are whole lines, which the index finds at once. A short one may as well be part of a nearer line.
		// So may a long one, as when a model leaves a comment off, but only at the stated place.
		const unmistakable, near = 16, 3
		whole := func(t *Text) []Stretch { return t.FindLines(quote) }
		part := func(t *Text) []Stretch { return t.Find(Squeeze(quote)) }
		atLine := func(find func(*Text) []Stretch) func(*Text) []Stretch {
			return func(t *Text) []Stretch {
				return slices.DeleteFunc(find(t), func(s Stretch) bool { return line <= 0 || t.Away(s, line) > near })
			}
		}
		if len(Squeeze(quote)) >= unmistakable && (!yield(atLine(whole)) || !yield(atLine(part)) || !yield(whole)) {
			return
		}
		for _, pieces := range Readings(quote) {
			if !yield(func(t *Text) []Stretch { return t.Find(pieces...) }) {
				return
			}
		}
		yield(func(t *Text) []Stretch { return t.findSlip(Squeeze(strings.Join(Undecorated(quote), ""))) })
	}
}

var (
	// decoration is a line number, a diff marker, or both, before a line of code.
	decoration = lazy.Regexp(`^\s*(?:L?\d+\s*[:|]?(?:\s+|$))?([+-]?)`)
	ellipsis   = lazy.Regexp(`(?://|#|/\*)?[\[(]?(?:\.\.\.|…)(?:\*/)?|\[(?:\.\.\.|…)\]`)
)

// Readings returns the exact ways to read a quote, each as squeezed pieces that must follow one another.
func Readings(quote string) [][]string {
	bare := Undecorated(quote)
	for i := range bare {
		bare[i] = Squeeze(bare[i])
	}
	nonEmpty := func(pieces []string) []string {
		return slices.DeleteFunc(pieces, func(s string) bool { return s == "" })
	}
	var apart []string
	for _, line := range bare {
		apart = append(apart, ellipsis().Split(line, -1)...)
	}
	all := [][]string{
		{Squeeze(quote)},
		{strings.Join(bare, "")},
		nonEmpty(ellipsis().Split(Squeeze(quote), -1)),
		nonEmpty(apart),
	}
	return slices.CompactFunc(all, slices.Equal)
}

// Undecorated returns a quote's lines without fences, line numbers and diff
// markers. Of a quote that shows both sides of a diff, it keeps the new side.
func Undecorated(quote string) []string {
	quote = strings.TrimSpace(quote)
	if len(quote) > 2 && strings.Count(quote, "`") == 2 && quote[0] == '`' && quote[len(quote)-1] == '`' {
		quote = quote[1 : len(quote)-1]
	}
	var kept, removed []string
	for line := range strings.Lines(quote) {
		if strings.HasPrefix(line, "```") {
			continue
		}
		m := decoration().FindStringSubmatch(line)
		if m[1] == "-" {
			removed = append(removed, line[len(m[0]):])
		} else {
			kept = append(kept, line[len(m[0]):])
		}
	}
	if len(kept) == 0 {
		return removed
	}
	return kept
}

// Pieces returns the parts of a quote that lie between its line ends and its ellipses.
func Pieces(quote string) (pieces []string) {
	for _, line := range Undecorated(quote) {
		pieces = append(pieces, ellipsis().Split(line, -1)...)
	}
	return pieces
}
