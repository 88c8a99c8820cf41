package ui

import (
	"strings"

	"github.com/charmbracelet/glamour"
	"github.com/charmbracelet/x/ansi"

	"github.com/lensreview/lensreview/internal/base/lazy"
	"github.com/lensreview/lensreview/internal/base/phrase"
	"github.com/lensreview/lensreview/internal/base/visible"
	"github.com/lensreview/lensreview/theme"
)

type proseKey struct {
	text  string
	width int
	theme *theme.Theme
}

// maxProseBytes caps the bytes of one piece of Markdown.
const maxProseBytes = 16 << 10

// markdown returns text rendered in lines of w cells. If that is not ready, it asks for it and returns plain text.
// Call it from a layout method, never from a view.
func (s *shared) markdown(text string, w int) []string {
	r := &s.renders
	key := proseKey{phrase.Clip(text, maxProseBytes), w, s.theme.Theme}
	if lines, ok := r.prose[key]; ok {
		return lines
	}
	r.jobs = append(r.jobs, func() func() {
		lines := renderMarkdown(key)
		return func() {
			if r.prose == nil || len(r.prose) > maxCached {
				r.prose = map[proseKey][]string{}
			}
			r.prose[key] = lines
		}
	})
	return paragraphs(phrase.Clip(text, 2*maxLineBytes), w)
}

var colourSequence = lazy.Regexp("\x1b\\[[0-9;]*m")

func renderMarkdown(p proseKey) (lines []string) {
	defer func() {
		if recover() != nil || lines == nil {
			lines = paragraphs(p.text, p.width)
		}
	}()
	// Glamour decodes entities, "&#27;" too, and drops what looks like HTML. So & and < are hidden from it.
	const amp, less = "\ue000", "\ue001"
	source := safeText(p.text)
	// Glamour wraps twice, which can leave a word alone on a line after a hyphen. So wrapIndented wraps instead.
	renderer, err := glamour.NewTermRenderer(p.theme.Markdown(), glamour.WithWordWrap(0))
	if err != nil {
		return nil
	}
	out, err := renderer.Render(strings.NewReplacer("&", amp, "<", less).Replace(source))
	if err != nil {
		return nil
	}
	out = onlyColours(strings.NewReplacer(amp, "&", less, "<").Replace(out))
	carried := "" // the colours that are still on at the end of a line
	for line := range strings.SplitSeq(out, "\n") {
		for _, part := range wrapIndented(line, p.width) {
			part = carried + part
			carried = activeColours(part)
			if ansi.StringWidth(part) > 0 {
				lines = append(lines, part+resetColours)
			} else if len(lines) > 0 && lines[len(lines)-1] != "" {
				lines = append(lines, "")
			}
		}
	}
	if n := len(lines); n > 0 && lines[n-1] == "" {
		lines = lines[:n-1]
	}
	return lines
}

// wrapIndented wraps a line, and indents its later parts as far as the first one's text.
func wrapIndented(line string, w int) []string {
	text := strings.TrimRight(ansi.Strip(line), " ")
	line = ansi.Truncate(line, ansi.StringWidth(text), "")
	indent := min(ansi.StringWidth(strings.TrimSuffix(text, strings.TrimLeft(text, " •│"))), w/2)
	parts := wrap(ansi.TruncateLeft(line, indent, ""), w-indent)
	return append([]string{ansi.Truncate(line, indent, "") + parts[0]}, prefixed(spaces(indent), parts[1:])...)
}

const resetColours = "\x1b[0m"

// activeColours returns the colour sequences after the last reset in s.
func activeColours(s string) string {
	return strings.Join(colourSequence().FindAllString(s[strings.LastIndex(s, resetColours)+1:], -1), "")
}

// onlyColours makes every control character in s visible, except colour sequences and newlines.
func onlyColours(s string) string {
	var b strings.Builder
	at := 0
	for _, span := range colourSequence().FindAllStringIndex(s, -1) {
		b.WriteString(visible.Text(s[at:span[0]]) + s[span[0]:span[1]])
		at = span[1]
	}
	return strings.ReplaceAll(b.String()+visible.Text(s[at:]), "\t", " ")
}
