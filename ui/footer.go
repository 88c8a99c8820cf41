package ui

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/base/phrase"
	"github.com/lensreview/lensreview/theme"
)

// footer is the bottom of the screen: the last message, above a line of keys or the overlay's own lines.
type footer struct{ *shared }

// view takes at most a third of the window.
func (f footer) view(b bindings) []string {
	var keys []string
	if f.overlay != nil {
		keys = f.overlay.footer()
	} else {
		keys = []string{f.keyLine(b)}
	}
	room := f.height / 3
	lines := f.messageLines()
	lines = append(lines[:min(max(room-len(keys), 1), len(lines))], keys...)
	return lines[:min(len(lines), room)]
}

func (f footer) messageLines() (lines []string) {
	add := func(pen theme.Pen, text string) {
		wrapped := paragraphs(phrase.Clip(text, maxLineBytes), f.width-2)
		lines = append(lines, prefixed(" ", lists.Map(wrapped, pen.Paint))...)
	}
	switch {
	case f.message.text == "":
	case f.message.failed:
		add(f.theme.Bad, "✗ "+f.message.text)
	default:
		add(f.theme.Good, "✓ "+f.message.text)
	}
	for _, warning := range f.message.warnings {
		add(f.theme.Warn, "! "+warning)
	}
	return lines
}

// hints draws the bindings that have a label, in the order of the key table.
func (f footer) hints(b bindings) (hints []string) {
	for _, a := range f.keys.actions {
		if label := b[a.name].label; label != "" {
			hints = append(hints, f.keyHint(a.name, label))
		}
	}
	return hints
}

// keyLine draws the first few hints that fit. Help and quit are always there.
func (f footer) keyLine(b bindings) string {
	const mostHints = 8
	always := f.keyHint("help", "help") + "  " + f.keyHint("quit", "quit")
	usage := f.usage()
	room := f.width - 5 - ansi.StringWidth(always+usage)
	hints := lists.Without(f.hints(b), func(hint string) bool { return hint == "" })
	return " " + spread(strings.TrimLeft(joinFitting(hints[:min(len(hints), mostHints)], "  ", room)+"  "+always, " "),
		usage, f.width-2)
}

func (f footer) usage() string {
	u := f.state.Record.Usage
	tokens := u.InputTokens + u.OutputTokens
	// A narrow footer shows the usage only while the review is running.
	if tokens == 0 || f.width < 60 || !f.wide() && !f.state.busy() {
		return ""
	}
	cost := when(u.CostUSD > 0, fmt.Sprintf(" $%.2f", max(u.CostUSD, 0.01)))
	return f.theme.Muted.Paint(" " + phrase.Thousands(tokens) + " tokens" + cost)
}
