package graph

import (
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/lensreview/lensreview/internal/code/syntax"
)

func isWordByte(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' || c == '_' || c >= utf8.RuneSelf
}

// hasWord reports whether a text holds a name as a whole word, at a place that passes the test. A nil test passes any.
func hasWord(text, name string, test func(before, after string) bool) bool {
	for from := 0; name != ""; {
		i := strings.Index(text[from:], name)
		if i < 0 {
			break
		}
		before, after := text[:from+i], text[from+i+len(name):]
		if (before == "" || !isWordByte(before[len(before)-1])) && (after == "" || !isWordByte(after[0])) &&
			(test == nil || test(before, after)) {
			return true
		}
		from += i + len(name)
	}
	return false
}

// wordSet finds which of some names a text holds.
type wordSet struct {
	// words maps each name's word to the names: "#size" and "empty?" are found by their letters.
	words map[string][]string
	// lengths has, for each first byte, a bit for each length of word. Most of a text's words fail this test.
	lengths [256]uint64
}

func newWordSet() *wordSet { return &wordSet{words: map[string][]string{}} }

// add reports whether the name is one that can be found.
func (s *wordSet) add(name string) bool {
	word := strings.Trim(name, "#$?!=")
	if word == "" || slices.ContainsFunc([]byte(word), func(c byte) bool { return !isWordByte(c) }) {
		return false
	}
	if !slices.Contains(s.words[word], name) {
		s.words[word] = append(s.words[word], name)
	}
	s.lengths[word[0]] |= 1 << (len(word) % 64)
	return true
}

// in returns the names that a text holds, in no order.
func (s *wordSet) in(text string) (names []string) {
	// A search for one word is many times as fast as a walk over all of a text's words.
	const few = 8
	if len(s.words) <= few {
		for word, spellings := range s.words {
			if hasWord(text, word, nil) {
				names = append(names, spellings...)
			}
		}
		return names
	}
	found := map[string]bool{}
	for i := 0; i < len(text); i++ {
		start := i
		for i < len(text) && isWordByte(text[i]) {
			i++
		}
		if s.lengths[text[start]]&(1<<((i-start)%64)) != 0 {
			for _, name := range s.words[text[start:i]] {
				found[name] = true
			}
		}
	}
	return slices.Collect(maps.Keys(found))
}

// declarationTest returns a test for [hasWord] that fails where a name cannot be being declared. It may be nil.
func declarationTest(l syntax.Language) func(before, after string) bool {
	switch l.Family() {
	case syntax.Go:
		return declaresInGo
	case syntax.JavaScript, syntax.Python, syntax.Rust:
		return func(before, after string) bool {
			isCallOfMember := strings.HasSuffix(before, ".") && strings.HasPrefix(after, "(")
			return !isCallOfMember
		}
	}
	return nil
}

// declaresInGo reports whether the text before a name makes it a declaration. A package has many files, and most that
// hold a name only use it.
func declaresInGo(before, _ string) bool {
	start := strings.LastIndexByte(before, '\n') + 1
	switch line := before[start:]; line {
	case "type ", "var ", "const ", "func ":
		return true
	case "\t":
		// It may be in a group or an interface. The last line above that is not indented says so.
		for start > 0 {
			above := strings.LastIndexByte(before[:start-1], '\n') + 1
			if line := strings.TrimRight(before[above:start], "\r\n"); line != "" && line[0] != '\t' && line[0] != '/' {
				return strings.HasPrefix(line, "var (") || strings.HasPrefix(line, "const (") ||
					strings.HasPrefix(line, "type (") || strings.Contains(line, " interface {")
			}
			start = above
		}
		return false
	default:
		return strings.HasPrefix(line, "func (") && strings.HasSuffix(line, ") ") && strings.Count(line, "(") == 1
	}
}
