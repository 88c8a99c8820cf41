package ui

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/base/phrase"
	"github.com/lensreview/lensreview/internal/base/visible"
)

const (
	tabWidth = 4
	// maxLineBytes caps the bytes of a line that are measured, highlighted and drawn.
	maxLineBytes = 1000
)

// safe prepares text from a change or a model to be drawn on one line. It makes control characters visible.
func safe(s string) string { return expandTabs(visible.Line, phrase.Clip(s, maxLineBytes)) }

// expandTabs expands the tabs of a line, and passes the text between them through escape.
func expandTabs(escape func(string) string, s string) string {
	if !strings.Contains(s, "\t") {
		return escape(s)
	}
	var b strings.Builder
	for {
		part, rest, more := strings.Cut(s, "\t")
		part = escape(part)
		b.WriteString(part)
		if !more {
			return b.String()
		}
		b.WriteString(spaces(tabWidth - ansi.StringWidth(part)%tabWidth))
		s = rest
	}
}

// paragraphs is like [safeText], and wraps the text in lines of w cells.
func paragraphs(s string, w int) []string {
	var lines []string
	for line := range strings.SplitSeq(strings.TrimRight(safeText(s), "\n"), "\n") {
		lines = append(lines, wrap(line, w)...)
	}
	return lines
}

// safeText is like [safe], but keeps the line breaks and cuts nothing.
func safeText(s string) string {
	return strings.Join(lists.Map(strings.Split(visible.Text(s), "\n"), func(line string) string {
		return expandTabs(visible.Line, line)
	}), "\n")
}

// wrap breaks a line between words.
func wrap(s string, w int) []string {
	w = max(w, 2)
	if ansi.StringWidth(s) <= w {
		return []string{s}
	}
	return strings.Split(ansi.Hardwrap(ansi.Wrap(s, w, ""), w, true), "\n")
}

func spaces(n int) string { return strings.Repeat(" ", max(n, 0)) }

func clip(s string, w int) string {
	if w <= 0 {
		return ""
	}
	return ansi.Truncate(s, w, "…")
}

// clipLeft cuts s to w cells from the left, for text whose end says the most.
func clipLeft(s string, w int) string {
	if over := ansi.StringWidth(s) - w; over > 0 {
		return clip("…"+ansi.TruncateLeft(s, over+1, ""), w)
	}
	return s
}

// clipPath cuts a path to w cells where it says least: first the folders in the middle, then the first, and then the
// middle of the name.
func clipPath(path string, w int) string {
	if ansi.StringWidth(path) <= w {
		return path
	}
	parts := strings.SplitAfter(strings.TrimSuffix(path, "/"), "/")
	name := path[len(strings.Join(parts[:len(parts)-1], "")):]
	var choices []string
	for kept := 2; kept < len(parts); kept++ {
		choices = append(choices, parts[0]+"…/"+strings.Join(parts[kept:len(parts)-1], "")+name)
	}
	for _, choice := range append(choices, when(len(parts) > 1, "…/")+name, name) {
		if ansi.StringWidth(choice) <= w {
			return choice
		}
	}
	return clip(ansi.Truncate(name, w/2, "")+clipLeft(name, w-w/2), w)
}

// fit cuts or pads s to exactly w cells.
func fit(s string, w int) string {
	n := ansi.StringWidth(s)
	if n > w {
		s = clip(s, w)
		n = ansi.StringWidth(s)
	}
	return s + spaces(w-n)
}

// spread puts left and right at the ends of w cells. If both do not fit, left is cut.
func spread(left, right string, w int) string {
	if right == "" {
		return fit(left, w)
	}
	right = clip(" "+right, w)
	return fit(left, w-ansi.StringWidth(right)) + right
}

// joinFitting joins as many leading parts as fit in w cells, and skips empty ones.
func joinFitting(parts []string, sep string, w int) string {
	parts = slices.DeleteFunc(parts, func(p string) bool { return p == "" })
	for len(parts) > 1 && ansi.StringWidth(strings.Join(parts, sep)) > w {
		parts = parts[:len(parts)-1]
	}
	return strings.Join(parts, sep)
}

// fitHeight cuts or pads lines to exactly h of them.
func fitHeight(lines []string, h int) []string {
	out := make([]string, max(h, 0))
	copy(out, lines)
	return out
}

// joinAll joins the parts that are not empty.
func joinAll(sep string, parts ...string) string { return joinFitting(parts, sep, unlimited) }

func prefixed(prefix string, lines []string) []string {
	return lists.Map(lines, func(line string) string { return prefix + line })
}

// nonzero returns a count with its word, such as "3 open", or "" if n is 0.
func nonzero(n int, word string) string { return when(n != 0, fmt.Sprint(n, " ", word)) }

func secondsLeft(d time.Duration) int { return int((max(d, 0) + time.Second - 1) / time.Second) }

func countdown(d time.Duration) string {
	s := secondsLeft(d)
	return fmt.Sprintf("%d:%02d", s/60, s%60)
}

func clamp(n, lo, hi int) int { return max(lo, min(n, hi)) }

// when returns text if the condition holds, and otherwise "".
func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}
