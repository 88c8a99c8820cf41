package config

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/lensreview/lensreview/internal/config/folder"
	"github.com/lensreview/lensreview/lenses"
)

// FuzzNotes holds that adding a note to a file keeps the notes that it had, and that a guide for contributors is only
// ever shortened.
func FuzzNotes(f *testing.F) {
	f.Add("# ours\r\nnotes:\r\n- text: Errors are wrapped\r\n  path: 'a/**'\r\n", "Say \"no\": it's \\ fine")
	f.Add("notes: [{text: a, about: b}]", "a")
	f.Add("# Style\n\n- Always name a function well.\n\n```go\nx()\n```\n## Releases\nTag it.\n", "é")
	f.Fuzz(func(t *testing.T, file, text string) {
		for line := range strings.Lines(strings.TrimPrefix(rulesForCode(file), "[only its rules for code]")) {
			for word := range strings.FieldsSeq(line) {
				if !strings.Contains(file, word) {
					t.Fatalf("%q is not in the guide", word)
				}
			}
		}
		note := lenses.Note{Text: strings.TrimSpace(text)}
		written, err := WithNotes(notesFile, []byte(file), []lenses.Note{note})
		if err != nil || !utf8.ValidString(text) {
			return
		}
		had, _ := parseNotes(notesFile, folder.Text([]byte(file)))
		now, err := parseNotes(notesFile, folder.Text(written))
		if err != nil || !slices.Contains(now, note) || len(now) < len(had) {
			t.Errorf("%q with %q reads as %q: %v", written, text, now, err)
		}
	})
}
