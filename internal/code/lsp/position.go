package lsp

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/lensreview/lensreview/internal/base/charset"
)

// Place is a point in a file. Lines and columns count from 1, and columns count characters.
type Place struct {
	// File is from the repository's root, or absolute for a file outside it.
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
}

// position is a point as the protocol gives it: counted from 0, with columns in UTF-16 code units.
type position struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}

type span struct {
	Start position `json:"start"`
	End   position `json:"end"`
}

// text is a file's lines, with their endings. A server is never sent a byte order mark.
type text []string

func newText(content string) text {
	return strings.SplitAfter(strings.TrimPrefix(content, charset.BOM), "\n")
}

func (t text) line(n int) string {
	if n < 0 || n >= len(t) {
		return ""
	}
	return strings.TrimRight(t[n], "\r\n")
}

func (t text) position(p Place) position {
	runes := []rune(t.line(p.Line - 1))
	return position{p.Line - 1, len(utf16.Encode(runes[:min(max(p.Column-1, 0), len(runes))]))}
}

// before returns what stands before a position on its line.
func (t text) before(p position) string {
	line, units := t.line(p.Line), 0
	for i, r := range line {
		if units >= p.Character {
			return line[:i]
		}
		units += utf16.RuneLen(r)
	}
	return line
}

func (t text) offset(p position) (n int) {
	for _, line := range t[:min(max(p.Line, 0), len(t))] {
		n += len(line)
	}
	return n + len(t.before(p))
}

// files turns paths under a root into URIs and back, and reads each file once.
type files struct {
	root  string
	texts map[string]text
}

func (f files) full(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(f.root, name)
}

func (f files) uri(name string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(f.full(name)), "/")}).String()
}

func (f files) name(uri string) string {
	u, err := url.Parse(uri)
	if err != nil || u.Scheme != "file" {
		return uri
	}
	full := filepath.FromSlash(u.Path)
	if drive := strings.TrimPrefix(u.Path, "/"); filepath.VolumeName(drive) != "" {
		full = filepath.FromSlash(drive)
	}
	if inside, err := filepath.Rel(f.root, full); err == nil && filepath.IsLocal(inside) {
		return filepath.ToSlash(inside)
	}
	return full
}

func (f files) text(name string) text {
	if f.texts[name] == nil {
		data, _ := os.ReadFile(f.full(name)) // in a file that cannot be read, every column becomes 1
		f.texts[name] = newText(string(data))
	}
	return f.texts[name]
}

func (f files) place(name string, p position) Place {
	return Place{name, p.Line + 1, utf8.RuneCountInString(f.text(name).before(p)) + 1}
}
