// Package testbed runs a snapshot's code in the sandbox, with the packages that the working tree has installed.
//
// Each run has a fresh copy of the snapshot, without its credentials files, so no run sees what another wrote. Only
// the build cache lasts, until the bed is closed. The working tree is never written to.
package testbed

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/lensreview/lensreview/internal/base/classify"
	"github.com/lensreview/lensreview/internal/git/capture"
	"github.com/lensreview/lensreview/internal/sys/proc"
	"github.com/lensreview/lensreview/internal/sys/sandbox"
	"github.com/lensreview/lensreview/internal/sys/toolchain"
	"github.com/lensreview/lensreview/internal/workspace"
)

// Bed is the place where the code of one change runs. It is safe for concurrent use, and runs one job at a time.
type Bed struct {
	box      *sandbox.Sandbox
	repo     *capture.Repo
	snapshot *workspace.Snapshot
	// dir holds the build cache, and the folders of the run that is under way.
	dir string
	additions

	mu         sync.Mutex
	base       *capture.Change
	toolchains map[projectKey]toolchain.Toolchain
}

type projectKey struct {
	language toolchain.Language
	dir      string
}

// ErrPiped is the error for a change that is known only by its diff.
var ErrPiped = errors.New("a piped diff has no files to run")

// Open returns the bed for a snapshot. It fails if there is no working sandbox.
func Open(ctx context.Context, w *workspace.Workspace, s *workspace.Snapshot) (*Bed, error) {
	if w.Root() == "" || s.Target.Piped {
		return nil, ErrPiped
	}
	box, err := sandbox.Find(ctx)
	if err != nil {
		return nil, err
	}
	dir, err := proc.TempDir(nil)
	if err != nil {
		return nil, err
	}
	return &Bed{
		box: box, repo: w.Repo, snapshot: s, dir: dir, additions: additionsTo(w.Root(), s.Paths()),
		toolchains: map[projectKey]toolchain.Toolchain{},
	}, nil
}

// Close removes all that the runs have left.
func (b *Bed) Close() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	return sandbox.Remove(b.dir)
}

// File is a text to write into a copy, by its path from the root.
type File struct{ Path, Text string }

// Job is one run.
type Job struct {
	// AtBase takes the files as they were before the change.
	AtBase bool
	// Files are written over the copy, in order.
	Files []File
	// Dir is the folder to run in, from the root. The Languages are those whose toolchains are needed there.
	Dir       string
	Languages []toolchain.Language
	// Readable holds further programs that the job needs.
	Readable []string
	Args     []string
	// Reports is a glob, from the root, for the files to read after the run. None of them is there before it.
	Reports string
	Limits  sandbox.Limits
}

// Result is how a job ended.
type Result struct {
	proc.Result
	Reports [][]byte
	// Root is the path by which the job knew its copy.
	Root string
}

// ErrNoBase is the error of a job at a base that lacks the job's folder.
var ErrNoBase = errors.New("the base does not have this project")

// Run runs a job. Its errors are as for [sandbox.Sandbox.Run].
func (b *Bed) Run(ctx context.Context, job Job) (r Result, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	copied, cache := filepath.Join(b.dir, "copy"), filepath.Join(b.dir, "cache")
	if err := cmp.Or(sandbox.Remove(copied), os.Mkdir(copied, 0o700), os.MkdirAll(cache, 0o700)); err != nil {
		return r, err
	}
	root, err := os.OpenRoot(copied) // whatever links the change or the job has made, it keeps us inside the copy
	if err != nil {
		return r, err
	}
	defer root.Close()
	if err := b.fill(ctx, root, job); err != nil {
		return r, err
	}
	borrowed, err := b.borrow(root, b.repo.Root)
	if err != nil {
		return r, err
	}
	r.Root = b.box.Seen(copied, b.repo.Root)
	c := sandbox.Command{
		Args: job.Args, Copy: copied, Original: b.repo.Root, Dir: job.Dir, Borrowed: borrowed,
		Writable: []string{cache}, Readable: slices.Concat(job.Readable, b.linked), Limits: job.Limits,
		Hidden: []string{b.repo.GitDir, b.repo.CommonDir},
	}
	if err := b.equip(ctx, &c, job, r.Root); err != nil {
		return r, err
	}
	r.Result, err = b.box.Run(ctx, c)
	r.Reports = readReports(root, job.Reports)
	return r, err
}

// fill writes a job's files into an empty folder.
func (b *Bed) fill(ctx context.Context, root *os.Root, job Job) (err error) {
	change := b.snapshot.Raw()
	if job.AtBase {
		if change, err = b.baseChange(ctx); err != nil {
			return err
		}
	}
	if err := change.CopyTo(ctx, root.Name()); err != nil {
		return err
	}
	paths, _ := change.Paths() // CopyTo has listed them
	for _, name := range paths {
		if classify.IsCredentials(name) {
			err = cmp.Or(err, root.RemoveAll(name))
		}
	}
	if _, missing := root.Stat(job.Dir); missing != nil && job.AtBase {
		return ErrNoBase
	}
	err = cmp.Or(err, b.addGenerated(root, b.repo.Root))
	for _, f := range job.Files {
		err = cmp.Or(err, root.MkdirAll(path.Dir(f.Path), 0o777), root.WriteFile(f.Path, []byte(f.Text), 0o666))
	}
	for _, name := range matching(root, job.Reports) {
		err = cmp.Or(err, root.RemoveAll(name))
	}
	return err
}

func (b *Bed) baseChange(ctx context.Context) (_ *capture.Change, err error) {
	switch base := b.snapshot.BaseSHA; {
	case base == b.repo.EmptyTree():
		return nil, ErrNoBase
	case b.base == nil:
		b.base, err = b.repo.Capture(ctx, capture.Request{Base: base, Head: base})
	}
	return b.base, err
}

// equip gives a command its toolchains and its environment. seen is the path by which it knows the copy.
func (b *Bed) equip(ctx context.Context, c *sandbox.Command, job Job, seen string) error {
	var programs []string
	// The project's own folders come first, so that Python does not import an installed version of it.
	imports := []string{filepath.Join(seen, job.Dir, "src"), filepath.Join(seen, job.Dir)}
	for _, language := range job.Languages {
		t, err := b.toolchain(ctx, language, job.Dir)
		if err != nil && len(job.Languages) == 1 {
			return err
		}
		programs, imports = append(programs, t.Path...), append(imports, t.Imports...)
		c.Readable, c.Env = append(c.Readable, t.Readable...), append(c.Env, t.Env...)
	}
	for _, program := range job.Readable {
		programs = append(programs, filepath.Dir(program))
	}
	c.Env = append(c.Env, "LANG=C.UTF-8", "NO_COLOR=1", "CI=true", "PYTHONPATH="+strings.Join(imports, ":"),
		"PATH="+strings.Join(append(programs, "/usr/local/bin", "/usr/bin", "/bin"), ":"))
	return nil
}

func (b *Bed) toolchain(ctx context.Context, l toolchain.Language, dir string) (toolchain.Toolchain, error) {
	if t, ok := b.toolchains[projectKey{l, dir}]; ok {
		return t, nil
	}
	t, err := toolchain.Find(ctx, l, toolchain.Project{
		Root: b.repo.Root, Dir: dir, Installed: b.installed, Cache: filepath.Join(b.dir, "cache"),
	})
	if err != nil {
		return toolchain.Toolchain{}, err
	}
	b.toolchains[projectKey{l, dir}] = t
	return t, nil
}
