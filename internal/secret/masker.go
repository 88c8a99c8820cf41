package secret

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"iter"
	"slices"
	"strings"
)

// Placeholder stands for text that is held back whole, such as a line of a credentials file.
const Placeholder = maskStart + "]"

const maskStart = "[REDACTED"

// maskOf returns the mask of a secret that a rule found. Its four digits of hash
// let a decision about one secret lapse when another takes its place.
func maskOf(value string) string {
	sum := sha256.Sum256([]byte(value))
	return fmt.Sprintf("%s:%x]", maskStart, sum[:2])
}

// IsMasked reports whether text holds a mask, and so must not be written back to a file.
func IsMasked(text string) bool { return strings.Contains(text, maskStart) }

// Masker hides the secrets of one repository: those that the rules find, and the values that it has been told of.
// It never changes, and is safe for concurrent use.
type Masker struct {
	known *valueIndex
	// homes are the spellings of the user's home folder.
	homes []string
}

// File is a file's path and text.
type File struct{ Path, Text string }

// New returns a masker that knows the secret values of some credentials files, and keeps some folders out of records.
func New(credentials []File, homes []string) *Masker {
	found := values{}
	for _, f := range credentials {
		found.addCredentials(f)
	}
	return (&Masker{homes: homes}).with(found)
}

// RulesOnly returns the masker for text that comes from no repository.
func RulesOnly() *Masker { return New(nil, nil) }

// Knowing returns a masker that also knows the secrets which the rules find in some files, given by path and text.
func (m *Masker) Knowing(files iter.Seq2[string, string]) *Masker {
	found := values{}
	for path, text := range files {
		ruleHits(path, text, found)
	}
	return m.with(found)
}

// with returns a masker that knows more values.
func (m *Masker) with(more values) *Masker {
	if len(more) == 0 {
		return m
	}
	return &Masker{known: m.known.with(more), homes: m.homes}
}

// Text returns text with every secret replaced by a mask such as [REDACTED:3fa9]. The lines keep their
// numbers and endings, and masking the result again changes nothing.
func (m *Masker) Text(text string) string { return m.File("", text) }

// File is [Masker.Text] for the text of a file. Some rules depend on its path.
func (m *Masker) File(path, text string) string { return m.learn(path, text, values{}) }

// learn masks a text, and adds to learned the secrets that the rules find in it.
func (m *Masker) learn(path, text string, learned values) string {
	// Taking a secret out can give its neighbour the boundary that a rule asks for, so this goes on until none is left.
	for {
		found := values{}
		hits := append(ruleHits(path, text, found), m.known.hits(text)...)
		if len(hits) == 0 {
			return text
		}
		if len(found) > 0 {
			hits = append(hits, indexOf(found).hits(text)...)
		}
		masked := hide(text, hits)
		if masked == text {
			return text
		}
		text = masked
		for value, mask := range found {
			learned.add(value, mask)
		}
	}
}

// hit is a part of one line, with the mask that takes its place.
type hit struct {
	span
	mask string
}

// ruleHits returns what the rules find in a text. It adds to found the values that must be masked elsewhere too.
func ruleHits(path, text string, found values) []hit {
	var hits []hit
	add := func(s span, m Match) {
		at := s.start
		for line := range strings.Lines(text[s.start:s.end]) {
			value := strings.TrimRight(line, "\r\n")
			h := hit{span{at, at + len(value)}, maskOf(value)}
			if m.guessable() {
				h.mask = Placeholder // a hash would help to guess it
			}
			if value != "" {
				hits = append(hits, h)
			}
			if !m.onlyHere && len(value) >= shortestValue {
				found.add(value, h.mask)
			}
			at += len(line)
		}
	}
	matches := Find(path, text)
	for _, m := range matches {
		if m.Rule != privateKeyRule {
			add(span{m.Start, m.End}, m)
		}
	}
	for _, body := range keyBodies(text, matches) {
		add(body, Match{})
	}
	return hits
}

// hide replaces each hit by its mask. Hits that overlap share the mask of the one that starts first.
func hide(text string, hits []hit) string {
	if len(hits) == 0 {
		return text
	}
	slices.SortStableFunc(hits, func(a, b hit) int { return cmp.Or(a.start-b.start, b.end-a.end) })
	var out strings.Builder
	at := 0
	for _, h := range hits {
		if h.start >= at {
			out.WriteString(text[at:h.start])
			out.WriteString(h.mask)
		}
		at = max(at, h.end)
	}
	return out.String() + text[at:]
}
