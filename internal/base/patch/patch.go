// Package patch turns proposed text into an exact edit of a file, or says why it cannot.
//
// A program's text is exact. A model's is not: it may stand for part of a line, repeat the code
// around it, or be indented in its own way. Where two readings are about as likely, there is no edit.
package patch

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/lensreview/lensreview/internal/base/charset"
	"github.com/lensreview/lensreview/internal/base/lazy"
)

const bom = charset.BOM

// The reasons that some text gives no edit.
var (
	ErrNoChange   = errors.New("the fix changes nothing")
	ErrNoLines    = errors.New("the file does not have the lines that the fix is for")
	ErrUnclear    = errors.New("it is not clear which code the fix is to replace")
	ErrNotCode    = errors.New("the fix holds prose, an ellipsis, line numbers or diff markers in place of code")
	ErrIndent     = errors.New("it is not clear how the fix is to be indented")
	ErrSideEffect = errors.New("in its place, the fix would alter the code around it, or a string")
	ErrOddBytes   = errors.New("the fix would alter or add characters in an encoding that is not UTF-8")
)

// Edit takes Old out at a place and puts New in. It has the fields of review.Edit, which describes them.
type Edit struct {
	Line, Column int
	Old, New     string
	Digest       string
	AsLines      bool
}

// Lines is a range of line numbers, both ends included.
type Lines struct{ First, Last int }

// Lines returns the lines that the edit touches.
func (e Edit) Lines() Lines { return Lines{e.Line, e.Line + strings.Count(e.Old, "\n")} }

// Source is consecutive lines of a file, each with its ending.
type Source struct {
	// First is the number of the first of them.
	First int
	Lines []string
}

// SourceOf returns the lines of a whole file.
func SourceOf(text string) Source {
	s := Source{First: 1}
	for line := range strings.Lines(text) {
		s.Lines = append(s.Lines, line)
	}
	return s
}

func (s Source) last() int { return s.First + len(s.Lines) - 1 }

// Has reports whether the source has all of the lines.
func (s Source) Has(l Lines) bool {
	return s.First <= l.First && l.First <= l.Last && l.Last <= s.last()
}

// Text returns some lines that the source has, without a byte order mark and without the last one's ending.
func (s Source) Text(l Lines) string {
	text := strings.Join(s.Lines[l.First-s.First:l.Last-s.First+1], "")
	if l.First == 1 {
		text = strings.TrimPrefix(text, bom)
	}
	if line, ended := strings.CutSuffix(text, "\n"); ended {
		return strings.TrimSuffix(line, "\r")
	}
	return text
}

// HasMark reports whether some lines that the source has start with its byte order mark.
func (s Source) HasMark(l Lines) bool { return l.First == 1 && strings.HasPrefix(s.Lines[0], bom) }

// Offset returns the byte at which a line's [Source.Text] starts.
func (s Source) Offset(line int) (offset int) {
	if s.HasMark(Lines{line, line}) {
		return len(bom)
	}
	for _, text := range s.Lines[:line-s.First] {
		offset += len(text)
	}
	return offset
}

// Around returns the text before and after an edit on its lines, with LF endings.
// It reports false if those lines are not the ones that the edit was made for.
func (s Source) Around(e Edit) (before, after string, ok bool) {
	if !s.Has(e.Lines()) {
		return "", "", false
	}
	text := LF(s.Text(e.Lines()))
	if digest(text) != e.Digest || e.Column < 1 || e.Column > len(text)+1 {
		return "", "", false
	}
	after, ok = strings.CutPrefix(text[e.Column-1:], LF(e.Old))
	return text[:e.Column-1], after, ok
}

// Edited returns some lines as an edit within them leaves them.
func (s Source) Edited(l Lines, e Edit) string {
	_, after, _ := s.Around(e)
	text, top := s.Text(l), s.Offset(l.First)
	start := s.Offset(e.Line) + e.Column - 1
	end := s.Offset(e.Line) + len(s.Text(e.Lines())) - len(after)
	return text[:start-top] + e.New + text[end-top:]
}

// Exact returns the smallest edit that puts text in place of some lines, all but the last one's ending.
func (s Source) Exact(l Lines, text string) (Edit, error) {
	if !s.Has(l) {
		return Edit{}, ErrNoLines
	}
	block := s.Text(l)
	if l.First == 1 {
		text = strings.TrimPrefix(text, bom)
	}
	if LF(block) == LF(text) {
		return Edit{}, ErrNoChange
	}
	was, now := pieces(block), pieces(LF(text))
	head, tail := common(was, now, func(a, b string) bool { return LF(a) == b })
	// An edit always takes something out, so that two insertions at one place are seen to collide.
	if head+tail == len(was) {
		if tail > 0 {
			tail--
		} else if head > 0 {
			head--
		}
	}
	before := strings.Join(was[:head], "")
	e := Edit{
		Line:   l.First + strings.Count(before, "\n"),
		Column: len(before) - strings.LastIndexByte(before, '\n'),
		Old:    strings.Join(was[head:len(was)-tail], ""),
		New:    strings.Join(now[head:len(now)-tail], ""),
	}
	e.New = strings.ReplaceAll(e.New, "\n", s.ending(e.Line))
	e.Digest = digest(LF(s.Text(e.Lines())))
	if s.altersOddBytes(before, e) {
		return Edit{}, ErrOddBytes
	}
	return e, nil
}

// ending returns a line's ending. A last line that has none goes by the one before it.
func (s Source) ending(line int) string {
	i := line - s.First
	if i > 0 && !strings.HasSuffix(s.Lines[i], "\n") {
		i--
	}
	if strings.HasSuffix(s.Lines[i], "\r\n") {
		return "\r\n"
	}
	return "\n"
}

// oddByteEscape is how a byte that is not UTF-8 is shown to a model.
var oddByteEscape = lazy.Regexp(`\\x[89a-fA-F][0-9a-fA-F]`)

// unescaped returns a model's text with the bytes that its escapes stand for.
func unescaped(text string) string {
	return oddByteEscape().ReplaceAllStringFunc(text, func(escape string) string {
		b, _ := hex.DecodeString(escape[2:]) // the pattern has two digits
		return string(b)
	})
}

// altersOddBytes holds an edit of a file that is not UTF-8 to ASCII, which is all that we know of its encoding.
func (s Source) altersOddBytes(before string, e Edit) bool {
	const lost = "\ufffd"
	if !utf8.ValidString(e.New) || strings.Count(e.New, lost) > strings.Count(e.Old, lost) {
		return true
	}
	if utf8.ValidString(strings.Join(s.Lines, "")) {
		return false
	}
	// In GBK and Shift JIS, the second byte of a character can look like ASCII from '0' up.
	splits := before != "" && before[len(before)-1] >= utf8.RuneSelf && e.Old >= "0"
	return splits || oddByteEscape().MatchString(e.New) ||
		strings.ContainsFunc(e.Old+e.New, func(r rune) bool { return r >= utf8.RuneSelf })
}

// common counts the items that two lists share at their start, and then at the end of the rest.
func common(a, b []string, same func(a, b string) bool) (head, tail int) {
	most := min(len(a), len(b))
	for head < most && same(a[head], b[head]) {
		head++
	}
	for head+tail < most && same(a[len(a)-1-tail], b[len(b)-1-tail]) {
		tail++
	}
	return head, tail
}

// LF returns text with LF in place of each CRLF.
func LF(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

func digest(text string) string { return fmt.Sprintf("%.4x", sha256.Sum256([]byte(text))) }
