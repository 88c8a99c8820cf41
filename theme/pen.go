package theme

import (
	"strings"

	"github.com/charmbracelet/lipgloss"
)

// Pen is a lipgloss style reduced to the sequence that turns it on, which makes
// it cheap enough to use on every token of a frame. Pens combine with +.
type Pen string

const reset = "\x1b[0m"

func penOf(style lipgloss.Style) Pen {
	on, _, _ := strings.Cut(style.Render("x"), "x")
	return Pen(on)
}

// Paint returns one line of text in the pen's style. Parts that are already painted keep their own style on top.
func (p Pen) Paint(s string) string {
	if p == "" || s == "" {
		return s
	}
	return string(p) + strings.ReplaceAll(s, reset, reset+string(p)) + reset
}
