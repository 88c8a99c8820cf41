package review

import (
	"slices"

	"github.com/lensreview/lensreview/internal/base/classify"
	"github.com/lensreview/lensreview/internal/base/lists"
)

// Unreadable is a changed file, or some lines of one, that can run and that no lens can be shown.
type Unreadable struct {
	Path string `json:"path"`
	// Start and End are lines of the file, both included. When Start is 0, none of the file can be read.
	Start int `json:"start,omitempty"`
	End   int `json:"end,omitempty"`
	// Reason is a clause about the file or its lines, such as "it is binary".
	Reason string `json:"reason"`
}

func (u Unreadable) span() Span { return Span{u.Path, u.Start, max(u.Start, u.End)} }

// String names what was not read, and why.
func (u Unreadable) String() string { return because(u.span().String()+" was not read", u.Reason) }

// unreadable returns all that can run and cannot be read, the oversized files included.
func (c *Change) unreadable() []Unreadable {
	all := slices.Clone(c.Unreadable)
	for _, path := range c.Oversized {
		all = append(all, Unreadable{Path: path, Reason: "it is over the limit of 2 MB"})
	}
	return all
}

// needsOnlyChecks reports whether a review by the checks alone is complete despite an unreadable file. It is if
// the checks can read the file, as they can a credentials file, or if the file is data, whose size a check reports.
func (c *Change) needsOnlyChecks(u Unreadable) bool {
	f := c.Diff.File(u.Path)
	if f == nil {
		return false
	}
	hasText := len(f.Hunks) > 0 && !slices.Contains(c.Oversized, u.Path)
	return hasText || c.kindOf(f) != classify.Code && !classify.Steers(u.Path)
}

// withHiddenLinesOf returns the change with the unreadable lines that a record states, in place of its own.
// Masks hide those lines, and masks depend on ignored files that only the reviewer's machine has.
// A record of earlier rules states none, so it is held to those that are hidden here.
func (c *Change) withHiddenLinesOf(stated *Record) *Change {
	if stated.isOfFirstRelease() {
		return c
	}
	isLines := func(u Unreadable) bool { return u.Start > 0 }
	isFile := func(u Unreadable) bool { return u.Start == 0 }
	audited := *c
	audited.Unreadable = append(lists.Without(c.Unreadable, isLines),
		lists.Without(stated.Unreadable, isFile)...)
	return &audited
}
