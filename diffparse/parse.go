package diffparse

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// Error says where a diff is cut off or malformed.
type Error struct {
	// Line counts the lines of the diff's text from 1.
	Line  int
	Cause string
	hint  string
}

func (e *Error) Error() string { return fmt.Sprintf("diff line %d: %s", e.Line, e.Cause) }

// Hint says what to do about the error.
func (e *Error) Hint() string { return e.hint }

const (
	hintCutOff   = "the diff looks cut off; write it again with git diff"
	hintEdited   = "the diff looks edited by hand or by a mail program; write it again with git diff"
	hintCombined = "compare the merge with one parent: git diff COMMIT^ COMMIT"
	hintNoDiff   = "write a unified diff with git diff --no-color --no-ext-diff, or diff -u"
)

// Parse reads a unified diff, or one of diff's context or normal format. Text
// around the diff, such as a mail's headers, is skipped; blank text is an empty diff.
//
// The Diff is never nil. Parse reads on after a fault, and returns the first
// one as an [*Error].
func Parse(text string) (*Diff, error) {
	text = strings.TrimPrefix(text, "\ufeff")
	d, err := parse(undash(text))
	if len(d.Files) == 0 {
		if bare, ok := unindent(text); ok {
			return parse(bare)
		}
	}
	return d, err
}

// undash removes the "- " that a signed or forwarded mail puts before a dash, if the diff's first header has it.
func undash(text string) string {
	before, _, found := strings.Cut(text, "\n+++ ")
	header := before[strings.LastIndexByte(before, '\n')+1:]
	if !found || !strings.HasPrefix(header, "- --- ") || strings.Contains(before, "\n@@") {
		return text
	}
	return strings.ReplaceAll("\n"+text, "\n- -", "\n-")[1:]
}

// unindent removes the margin of a diff that is indented as a whole, as GNU patch does.
func unindent(text string) (bare string, ok bool) {
	m := regexp.MustCompile(`(?m)^([ \tX]+)(?:@@ -\d|\*{15})`).FindStringSubmatch(text)
	if m == nil {
		return "", false
	}
	return strings.ReplaceAll("\n"+text, "\n"+m[1], "\n")[1:], true
}

func parse(text string) (*Diff, error) {
	p := parser{rest: text, touched: map[string]bool{}}
	blank := strings.TrimSpace(p.rest) == ""
	if first, _, _ := strings.Cut(p.rest, "\n"); strings.Contains(first, "\r@@ -") {
		p.fail(1, hintEdited, "the diff's lines end in CR alone")
	}
	for p.rest != "" {
		p.header(p.next())
	}
	p.closeSection()
	if len(p.files) == 0 && !blank {
		p.fail(1, hintNoDiff, "the text holds no unified diff")
	}
	d := &Diff{Files: p.files, Touched: slices.Sorted(maps.Keys(p.touched))}
	if p.err != nil {
		return d, p.err
	}
	return d, nil
}

type parser struct {
	rest    string
	line    int // the number of the line last taken
	section *section
	files   []File
	touched map[string]bool
	err     *Error
	// announced holds the names of the last "diff" or "Index:" line, which are all that a normal diff has.
	announced []string
}

// next takes a line, without its LF.
func (p *parser) next() (line string) {
	line, p.rest, _ = strings.Cut(p.rest, "\n")
	p.line++
	return line
}

func (p *parser) fail(line int, hint, format string, args ...any) {
	if p.err == nil {
		p.err = &Error{line, fmt.Sprintf(format, args...), hint}
	}
}

// header reads a line that is outside every hunk.
func (p *parser) header(raw string) {
	line := strings.TrimSuffix(raw, "\r")
	s := p.section
	switch {
	case strings.HasPrefix(line, "diff --git "):
		p.openSection().gitNames = strings.TrimPrefix(line, "diff --git ")
	case strings.HasPrefix(line, "diff --cc "), strings.HasPrefix(line, "diff --combined "):
		p.closeSection()
		p.touch(unquote(strings.SplitN(line, " ", 3)[2]))
		p.fail(p.line, hintCombined, "a merge's combined diff cannot be read")
	case strings.HasPrefix(line, "*** ") && isContextHeader(p.rest):
		p.contextFile(line, line != raw)
	case strings.HasPrefix(line, "Index: ") && strings.HasPrefix(p.rest, "@@ -"):
		p.openSection().newName = strings.TrimPrefix(line, "Index: ")
	case strings.HasPrefix(line, "diff "), strings.HasPrefix(line, "Index: "):
		p.announce(line)
	case p.announced != nil && normalCommand().MatchString(line) && startsNormalHunk(p.rest):
		p.normalFile(line, line != raw)
	case strings.HasPrefix(line, "From ") && strings.HasSuffix(line, " Mon Sep 17 00:00:00 2001"):
		p.closeSection() // the next mail of a series, whose message is prose
	case isOldHeader(line, p.rest):
		if s == nil || s.oldName != "" || s.newName != "" || s.pastHeaders() || !s.owns(headerName(line), p.rest) {
			s = p.openSection()
		}
		s.oldName, s.oldAtEpoch = headerName(line), isDatedAtEpoch(line)
	case strings.HasPrefix(line, "+++ "):
		p.newHeader(line)
	case strings.HasPrefix(line, "@@"):
		p.hunk(line, line != raw)
	case strings.HasPrefix(line, "Binary files ") && strings.HasSuffix(line, " differ"):
		if s == nil || s.gitNames == "" || s.pastHeaders() {
			s = p.openSection()
			names := strings.TrimSuffix(strings.TrimPrefix(line, "Binary files "), " differ")
			from, to, _ := strings.Cut(names, " and ")
			s.oldName, s.newName = unquote(from), unquote(to)
		}
		s.Binary = true
	case s != nil && s.gitNames != "" && !s.pastHeaders():
		s.extendedHeader(line)
	}
}

func (p *parser) newHeader(line string) {
	name := headerName(line)
	switch s := p.section; {
	case s != nil && s.newName == "" && !s.pastHeaders():
		s.newName, s.newAtEpoch = name, isDatedAtEpoch(line)
	case strings.HasPrefix(p.rest, "@@"):
		p.openSection().newName = name
	default: // most likely prose, but the path is kept
		p.touchBoth(name)
	}
}

// isOldHeader reports whether line, with rest after it, can be a "---" header.
func isOldHeader(line, rest string) bool {
	name, ok := strings.CutPrefix(line, "--- ")
	return ok && (strings.HasPrefix(rest, "+++ ") ||
		strings.HasPrefix(name, "a/") || strings.HasPrefix(name, `"a/`) || strings.HasPrefix(name, devNull))
}
