package diffparse

// Diff is a parsed unified diff.
type Diff struct {
	Files []File
	// Touched lists every path that the diff may refer to, sorted. Where the
	// text is ambiguous it holds each possible spelling.
	Touched []string
}

// File is one file's section of a diff.
type File struct {
	// OldPath is empty for a new file, and NewPath for a deleted one.
	OldPath, NewPath string
	// OldMode and NewMode are git's octal modes, or empty where the diff gives none.
	OldMode, NewMode string
	Binary           bool
	Hunks            []Hunk
}

// Path returns the file's name after the change, or before it for a deleted file.
func (f *File) Path() string {
	if f.NewPath != "" {
		return f.NewPath
	}
	return f.OldPath
}

// Hunk is a run of changed lines with their context. Its numbers are those of its @@ line.
type Hunk struct {
	OldStart, OldLines int
	NewStart, NewLines int
	// Section is the text after the closing @@.
	Section string
	Lines   []Line
}

// Kind says which sides of the diff a line is on. Its value is the line's marker.
type Kind byte

// The kinds of line.
const (
	Context Kind = ' '
	Added   Kind = '+'
	Removed Kind = '-'
)

// Line is one line of a hunk.
type Line struct {
	Kind Kind
	// Text has no marker and no line ending.
	Text string
	// Old and New count from 1. Each is 0 on the side that lacks the line.
	Old, New int
}

// Range is a run of changed lines, both ends included. They are new-side
// lines: a pure deletion is the lines around the gap. A deleted file keeps its
// old lines, and has Deleted set.
type Range struct {
	Start, End int
	Deleted    bool
}
