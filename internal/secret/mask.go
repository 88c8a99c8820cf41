package secret

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Placeholder stands for text that is held back whole, such as a line of a credentials file.
const Placeholder = maskStart + "]"

const maskStart = "[REDACTED"

// maskOf is what stands for a secret that a rule found. Its four digits of hash
// let a decision about one secret lapse when another takes its place.
func maskOf(value string) string {
	sum := sha256.Sum256([]byte(value))
	return fmt.Sprintf("%s:%x]", maskStart, sum[:2])
}

// IsMasked reports whether text holds a mask, and so must not be written back to a file.
func IsMasked(text string) bool { return strings.Contains(text, maskStart) }

// shortestValue is the length below which a secret's text is too common to be masked wherever it appears.
const shortestValue = 8

// Mask returns text with every secret replaced by a mask like [REDACTED:3fa9]. The lines
// keep their numbers and endings, and masking the result again changes nothing.
func Mask(text string) string { return maskFile("", text) }

func maskFile(path, text string) string {
	// Taking a secret out can give its neighbour the boundary that a rule asks for.
	for {
		found := values{}
		masked := found.mask(path, text)
		if masked == text {
			return text
		}
		text = found.replacer().Replace(masked)
	}
}

// values maps secrets to their masks, for the places where no rule would know them.
type values map[string]string

func (v values) add(value, mask string) {
	if len(value) >= shortestValue && v[value] == "" && !strings.Contains(value, maskStart[1:]) {
		v[value] = mask
	}
}

// mask replaces the secrets that the rules find in text, and notes them.
func (v values) mask(path, text string) string {
	matches := Find(path, text)
	spans := keyBodies(text, matches)
	for _, m := range matches {
		if m.Rule != privateKeyRule {
			spans = append(spans, span{m.Start, m.End})
		}
	}
	if len(spans) == 0 {
		return text
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Or(a.start-b.start, b.end-a.end) })
	var out strings.Builder
	at := 0
	for _, s := range spans {
		if s.end <= at {
			continue
		}
		out.WriteString(text[at:max(at, s.start)])
		for line := range strings.Lines(text[max(at, s.start):s.end]) {
			value := strings.TrimRight(line, "\r\n")
			mask := maskOf(value)
			v.add(value, mask)
			out.WriteString(mask + line[len(value):])
		}
		at = s.end
	}
	return out.String() + text[at:]
}

func (v values) replacer() *strings.Replacer {
	longestFirst := func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) }
	var pairs []string
	for _, value := range slices.SortedFunc(maps.Keys(v), longestFirst) {
		pairs = append(pairs, value, v[value])
	}
	return strings.NewReplacer(pairs...)
}
