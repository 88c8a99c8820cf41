package external

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lensreview/lensreview/internal/base/charset"
	"github.com/lensreview/lensreview/internal/secret"
	"github.com/lensreview/lensreview/review"
)

const bom = "\ufeff"

// diagnostic is one problem that an outside program reported, before we decide whether it becomes a finding.
type diagnostic struct {
	file           string
	line           int
	rule, category string
	// The first line of message becomes the title. Its other lines become the body, unless body is set.
	message, body, fix string
	severity           review.Severity
	blocking           bool
	// names holds the name and version of the package concerned. A diagnostic without a line is shown on an added line
	// that mentions one of them.
	names []string
	// edits are the program's own fix.
	edits []textEdit
	// isNew is set if the base did not have this diagnostic. It then counts even outside the changed lines.
	isNew bool
}

// textEdit replaces the text from one place up to another.
type textEdit struct {
	from, to place
	text     string
	// inBytes says that its columns count bytes, and not characters.
	inBytes bool
}

// place is a line and a column, both counted from 1.
type place struct{ line, column int }

// relativeTo returns a path that a program printed, relative to the folder that the program ran in.
func relativeTo(dir, name string) string {
	if rel, err := filepath.Rel(dir, name); err == nil && filepath.IsAbs(name) {
		name = rel
	}
	return filepath.ToSlash(filepath.Clean(name))
}

// plain returns text with LF line endings, and no byte order mark.
func plain(text string) string {
	return strings.ReplaceAll(strings.TrimPrefix(text, bom), "\r\n", "\n")
}

func splitLines(text string) []string {
	return strings.Split(strings.TrimSuffix(strings.ReplaceAll(text, "\r\n", "\n"), "\n"), "\n")
}

func indented(text string) string { return "    " + strings.ReplaceAll(text, "\n", "\n    ") }

// finding converts the diagnostic to a finding, and takes its quote from the masked lines of its file.
func (r diagnostic) finding(lines []string) review.Finding {
	const longestQuote = 2000
	title, rest, _ := strings.Cut(strings.TrimSpace(r.message), "\n")
	f := review.Finding{
		File: r.file, Line: max(r.line, 0), Severity: r.severity, Blocking: r.blocking, Rule: r.rule,
		Category: r.category, Title: cmp.Or(title, r.rule), Body: r.body, Fix: r.fix,
	}
	if rest != "" && f.Body == "" {
		f.Body = "The details:\n\n" + indented(rest)
	}
	if r.line < 1 || r.line > len(lines) {
		return f
	}
	last := r.line
	if replacement, end := r.replacement(lines); replacement != "" {
		f.Replacement = replacement
		last = end
	}
	f.Quote = strings.TrimSpace(plain(strings.Join(lines[r.line-1:last], "\n")))
	if last > r.line {
		f.EndLine = last
	}
	if len(f.Quote) > longestQuote && f.Replacement == "" {
		f.Quote = f.Quote[:charset.Boundary(f.Quote, longestQuote)]
	}
	return f
}

// replacement applies the edits to the lines that start at the diagnostic's, and returns the new text and the last line
// that it replaces. The text is "" if the edits cannot be applied safely.
func (r diagnostic) replacement(lines []string) (text string, last int) {
	last = r.line
	for _, e := range r.edits {
		last = max(last, e.to.line)
	}
	// An empty replacement means "no fix", so a fix that deletes whole lines must include the next line.
	for end := last; end <= len(lines) && end <= last+1 && len(r.edits) > 0; end++ {
		text = edited(lines[r.line-1:end], r.line, r.edits)
		if text != "" {
			return text, end
		}
	}
	return "", 0
}

// edited applies edits to lines, the first of which has the number first. It returns "" if an edit lies outside the
// lines, or two edits overlap.
func edited(lines []string, first int, edits []textEdit) string {
	text := strings.Join(lines, "\n")
	// Columns are unreliable after a masked secret, a byte order mark, or a character that takes two UTF-16 units.
	if secret.IsMasked(text) || strings.ContainsFunc(text, func(c rune) bool { return c > 0xffff || c == 0xfeff }) {
		return ""
	}
	limit := len(text)
	inOrder := slices.SortedStableFunc(slices.Values(edits), func(a, b textEdit) int {
		return cmp.Or(cmp.Compare(a.from.line, b.from.line), cmp.Compare(a.from.column, b.from.column))
	})
	for _, e := range slices.Backward(inOrder) {
		from := e.from.offset(lines, first, e.inBytes)
		to := e.to.offset(lines, first, e.inBytes)
		if from < 0 || to < from || to > limit {
			return ""
		}
		text = text[:from] + e.text + text[to:]
		limit = from
	}
	return text
}

// offset returns the byte offset of a place in the joined lines, or -1 if it is outside them or inside a character.
func (p place) offset(lines []string, first int, inBytes bool) int {
	if p.line < first || p.line-first >= len(lines) {
		return -1
	}
	start, column := 0, 0
	for _, line := range lines[:p.line-first] {
		start += len(line) + 1
	}
	for at := range lines[p.line-first] + "\n" {
		column++
		if inBytes {
			column = at + 1
		}
		if column == p.column {
			return start + at
		}
	}
	return -1
}
