package secret

import (
	"slices"
	"strings"
)

// span is the bytes of a text from start up to end.
type span struct{ start, end int }

// keywordIndex finds every rule's keywords in one pass, in any letter case, by their first two bytes.
type keywordIndex struct {
	bucket  [1 << 14]uint16
	buckets [][]keyword
}

type keyword struct {
	text string
	rule int
	// distant says that the rule's pattern lacks the keyword, so a match may be anywhere in the text.
	distant bool
}

func pair(a, b byte) int { return int(a&0x7f|0x20)<<7 | int(b&0x7f|0x20) }

func indexKeywords(rules []*rule) *keywordIndex {
	index := &keywordIndex{buckets: make([][]keyword, 1)}
	for i, r := range rules {
		source := strings.ToLower(strings.ReplaceAll(r.Regex.source, `\`, ""))
		inPattern := slices.ContainsFunc(r.Keywords, func(word string) bool { return strings.Contains(source, word) })
		for _, word := range r.Keywords {
			bucket := &index.bucket[pair(word[0], word[1])]
			if *bucket == 0 {
				*bucket = uint16(len(index.buckets))
				index.buckets = append(index.buckets, nil)
			}
			index.buckets[*bucket] = append(index.buckets[*bucket], keyword{word, i, r.Path.source != "" || !inPattern && !r.shape})
		}
	}
	return index
}

// windows returns, by the index of a rule, the parts of text in which it could match.
func (s *ruleSet) windows(text string) map[int][]span {
	found := map[int][]span{}
	for at := 0; at+1 < len(text); at++ {
		for _, word := range s.keywords.buckets[s.keywords.bucket[pair(text[at], text[at+1])]] {
			end := at + len(word.text)
			if end > len(text) || text[end-1]|0x20 != word.text[len(word.text)-1]|0x20 || !strings.EqualFold(text[at:end], word.text) {
				continue
			}
			switch id := s.Rules[word.rule].ID; {
			case word.distant:
				found[word.rule] = []span{{0, len(text)}}
			case id != genericRule || assignsRandomValue(text[end:]):
				found[word.rule] = widen(found[word.rule], text, at, linesOf(id))
			}
		}
	}
	return found
}

// linesOf says over how many lines a rule's match may run.
func linesOf(rule string) int {
	if strings.HasPrefix(rule, "curl-") {
		return 7
	}
	return 2
}

// widen adds the text around a keyword to a rule's windows. It looks only so far
// along a line, so that minified code costs no more than any other.
func widen(windows []span, text string, at, lines int) []span {
	const reach = 256
	limit := min(len(text), at+lines*reach)
	last := len(windows) - 1
	if last >= 0 && windows[last].end >= limit {
		return windows
	}
	from := max(0, at-reach)
	w := span{from + strings.LastIndexByte(text[from:at], '\n') + 1, limit}
	end := at
	for line := range strings.Lines(text[at:limit]) {
		end += len(line)
		if lines--; lines == 0 {
			break
		}
	}
	for w.end = end; w.end < len(text) && text[w.end-1] > ' ' && text[w.end-1] != '"'; {
		w.end++
	}
	if last >= 0 && windows[last].end >= w.start {
		windows[last].end = max(windows[last].end, w.end)
		return windows
	}
	return append(windows, w)
}

// assignsRandomValue is a quick test of the text after a keyword of the generic
// rule, which accepts only an operator and then twelve or more characters that are not all letters.
func assignsRandomValue(text string) bool {
	const nameLength, valueLength = 24, 150
	operator := strings.IndexAny(text[:min(len(text), nameLength+1)], "=>:|?,")
	if operator < 0 {
		return false
	}
	value := strings.TrimLeft(text[operator:min(len(text), operator+valueLength)], "=>:|?,`'\" \t\r\n\f")
	n := 0
	for n < len(value) && (isBase64(value[n]) || strings.IndexByte("_.-", value[n]) >= 0) {
		n++
	}
	return n >= 12 && strings.ContainsAny(value[:n], "0123456789=+/")
}
