package patch

import (
	"slices"
	"strings"

	"github.com/lensreview/lensreview/internal/base/lazy"
	"github.com/lensreview/lensreview/internal/base/lists"
)

// place is where a model's text goes.
type place struct {
	// code is what the text replaces. before and after are the rest of its lines, and above is the line before them.
	before, code, after, above string
	// unit is one level of the file's indentation, or empty if the file shows none.
	unit string
}

func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }

// indentUnit returns one level of indentation as the lines nearest to one have it.
func (s Source) indentUnit(line int) string {
	const reach = 100
	unit := ""
	for away := range reach {
		for _, n := range []int{line + away, line - away} {
			if !s.Has(Lines{n, n}) {
				continue
			}
			text := s.Lines[n-s.First]
			switch indent := indentOf(text); {
			case strings.TrimSpace(text) == "":
			case unit == "" && strings.HasPrefix(indent, "\t"):
				return "\t"
			case len(indent) > 1 && len(indent)%2 == 0 && indent[0] == ' ' && (unit == "" || len(indent) < len(unit)):
				unit = indent
			}
		}
	}
	return unit
}

// indent returns the place's line from its start to the end of the text, with each line of the text at its depth.
func (p place) indent(text string) (string, error) {
	lines := p.inFileStyle(strings.Split(text, "\n"))
	own, written := indentOf(p.before), indentOf(lines[0])
	base := written
	if written == "" || p.before != own {
		var ok bool
		base, ok = p.baseOfTrimmed(lines)
		if !ok {
			return "", ErrIndent
		}
	}
	placed := []string{p.before + lines[0][len(written):]}
	for _, line := range lines[1:] {
		indent := indentOf(line)
		switch outdent := len(base) - len(indent); {
		case indent == line:
			placed = append(placed, "")
		case strings.HasPrefix(indent, base):
			placed = append(placed, own+line[len(base):])
		case strings.HasPrefix(base, indent) && outdent <= len(own):
			placed = append(placed, own[:len(own)-outdent]+line[len(indent):])
		default:
			return "", ErrIndent
		}
	}
	result := strings.Join(placed, "\n")
	if result == p.before+p.code && written != "" && p.before == own {
		return strings.Join(lines, "\n"), nil // its indentation is all that it changes
	}
	return result, nil
}

// inFileStyle indents lines with tabs or with spaces, as the file does.
func (p place) inFileStyle(lines []string) []string {
	tabs, step := false, 4
	for _, line := range lines {
		indent := indentOf(line)
		tabs = tabs || strings.Contains(indent, "\t")
		if len(indent)%4 == 2 && indent != line {
			step = 2
		}
	}
	from, to := "\t", p.unit
	if p.unit == "\t" {
		from = strings.Repeat(" ", step)
	}
	if p.unit == "" || tabs == (p.unit == "\t") {
		return lines
	}
	old := strings.Split(p.before+p.code, "\n")
	for i, line := range lines {
		// A line that is copied from the file is in its style, even inside a string.
		if indent := indentOf(line); !slices.Contains(old, line) {
			lines[i] = strings.ReplaceAll(indent, from, to) + line[len(indent):]
		}
	}
	return lines
}

// baseOfTrimmed returns the indentation that a first line written with none stands at, as the other lines see it.
// That is none if the text starts from column 0, and the place's own if only its first line was trimmed.
func (p place) baseOfTrimmed(lines []string) (base string, ok bool) {
	own := indentOf(p.before)
	rest := lists.Without(lines[1:], func(line string) bool { return strings.TrimSpace(line) == "" })
	if len(rest) == 0 {
		return own, true
	}
	least, leastOld := shallowest(rest), shallowest(strings.Split(p.before+p.code, "\n"))
	next, last := indentOf(rest[0]), rest[len(rest)-1]
	deeper := continues(lines[0], rest[0])
	closes := strings.ContainsAny(strings.TrimSpace(last)[:1], ")]}") && depth(wordsOf(strings.Join(lines, "\n"))) == 0
	switch {
	case leastOld < len(own):
		// The code steps out of its first line's block, which text from column 0 cannot show.
		return own, least >= leastOld
	case least < len(own):
		// It starts from column 0, unless it is the text that steps out of the block.
		return "", next == "" || least == 0 && (deeper || len(next) < len(own)) || deeper && least == len(next)
	case next != own, closes && indentOf(last) == own:
		return own, true
	case deeper && (own == "\t" || len(own) <= 4 && !strings.Contains(own, "\t")):
		return "", true // the next line is one level in, and not level with the first
	}
	return own, true
}

func shallowest(lines []string) int {
	least := -1
	for _, line := range lines {
		if n := len(indentOf(line)); strings.TrimSpace(line) != "" && (least < 0 || n < least) {
			least = n
		}
	}
	return least
}

var (
	opensBlock    = lazy.Regexp(`([:{(\[\\=+|&]|=>|->|\b(do|then|else))\s*((#|//)\s.*)?$|^(if|for|while|else)\b.*\)$`)
	continuesLine = lazy.Regexp(`^(\.\w|&&|\|\||[?:+] )`)
)

// continues reports whether a line belongs deeper than the one before it.
func continues(first, next string) bool {
	first, next = strings.TrimSpace(first), strings.TrimSpace(next)
	if strings.HasPrefix(first, "#") || strings.HasPrefix(first, "//") {
		return false
	}
	inListItem := strings.HasPrefix(first, "- ") && !strings.HasPrefix(next, "- ")
	chained := continuesLine().MatchString(next) && !continuesLine().MatchString(first)
	opens := opensBlock().MatchString(first) && !strings.HasSuffix(first, "++")
	return opens || depth(wordsOf(first)) > 0 || inListItem || chained
}
