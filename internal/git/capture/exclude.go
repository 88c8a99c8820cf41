package capture

import (
	"cmp"
	"path"
	"strings"

	"github.com/lensreview/lensreview/diffparse"
	"github.com/lensreview/lensreview/internal/base/classify"
	"github.com/lensreview/lensreview/internal/base/lazy"
	"github.com/lensreview/lensreview/internal/git/gitrepo"
)

// The reasons that no lens reads a file, as a record gives them.
const (
	ReasonCredentials = "credentials file"
	ReasonPolicy      = "policy exclude"
	ReasonSubmodule   = "submodule"
	ReasonVendored    = classify.Vendored
	ReasonGenerated   = classify.Generated
	ReasonBinary      = "binary"
	ReasonLFS         = "LFS pointer"
	ReasonTooLarge    = "over 2 MB"
	ReasonNoContent   = "mode or name only"
)

// whyUnreadable explains, for each reason that leaves a review incomplete, why a file that can run was not read.
var whyUnreadable = map[string]string{
	ReasonCredentials: "it can run, and is a credentials file, which no model may see",
	ReasonSubmodule:   "it is a submodule whose commits are not here",
	ReasonBinary:      "it is binary, and not plain media",
	ReasonLFS:         "its content is in Git LFS",
}

// omission says why no lens reads a file. The zero omission is a file that lenses read.
type omission struct {
	reason string
	// canRun is set if the file could affect behaviour and the default branch does not exclude it. The review is then
	// incomplete without it.
	canRun bool
}

// omissionOf decides whether lenses read a file. They read every changed file, unless the default branch excludes it or
// it has nothing that can be shown. p holds the file's two sides, or for a piped diff what the diff shows of them.
func (x *excluder) omissionOf(f *diffparse.File, p pair) (omission, error) {
	exclusionReason := x.exclusionReason(f.Path())
	if f.OldPath != "" && f.OldPath != f.Path() && x.exclusionReason(f.OldPath) == "" {
		exclusionReason = ""
	}
	exists := f.NewPath != ""
	if classify.IsCredentials(f.OldPath) || classify.IsCredentials(f.NewPath) {
		return omission{ReasonCredentials, exists && exclusionReason == "" && credentialsCanRun(f, p.new)}, nil
	}
	if exclusionReason != "" {
		return omission{reason: exclusionReason}, nil
	}
	if generated, err := x.isGenerated(p); generated || err != nil {
		return omission{reason: ReasonGenerated}, err
	}
	// Unchanged content need not be read again, unless the file has become executable.
	sameBytes := len(f.Hunks) == 0 && !f.Binary && f.OldBlob == f.NewBlob
	mustShow := !sameBytes || f.OldMode != f.NewMode && f.NewMode == gitrepo.ModeExecutable
	switch {
	case isSubmodule(f):
		return omission{ReasonSubmodule, exists}, nil
	case f.Binary, mustShow && p.new.Binary:
		return omission{ReasonBinary, exists && !classify.IsMedia(f, p.new.Start)}, nil
	case mustShow && (p.old.TooLarge || p.new.TooLarge):
		start := cmp.Or(p.new.Text, p.new.Start)
		return omission{ReasonTooLarge, exists && classify.KindOfText(f, start) != classify.Inert}, nil
	case len(f.Hunks) == 0 && !changesTreatment(f, p.new):
		return omission{reason: ReasonNoContent}, nil
	case isLFSPointer(f):
		return omission{ReasonLFS, exists && !classify.IsMedia(f, "")}, nil
	}
	return omission{}, nil
}

func isSubmodule(f *diffparse.File) bool {
	const mode = gitrepo.ModeSubmodule
	return cmp.Or(f.NewMode, f.OldMode) == mode && cmp.Or(f.OldMode, f.NewMode) == mode
}

// credentialsCanRun reports whether a credentials file, which no model may see, could hold code as well as settings and
// keys.
func credentialsCanRun(f *diffparse.File, now end) bool {
	switch {
	case f.NewMode == gitrepo.ModeExecutable, now.TooLarge:
		return true
	case !classify.IsCredentials(f.NewPath) && classify.IsCode(f.NewPath):
		return true
	case f.Binary || now.Binary:
		return !classify.Matches([]string{"**/*.{key,p8,p12,pfx,jks,keystore}"}, f.NewPath)
	}
	return !classify.OnlySettings(f.NewPath, now.Text)
}

// changesTreatment reports whether a file with no changed line may be built or run differently from now on.
// An empty file that is added or deleted holds nothing to read.
func changesTreatment(f *diffparse.File, now end) bool {
	switch {
	case f.OldPath == "" || f.NewPath == "":
		return false
	case f.OldMode == f.NewMode && !f.Copy && sameBuild(f.OldPath, f.NewPath):
		return false
	}
	return classify.KindOfName(f.OldPath) != classify.Inert || classify.KindOfText(f, now.Text) != classify.Inert
}

// goFileName captures the part of a Go file's name that can limit it to tests or to a platform.
var goFileName = lazy.Regexp(`^[A-Za-z0-9-]+(_\w*)?\.go$`)

// sameBuild reports whether two paths are known to be built alike. In most languages a file's
// name is the name that it is imported or found by. In Go only its folder and its suffixes matter.
func sameBuild(from, to string) bool {
	if from == to {
		return true
	}
	was := goFileName().FindStringSubmatch(path.Base(from))
	is := goFileName().FindStringSubmatch(path.Base(to))
	return path.Dir(from) == path.Dir(to) && was != nil && is != nil && was[1] == is[1]
}

// staysRename reports whether a move is shown as a rename. If the new name changes how the file is reviewed, it is
// shown whole instead, as a deletion and an addition, because nobody has read it in its new role. The move of a
// credentials file is always a rename, or its text would be shown under the other name.
func (x *excluder) staysRename(from, to string) bool {
	if classify.IsCredentials(from) || classify.IsCredentials(to) {
		return true
	}
	return x.exclusionReason(from) == x.exclusionReason(to) && classify.KindOfName(from) == classify.KindOfName(to) &&
		classify.Steers(from) == classify.Steers(to)
}

var lfsPointer = lazy.Regexp(`\Aversion https://git-lfs\.github\.com/spec/v1\n(ext-\S+ sha256:[0-9a-f]+\n)*` +
	`oid sha256:[0-9a-f]+\nsize \d+\n\z`)

// isLFSPointer reports whether the whole file, in its last version, is a Git LFS pointer.
func isLFSPointer(f *diffparse.File) bool {
	const maxLines = 24
	if len(f.Hunks) != 1 || len(f.Hunks[0].Lines) > maxLines || f.Hunks[0].NewStart > 1 {
		return false
	}
	text := shownText(f)
	return strings.HasPrefix(text, "version ") && lfsPointer().MatchString(text)
}

// shownText returns the lines that a diff shows of a file's last version: the new side, or the old side if it is
// deleted.
func shownText(f *diffparse.File) string {
	var text strings.Builder
	for _, h := range f.Hunks {
		for _, l := range h.Lines {
			if l.Kind != diffparse.Removed || f.NewPath == "" {
				text.WriteString(l.Text)
				text.WriteByte('\n')
			}
		}
	}
	return text.String()
}
