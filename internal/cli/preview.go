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
	text := report.Personal(state.Personal)
	if state.Preview != nil {
		text = report.Matches(state.Preview.Matches) + text
	}
	if output.format.isText() {
		_ = a.print(text) // the report that follows fails for it
	} else {
		fmt.Fprint(a.stderr, text)
	}
}
