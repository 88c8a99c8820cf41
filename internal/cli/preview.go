package cli

import (
	"context"
	"fmt"

	"github.com/lensreview/lensreview/internal/engine"
	"github.com/lensreview/lensreview/internal/report"
	"github.com/lensreview/lensreview/internal/workspace"
)

// withLenses gives a workspace that was just opened the user's own lenses and, for a preview, the working tree's.
// A preview does not need the default branch's policy, so it may be broken.
func withLenses(ctx context.Context, w *workspace.Workspace, opened error, preview bool) (*workspace.Workspace, error) {
	switch {
	case preview && (opened == nil || w != nil && w.Team.Broken != nil):
		return w.Previewing(ctx)
	case opened != nil:
		return nil, opened
	}
	return w.WithPersonal()
}

// printUnrecorded prints what no record holds. Beside a format that is for passing on, it goes to stderr.
func (a *app) printUnrecorded(state engine.State, output *outputFlags) {
	out := a.stderr
	if output.format == "" || output.format == "text" {
		out = a.stdout
	}
	if state.Preview != nil {
		fmt.Fprint(out, report.Matches(state.Preview.Matches))
	}
	fmt.Fprint(out, report.Personal(state.Personal))
}
