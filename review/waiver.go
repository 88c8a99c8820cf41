package review

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lensreview/lensreview/internal/base/lists"
)

// Waiver is a person's decision that a file may pass although it cannot be read.
// It is for the file's path, blobs and modes, and lapses when any of them changes.
type Waiver struct {
	File
	// Fingerprint ties the waiver to one change, where blob ids do not prove the bytes, as in a piped diff.
	Fingerprint string    `json:"fingerprint,omitempty"`
	Reason      string    `json:"reason"`
	By          string    `json:"by"`
	At          time.Time `json:"at"`
}

// SameBytes reports whether two waivers are for the same version of the same file.
func (w Waiver) SameBytes(other Waiver) bool {
	return w.File == other.File && w.Fingerprint == other.Fingerprint
}

// Waiver returns a waiver for a file that the record lists as unreadable, with the reason, author and time of t.
// Keep it, and hand it to [Record.Waive] and to later runs. The record is left as it was.
func (r *Record) Waiver(path string, t Triage) (Waiver, error) {
	if !slices.ContainsFunc(r.Unreadable, func(u Unreadable) bool { return u.Path == path }) {
		return Waiver{}, fmt.Errorf("%q is not among the files that cannot be read", path)
	}
	w := r.bytesOf(path)
	w.Reason, w.By, w.At = strings.TrimSpace(t.Reason), t.By, t.At
	if w.Reason == "" {
		return Waiver{}, errors.New("a waiver needs a reason")
	}
	return w, nil
}

// bytesOf returns a waiver that only names a file as the record has it.
func (r *Record) bytesOf(path string) Waiver {
	f := fileAt(r.Files, path)
	if f.Path == "" || r.BaseSHA == "" {
		return Waiver{File: File{Path: path}, Fingerprint: r.Fingerprint}
	}
	return Waiver{File: f}
}

// Waive replaces the record's waivers with those of all that are for its files, and derives its verdict again.
func (r *Record) Waive(all []Waiver) {
	before := r.unreadableLines()
	r.takeWaivers(all)
	others := lists.Without(r.Missing, func(line string) bool {
		return slices.Contains(before, line)
	})
	if now := r.unreadableLines(); !slices.Equal(before, now) {
		r.Missing = slices.Insert(others, len(others), now...)
	}
	r.judge()
}

func (r *Record) takeWaivers(all []Waiver) {
	r.Waivers = nil
	for _, w := range all {
		if strings.TrimSpace(w.Reason) != "" && w.SameBytes(r.bytesOf(w.Path)) {
			r.Waivers = append(r.Waivers, w)
		}
	}
}

// Unwaived returns what cannot be read and has no waiver.
func (r *Record) Unwaived() []Unreadable {
	waived := map[string]bool{}
	for _, w := range r.Waivers {
		waived[w.Path] = true
	}
	return lists.Without(r.Unreadable, func(u Unreadable) bool { return waived[u.Path] })
}

const howToWaive = " (a person can waive it: lensreview triage waive PATH --reason TEXT)"

// unreadableLines returns the lines of Missing that a waiver would remove.
func (r *Record) unreadableLines() (lines []string) {
	for _, u := range r.Unwaived() {
		lines = append(lines, u.String()+howToWaive)
	}
	return lines
}

// Waive replaces the waivers that the run was given in its options.
func (r *Run) Waive(all []Waiver) { r.opts.Waivers = all }
