package workspace

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lensreview/lensreview/internal/base/hint"
	"github.com/lensreview/lensreview/internal/config/folder"
	"github.com/lensreview/lensreview/internal/git/capture"
	"github.com/lensreview/lensreview/review"
)

// checkPolicy fails if the policy is broken, unless the changed files are all policy files, and so may repair it.
func (w *Workspace) checkPolicy(files []review.File) error {
	broken := w.Team.Broken
	if broken == nil ||
		len(files) > 0 && !slices.ContainsFunc(files, func(f review.File) bool {
			return !w.Team.IsPolicyFile(f.Path)
		}) {
		return nil
	}
	return hint.With(broken,
		strings.TrimPrefix(hint.Of(broken)+". A change to "+w.Team.Dir+"/ alone can still be reviewed", ". "))
}

// markPreviewed gives the files that are left out only for a preview a reason that says so.
func (w *Workspace) markPreviewed(excluded []review.Exclusion) {
	for i, e := range excluded {
		if w.Team.Draft && e.Reason == capture.ReasonPolicy && !capture.PolicyExcludes(w.Team.Exclude, e.Path) {
			excluded[i].Reason = "being previewed"
		}
	}
}

// teamNotices says what of the team's was ignored, and which of the change's edits have no effect on its own review.
func (w *Workspace) teamNotices(files []review.File) []string {
	notices := slices.Clone(w.Team.Warnings)
	for _, c := range w.Team.Custom {
		if c.Problem != nil {
			notices = append(notices, fmt.Sprintf("the lens %s cannot run: %v", c.Name, c.Problem))
		}
	}
	i := slices.IndexFunc(files, func(f review.File) bool { return w.Team.IsReadFromDefaultBranch(f.Path) })
	switch {
	case w.Team.Broken != nil:
		notices = append(notices,
			"the policy is broken, so this change to it is reviewed with the defaults: "+w.Team.Broken.Error())
	case w.Team.Draft || w.Repo == nil:
	case i >= 0:
		notices = append(notices,
			fmt.Sprintf("this change edits %s, which takes effect once it is on the default branch; --preview tries "+
				"it now", files[i].Path))
	case w.Root() != "" && w.Team.DiffersFrom(folder.WorkingTree(w.Root())):
		notices = append(notices,
			"the policy and lenses are "+w.Team.Branch.Name+"'s, and the working tree's differ; --preview uses those")
	}
	return notices
}
