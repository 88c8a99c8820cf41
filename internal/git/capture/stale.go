package capture

import (
	"context"
	"fmt"
	"slices"

	"github.com/lensreview/lensreview/internal/base/phrase"
)

// baseNotices says where a remote's copy of the base branch, or of another main line, gives another change. They are
// advice, so a copy that cannot be compared, as in a shallow clone, is passed over.
func (r *Repo) baseNotices(ctx context.Context, s span) []string {
	named, _ := r.branches("heads/"+s.baseRef, "remotes/"+s.baseRef)
	if len(named) == 0 || s.head == "" || pullRequestBase() != "" {
		return nil
	}
	base := named[0]
	// A fork may have kept the name that its source has dropped, and work may start from a develop that is not local.
	names := []string{base.local()}
	if usual := []string{"main", "master", "trunk", "develop"}; slices.Contains(usual, base.local()) {
		names = append(names, slices.DeleteFunc(usual, func(name string) bool { return name == s.branch })...)
	}
	var refs []string
	for _, name := range names {
		for _, remote := range r.Remotes() {
			refs = append(refs, "remotes/"+remote+"/"+name)
		}
	}
	copies, _ := r.branches(refs...)
	for _, other := range copies {
		if other.Commit == base.Commit {
			continue
		}
		shared, _, err := r.MergeBase(ctx, s.head, other.Commit)
		if err != nil || shared == "" || shared == s.base {
			continue
		}
		if merged, _ := r.CommitsBetween(ctx, s.base, shared); len(merged) > 0 {
			return []string{fmt.Sprintf("%s is behind %s, so the change holds %s that %[2]s has; "+
				"--base %[2]s starts after that", base.Name, other.Name, phrase.Count(len(merged), "commit"))}
		}
		if other.Name != "upstream/"+s.branch {
			continue
		}
		if own, _ := r.CommitsBetween(ctx, shared, s.base); len(own) > 0 {
			return []string{fmt.Sprintf("the change leaves out %s that %s has and %s lacks; "+
				"--base %[3]s covers that too",
				phrase.Count(len(own), "commit"), base.Name, other.Name)}
		}
	}
	return nil
}
