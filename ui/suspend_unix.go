//go:build unix

package ui

import "golang.org/x/sys/unix"

// underJobControl reports whether a shell could take the terminal back. With
// none, the system ignores a request to stop, and Bubble Tea would wait for ever to be resumed.
func underJobControl() bool {
	session, _ := unix.Getsid(0)
	group, _ := unix.Getpgid(0)
	return session != group
}
