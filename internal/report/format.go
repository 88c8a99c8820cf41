package report

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/lensreview/lensreview/internal/base/visible"
	"github.com/lensreview/lensreview/internal/secret"
	"github.com/lensreview/lensreview/review"
)

// Format is one of [Formats]. The zero Format is text.
type Format string

// Formats names the ways in which a record can be printed.
func Formats() []string {
	return []string{"text", "markdown", "json", "sarif", "github", "rdjsonl", "codequality"}
}

// IsJSON reports whether the format is made of JSON values.
func (f Format) IsJSON() bool {
	return f == "json" || f == "sarif" || f == "rdjsonl" || f == "codequality"
}

// Render returns a record in the format. It masks the record first, since a secret may not be recognised once it is
// escaped.
func (f Format) Render(masker *secret.Masker, r *review.Record, g Gate) string {
	r = masker.Record(r)
	switch f {
	case "markdown":
		return escapeCICommands(markdown(r, g))
	case "json":
		return escapeCICommandsInJSON(r.Encode())
	case "sarif":
		return sarif(r)
	case "github":
		return annotations(r, g)
	case "rdjsonl":
		return rdjsonl(r)
	case "codequality":
		return codeQuality(r)
	}
	return Text(r, g)
}

// Line makes text safe as one line of a terminal or of a CI job's log.
func Line(text string) string {
	text = escapeCICommands(visible.Line(text))
	if strings.HasPrefix(strings.TrimSpace(text), "::") {
		return strings.Replace(text, "::", `\::`, 1)
	}
	return text
}

// escapeCICommands breaks the log commands that the runners of GitHub, Azure and TeamCity obey anywhere in a line.
func escapeCICommands(text string) string {
	if !strings.Contains(text, "##") {
		return text
	}
	return strings.NewReplacer("##[", `##\[`, "##vso[", `##vso\[`, "##teamcity[", `##teamcity\[`).Replace(text)
}

// escapeCICommandsInJSON is [escapeCICommands] for JSON. It uses a JSON escape, so that the values stay the same.
func escapeCICommandsInJSON(data []byte) string {
	return strings.ReplaceAll(string(data), "##", `#\u0023`)
}

// jsonLine encodes one of this package's own values, which cannot fail.
func jsonLine[T any](value T) string {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return escapeCICommandsInJSON(data) + "\n"
}

// lines returns a finding's first and last line in the current file. Both are 0 for a finding in an earlier commit.
func lines(f *review.Finding) (first, last int) {
	if f.Commit != "" {
		return 0, 0
	}
	return f.Line, max(f.Line, f.EndLine)
}

// somePath returns a finding's file, for a format that requires one. A finding with none gets the change's first file.
func somePath(r *review.Record, f *review.Finding) string {
	if f.File == "" && len(r.Files) > 0 {
		return r.Files[0].Path
	}
	return cmp.Or(f.File, ".")
}

// rule returns a name for the kind of a finding, which is the same in every run.
func rule(f *review.Finding) string {
	lens := cmp.Or(f.Lens, "lensreview")
	if kind := cmp.Or(f.Rule, f.Category); kind != "" && !strings.HasSuffix(lens, "/"+kind) {
		return lens + "/" + kind
	}
	return lens
}

// message is all that a finding says, as plain text.
func message(f *review.Finding) string {
	text := string(f.Severity) + ": " + f.Title
	if f.Commit != "" {
		text += " (" + Place(f) + ")"
	}
	if f.Body != "" {
		text += "\n\n" + strings.TrimSpace(f.Body)
	}
	if f.Fix != "" {
		text += "\n\nFix: " + strings.TrimSpace(f.Fix)
	}
	if f.Proof != nil {
		text += "\n\nProof: " + ProofLine(f.Proof)
	}
	return visible.Text(text) + "\n\n[" + visible.Line(f.ID) + "]"
}

// level picks the format's word for a finding's seriousness: its word for an error, for a warning, or for a note.
func level(f *review.Finding, serious, medium, minor string) string {
	switch {
	case f.NeedsReason():
		return serious
	case f.Severity == review.Medium:
		return medium
	}
	return minor
}

// Suggestion returns the text for a one-click replacement of a finding's lines, with LF endings. It returns "" if there
// is none, or if the text has a masked secret or a hidden character, which would be written into the file.
func Suggestion(f *review.Finding) string {
	text := f.Replacement
	if f.Edit == nil || !f.Edit.AsLines || secret.IsMasked(text) || visible.Text(text) != text {
		return ""
	}
	return text
}

// lineEdit replaces whole lines. Its text does not include the last line's ending.
type lineEdit struct {
	first, last int
	text        string
}

// lineEditOf returns the part of a finding's [Suggestion] that its edit touches, with the file's line endings.
func lineEditOf(f *review.Finding) (lineEdit, bool) {
	suggestion := Suggestion(f)
	if suggestion == "" {
		return lineEdit{}, false
	}
	e, lines := f.Edit, strings.Split(suggestion, "\n")
	from := e.Line - f.Line
	to := from + strings.Count(e.New, "\n") + 1
	if from < 0 || to > len(lines) {
		return lineEdit{}, false
	}
	ending := "\n"
	if strings.Contains(e.New, "\r\n") {
		ending = "\r\n"
	}
	if text := strings.Join(lines[from:to], ending); text != "" {
		return lineEdit{e.Line, e.Line + strings.Count(e.Old, "\n"), text}, true
	}
	// The edit leaves the line blank, but a consumer would take empty text to mean that the line is removed.
	return lineEdit{}, false
}
