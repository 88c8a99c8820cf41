package review

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"slices"
	"strings"

	"github.com/lensreview/lensreview/diffparse"
	"github.com/lensreview/lensreview/internal/base/classify"
	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/lenses"
)

// Change is a snapshot of what is under review. Nothing alters it once it is made.
type Change struct {
	// Fingerprint identifies the change by its content, in 64 hex digits.
	Fingerprint string
	// BaseRef names what the change is compared with, and BaseSHA is that commit.
	BaseRef, BaseSHA string
	// HeadSHA and Branch are empty where there is none.
	HeadSHA, Branch string
	// Files lists every changed path, sorted, without rename guesses.
	Files []File
	// Excluded lists the changed files that no lens reads.
	Excluded []Exclusion
	// Oversized lists the code files that were too large to read. They make the review incomplete.
	Oversized []string
	// Unreadable lists what else can run and cannot be read. Each entry makes the review incomplete.
	// An entry with lines leaves the rest of its file to the lenses.
	Unreadable []Unreadable
	// Declared lists further paths that the caller says have changed. They can only make a lens applicable.
	Declared []string
	// Plan says that Diff adds one file, which holds a plan for a change. Every finding is on that file.
	Plan bool
	// Diff covers every changed file, the excluded ones too.
	Diff *diffparse.Diff
	// Read returns a file as it is after the change, whether or not the change
	// touches it, and must be safe for concurrent use. It is nil when the diff
	// is the only context.
	Read func(path string) (text string, ok bool)
}

// oldNames returns the sorted paths that renamed files had, and that no file of the diff goes by.
func (c *Change) oldNames() (names []string) {
	if c.Diff == nil {
		return nil
	}
	isShown := map[string]bool{}
	for i := range c.Diff.Files {
		isShown[c.Diff.Files[i].Path()] = true
	}
	for _, f := range c.Files {
		if !isShown[f.Path] && f.NewBlob == "" && f.NewMode == "" {
			names = append(names, f.Path)
		}
	}
	return names
}

// File is a changed path as git would commit it. A side that lacks the file has no blob and no mode.
type File struct {
	// Path is relative to the root of the repository.
	Path string `json:"path"`
	// OldBlob and NewBlob are git's ids of the content before and after.
	OldBlob string `json:"old_blob"`
	NewBlob string `json:"new_blob"`
	// OldMode and NewMode are git's octal modes, such as "100644".
	OldMode string `json:"old_mode"`
	NewMode string `json:"new_mode"`
}

// Exclusion names a changed file that no lens reads, and why.
type Exclusion struct {
	Path string `json:"path"`
	// Reason is a word or two, such as "binary" or "generated".
	Reason string `json:"reason"`
}

// ChangeOf returns the change that is known only by its diff. Its fingerprint
// is that of the diff written out again, and so is free of how the diff was saved.
// Binary files are excluded, since the diff shows nothing of them. Those not named as media are also unreadable.
func ChangeOf(d *diffparse.Diff) *Change {
	sum := sha256.New()
	_ = diffparse.Write(sum, d.Files) // a hash takes any bytes
	c := &Change{Fingerprint: hex.EncodeToString(sum.Sum(nil)), Diff: d}
	for _, f := range d.Files {
		c.Files = append(c.Files,
			File{Path: f.Path(), OldBlob: f.OldBlob, NewBlob: f.NewBlob, OldMode: f.OldMode, NewMode: f.NewMode})
		if f.Binary {
			c.Excluded = append(c.Excluded, Exclusion{Path: f.Path(), Reason: "binary"})
		}
		if f.Binary && f.NewPath != "" && !classify.IsMedia(&f, "") {
			c.Unreadable = append(c.Unreadable, Unreadable{Path: f.NewPath, Reason: "it is binary"})
		}
	}
	slices.SortStableFunc(c.Files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	return c
}

func (c *Change) check() error {
	if c == nil || c.Diff == nil {
		return errors.New("the change has no diff")
	}
	return nil
}

func (c *Change) read(path string) (string, bool) {
	if c.Read == nil {
		return "", false
	}
	return c.Read(path)
}

// Readable returns the files of the diff that lenses read: those that are neither excluded nor unreadable as a whole.
func (c *Change) Readable() []diffparse.File {
	left := map[string]bool{}
	for _, e := range c.Excluded {
		left[e.Path] = true
	}
	for _, u := range c.unreadable() {
		left[u.Path] = left[u.Path] || u.Start == 0
	}
	var files []diffparse.File
	for _, f := range c.Diff.Files {
		if !left[f.Path()] {
			files = append(files, f)
		}
	}
	return files
}

func (c *Change) kindOf(f *diffparse.File) classify.Kind { return classify.KindOf(f, c.Read) }

// whole returns the subject from which it is decided whether a lens applies. It has every touched path except
// excluded files that are not code, which would make the security lens apply with nothing of its own to read.
func (c *Change) whole() lenses.Subject { return c.wholeWithout(func(string) bool { return false }) }

func (c *Change) wholeWithout(excused func(path string) bool) lenses.Subject {
	aside := map[string]bool{}
	for _, f := range c.Diff.Files {
		aside[f.Path()] = !classify.IsCode(f.Path()) || excused(f.Path())
	}
	for _, f := range c.Readable() {
		aside[f.Path()] = excused(f.Path())
	}
	touched := slices.Clone(c.Diff.Touched)
	for _, f := range c.Files {
		touched = append(touched, f.Path)
	}
	diff := &diffparse.Diff{
		Files:   lists.Without(c.Diff.Files, func(f diffparse.File) bool { return aside[f.Path()] }),
		Touched: slices.DeleteFunc(touched, func(path string) bool { return aside[path] }),
	}
	return lenses.Subject{Diff: diff, Declared: c.Declared, Read: c.Read}
}
