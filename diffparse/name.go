package diffparse

import (
	"fmt"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/lensreview/lensreview/internal/base/lazy"
)

const devNull = "/dev/null"

// The bytes that git escapes with a letter, and those letters.
const (
	escapedBytes  = "\a\b\t\n\v\f\r\"\\"
	escapeLetters = `abtnvfr"\`
)

// afterSpaces matches what diff, Subversion or CVS puts after a name, where the tab before it has become spaces.
var afterSpaces = lazy.Regexp(` +(?:\d\d(?:\d\d)?[-/]\d\d[-/]\d\d(?:[ T]\d\d:\d\d.*)?|` +
	`(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? .*\d\d:\d\d.*|\d\d? [A-Z][a-z][a-z] \d{4} \d\d:\d\d.*|` +
	`\((?:revision \d+|working copy|nonexistent|original|date \d+)\).*)$`)

// headerName returns the name on a "---", "+++" or "***" line, or /dev/null if the line says that there is no file.
func headerName(line string) string {
	text := strings.TrimLeft(strings.TrimSuffix(line[len("--- "):], "\r"), " ")
	name, note, ok := cutQuoted(text)
	if !ok {
		name, note, ok = strings.Cut(text, "\t")
	}
	if !ok && strings.Contains(text, " ") {
		name = strings.TrimRight(text, " ")
		if at := afterSpaces().FindStringIndex(name); at != nil {
			name, note = name[:at[0]], name[at[0]:]
		}
	}
	if strings.TrimSpace(note) == "(nonexistent)" {
		return devNull
	}
	return name
}

// isDatedAtEpoch reports whether a "---", "+++" or "***" line has the time that diff -N gives a missing file.
func isDatedAtEpoch(line string) bool {
	line = strings.TrimSpace(line)
	for _, layout := range []string{"2006-01-02 15:04:05.000000000 -0700", "2006-01-02 15:04:05 -0700", time.ANSIC} {
		if at := len(line) - len(layout); at > 0 {
			if date, err := time.Parse(layout, line[at:]); err == nil {
				return date.Unix() == 0
			}
		}
	}
	return false
}

// splitGitNames splits the rest of a "diff --git" line, whose names may hold
// spaces. renamedFrom is the old name where the section gives one.
func splitGitNames(names, renamedFrom string) (from, to string) {
	if from, rest, ok := cutQuoted(names); ok {
		return from, unquote(strings.TrimPrefix(rest, " "))
	}
	if from, rest, ok := strings.Cut(names, ` "`); ok {
		return from, unquote(`"` + rest)
	}
	if i := strings.Index(names, renamedFrom+" "); renamedFrom != "" && i >= 0 && i <= len("a/") {
		return names[:i+len(renamedFrom)], names[i+len(renamedFrom)+1:]
	}
	if mid := len(names) / 2; len(names)%2 == 1 && names[mid] == ' ' &&
		dropFolder(names[:mid]) == dropFolder(names[mid+1:]) {
		return names[:mid], names[mid+1:]
	}
	if from, rest, ok := strings.Cut(names, " b/"); ok {
		return from, "b/" + rest
	}
	from, to, _ = strings.Cut(names, " ")
	return from, to
}

func dropFolder(name string) string { return name[strings.IndexByte(name, '/')+1:] }

// normalise returns name as a clean path that stays inside the repository.
func normalise(name string) string {
	if name == devNull {
		return ""
	}
	return path.Clean("/" + name)[1:]
}

func unquote(name string) string {
	if plain, _, ok := cutQuoted(name); ok {
		return plain
	}
	return name
}

// cutQuoted decodes the C-style string at the start of s. Unlike Go's
// strings, it may hold bytes that are not UTF-8.
func cutQuoted(s string) (name, rest string, ok bool) {
	if !strings.HasPrefix(s, `"`) {
		return "", s, false
	}
	var b []byte
	for i := 1; i < len(s); i++ {
		c := s[i]
		if c == '"' {
			return string(b), s[i+1:], true
		}
		if c == '\\' && i+1 < len(s) {
			if at := strings.IndexByte(escapeLetters, s[i+1]); at >= 0 {
				c, i = escapedBytes[at], i+1
			} else if n, err := strconv.ParseUint(s[i+1:min(i+4, len(s))], 8, 8); err == nil {
				c, i = byte(n), i+3
			}
		}
		b = append(b, c)
	}
	return "", s, false
}

// quote spells a name as git does with core.quotePath off.
func quote(name string) string {
	var b []byte
	for _, c := range []byte(name) {
		switch at := strings.IndexByte(escapedBytes, c); {
		case at >= 0:
			b = append(b, '\\', escapeLetters[at])
		case c < ' ' || c == 0x7f:
			b = fmt.Appendf(b, `\%03o`, c)
		default:
			b = append(b, c)
		}
	}
	if len(b) == len(name) {
		return name
	}
	return `"` + string(b) + `"`
}
