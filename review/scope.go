package review

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// Span is some lines of a file, both ends included, or the whole file when Start is 0.
// In JSON it is "path" or "path:start-end".
type Span struct {
	Path       string
	Start, End int
}

var spanLines = regexp.MustCompile(`(?s)^(.+):(\d+)(?:-(\d+))?$`)

func (s Span) String() string {
	if s.Start == 0 {
		return s.Path
	}
	return fmt.Sprintf("%s:%d-%d", s.Path, s.Start, s.End)
}

// MarshalText implements [encoding.TextMarshaler].
func (s Span) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (s *Span) UnmarshalText(text []byte) error {
	m := spanLines.FindStringSubmatch(string(text))
	if m == nil {
		*s = Span{Path: string(text)}
		return nil
	}
	if m[3] == "" {
		m[3] = m[2]
	}
	start, errStart := strconv.Atoi(m[2])
	end, errEnd := strconv.Atoi(m[3])
	if errStart != nil || errEnd != nil || start < 1 || end < start {
		return fmt.Errorf("scope %q is not a range of lines", text)
	}
	*s = Span{Path: m[1], Start: start, End: end}
	return nil
}

// Scope is what a lens was given to read. In JSON it is "full" or a list of spans.
type Scope struct {
	Full  bool
	Spans []Span
}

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
	if s.Full = strings.EqualFold(word, "full"); !s.Full {
		return fmt.Errorf(`scope %q is neither "full" nor a list of paths`, word)
	}
	return nil
}
