package app

import (
	"cmp"
	"context"
	"strings"

	"github.com/lensreview/lensreview/diffparse"
	"github.com/lensreview/lensreview/internal/base/visible"
	"github.com/lensreview/lensreview/internal/checks"
	"github.com/lensreview/lensreview/internal/engine"
	"github.com/lensreview/lensreview/internal/report"
)

// Since is what has happened to a change since the user last saw it.
type Since struct {
	// Diff holds the edits, rebases aside.
	Diff string `json:"diff"`
	// Progress is nil if the change has not been reviewed as it is now.
	Progress *report.Progress `json:"progress"`

	edits []diffparse.File
}

func (s Since) String() string {
	progress, edits := "These edits have not been reviewed yet; run lensreview.\n", s.edits
	if s.Progress != nil {
		progress, edits = s.Progress.Text(), s.Progress.OtherEdits(edits)
	}
	switch {
	case len(s.edits) == 0:
		return progress + "\nNothing has been edited, rebases aside.\n"
	case len(edits) == 0:
		return progress + "\nNothing else has been edited, rebases aside.\n"
	case diffText(edits) != s.Diff:
		progress += "\nThe other edits:\n"
	}
	return progress + "\n" + visible.Text(diffText(edits))
}

func diffText(files []diffparse.File) string {
	var diff strings.Builder
	_ = diffparse.Write(&diff, files) // a builder takes any bytes
	return diff.String()
}

// Since compares the change with the version that the user saw last. Unless an agent asks, they have now seen this one.
func (c Change) Since(ctx context.Context) (out Since, err error) {
	s, err := c.Capture(ctx, c.Target)
	if err != nil {
		return out, err
	}
	series := c.Target.Series(&s.Change)
	seen := c.Store.LastSeen(series, &s.Change)
	if seen == "" {
		return out, engine.ErrFirstLook
	}
	run, err := checks.Run(ctx, c.Workspace, s, false)
	if err != nil {
		return out, err
	}
	out.edits = run.EditsSince(seen)
	out.Diff = diffText(out.edits)
	now, err := c.Store.Record(s.Fingerprint)
	if now == nil || err != nil {
		return out, err
	}
	before, _ := c.Store.Record(seen) // without it, findings are compared with the round before
	out.Progress = new(report.ProgressSince(before, now))
	if !c.env.IsAgent {
		err = cmp.Or(c.Store.Saw(series, seen), c.Store.Saw(series, s.Fingerprint))
	}
	return out, err
}
