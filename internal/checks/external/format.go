package external

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/lensreview/lensreview/internal/base/lazy"
	"github.com/lensreview/lensreview/internal/checks/builtin"
	"github.com/lensreview/lensreview/internal/sys/proc"
	"github.com/lensreview/lensreview/review"
)

// check runs the formatter on each of its files, with the configuration found under root, and reports the differences.
func (job formatterJob) check(ctx context.Context, s *Input, root string) (result review.CheckResult, err error) {
	shown := linesBy(s.Snapshot.Read)
	for _, file := range job.files {
		text, _ := s.Snapshot.Unmasked(file)
		formatted, failure := job.format(ctx, root, file, plain(text))
		if failure != nil {
			err = cmp.Or(err, fmt.Errorf("%s: %w", file, failure))
			continue
		}
		for _, f := range reformattings(file, plain(text), plain(formatted)) {
			if !s.All && !s.onChange(file, f.Line, f.EndLine) {
				result.Dropped = append(result.Dropped,
					review.Candidate{File: file, Line: f.Line, Reason: builtin.NotIntroduced})
				continue
			}
			f.Title = job.name + " would format this otherwise"
			// Quote from the masked file, because a secret may not be recognisable in these few lines alone.
			lines := shown(file)
			lines = lines[min(f.Line-1, len(lines)):min(f.EndLine, len(lines))]
			if quote := strings.TrimSpace(plain(strings.Join(lines, "\n"))); quote != f.Quote {
				f.Quote = quote
				f.Replacement = ""
				f.Fix = "Run the formatter yourself: these lines hold a secret, so no fix is offered."
			}
			result.Findings = append(result.Findings, f)
		}
	}
	return result, err
}

func (job formatterJob) format(ctx context.Context, root, file, text string) (string, error) {
	var copied string
	if strings.Contains(job.command, "COPY") {
		scratch, err := proc.TempDir(withEditorConfigs(root, file, text))
		if err != nil {
			return "", err
		}
		defer os.RemoveAll(scratch)
		copied = filepath.Join(scratch, file)
	}
	dir := job.folder(root, file)
	args := filled(strings.Fields(job.command)[1:],
		"FILE", asArgument(strings.TrimPrefix(file, dir+"/")), "COPY", copied, "EDITION", rustEdition(root, file))
	result, err := proc.Run(ctx,
		proc.Command{Path: job.program, Args: args, Dir: filepath.Join(root, dir), Stdin: strings.NewReader(text)})
	if err == nil && copied != "" {
		result.Stdout, err = os.ReadFile(copied)
	}
	switch {
	case err != nil:
		return "", err
	case result.Exit != 0 && unknownArgument().Match(result.Stderr):
		return "", fmt.Errorf("this version is too old, so install a newer one: it ended with %s", result.ExitMessage())
	case result.Exit != 0:
		return "", fmt.Errorf("it ended with %s", result.ExitMessage())
	case !isSameCode(text, string(result.Stdout)):
		return "", errors.New("what it printed is not the file")
	}
	return string(result.Stdout), nil
}

// withEditorConfigs returns a file's text with the .editorconfig files above it, by path. A formatter looks for those
// from the copy that it is given, and not from the folder where it runs.
func withEditorConfigs(root, file, text string) map[string]string {
	texts := map[string]string{file: text}
	for _, dir := range folders(file) {
		name := path.Join(dir, ".editorconfig")
		if data, err := os.ReadFile(filepath.Join(root, name)); err == nil {
			texts[name] = string(data)
		}
	}
	return texts
}

// unknownArgument matches a program's complaint about its command line.
var unknownArgument = lazy.Regexp(`(?i)no such (command|option)|(unknown|unrecognized) (flag|option)`)

// isSameCode reports whether the output keeps at least half of the file's words. If it does not, the formatter printed
// a message or a fragment instead of the file.
func isSameCode(text, formatted string) bool {
	lost := 0
	for _, n := range balanceOf(text, formatted).words {
		lost += max(0, -n)
	}
	all := 0
	for _, n := range balanceOf("", text).words {
		all += n
	}
	return lost <= all/2 && (formatted != "" || strings.TrimSpace(text) == "")
}

// folder returns where the formatter runs for a file.
func (f formatter) folder(root, file string) string {
	above := folders(file)
	switch i := slices.IndexFunc(above, func(dir string) bool { return f.configuredIn(filepath.Join(root, dir)) }); {
	// prettier finds its config from the file's name, but looks for its ignore file only in the current folder.
	case f.name == "prettier":
		return "."
	case i >= 0:
		return above[i]
	case strings.Contains(f.command, "FILE"):
		return "."
	}
	return above[0]
}

// rustEdition returns the edition that the nearest Cargo.toml names, which rustfmt does not look for by itself.
func rustEdition(root, file string) string {
	if path.Ext(file) != ".rs" {
		return ""
	}
	edition := regexp.MustCompile(`(?m)^\s*edition\s*=\s*["'](\d{4})`)
	for _, dir := range folders(file) {
		manifest, _ := os.ReadFile(filepath.Join(root, dir, "Cargo.toml"))
		if m := edition.FindSubmatch(manifest); m != nil {
			return string(m[1])
		}
	}
	return "2021"
}
