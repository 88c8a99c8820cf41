package diffparse

import (
	"slices"
	"strconv"
	"strings"

	"github.com/lensreview/lensreview/internal/base/lazy"
)

// This file reads the two formats that came before the unified one, and that GNU patch still takes.

const contextSeparator = "***************"

var (
	contextRange  = lazy.Regexp(`^(\*\*\*|---) (\d{1,9})(?:,(\d{1,9}))? (?:\*\*\*\*|----)\r?$`)
	normalCommand = lazy.Regexp(`^(\d{1,9})(?:,(\d{1,9}))?([acd])(\d{1,9})(?:,(\d{1,9}))?\r?$`)
)

// peek returns the next line without taking it.
func (p *parser) peek() string {
	line, _, _ := strings.Cut(p.rest, "\n")
	return line
}

// side is one side of a hunk. Each of its lines is a marker and a text, and may have git's "\ No newline" after it.
type side struct {
	start, count int
	lines        []markedLine
}

type markedLine struct {
	marker        byte
	text, comment string
}

// newSide takes the first line of a side, and its last if there are several.
func newSide(first, last string) side {
	start, _ := strconv.Atoi(first) // the patterns allow only digits
	end, _ := strconv.Atoi(last)
	if last == "" {
		return side{start: start, count: min(start, 1)}
	}
	return side{start: start, count: max(end-start+1, 0)}
}

// readSide takes the lines that start with one of some markers and a space, up to the side's count.
func (p *parser) readSide(s *side, markers string) {
	for p.rest != "" && len(s.lines) < s.count {
		line := p.peek()
		if bare, cr := strings.CutSuffix(line, "\r"); len(bare) < 2 { // a blank line that has lost its spaces
			line = (bare + "  ")[:2]
			if cr {
				line += "\r"
			}
		}
		if len(line) < 2 || !strings.Contains(markers, line[:1]) || line[1] != ' ' && line[1] != '\t' {
			return
		}
		p.next()
		l := markedLine{marker: line[0], text: line[2:]}
		if strings.HasPrefix(p.rest, `\`) {
			l.comment = p.next()
		}
		s.lines = append(s.lines, l)
	}
}

// addHunk puts two sides together as a hunk of the open section. at is the hunk's first line in the diff.
func (p *parser) addHunk(before, after side, at int, savedCR bool) {
	r := hunkReader{Hunk: Hunk{OldStart: before.start, NewStart: after.start}, savedCR: savedCR}
	take := func(s *side, kind Kind) {
		r.add(string(kind) + s.lines[0].text)
		if s.lines[0].comment != "" {
			r.add(s.lines[0].comment)
		}
		s.lines = s.lines[1:]
	}
	for len(before.lines)+len(after.lines) > 0 {
		switch {
		case len(before.lines) > 0 && before.lines[0].marker != ' ':
			take(&before, Removed)
		case len(after.lines) > 0 && after.lines[0].marker != ' ':
			take(&after, Added)
		case len(after.lines) > 0:
			take(&after, Context)
			before.lines = before.lines[min(1, len(before.lines)):]
		default:
			take(&before, Context)
		}
	}
	r.OldLines, r.NewLines = r.old, r.new
	p.section.Hunks = append(p.section.Hunks, r.Hunk)
	// With no context, a lone number stands for one line or for none.
	fits := func(s side, got int) bool { return got == s.count || got == 0 && s.count == 1 }
	if !fits(before, r.old) || !fits(after, r.new) || r.old+r.new == 0 {
		p.failInHunk(at, hintCutOff)
	} else if next := p.peek(); len(next) > 1 && strings.ContainsAny(next[:1], "+!<>") && next[1] == ' ' {
		p.failInHunk(at, hintEdited)
	}
}

func (p *parser) failInHunk(at int, hint string) {
	var f File
	f.OldPath, f.NewPath = p.section.paths()
	p.fail(at, hint, "hunk in %q does not have the lines that it declares", f.Path())
}

// isContextHeader reports whether the text after a "***" line goes on as a context diff does.
func isContextHeader(rest string) bool {
	second, rest, _ := strings.Cut(rest, "\n")
	return strings.HasPrefix(second, "--- ") && strings.HasPrefix(rest, contextSeparator)
}

// contextFile reads a file of diff -c, from after its "***" line.
func (p *parser) contextFile(header string, savedCR bool) {
	s := p.openSection()
	second := p.next()
	s.oldName, s.oldAtEpoch = headerName(header), isDatedAtEpoch(header)
	s.newName, s.newAtEpoch = headerName(second), isDatedAtEpoch(second)
	for strings.HasPrefix(p.rest, contextSeparator) {
		p.next()
		at := p.line
		before, hasOld := p.contextSide("***", " -!")
		after, hasNew := p.contextSide("---", " +!")
		if !hasOld || !hasNew || hasMarker(before, '!') != hasMarker(after, '!') {
			p.failInHunk(at, hintCutOff)
		}
		p.addHunk(before, after, at, savedCR)
	}
}

func (p *parser) contextSide(opener, markers string) (s side, ok bool) {
	m := contextRange().FindStringSubmatch(p.peek())
	if m == nil || m[1] != opener {
		return s, false
	}
	p.next()
	s = newSide(m[2], m[3])
	p.readSide(&s, markers)
	if !slices.ContainsFunc(s.lines, func(l markedLine) bool { return l.marker != ' ' }) {
		s.lines = nil // diff leaves out a side without changes, so these were blank lines after the hunk
	}
	return s, true
}

func hasMarker(s side, marker byte) bool {
	return slices.ContainsFunc(s.lines, func(l markedLine) bool { return l.marker == marker })
}

// announce keeps the names of a line such as "diff -r old/x new/x" or "Index: x".
func (p *parser) announce(line string) {
	if name, ok := strings.CutPrefix(line, "Index: "); ok {
		p.announced = []string{name, name}
		return
	}
	words := strings.Fields(line)
	if len(words) >= 3 && !strings.HasPrefix(words[len(words)-2], "-") {
		p.announced = words[len(words)-2:]
	}
	if before, rest, ok := strings.Cut(line, ` "`); ok && !strings.Contains(before, "/") {
		from, to := splitGitNames(`"`+rest, "")
		p.announced = []string{from, to}
	}
}

func startsNormalHunk(rest string) bool {
	return strings.HasPrefix(rest, "<") || strings.HasPrefix(rest, ">")
}

// normalFile reads a file of diff's normal format, from after its first command.
func (p *parser) normalFile(command string, savedCR bool) {
	s := p.openSection()
	s.oldName, s.newName, p.announced = p.announced[0], p.announced[1], nil
	for {
		m, at := normalCommand().FindStringSubmatch(command), p.line
		before, after := newSide(m[1], m[2]), newSide(m[4], m[5])
		switch m[3] {
		case "a":
			before.count = 0
		case "d":
			after.count = 0
		}
		p.readSide(&before, "<")
		if m[3] == "c" && strings.TrimSpace(p.peek()) == "---" {
			p.next()
		}
		p.readSide(&after, ">")
		if len(before.lines) != before.count || len(after.lines) != after.count {
			p.failInHunk(at, hintCutOff)
		}
		p.addHunk(before, after, at, savedCR)
		if !normalCommand().MatchString(p.peek()) {
			return
		}
		command = p.next()
	}
}
