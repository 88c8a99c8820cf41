// Package shown formats the lines of a file for a model, and undoes that formatting in the model's quotes.
//
// Bytes that are not UTF-8 are escaped, long runs of data are shortened, and a long line of code is
// split. Secrets must be masked first, since a part of one is no longer recognised.
package shown

import (
	"fmt"
	"strings"

	"github.com/lensreview/lensreview/internal/base/charset"
	"github.com/lensreview/lensreview/internal/base/lazy"
)

const (
	// Width is the most bytes of a line that one row of a listing holds.
	Width = 2000
	// Continued starts each row of a split line but the first.
	Continued = "[continued] "
)

// Line returns a line with its odd bytes escaped and its long runs of data shortened.
// Applied again, it changes nothing.
func Line(text string) string { return charset.Escape(shorten(text)) }

// Rows returns [Line] in rows of at most [Width] bytes.
func Rows(text string) (rows []string) {
	prefix := ""
	for text = Line(text); len(prefix)+len(text) > Width; prefix = Continued {
		at := breakBefore(text, Width-len(prefix))
		rows, text = append(rows, prefix+text[:at]), text[at:]
	}
	return append(rows, prefix+text)
}

// Halves splits [Line] in two of about the same size.
func Halves(text string) (first, second string) {
	text = Line(text)
	at := breakBefore(text, len(text)/2)
	return text[:at], Continued + text[at:]
}

// breakBefore returns where to break a line, shortly before an offset: after a statement if it can, else
// between words.
func breakBefore(text string, offset int) int {
	from := offset - min(offset/4, Width/4)
	for _, breaks := range []string{";}", ", \t"} {
		if i := strings.LastIndexAny(text[from:offset], breaks); i >= 0 {
			return from + i + 1
		}
	}
	return charset.Boundary(text, offset)
}

// Note returns the words that stand for some data which is left out.
func Note(count int, unit, kind string) string {
	return fmt.Sprintf("[%d %s of %s left out]", count, unit, kind)
}

var (
	note        = lazy.Regexp(`\[\d+ \w+ of [\w ,]+ left out\]`)
	upperEscape = lazy.Regexp(`\\x[89A-F][0-9A-F]`)
)

// Unmarked returns a quote without the marks of a split line, and with an ellipsis for each note.
func Unmarked(quote string) string {
	quote = strings.NewReplacer(Continued, "", strings.TrimSpace(Continued), "").Replace(quote)
	return note().ReplaceAllString(quote, "...")
}

// Reescaped returns a quote with its odd bytes spelled as [Line] does.
// One that was lost to U+FFFD becomes an ellipsis.
func Reescaped(quote string) string {
	return upperEscape().ReplaceAllStringFunc(strings.ReplaceAll(quote, "\ufffd", "..."), strings.ToLower)
}
