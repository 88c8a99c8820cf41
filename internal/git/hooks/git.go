// Package hooks runs lensreview from the hooks of other programs.
package hooks

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/lensreview/lensreview/internal/base/hint"
	"github.com/lensreview/lensreview/internal/git/capture"
	"github.com/lensreview/lensreview/internal/store"
)

// Our part of a hook lies between these lines.
const (
	blockStart = "# lensreview: start\n"
	blockEnd   = "# lensreview: end\n"
)

// keptSuffix is added to the name of an existing hook that is moved aside because we cannot edit it.
const keptSuffix = ".before-lensreview"

// programKey is the setting of a clone that turns on the hooks in committed files, and names the program for them.
const programKey = "lensreview.program"

// hook is one of git's hooks, with the arguments that the program gets in it.
type hook struct {
	name, arguments string
	// readsInput is set where git writes to the hook's stdin.
	readsInput bool
}

var ourHooks = []hook{{"pre-commit", "check --staged", false}, {"pre-push", "hook pre-push", true}}

// lines returns the shell commands that run a program, which is quoted already, and stop the hook if it fails.
func (h hook) lines(program string) string {
	run := program + " " + h.arguments + " || exit\n"
	if !h.readsInput {
		return run
	}
	// The rest of the hook must find its input too.
	return "lensreview_refs=$(cat)\n" + `printf '%s\n' "$lensreview_refs" | ` + run +
		"[ -z \"$lensreview_refs\" ] || exec <<LENSREVIEW\n$lensreview_refs\nLENSREVIEW\n"
}

// committedLines is [hook.lines] for a file that the team shares. It holds no path of this machine, and does nothing
// in a clone whose owner has not asked for it.
func (h hook) committedLines() string {
	return "if lensreview=$(git config " + programKey + "); then\n" + h.lines(`"$lensreview"`) + "fi\n"
}

func quoted(program string) string { return "'" + strings.ReplaceAll(program, "'", `'\''`) + "'" }

// InstallGit adds a pre-commit and a pre-push hook that run the program, and returns the files that it wrote. Existing
// hooks keep running. Where husky, lefthook or pre-commit writes git's hooks, ours go where it does not overwrite them.
func InstallGit(ctx context.Context, repo *capture.Repo, program string) (files []string, err error) {
	dir, err := folder(ctx, repo)
	if err != nil {
		return nil, err
	}
	if !within(repo.Root, dir) && !within(repo.CommonDir, dir) {
		return nil, hint.With(fmt.Errorf("core.hooksPath is %s, which other repositories may share", dir),
			"add lensreview check --staged to its pre-commit, and lensreview hook pre-push to its pre-push")
	}
	in := installer{repo: repo, program: filepath.ToSlash(program)}
	if err := in.inLefthook(); err != nil {
		return nil, err
	}
	husky := huskyFolder(repo, dir)
	for _, h := range ourHooks {
		if husky != "" {
			err = in.inHusky(husky, h)
		}
		if err == nil && (husky == "" || !within(husky, dir)) {
			err = in.inGitFolder(dir, h)
		}
		if err != nil {
			return in.written, fmt.Errorf("cannot install the %s hook: %w", h.name, err)
		}
	}
	if in.committed {
		_, err = repo.Git(ctx, nil, "config", "--local", programKey, in.program)
	}
	return in.written, err
}

// folder returns where git looks for hooks.
func folder(ctx context.Context, repo *capture.Repo) (string, error) {
	return repo.Git(ctx, nil, "rev-parse", "--path-format=absolute", "--git-path", "hooks")
}

// installer holds the state of one installation.
type installer struct {
	repo    *capture.Repo
	program string
	written []string
	// committed is set once a file of the working tree has our lines, and lefthook once its settings have.
	committed, lefthook bool
}

// inGitFolder installs a hook in the folder where git looks for it.
func (in *installer) inGitFolder(dir string, h hook) error {
	file := filepath.Join(dir, h.name)
	data, _ := os.ReadFile(file) // install deals with one that cannot be read
	switch script := string(data); {
	case in.lefthook && strings.Contains(script, lefthookMark):
		return removeBlock(file, script)
	case strings.Contains(script, preCommitMark):
		if err := removeBlock(file, script); err != nil {
			return err
		}
		file += preCommitSuffix
	}
	lines := h.lines(quoted(in.program))
	if !within(in.repo.CommonDir, dir) {
		lines, in.committed = h.committedLines(), true
	}
	if err := install(file, blockStart+lines+blockEnd); err != nil {
		return err
	}
	in.written = append(in.written, file)
	return nil
}

// replaceBlock returns a script with other text in place of our block, if it has one.
func replaceBlock(script, block string) (replaced string, ok bool) {
	before, rest, opens := strings.Cut(script, blockStart)
	_, after, closes := strings.Cut(rest, blockEnd)
	return before + block + after, opens && closes
}

// removeBlock takes an earlier installation out of a manager's script, so that nothing runs twice.
func removeBlock(file, script string) error {
	if without, ok := replaceBlock(script, ""); ok {
		return writeScript(file, without)
	}
	return nil
}

func within(dir, name string) bool {
	rel, err := filepath.Rel(dir, name)
	return err == nil && filepath.IsLocal(rel)
}

// install puts a block at the top of an existing shell script, so that the script keeps the name which hook managers
// look for. Any other kind of hook is moved aside, and is called after the block.
func install(file, block string) error {
	const shebang = "#!/bin/sh\n"
	info, err := os.Lstat(file)
	if errors.Is(err, fs.ErrNotExist) {
		return writeScript(file, shebang+block)
	}
	if err != nil {
		return err
	}
	data, _ := os.ReadFile(file) // one that cannot be read is moved aside
	script := string(data)
	if replaced, ok := replaceBlock(script, block); ok {
		return writeScript(file, replaced)
	}
	shell := regexp.MustCompile(`^#!.*[/ ](ba|da|k|z)?sh( [^\r\n]*)?\n`).FindString(script)
	if shell != "" && info.Mode().IsRegular() && info.Mode()&0o100 != 0 {
		return writeScript(file, shell+block+script[len(shell):])
	}
	if _, err := os.Lstat(file + keptSuffix); err == nil {
		return hint.With(fmt.Errorf("%s is in the way", file+keptSuffix), "remove it, or merge it into "+file)
	}
	if err := os.Rename(file, file+keptSuffix); err != nil {
		return err
	}
	// The name is spelled out, since a manager that comes later may rename this script.
	kept := `"$(dirname "$0")/` + filepath.Base(file) + keptSuffix + `"`
	return writeScript(file, shebang+block+fmt.Sprintf("[ ! -x %[1]s ] || exec %[1]s \"$@\"\n", kept))
}

func writeScript(file, text string) error {
	if err := store.WriteFile(file, []byte(text)); err != nil {
		return err
	}
	return os.Chmod(file, 0o755)
}
