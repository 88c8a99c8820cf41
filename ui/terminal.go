package ui

import (
	"io"
	"runtime"
	"strconv"
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"
	"github.com/muesli/termenv"
)

// terminal is what the workbench knows of its surroundings.
type terminal struct {
	out        io.Writer
	profile    termenv.Profile
	getenv     func(string) string
	canSuspend bool

	// asked is set until the background colour arrives, and inReply while it does.
	asked, inReply bool
	reply          string
}

// guessDark goes by COLORFGBG, whose last field is the background's colour number.
func (t *terminal) guessDark() bool {
	v := t.getenv("COLORFGBG")
	n, _ := strconv.Atoi(v[strings.LastIndex(v, ";")+1:])
	return n != 7 && n != 15
}

// askBackground asks for the background colour without waiting. Any wait would
// be too long for a silent terminal or too short for a distant one.
func (m *model) askBackground() tea.Cmd {
	if runtime.GOOS == "windows" || *m.onDark == *m.onLight {
		return nil
	}
	m.term.asked = true
	out := m.term.out
	return func() tea.Msg {
		_, _ = io.WriteString(out, ansi.RequestBackgroundColor) // unanswered either way
		return nil
	}
}

// takeReply reports whether key is part of the answer to askBackground, which
// Bubble Tea delivers as typing: alt+], "11;rgb:…", then alt+\ or ctrl+g.
func (m *model) takeReply(key tea.KeyMsg) bool {
	const longest = len("]11;rgba:ffff/ffff/ffff/ffff")
	t, text := &m.term, key.String()
	switch {
	case !t.asked:
		return false
	case !t.inReply:
		t.inReply = text == "alt+]" || strings.HasPrefix(text, "]11;")
		t.reply = strings.TrimPrefix(text, "alt+")
		return t.inReply
	case key.Type == tea.KeyRunes && !key.Alt && len(t.reply+text) <= longest:
		t.reply += text
		return true
	}
	t.asked = false
	if c := ansi.XParseColor(strings.TrimPrefix(t.reply, "]11;")); c != nil {
		r, g, b, _ := c.RGBA()
		m.setTheme(299*r+587*g+114*b < 1000*0x8000)
	}
	return text == `alt+\` || text == "ctrl+g" || text == "esc"
}
