package fix

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lensreview/lensreview/diffparse"
	"github.com/lensreview/lensreview/internal/base/charset"
	"github.com/lensreview/lensreview/internal/base/linediff"
	"github.com/lensreview/lensreview/internal/base/patch"
	"github.com/lensreview/lensreview/internal/code/edit"
	"github.com/lensreview/lensreview/internal/git/capture"
	"github.com/lensreview/lensreview/review"
)

var (
	errMoved     = errors.New("the file is no longer what was reviewed; review it again")
	errConverted = errors.New("git converts this file by a working-tree-encoding or a filter; edit it yourself")
	errFragment  = errors.New("its replacement is from an earlier version, and may be only a part of the line")
	errFixed     = errors.New("an earlier fix has changed its lines")
)

// file is one of the working tree that may be fixed.
type file struct {
	// data is the bytes on disk.
	data string
	// text and reviewed are as they are, and were, on disk, but decoded if that is UTF-16 or UTF-32.
	text, reviewed string
	// shown is the file as the snapshot gives it, with secrets masked.
	shown  string
	blob   string
	parser *edit.Parser
}

func (pr *proposer) open(name string) (*file, error) {
	if f := pr.files[name]; f != nil {
		return f, nil
	}
	captured, ok := pr.now.Unmasked(name)
	if !ok {
		return nil, errMoved
	}
	data, err := os.ReadFile(filepath.Join(pr.Workspace.Root(), filepath.FromSlash(name)))
	if err != nil {
		return nil, err
	}
	text, decoded := charset.Decode(string(data))
	plain := strings.NewReplacer("\r\n", "\n", charset.BOM, "").Replace
	if plain(text) != plain(captured) || !decoded && pr.now.IsTranscoded(name) {
		return nil, errConverted
	}
	f := &file{data: string(data), text: text, reviewed: text, parser: edit.NewParser(name, text)}
	f.shown, _ = pr.now.Read(name)
	entries := pr.now.Entries()
	if at, found := slices.BinarySearchFunc(entries, name, func(e capture.Entry, name string) int {
		return strings.Compare(e.Path, name)
	}); found {
		f.blob = entries[at].Blob
	}
	pr.files[name] = f
	return f, nil
}

// openReviewed opens a file that is what was reviewed, or that only our own fixes have changed since.
func (pr *proposer) openReviewed(name string) (*file, error) {
	f, err := pr.open(name)
	if err != nil {
		return nil, err
	}
	if blob := pr.reviewedBlob(name, f.blob); blob != f.blob {
		was, ok := historyOf(pr.Workspace).Read().textOf(name, blob, f.data)
		if !ok {
			return nil, errMoved
		}
		f.reviewed, _ = charset.Decode(was)
	}
	return f, nil
}

// changedBy returns the change that an edit makes to the file, unless there was an error in working the edit out.
func (f *file) changedBy(name string, e patch.Edit, err error) (changes, error) {
	if err != nil {
		return changes{}, err
	}
	s, err := edit.Locate(e, f.shown, f.text)
	return oneSplice(name, s), err
}

// reviewedBlob returns the id that a file had in the review. One that was no part of that change had the base's.
func (pr *proposer) reviewedBlob(name, now string) string {
	named := func(f review.File) bool { return f.Path == name }
	if i := slices.IndexFunc(pr.record.Files, named); i >= 0 {
		return pr.record.Files[i].NewBlob
	}
	if i := slices.IndexFunc(pr.now.Files, named); i >= 0 {
		return pr.now.Files[i].OldBlob
	}
	return now
}

// follow returns where some reviewed lines are now, if no fix has touched them.
func (f *file) follow(first, last int) (int, int, error) {
	shift := 0
	for _, h := range linediff.Hunks(f.reviewed, f.text) {
		passed := h.OldStart - 1
		for _, l := range h.Lines {
			if l.Kind != diffparse.Added {
				passed++
			}
			switch {
			case l.Kind == diffparse.Context:
			case passed < first && l.Kind == diffparse.Added:
				shift++
			case passed < first:
				shift--
			case passed < last, passed == last && l.Kind == diffparse.Removed:
				return 0, 0, errFixed
			}
		}
	}
	return first + shift, last + shift, nil
}

// source returns the file's lines as a model or a record has them.
func (f *file) source() patch.Source { return patch.SourceOf(f.shown) }

// stored returns the edit that comes with a finding, whose lines have moved down by shift since the review.
func (f *file) stored(found *review.Finding, shift int) (patch.Edit, error) {
	lines := patch.Lines{First: found.Line, Last: found.EndLine}
	switch {
	case found.Edit != nil:
		e := patch.Edit(*found.Edit)
		e.Line += shift
		return e, nil
	case found.FromCheck():
		return f.source().Exact(lines, found.Replacement)
	}
	e, err := f.source().Stored(lines, found.Replacement)
	if errors.Is(err, patch.ErrUnclear) {
		err = errFragment
	}
	return e, err
}
