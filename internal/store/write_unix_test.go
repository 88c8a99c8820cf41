//go:build unix

package store

import (
	"io"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestAReplacedFileKeepsItsPermissions(t *testing.T) {
	name := filepath.Join(t.TempDir(), "settings.json")
	must(t, os.WriteFile(name, nil, 0o600))
	must(t, WriteFile(name, []byte("new")))
	if info, err := os.Stat(name); err != nil || info.Mode().Perm() != 0o600 || info.Size() != 3 {
		t.Errorf("Stat = %v, %v", info, err)
	}
}

func TestANamedPipeIsWrittenToAndNotReplaced(t *testing.T) {
	name := filepath.Join(t.TempDir(), "pipe")
	must(t, syscall.Mkfifo(name, 0o600))
	reader, err := os.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	must(t, err)
	defer reader.Close()
	must(t, newStore(t).WriteNamed(name, []byte("record")))
	if got, err := io.ReadAll(reader); err != nil || string(got) != "record" {
		t.Errorf("read %q, %v", got, err)
	}
}

func TestOnlyASymlinkThatTheUserNamedIsWrittenThrough(t *testing.T) {
	s, dir := newStore(t), t.TempDir()
	target, link := filepath.Join(dir, "target"), filepath.Join(dir, "link")
	must(t, os.Symlink(target, link))
	must(t, s.WriteNamed(link, []byte("named")))
	must(t, s.WriteOutside(link, []byte("not named")))
	if got, err := os.ReadFile(target); err != nil || string(got) != "named" {
		t.Errorf("the target holds %q, %v", got, err)
	}
}
