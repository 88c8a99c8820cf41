//go:build unix

package model

import (
	"os"
	"os/exec"
	"syscall"
)

// runAsGroup runs cmd in a process group that does not outlive the call. The
// group is led by a shell that waits on a pipe from this process and then kills
// the group, so that holds even if this process is killed.
func runAsGroup(cmd *exec.Cmd) error {
	watched, held, err := os.Pipe()
	if err != nil {
		return err
	}
	defer watched.Close()
	defer held.Close()
	guard := exec.Command("/bin/sh", "-c", "read _; kill -s KILL 0")
	guard.Stdin, guard.SysProcAttr = watched, &syscall.SysProcAttr{Setpgid: true}
	if err := guard.Start(); err != nil {
		return err
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: guard.Process.Pid}
	cmd.Cancel = func() error { return syscall.Kill(-guard.Process.Pid, syscall.SIGKILL) }
	err = cmd.Run()
	_ = cmd.Cancel() // it fails only when the group has gone already
	_ = guard.Wait()
	return err
}
