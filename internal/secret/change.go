package secret

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/lensreview/lensreview/diffparse"
	"github.com/lensreview/lensreview/internal/base/classify"
	"github.com/lensreview/lensreview/internal/base/lazy"
	"github.com/lensreview/lensreview/review"
)

// Change returns a copy of c that is fit to show and to send, and a masker that also knows the secrets which c
// gives away.
//
// Both sides of the diff are masked, and so is each file when it is first read. A secret that a changed file shows
// once is masked wherever else its text appears. A credentials file cannot be read, and its lines in the diff
// hold nothing but masks. The same goes for the files that private lists. An added line in which
// a mask hides code is listed as unreadable.
func (m *Masker) Change(c review.Change, private []string) (review.Change, *Masker) {
	isPrivate := map[string]bool{}
	for _, path := range private {
		isPrivate[path] = true
	}
	withheld := func(path string) bool { return isPrivate[path] || classify.IsCredentials(path) }
	masked := c
	if c.Diff != nil {
		masked.Diff, m = m.diff(c, withheld)
		masked.Unreadable = slices.Concat(c.Unreadable, m.hiddenCode(&c, masked.Diff, withheld))
	}
	if c.Read != nil {
		masked.Read = m.reader(c.Read, withheld)
	}
	return masked, m
}

func isWithheld(f *diffparse.File, withheld func(string) bool) bool {
	return f.NewPath != "" && withheld(f.NewPath) || f.OldPath != "" && withheld(f.OldPath)
}

// diff masks a change's diff, and returns a masker that knows what it found there.
func (m *Masker) diff(c review.Change, withheld func(string) bool) (*diffparse.Diff, *Masker) {
	diff := *c.Diff
	diff.Files = slices.Clone(diff.Files)
	credentials := values{}
	for i := range diff.Files {
		if f := &diff.Files[i]; isWithheld(f, withheld) {
			credentials.addCredentials(File{f.Path(), allLines(f) + textAfter(&c, f)})
		}
	}
	m = m.with(credentials)

	learned := values{}
	for i := range diff.Files {
		f := &diff.Files[i]
		f.Hunks = slices.Clone(f.Hunks)
		if isWithheld(f, withheld) {
			m.withhold(f)
			continue
		}
		for j := range f.Hunks {
			m.maskHunk(f.Path(), &f.Hunks[j], learned)
		}
		// A line outside the hunks can show that a value in them is a secret.
		ruleHits(f.Path(), textAfter(&c, f), learned)
	}
	m = m.with(learned)
	if len(learned) > 0 {
		m.maskKnown(&diff)
	}
	return &diff, m
}

func allLines(f *diffparse.File) string {
	var text strings.Builder
	for _, h := range f.Hunks {
		for _, l := range h.Lines {
			text.WriteString(l.Text + "\n")
		}
	}
	return text.String()
}

// textAfter returns an edited file as it is after the change. It is empty for a new or deleted one, which the diff
// shows whole.
func textAfter(c *review.Change, f *diffparse.File) string {
	if c.Read == nil || f.OldPath == "" || f.NewPath == "" {
		return ""
	}
	text, _ := c.Read(f.NewPath)
	return text
}

// maskHunk gives a hunk masked lines of its own.
func (m *Masker) maskHunk(path string, h *diffparse.Hunk, learned values) {
	original := h.Lines
	h.Lines = slices.Clone(original)
	m.maskSide(path, original, h.Lines, diffparse.Added, learned)
	if slices.ContainsFunc(original, func(l diffparse.Line) bool { return l.Kind == diffparse.Removed }) {
		m.maskSide(path, original, h.Lines, diffparse.Removed, learned)
	}
	h.Section = m.maskHeading(path, h.Section, learned)
}

// maskSide reads the context and the lines of one kind as a text, and writes those that it masks to out.
func (m *Masker) maskSide(path string, lines, out []diffparse.Line, kind diffparse.Kind, learned values) {
	var side strings.Builder
	var indexes []int
	for i, l := range lines {
		if l.Kind == kind || l.Kind == diffparse.Context {
			side.WriteString(l.Text)
			side.WriteByte('\n')
			indexes = append(indexes, i)
		}
	}
	masked := m.learn(path, side.String(), learned)
	if masked == side.String() {
		return
	}
	texts := strings.Split(masked, "\n")
	for n, i := range indexes {
		if texts[n] != lines[i].Text {
			out[i].Text = texts[n]
		}
	}
}

// maskHeading masks a hunk's heading. git takes it from any line above the
// hunk, even a key's last, and cuts it at 80 bytes, even inside a token.
func (m *Masker) maskHeading(path, heading string, learned values) string {
	const cutAt = 80
	cut := len(heading) >= cutAt
	heading = m.learn(path, heading, learned)
	start := strings.LastIndexFunc(heading, func(r rune) bool {
		return r > 0x7f || !isBase64(byte(r)) && !strings.ContainsRune("_.-", r)
	}) + 1
	if last := heading[start:]; (cut || start == 0) && len(last) >= shortestValue &&
		strings.ContainsAny(last, "0123456789+/=") {
		return strings.ToValidUTF8(heading[:start], "") + Placeholder
	}
	return heading
}

var hashedMask = lazy.Regexp(`\[REDACTED:[0-9a-f]{4}\]`)

// withhold blanks the lines of a file. The hashes of the secrets that the rules find stay, to tell their findings
// apart.
func (m *Masker) withhold(f *diffparse.File) {
	for i := range f.Hunks {
		h := &f.Hunks[i]
		m.maskHunk(f.Path(), h, values{})
		h.Section = ""
		for j, l := range h.Lines {
			if l.Text != "" {
				h.Lines[j].Text = cmp.Or(strings.Join(hashedMask().FindAllString(l.Text, -1), " "), Placeholder)
			}
		}
	}
}

// maskKnown masks the known values in a diff whose lines are its own.
func (m *Masker) maskKnown(diff *diffparse.Diff) {
	for _, f := range diff.Files {
		for i := range f.Hunks {
			h := &f.Hunks[i]
			h.Section = hide(h.Section, m.known.hits(h.Section))
			for j, l := range h.Lines {
				h.Lines[j].Text = hide(l.Text, m.known.hits(l.Text))
			}
		}
	}
}

type reader = func(path string) (text string, ok bool)

// reader returns a reader that masks each file once, and refuses those that are withheld.
func (m *Masker) reader(read reader, withheld func(string) bool) reader {
	var mu sync.Mutex
	files := map[string]func() (string, bool){}
	return func(path string) (string, bool) {
		if withheld(path) {
			return "", false
		}
		mu.Lock()
		file, seen := files[path]
		if !seen {
			file = sync.OnceValues(func() (string, bool) {
				text, ok := read(path)
				return m.File(path, text), ok
			})
			files[path] = file
		}
		mu.Unlock()
		return file()
	}
}
