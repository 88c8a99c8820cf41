package slowcheck

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lensreview/lensreview/diffparse"
	"github.com/lensreview/lensreview/internal/checks"
	"github.com/lensreview/lensreview/review"
)

// remark is one thing that a program said.
type remark struct {
	file           string
	line           int
	rule, category string
	message, fix   string
	severity       review.Severity
	blocking       bool
	// names stands in for the line where a program gives none: it is on an added line that holds one of them.
	names []string
	// edits are the program's own fix.
	edits []textEdit
	// isNew says that it was not there at the base, wherever it is.
	isNew bool
}

// textEdit replaces the characters from one place up to another. Lines and columns count from 1.
type textEdit struct {
	line, column, endLine, endColumn int
	text                             string
}

// within spells a program's path from the folder that it ran in.
func within(dir, name string) string {
	name = strings.TrimPrefix(name, "file://")
	if rel, err := filepath.Rel(dir, name); err == nil && filepath.IsAbs(name) {
		name = rel
	}
	return filepath.ToSlash(filepath.Clean(name))
}

func splitLines(text string) []string {
	return strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
}

// onChange reports whether a line is one that the change adds, or beside one that it removes.
func (s *Subject) onChange(file string, first, last int) bool {
	f := s.Snapshot.Diff.File(file)
	return f != nil && slices.ContainsFunc(f.Ranges(), func(r diffparse.Range) bool { return r.Start <= last && first <= r.End })
}

// judge raises the remarks that the change introduced, and drops the rest with the reason.
func (s *Subject) judge(tool string, remarks []remark) (result review.CheckResult) {
	texts := map[string][]string{}
	for _, r := range remarks {
		if texts[r.file] == nil {
			text, _ := s.Snapshot.Read(r.file)
			texts[r.file] = splitLines(text)
		}
		lines, f := texts[r.file], s.Snapshot.Diff.File(r.file)
		line := func(n int) diffparse.Line {
			if f != nil {
				if shown, ok := f.Line(n); ok {
					return shown
				}
			}
			if n < 1 || n > len(lines) {
				return diffparse.Line{}
			}
			return diffparse.Line{Kind: diffparse.Context, Text: lines[n-1]}
		}
		r.line = cmp.Or(r.line, placeByName(f, r.names))
		drop := review.Candidate{File: r.file, Line: r.line}
		switch {
		case !s.All && !r.isNew && !s.onChange(r.file, r.line, r.line):
			drop.Reason = "the change did not introduce it"
		case checks.Silenced(line(r.line), line(r.line-1), r.blocking || r.category == "secrets", tool, r.rule):
			drop.Reason = "silenced by a comment"
		default:
			result.Findings = append(result.Findings, r.finding(lines))
			continue
		}
		result.Dropped = append(result.Dropped, drop)
	}
	return result
}

// placeByName returns the first added line that has the first of the names that any has. With no names, any added line will do.
func placeByName(f *diffparse.File, names []string) int {
	if f == nil {
		return 0
	}
	if len(names) == 0 && f.OldPath == "" {
		return 1
	}
	added := f.Added()
	for _, name := range names {
		if i := slices.IndexFunc(added, func(l diffparse.Line) bool { return strings.Contains(l.Text, name) }); i >= 0 {
			return added[i].New
		}
	}
	return 0
}

func (r remark) finding(lines []string) review.Finding {
	title, rest, _ := strings.Cut(strings.TrimSpace(r.message), "\n")
	f := review.Finding{File: r.file, Line: r.line, Severity: r.severity, Blocking: r.blocking, Rule: r.rule, Category: r.category, Title: title, Fix: r.fix}
	if rest != "" {
		f.Body = "    " + strings.ReplaceAll(rest, "\n", "\n    ")
	}
	if r.line < 1 || r.line > len(lines) {
		return f
	}
	last := r.line
	for _, e := range r.edits {
		last = max(last, e.endLine)
	}
	replacement, ok := applyEdits(lines, r.line, last, r.edits)
	if !ok { // an empty replacement means none, so a deletion takes in the next line
		last++
		replacement, ok = applyEdits(lines, r.line, last, r.edits)
	}
	if ok {
		f.Replacement = replacement
	} else {
		last = r.line
	}
	if f.Quote = strings.TrimSpace(strings.Join(lines[r.line-1:last], "\n")); last > r.line {
		f.EndLine = last
	}
	const longest = 2000
	if len(f.Quote) > longest && f.Replacement == "" {
		f.Quote = strings.ToValidUTF8(f.Quote[:longest], "")
	}
	return f
}

// applyEdits returns some lines as edits leave them, if all the edits lie within those lines and none overlap.
func applyEdits(lines []string, first, last int, edits []textEdit) (string, bool) {
	if len(edits) == 0 || last > len(lines) {
		return "", false
	}
	text := []rune(strings.Join(lines[first-1:last], "\n"))
	offset := func(line, column int) int {
		if line < first || column < 1 || column-1 > len([]rune(lines[line-1])) {
			return -1
		}
		return len([]rune(strings.Join(lines[first-1:line-1], "\n"))) + min(line-first, 1) + column - 1
	}
	limit := len(text)
	for _, e := range slices.SortedFunc(slices.Values(edits), func(a, b textEdit) int { return cmp.Or(b.line-a.line, b.column-a.column) }) {
		if e.line > e.endLine {
			return "", false
		}
		from, to := offset(e.line, e.column), offset(e.endLine, e.endColumn)
		if from < 0 || to < from || to > limit {
			return "", false
		}
		text, limit = slices.Replace(text, from, to, []rune(e.text)...), from
	}
	return string(text), len(text) > 0
}
