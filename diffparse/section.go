package diffparse

import (
	"cmp"
	"slices"
	"strings"
)

// section is a file being read. Its names are as the diff spells them, prefixes included.
type section struct {
	File
	line             int
	gitNames         string // the rest of the "diff --git" line
	oldName, newName string // from "---" and "+++"
	from, to         string // from a rename or a copy
	created, deleted bool
	// oldAtEpoch and newAtEpoch are set for a side that is dated 1970.
	oldAtEpoch, newAtEpoch bool
}

func (s *section) pastHeaders() bool { return len(s.Hunks) > 0 || s.Binary }

// owns reports whether a "---" line, with rest after it, continues s. It does
// not when s can stand on its headers alone, and the line names another file.
func (s *section) owns(oldName, rest string) bool {
	if !s.whole() {
		return true
	}
	gitOld, gitNew := splitGitNames(s.gitNames, s.from)
	if oldName != devNull {
		return oldName == gitOld
	}
	next, _, _ := strings.Cut(rest, "\n")
	return !strings.HasPrefix(next, "+++ ") || headerName(next) == gitNew
}

func (p *parser) openSection() *section {
	p.closeSection()
	p.section = &section{line: p.line}
	return p.section
}

// extendedHeader reads one of the lines that git puts between "diff --git" and "---".
func (s *section) extendedHeader(line string) {
	var value string
	is := func(key string) (ok bool) {
		value, ok = strings.CutPrefix(line, key)
		return ok
	}
	switch {
	case is("old mode "):
		s.OldMode = value
	case is("new mode "):
		s.NewMode = value
	case is("deleted file mode "):
		s.OldMode, s.deleted = value, true
	case is("new file mode "):
		s.NewMode, s.created = value, true
	case is("rename from "), is("rename old "), is("copy from "):
		s.from, s.Copy = unquote(value), strings.HasPrefix(line, "copy")
	case is("rename to "), is("rename new "), is("copy to "):
		s.to = unquote(value)
	case is("index "):
		blobs, mode, hasMode := strings.Cut(value, " ")
		from, to, _ := strings.Cut(blobs, "..")
		s.OldBlob, s.NewBlob = presentBlob(from), presentBlob(to)
		if hasMode {
			s.OldMode, s.NewMode = mode, mode
		}
	case line == "GIT binary patch":
		s.Binary = true
	}
}

func presentBlob(id string) string {
	if strings.Trim(id, "0") == "" {
		return ""
	}
	return id
}

// isEmptyBlob reports whether id is absent or abbreviates the empty file's, in SHA-1 or SHA-256.
func isEmptyBlob(id string) bool {
	sha1, sha256 := "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391",
		"473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a303721813"
	return strings.HasPrefix(sha1, id) || strings.HasPrefix(sha256, id)
}

// whole reports whether the section has all the content that its headers announce.
func (s *section) whole() bool {
	switch {
	case s.pastHeaders():
		return true
	case s.oldName != "" || s.newName != "":
		return false
	case s.OldBlob != s.NewBlob:
		return isEmptyBlob(s.OldBlob) && isEmptyBlob(s.NewBlob)
	}
	return s.to != "" || s.OldMode != "" && s.NewMode != "" && s.OldMode != s.NewMode
}

// paths returns the likeliest reading of the section's names.
func (s *section) paths() (oldPath, newPath string) {
	gitOld, gitNew := splitGitNames(s.gitNames, s.from)
	from, to := cmp.Or(s.oldName, gitOld, s.newName), cmp.Or(s.newName, gitNew, s.oldName)
	// A file can really be dated 1970, as in a reproducible build, so the side must be empty too.
	isOneHunk := len(s.Hunks) == 1
	created := s.created || from == devNull || s.oldAtEpoch && isOneHunk && s.Hunks[0].OldStart+s.Hunks[0].OldLines == 0
	deleted := s.deleted || to == devNull || s.newAtEpoch && isOneHunk && s.Hunks[0].NewStart+s.Hunks[0].NewLines == 0
	switch {
	case s.gitNames == "" && s.oldName == "":
		from, to = strings.TrimPrefix(from, "b/"), strings.TrimPrefix(to, "b/")
	case s.gitNames == "" && from != devNull && to != devNull:
		from, to = plainPaths(from, to)
	case s.from == "" && gitOld != gitNew && dropFolder(gitOld) == dropFolder(gitNew):
		from, to = dropFolder(gitOld), dropFolder(gitNew)
	case s.gitNames != "" && gitOld == gitNew: // diff.noprefix
	case (created || strings.HasPrefix(from, "a/")) && (deleted || strings.HasPrefix(to, "b/")):
		from, to = strings.TrimPrefix(from, "a/"), strings.TrimPrefix(to, "b/")
	}
	if s.gitNames != "" && s.newName != "" && !deleted && s.newName != gitNew {
		to = strings.TrimPrefix(s.newName, "b/") // the headers disagree; the hunks follow this one
	}
	if !created {
		oldPath = normalise(cmp.Or(s.from, from))
	}
	if !deleted {
		newPath = normalise(cmp.Or(s.to, to))
	}
	return oldPath, newPath
}

// plainPaths reads the two names of a diff that git did not write.
func plainPaths(from, to string) (string, string) {
	inFolders := strings.Contains(from, "/") && strings.Contains(to, "/")
	isOfTwoTrees := inFolders && from != to && dropFolder(from) == dropFolder(to) // as in diff -r old new
	if isOfTwoTrees || strings.HasPrefix(from, "a/") && strings.HasPrefix(to, "b/") {
		from, to = dropFolder(from), dropFolder(to)
	}
	if suffix, ok := strings.CutPrefix(to, from); ok && slices.Contains([]string{".new", ".mod", ".patched"}, suffix) {
		to = from
	}
	return from, to
}

func (p *parser) closeSection() {
	s := p.section
	if s == nil {
		return
	}
	p.section = nil
	s.OldPath, s.NewPath = s.paths()
	for _, name := range []string{s.OldPath, s.NewPath, s.from, s.to} {
		p.touch(name)
	}
	gitOld, gitNew := splitGitNames(s.gitNames, s.from)
	if s.gitNames != "" && (strings.HasPrefix(s.oldName, "a/") || s.oldName == devNull) {
		p.touch(strings.TrimPrefix(gitOld, "a/"))
		p.touch(strings.TrimPrefix(s.oldName, "a/"))
		p.touch(strings.TrimPrefix(gitNew, "b/"))
		p.touch(strings.TrimPrefix(s.newName, "b/"))
	} else {
		for _, name := range []string{gitOld, gitNew, s.oldName, s.newName} {
			p.touchBoth(name)
		}
	}
	if s.Path() == "" {
		p.fail(s.line, hintEdited, "the section names no file")
		return
	}
	if !s.whole() {
		p.fail(s.line, hintCutOff, "the section for %q ends after its headers", s.Path())
	}
	p.files = append(p.files, s.File)
}

func (p *parser) touch(name string) {
	name = normalise(name)
	if name != "" {
		p.touched[name] = true
	}
}

// touchBoth records a name whose "a/" or "b/" may be a prefix or a folder.
func (p *parser) touchBoth(name string) {
	p.touch(name)
	if strings.HasPrefix(name, "a/") || strings.HasPrefix(name, "b/") {
		p.touch(name[2:])
	}
}
