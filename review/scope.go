package review

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/lensreview/lensreview/diffparse"
	"github.com/lensreview/lensreview/internal/base/lazy"
	"github.com/lensreview/lensreview/internal/base/lists"
)

// Span is some lines of a file, both ends included, or the whole file when Start is 0.
// In JSON it is "path" or "path:start-end".
type Span struct {
	Path       string
	Start, End int
}

var spanLines = lazy.Regexp(`(?s)^(.+):(\d+)(?:-(\d+))?$`)

// lastLine lets a whole file be written as a range, "name:1-lastLine". That is needed when the name itself
// ends like a range, as "a:12" does.
const lastLine = math.MaxInt32

// String returns the span as "path" or "path:start-end".
func (s Span) String() string {
	if s.Start == 0 {
		return s.Path
	}
	return fmt.Sprintf("%s:%d-%d", s.Path, s.Start, s.End)
}

// MarshalText implements [encoding.TextMarshaler].
func (s Span) MarshalText() ([]byte, error) {
	if s.Start == 0 && strings.Contains(s.Path, ":") && spanLines().MatchString(s.Path) {
		s.Start, s.End = 1, lastLine
	}
	return []byte(s.String()), nil
}

// UnmarshalText implements [encoding.TextUnmarshaler].
func (s *Span) UnmarshalText(text []byte) error {
	m := spanLines().FindStringSubmatch(string(text))
	if m == nil {
		*s = Span{Path: string(text)}
		return nil
	}
	if m[3] == "" {
		m[3] = m[2]
	}
	start, errStart := strconv.Atoi(m[2])
	end, errEnd := strconv.Atoi(m[3])
	if errStart != nil || errEnd != nil || start < 1 || end < start || end > lastLine {
		return fmt.Errorf("scope %q is not a range of lines", text)
	}
	if start == 1 && end == lastLine {
		start, end = 0, 0
	}
	*s = Span{Path: m[1], Start: start, End: end}
	return nil
}

// Scope is what a lens was given to read. In JSON it is "full" or a list of spans.
type Scope struct {
	// Full stands for every file that the lens reads, and makes Spans count for nothing.
	Full  bool
	Spans []Span
}

// String returns "full", or the spans with commas between them.
func (s Scope) String() string {
	if s.Full {
		return "full"
	}
	words := make([]string, len(s.Spans))
	for i, span := range s.Spans {
		words[i] = span.String()
	}
	return strings.Join(words, ", ")
}

// MarshalJSON implements [json.Marshaler].
func (s Scope) MarshalJSON() ([]byte, error) {
	if s.Full {
		return json.Marshal("full")
	}
	return json.Marshal(append([]Span{}, s.Spans...))
}

// UnmarshalJSON implements [json.Unmarshaler].
func (s *Scope) UnmarshalJSON(data []byte) error {
	*s = Scope{}
	var word string
	if json.Unmarshal(data, &word) != nil {
		return json.Unmarshal(data, &s.Spans)
	}
	s.Full = strings.EqualFold(word, "full")
	if !s.Full {
		return fmt.Errorf(`scope %q is neither "full" nor a list of paths`, word)
	}
	return nil
}

func (s Scope) clone() Scope { return Scope{s.Full, slices.Clone(s.Spans)} }

func (s *Scope) add(other Scope) {
	s.Full, s.Spans = s.Full || other.Full, slices.Concat(s.Spans, other.Spans)
}

func (s Scope) byPath() map[string][]Span {
	spans := map[string][]Span{}
	for _, span := range s.Spans {
		spans[span.Path] = append(spans[span.Path], span)
	}
	return spans
}

// pick returns the files in the scope, each with only the hunks that the scope meets.
func (s Scope) pick(files []diffparse.File) []diffparse.File {
	if s.Full {
		return files
	}
	byPath := s.byPath()
	var picked []diffparse.File
	for _, f := range files {
		spans := byPath[f.Path()]
		if len(spans) == 0 {
			continue
		}
		met := lists.Without(f.Hunks, func(h diffparse.Hunk) bool {
			hunk := hunkSpan(&f, h)
			return !slices.ContainsFunc(spans, func(s Span) bool {
				return s.Start == 0 || s.Start <= hunk.End && s.End >= hunk.Start
			})
		})
		if len(met) > 0 {
			f.Hunks = met
		}
		picked = append(picked, f)
	}
	return picked
}

// hunkSpan returns the lines that a hunk shows: the old ones for a deleted file, and those around the gap for a
// bare deletion.
func hunkSpan(f *diffparse.File, h diffparse.Hunk) Span {
	switch {
	case f.NewPath == "":
		return Span{f.Path(), max(h.OldStart, 1), h.OldStart + max(h.OldLines, 1) - 1}
	case h.NewLines == 0:
		return Span{f.Path(), max(h.NewStart, 1), h.NewStart + 1}
	}
	return Span{f.Path(), h.NewStart, h.NewStart + h.NewLines - 1}
}

func hasHunk(f *diffparse.File, h diffparse.Hunk) bool {
	return slices.ContainsFunc(f.Hunks, func(g diffparse.Hunk) bool {
		return g.NewStart == h.NewStart && g.OldStart == h.OldStart && len(g.Lines) == len(h.Lines)
	})
}

// scopeOf describes some files of the change, which may lack hunks.
func (c *Change) scopeOf(files []diffparse.File) Scope {
	var s Scope
	for _, f := range files {
		if whole := c.Diff.File(f.Path()); whole == nil || lineCount(whole) == lineCount(&f) {
			s.Spans = append(s.Spans, Span{Path: f.Path()})
			continue
		}
		for _, h := range f.Hunks {
			s.Spans = append(s.Spans, hunkSpan(&f, h))
		}
	}
	return s
}

func lineCount(f *diffparse.File) (n int) {
	for _, h := range f.Hunks {
		n += len(h.Lines)
	}
	return n
}
