package secret

import (
	"path"
	"slices"
	"strings"

	"github.com/lensreview/lensreview/diffparse"
	"github.com/lensreview/lensreview/internal/base/classify"
	"github.com/lensreview/lensreview/internal/base/lazy"
	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/base/notebook"
	"github.com/lensreview/lensreview/review"
)

const hiddenReason = "the mask of a secret hides what may be code"

// hiddenCode lists the changed lines in which a mask stands outside a string, a comment or a setting's value.
// A change chooses what is masked, by what it puts in a credentials file, so such a mask may hide anything.
func (m *Masker) hiddenCode(c *review.Change, masked *diffparse.Diff, withheld func(string) bool) []review.Unreadable {
	unsent := map[string]bool{}
	for _, e := range c.Excluded {
		unsent[e.Path] = true
	}
	var hidden []review.Unreadable
	for i := range c.Diff.Files {
		f := &c.Diff.Files[i]
		if unsent[f.Path()] || isWithheld(f, withheld) {
			continue
		}
		numbers, isNotebook := m.hiddenInNotebook(c, f)
		if !isNotebook {
			numbers = append(linesOfHiddenCode(c, f, &masked.Files[i]), gapsOfHiddenCode(f, &masked.Files[i])...)
			numbers = lists.SortedSet(numbers)
		}
		for _, n := range numbers {
			if last := len(hidden) - 1; last >= 0 && hidden[last].Path == f.Path() && hidden[last].End == n-1 {
				hidden[last].End = n
				continue
			}
			hidden = append(hidden, review.Unreadable{
				Path: f.Path(), Start: n, End: n, Reason: hiddenReason,
			})
		}
	}
	return hidden
}

func linesOfHiddenCode(c *review.Change, f, masked *diffparse.File) (numbers []int) {
	source := newSource(c, f)
	for i, h := range f.Hunks {
		for j, l := range h.Lines {
			if shown := masked.Hunks[i].Lines[j].Text; l.Kind == diffparse.Added && shown != l.Text {
				hidesCode := func(s span) bool { return !isData(source, l, s) }
				if slices.ContainsFunc(maskedSpans(l.Text, shown), hidesCode) {
					numbers = append(numbers, l.New)
				}
			}
		}
	}
	return numbers
}

// gapsOfHiddenCode is linesOfHiddenCode for removed lines, each of which is numbered as the start of its hunk.
// It reads the old side of each hunk as if the change had added it.
func gapsOfHiddenCode(f, masked *diffparse.File) (numbers []int) {
	oldSide := func(h diffparse.Hunk) *diffparse.File {
		var lines []diffparse.Line
		for _, l := range h.Lines {
			switch l.Kind {
			case diffparse.Removed:
				lines = append(lines, diffparse.Line{Kind: diffparse.Added, New: l.Old, Text: l.Text})
			case diffparse.Context:
				lines = append(lines, diffparse.Line{Kind: diffparse.Context, New: l.Old, Text: l.Text})
			}
		}
		return &diffparse.File{NewPath: f.Path(), Hunks: []diffparse.Hunk{{Lines: lines}}}
	}
	for i, h := range f.Hunks {
		isMasked := !slices.Equal(h.Lines, masked.Hunks[i].Lines)
		if isMasked && f.NewPath != "" &&
			len(linesOfHiddenCode(&review.Change{}, oldSide(h), oldSide(masked.Hunks[i]))) > 0 {
			numbers = append(numbers, max(h.NewStart, 1))
		}
	}
	return numbers
}

