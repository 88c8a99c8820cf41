package secret

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/lensreview/lensreview/diffparse"
	"github.com/lensreview/lensreview/review"
)

// MaskChange returns a copy of c that is fit to show and to send. Both sides of
// its diff are masked, and so is each file when it is first read. A secret that
// the diff shows once is masked wherever else its text appears. A withheld file
// cannot be read, and its lines in the diff hold nothing but masks.
// The function masks the text that goes with the change, such as a commit message, and knows those secrets too.
func MaskChange(c review.Change, withheld func(path string) bool) (masked review.Change, mask func(string) string) {
	if withheld == nil {
		withheld = func(string) bool { return false }
	}
	found := values{}
	if c.Diff != nil {
		diff := *c.Diff
		diff.Files = slices.Clone(diff.Files)
		for i := range diff.Files {
			found.maskFileDiff(&diff.Files[i], c.Read, withheld)
		}
		c.Diff = &diff
	}
	known := found.replacer()
	if len(found) > 0 {
		spread(c.Diff, known)
	}
	if c.Read != nil {
		c.Read = maskedReader(c.Read, withheld, known)
	}
	return c, func(text string) string { return known.Replace(Mask(text)) }
}

type reader = func(path string) (text string, ok bool)

// maskFileDiff gives f masked hunks of its own.
func (v values) maskFileDiff(f *diffparse.File, read reader, withheld func(string) bool) {
	path := f.Path()
	hidden := withheld(path) || f.OldPath != "" && withheld(f.OldPath)
	f.Hunks = slices.Clone(f.Hunks)
	for i := range f.Hunks {
		h := &f.Hunks[i]
		original := h.Lines
		h.Lines = slices.Clone(original)
		v.maskSide(path, original, h.Lines, diffparse.Added)
		v.maskSide(path, original, h.Lines, diffparse.Removed)
		h.Section = v.maskSection(path, h.Section)
		if hidden {
			v.withhold(h, original)
		}
	}
	// The rules for one kind of file look further than a hunk reaches, as for a Kubernetes Secret.
	if read != nil && f.OldPath != "" && f.NewPath != "" && hasOwnRule(path) {
		text, _ := read(path)
		v.mask(path, text)
	}
}

func hasOwnRule(path string) bool {
	return slices.ContainsFunc(rules().Rules, func(r *rule) bool { return r.Path.source != "" && r.reads(path) })
}

// maskSide reads the context and the lines of one kind as a text, and writes those that it masks to out.
func (v values) maskSide(path string, lines, out []diffparse.Line, kind diffparse.Kind) {
	if kind == diffparse.Removed && !slices.ContainsFunc(lines, func(l diffparse.Line) bool { return l.Kind == kind }) {
		return
	}
	var side strings.Builder
	var indexes []int
	for i, l := range lines {
		if l.Kind == kind || l.Kind == diffparse.Context {
			side.WriteString(l.Text)
			side.WriteByte('\n')
			indexes = append(indexes, i)
		}
	}
	masked := v.mask(path, side.String())
	if masked == side.String() {
		return
	}
	texts := strings.Split(maskFile(path, masked), "\n")
	for n, i := range indexes {
		if texts[n] != lines[i].Text {
			out[i].Text = texts[n]
		}
	}
}

// maskSection masks a hunk's heading. git takes it from any line above the
// hunk, even a key's last, and cuts it at 80 bytes, even inside a token.
func (v values) maskSection(path, heading string) string {
	const cutAt = 80
	cut := len(heading) >= cutAt
	heading = v.mask(path, heading)
	start := strings.LastIndexFunc(heading, func(r rune) bool {
		return r > 0x7f || !isBase64(byte(r)) && !strings.ContainsRune("_.-", r)
	}) + 1
	if last := heading[start:]; (cut || start == 0) && len(last) >= shortestValue && !isWords(last) {
		return strings.ToValidUTF8(heading[:start], "") + Placeholder
	}
	return heading
}

// isWords reports whether s has only what a name in code has, digits aside.
func isWords(s string) bool { return !strings.ContainsAny(s, "0123456789+/=") }

var hashedMask = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(regexp.QuoteMeta(maskStart) + `:[0-9a-f]{4}\]`) })

var secretSetting = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:pass|pwd|secret|key|token|auth|credential)\w*["']?(?:\s*[=:]\s*|\s+)["']?([^\s"']+)|://[^\s:/@]*:([^\s@]+)@`)
})

// withhold blanks a hunk of a credentials file. It notes the values that are
// named as secrets, unless they are plain words such as "postgres", which code uses too.
func (v values) withhold(h *diffparse.Hunk, original []diffparse.Line) {
	h.Section = ""
	for i, l := range original {
		for _, groups := range secretSetting().FindAllStringSubmatch(l.Text, -1) {
			if value := groups[1] + groups[2]; len(value) >= 2*shortestValue || strings.Trim(value, "abcdefghijklmnopqrstuvwxyz") != "" {
				v.add(value, Placeholder) // a hash could give a weak password away
			}
		}
		if l.Text != "" {
			h.Lines[i].Text = cmp.Or(strings.Join(hashedMask().FindAllString(h.Lines[i].Text, -1), " "), Placeholder)
		}
	}
}

func spread(diff *diffparse.Diff, known *strings.Replacer) {
	for _, f := range diff.Files {
		for i := range f.Hunks {
			h := &f.Hunks[i]
			h.Section = known.Replace(h.Section)
			for j, l := range h.Lines {
				h.Lines[j].Text = known.Replace(l.Text)
			}
		}
	}
}

func maskedReader(read reader, withheld func(string) bool, known *strings.Replacer) reader {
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
				return known.Replace(maskFile(path, text)), ok
			})
			files[path] = file
		}
		mu.Unlock()
		return file()
	}
}
