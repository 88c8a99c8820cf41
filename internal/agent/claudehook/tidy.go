package claudehook

import (
	"context"

	"github.com/lensreview/lensreview/internal/app"
	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/checks/external"
	"github.com/lensreview/lensreview/internal/fix"
)

// tidy fixes and formats the files that a turn edited, if the user's config asks for that. It returns those that it
// wrote.
func (c *call) tidy(ctx context.Context, change app.Change, names []string) (wrote []string, err error) {
	write := func(p fix.Proposal, err error) error {
		if err != nil {
			return err
		}
		for _, f := range p.Plan {
			wrote = append(wrote, f.Path)
		}
		return p.Write(change.Workspace)
	}
	if c.user.FixOnStop {
		err = write(change.Fixer().Auto(ctx, change.Target, names...))
	}
	if c.user.FormatOnStop && err == nil {
		err = write(change.Fixer().Format(ctx, change.Target, external.Formatters, names...))
	}
	return lists.SortedSet(wrote), err
}
