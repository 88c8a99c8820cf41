package capture

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"

	"github.com/lensreview/lensreview/internal/git/gitrepo"
)

// CopyTo writes the files, as they are after the change, into an empty folder.
// Files over the size limit are left out.
func (c *Change) CopyTo(ctx context.Context, dir string) error {
	entries, err := c.Entries()
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(dir) // os.Root keeps every write inside dir, whatever the paths and links
	if err != nil {
		return err
	}
	defer root.Close()
	for _, e := range entries {
		if err := errors.Join(ctx.Err(), c.copyEntry(root, e)); err != nil {
			return fmt.Errorf("cannot copy %q: %w", e.Path, err)
		}
	}
	return nil
}

func (c *Change) copyEntry(root *os.Root, e Entry) error {
	data, err := c.snapshot.bytes(e)
	if errors.Is(err, gitrepo.ErrTooLarge) {
		return nil
	} else if err != nil {
		return err
	}
	if err := root.MkdirAll(path.Dir(e.Path), 0o777); err != nil {
		return err
	}
	switch e.Mode {
	case gitrepo.ModeSymlink:
		return root.Symlink(string(data), e.Path)
	case gitrepo.ModeExecutable:
		return root.WriteFile(e.Path, data, 0o777)
	}
	return root.WriteFile(e.Path, data, 0o666)
}

// bytes returns a file's content. Git has no blob for uncommitted work, so that comes from the capture, and from the
// working tree where the capture has not kept the very bytes.
func (s *snapshot) bytes(e Entry) ([]byte, error) {
	containing, _ := s.mounts.containing(e.Path)
	data, err := containing.repo.Bytes(e.Path, e.Blob)
	d := findDelta(s.deltas, e.Path)
	if err == nil || errors.Is(err, gitrepo.ErrTooLarge) || d == nil {
		return data, err
	}
	switch c := d.Content; {
	case c != nil && c.TooLarge:
		return nil, gitrepo.ErrTooLarge
	case c != nil && !c.Binary && !c.Decoded:
		return []byte(c.Text), nil
	}
	root, err := os.OpenRoot(s.repo.Root)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	if e.Mode == gitrepo.ModeSymlink {
		target, err := root.Readlink(e.Path)
		return []byte(target), err
	}
	return root.ReadFile(e.Path)
}

// Untracked returns the blob id of each file that is neither in the index nor ignored, by its path.
func (r *Repo) Untracked(ctx context.Context, base string) (map[string]string, error) {
	work, err := r.work(ctx, base, "", gitrepo.Scan{IDsOnly: true, Selects: func(string) bool { return true }})
	if err != nil {
		return nil, err
	}
	blobs := map[string]string{}
	for _, d := range work.all() {
		if isNewUntracked(d) {
			blobs[d.Path] = d.New.Blob
		}
	}
	return blobs, nil
}

func isNewUntracked(d gitrepo.Delta) bool { return d.Untracked && d.Old.Mode == "" && d.New.HasBlob() }
