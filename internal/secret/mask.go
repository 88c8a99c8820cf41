package secret

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// Placeholder stands where a secret was.
const Placeholder = "[REDACTED]"

// shortestValue is the length below which a secret's text is too common to be masked wherever it appears.
const shortestValue = 8

// Mask returns text with every secret replaced by [Placeholder]. The lines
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

// values is a set of secrets, to be masked even where no rule would know them.
type values map[string]bool

func (v values) add(value string) {
	if len(value) >= shortestValue && !strings.Contains(Placeholder, value) && !strings.Contains(value, Placeholder) {
		v[value] = true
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
			v.add(value)
			out.WriteString(Placeholder + line[len(value):])
		}
		at = s.end
	}
	return out.String() + text[at:]
}

func (v values) replacer() *strings.Replacer {
	longestFirst := func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) }
	var pairs []string
	for _, value := range slices.SortedFunc(maps.Keys(v), longestFirst) {
		pairs = append(pairs, value, Placeholder)
	}
	return strings.NewReplacer(pairs...)
}