// hiddenInNotebook judges the cells of a notebook as Python. To JSON, all of their code is in strings.
func (m *Masker) hiddenInNotebook(c *review.Change, f *diffparse.File) (numbers []int, isNotebook bool) {
	if !notebook.IsNamed(f.NewPath) {
		return nil, false
	}
	var text strings.Builder
	for _, l := range newSide(c, f) {
		text.WriteString(l.Text + "\n")
	}
	lines, isNotebook := notebook.Cells(f.NewPath, text.String())
	var cells diffparse.Hunk
	for i, l := range lines {
		kind := diffparse.Context
		if inFile, ok := f.Line(l.Number); ok {
			kind = inFile.Kind
		}
		cells.Lines = append(cells.Lines, diffparse.Line{Kind: kind, New: i + 1, Text: l.Text})
	}
	source := diffparse.File{NewPath: "cells.py", Hunks: []diffparse.Hunk{cells}}
	m.maskHunk(f.NewPath, &cells, values{})
	for _, n := range linesOfHiddenCode(&review.Change{}, &source, &diffparse.File{Hunks: []diffparse.Hunk{cells}}) {
		numbers = append(numbers, lines[n-1].Number)
	}
	return slices.Compact(numbers), isNotebook
}

var anyMask = lazy.Regexp(`\[REDACTED(?::[0-9a-f]{4})?\]`)

// maskedSpans returns the parts of a line that the masks in its shown form stand for.
func maskedSpans(line, shown string) (spans []span) {
	kept := anyMask().Split(shown, -1)
	at := len(kept[0])
	for i, piece := range kept[1:] {
		end := len(line) - len(piece)
		if isLast := i == len(kept)-2; !isLast && at < len(line) {
			end = at + 1 + strings.Index(line[at+1:], piece)
		}
		if end <= at {
			return []span{{0, len(line)}}
		}
		if value := line[at:end]; anyMask().FindString(value) != value {
			spans = append(spans, span{at, end})
		}
		at = end + len(piece)
	}
	return spans
}

var (
	// oneWord matches a value that could not be a statement or a command with arguments.
	oneWord = lazy.Regexp(`^[^\s"'` + "`" + `()<>;|]+$`)
	// command matches a value that would do as a command, to which a string or a setting could be handed.
	command = lazy.Regexp(`\s[-/~]|\s.*[|;&]|[|;&].*\s|\$\(|://`)
	// commandSetting matches the text before a value that is run, as in a workflow or among a package's scripts.
	commandSetting = lazy.Regexp(
		`\b(?:run|script|command|cmd|entrypoint|(?:pre|post)?install|prepare)["']?\s*[=:]\s*["']?$`)
	// settingStart matches the text before the value of a setting, an option or a field of a URL.
	settingStart = lazy.Regexp(`(?:[\w"'\]][ \t]*[=:][ \t]*|(?:^|\s)(?:-[\w-]+|(?:ENV|ARG) \w+)[ \t]+|\w>)["']?$`)
	// shellNames are the source files in which a bare word can be a value.
	shellNames = strings.Fields(
		".sh .bash .zsh .fish .ps1 .bat .cmd .mk .cmake makefile dockerfile justfile cmakelists.txt")
)

// isData reports whether a part of a line is a string, a comment or a setting's value.
func isData(source *source, l diffparse.Line, s span) bool {
	const keyLine, nearby = 60, 200
	before, value, after := l.Text[max(0, s.start-nearby):s.start], l.Text[s.start:s.end], l.Text[s.end:]
	file := strings.ToLower(source.file.Path())
	isProgram := classify.IsSource(file) &&
		!slices.Contains(shellNames, path.Ext(file)) && !slices.Contains(shellNames, path.Base(file))
	isWord := oneWord().MatchString(value)
	isQuoted := before != "" && after != "" && before[len(before)-1] == after[0] &&
		strings.ContainsAny(after[:1], "\"'`")
	switch {
	case classify.KindOfName(file) == classify.Inert:
		return true
	case commandSetting().MatchString(before), !isWord && command().MatchString(value):
		return false
	case isWord && looksRandom(value) &&
		(isQuoted || !isProgram || len(value) >= keyLine && !strings.ContainsAny(value, ".[")):
		return true // this spares most files the lexer
	case !isProgram && settingStart().MatchString(before) && (isWord || !classify.IsCode(file)):
		return true
	}
	switch source.kindOf(l.New, s) {
	case literal:
		return true
	case code:
		return isWord && !classify.IsCode(file)
	}
	return isWord && (isQuoted || !classify.IsCode(file))
}
