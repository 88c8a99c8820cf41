package hooks

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/lensreview/lensreview/internal/base/hint"
	"github.com/lensreview/lensreview/internal/git/capture"
)

// Idle returns an error if our hooks were installed in a clone, and do not run in this working tree. That happens when
// a manager such as husky comes after them, and with lefthook in a linked worktree.
func Idle(ctx context.Context, repo *capture.Repo) error {
	const remedy = "run lensreview hook install git again, here"
	first := ourHooks[0]
	isOurs := func(elem ...string) bool {
		data, _ := os.ReadFile(filepath.Join(elem...)) // a file that cannot be read does not run either
		return strings.Contains(string(data), "lensreview") && strings.Contains(string(data), first.arguments)
	}
	inLefthook := func(root string) bool { return isOurs(root, lefthookSettings(root, "-local")) }
	inFolder := func(dir string) bool { return isOurs(dir, first.name) || isOurs(dir, first.name+preCommitSuffix) }

	dir, _ := folder(ctx, repo) // without the git program no hook runs at all
	if dir == "" || inFolder(dir) || inLefthook(repo.Root) {
		return nil
	}
	switch husky := huskyFolder(repo, dir); {
	case husky != "" && within(husky, dir) && inFolder(husky):
	case inFolder(filepath.Join(repo.CommonDir, "hooks")):
		return hint.With(fmt.Errorf("our hooks do not run, since git now looks for hooks in %s", dir), remedy)
	case inLefthook(filepath.Dir(repo.CommonDir)):
		return hint.With(errors.New("our hooks do not run, since lefthook's personal settings are in another worktree"),
			remedy)
	}
	return nil
}
