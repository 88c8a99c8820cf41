package engine

import (
	"slices"
	"strings"

	"github.com/lensreview/lensreview/diffparse"
	"github.com/lensreview/lensreview/review"
)

// previous returns the record that a round continues from: the last of its series, else one of
// this very change, else the last of the branch that the work was on before it moved to this one.
func previous(opts Options, c *review.Change) (*review.Record, error) {
	kept := opts.Workspace.Store
	if record, err := kept.LastRound(opts.Target.Series(c)); record != nil || err != nil {
		return record, err
	}
	if record, err := kept.Record(c.Fingerprint); record != nil || err != nil {
		return record, err
	}
	latest, err := kept.Latest()
	if latest == nil || latest.BaseSHA != c.BaseSHA {
		return nil, err
	}
	before := *c
	before.Branch = latest.Branch
	record, err := kept.LastRound(opts.Target.Series(&before))
	if record == nil || !slices.ContainsFunc(record.Findings, func(f review.Finding) bool { return adds(c, &f) }) {
		return nil, err
	}
	return record, err
}

// adds reports whether a change adds the line that a finding starts on.
func adds(c *review.Change, f *review.Finding) bool {
	first, _, _ := strings.Cut(f.Quote, "\n")
	file := c.Diff.File(f.File)
	return file != nil && first != "" && slices.ContainsFunc(file.Added(), func(l diffparse.Line) bool {
		return strings.TrimSpace(l.Text) == strings.TrimSpace(first)
	})
}
