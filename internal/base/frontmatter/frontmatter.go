// Package frontmatter finds the YAML at the top of a Markdown file.
package frontmatter

import "github.com/lensreview/lensreview/internal/base/lazy"

var block = lazy.Regexp(`(?s)\A\s*---[ \t]*\n(?:(.*?)\n)??---[ \t]*(?:\n|\z)`)

// Cut parts a text with LF line endings into what stands between two "---" lines at its top, and what follows them.
func Cut(text string) (front, body string, found bool) {
	m := block().FindStringSubmatch(text)
	if m == nil {
		return "", text, false
	}
	return m[1], text[len(m[0]):], true
}
