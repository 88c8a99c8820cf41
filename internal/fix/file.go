package fix

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lensreview/lensreview/diffparse"
	"github.com/lensreview/lensreview/internal/capture"
	"github.com/lensreview/lensreview/internal/capture/linediff"
	"github.com/lensreview/lensreview/internal/code/edit"
	"github.com/lensreview/lensreview/internal/secret"
	"github.com/lensreview/lensreview/review"
)

const bom = "\ufeff"

var (
	errMoved = errors.New("the file is no longer what was reviewed; review it again")
	errFixed = errors.New("an earlier fix has changed its lines")
)

// file is one that may be fixed: it is what was reviewed, or only our own fixes have changed it since.
type file struct {
	// text and reviewed are as they are, and were, on disk.
	text, reviewed string
	blob           string
}

func (d *draft) open(name string) (*file, error) {
	if f := d.files[name]; f != nil {
		return f, nil
	}
	captured, ok := d.now.Unmasked(name)
	if !ok {
		return nil, errMoved
	}
	data, err := os.ReadFile(filepath.Join(d.Workspace.Root(), filepath.FromSlash(name)))
	if plain := strings.NewReplacer("\r\n", "\n", bom, "").Replace; err != nil || plain(string(data)) != plain(captured) {
		return nil, cmp.Or(err, errMoved)
	}
	f := &file{text: string(data), reviewed: string(data)}
	entries := d.now.Entries()
	if at, found := slices.BinarySearchFunc(entries, name, func(e capture.Entry, name string) int { return strings.Compare(e.Path, name) }); found {
		f.blob = entries[at].Blob
	}
	if blob := d.reviewedBlob(name, f.blob); blob != f.blob {
		if f.reviewed, ok = historyOf(d.Workspace).Read().textOf(name, blob, f.text); !ok {
			return nil, errMoved
		}
	}
	d.files[name] = f
	return f, nil
}

// reviewedBlob returns the id that a file had in the review. One that was no part of that change had the base's.
func (d *draft) reviewedBlob(name, now string) string {
	named := func(f review.File) bool { return f.Path == name }
	if i := slices.IndexFunc(d.record.Files, named); i >= 0 {
		return d.record.Files[i].NewBlob
	}
	if i := slices.IndexFunc(d.now.Files, named); i >= 0 {
		return d.now.Files[i].OldBlob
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

// replace puts text in place of a finding's lines, all but the last one's ending.
func (f *file) replace(found *review.Finding, with string) (edit.Splice, error) {
	if secret.IsMasked(with) {
		return edit.Splice{}, errors.New("the fix holds a masked secret, which would be written in place of the real one")
	}
	lines := slices.Collect(strings.Lines(f.text))
	if found.Line < 1 || found.EndLine > len(lines) {
		return edit.Splice{}, errMoved
	}
	start, old := len(strings.Join(lines[:found.Line-1], "")), strings.Join(lines[found.Line-1:found.EndLine], "")
	if start == 0 && strings.HasPrefix(old, bom) {
		start, old, with = len(bom), old[len(bom):], strings.TrimPrefix(with, bom)
	}
	if line, ended := strings.CutSuffix(old, "\n"); ended {
		old = strings.TrimSuffix(line, "\r")
	}
	// A program's text is exact. A model's stands for a quote, which has no space around it.
	if !found.FromCheck() {
		if with = strings.TrimRight(with, "\r\n"); strings.TrimLeft(with, " \t") == with {
			with = old[:len(old)-len(strings.TrimLeft(old, " \t"))] + with
		}
	}
	if strings.ReplaceAll(old, "\r\n", "\n") == strings.ReplaceAll(with, "\r\n", "\n") {
		return edit.Splice{}, errors.New("the fix changes nothing")
	}
	return edit.Splice{Start: start, End: start + len(old), Text: with}, nil
}
