// Package store keeps records, decisions and cached answers on disk.
//
// Every file is replaced atomically, so a process killed at any moment leaves
// whole files, and changes are made under a lock that other processes respect.
package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2/maybe"

	"github.com/lensreview/lensreview/internal/hint"
)

// Store is the state of one worktree. Nothing is created until something is written.
type Store struct {
	// dir belongs to the worktree, and shared to all the worktrees of its repository.
	dir, shared string
}

// InRepository returns the store under a worktree's git folder and its repository's common one.
func InRepository(gitDir, commonDir string) *Store {
	return &Store{dir: filepath.Join(gitDir, "lensreview"), shared: filepath.Join(commonDir, "lensreview")}
}

// InCache returns the store for reviews made outside any repository.
func InCache() (*Store, error) {
	dir, err := os.UserCacheDir()
	if err != nil {
		return nil, hint.With(fmt.Errorf("there is no folder to keep the record in: %w", err), "set HOME or XDG_CACHE_HOME")
	}
	return InRepository(dir, dir), nil
}

// Dir returns the worktree's folder.
func (s *Store) Dir() string { return s.dir }

// locked runs change while holding a lock that other processes respect.
func locked(dir, name string, change func() error) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return cannotWrite(err)
	}
	lock := flock.New(filepath.Join(dir, name))
	if err := lock.Lock(); err != nil {
		return cannotWrite(err)
	}
	defer lock.Close()
	return change()
}

// WriteFile replaces a file atomically, and makes its folder.
func WriteFile(name string, data []byte) error { return writeFile(name, data, 0o666) }

// WritePrivateFile is [WriteFile] for a file that, if it is new, only its owner may read.
func WritePrivateFile(name string, data []byte) error { return writeFile(name, data, 0o600) }

func writeFile(name string, data []byte, mode os.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return cannotWrite(err)
	}
	return cannotWrite(maybe.WriteFile(name, data, mode))
}

// writeScratch is WriteFile without the wait for the disk, for files that can be made again.
func writeScratch(name string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	f, err := os.CreateTemp(filepath.Dir(name), ".new-*")
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	_, err = f.Write(data)
	if err := errors.Join(err, f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), name)
}

func cannotWrite(err error) error {
	if err == nil {
		return nil
	}
	return hint.With(fmt.Errorf("cannot save: %w", err), "check that the folder can be written to and that the disk has room")
}

// SavePatch keeps a change's patch, and returns its file's name.
func (s *Store) SavePatch(fingerprint string, patch []byte) (string, error) {
	name := filepath.Join(s.dir, "patches", fingerprint+".patch")
	return name, cannotWrite(writeScratch(name, patch))
}
