// Package sandbox runs code that nobody has vouched for, with bwrap on Linux and sandbox-exec on macOS.
//
// The code has no network but its own loopback, and only the environment that it is given. It sees the system's
// programs and the paths that its [Command] names, and nothing of the home folder besides. Its time, memory, processes
// and output are limited. Where there is no working sandbox nothing is run.
package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/lensreview/lensreview/internal/base/hint"
	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/sys/proc"
)

// Errors that callers tell apart with [errors.Is]. All but the first say that a limit has stopped the code.
var (
	ErrUnavailable = errors.New("there is no working sandbox")
	ErrTime        = errors.New("it ran out of time")
	ErrMemory      = errors.New("it used too much memory")
	ErrProcesses   = errors.New("it started too many processes")
	ErrOutput      = proc.ErrTooMuchOutput
)

// Limits bound one run. A limit that is zero has its default.
type Limits struct {
	// Time is 5 minutes by default.
	Time time.Duration
	// Memory is in bytes, for all the processes together: 4 GB. Output is in bytes, for each stream: 8 MB.
	Memory            int64
	Processes, Output int
}

func (l Limits) withDefaults() Limits {
	return Limits{
		Time: cmp.Or(l.Time, 5*time.Minute), Memory: cmp.Or(l.Memory, 4<<30), Processes: cmp.Or(l.Processes, 256),
		Output: cmp.Or(l.Output, 8<<20),
	}
}

// Command is a program to run, and all that it may see. Every path is absolute.
type Command struct {
	// Args starts with the program, which is looked for on the PATH of Env.
	Args []string
	// Env is the whole environment, but for HOME and TMPDIR, which are empty folders.
	Env []string
	// Copy is a folder that the code may write to, and that stands for the folder Original. The code finds it at
	// [Sandbox.Seen], and starts in its subfolder Dir, which is relative.
	Copy, Original, Dir string
	// Borrowed names folders of Original, relative to it, that are put into the copy, read-only.
	Borrowed []string
	// Writable holds the other folders that the code may write to, and Readable the paths that it may read. A
	// readable path that is missing, or that holds the home folder or Original, is left out.
	Writable, Readable []string
	// Hidden holds folders that stay unseen although they are among the system's.
	Hidden []string
	Limits Limits
}

// Sandbox is one that has been seen to work.
type Sandbox struct {
	program string
	// options is bwrap's help, which names the options that this version has.
	options string
}

const remedy = "install bubblewrap, as with apt install bubblewrap or dnf install bubblewrap"

// Find returns this system's sandbox, after a trial run. Its error is an [ErrUnavailable] that says what to install.
func Find(ctx context.Context) (*Sandbox, error) {
	s := &Sandbox{program: "/usr/bin/sandbox-exec"}
	advice := "sandbox-exec comes with macOS, and does not work inside another sandbox"
	switch runtime.GOOS {
	case "darwin":
	case "linux":
		var err error
		if s.program, err = proc.Find("bwrap"); err != nil {
			return nil, hint.With(fmt.Errorf("%w: %w", ErrUnavailable, err), remedy)
		}
		help, _ := proc.Run(ctx, proc.Command{Path: s.program, Args: []string{"--help"}}) // the trial shows any fault
		s.options = string(help.Stdout)
		advice = remedy + ", and let it use user namespaces, which containers and AppArmor may forbid"
	default:
		return nil, hint.With(fmt.Errorf("%w on %s", ErrUnavailable, runtime.GOOS),
			"use Linux with bubblewrap, as in WSL 2, or macOS")
	}
	if err := s.try(ctx); err != nil {
		return nil, cmp.Or(ctx.Err(), hint.With(fmt.Errorf("%w: %w", ErrUnavailable, err), advice))
	}
	return s, nil
}

func (s *Sandbox) try(ctx context.Context) error {
	dir, err := proc.TempDir(nil)
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	result, err := s.Run(ctx, Command{Args: []string{"/bin/sh", "-c", "echo works"}, Copy: dir, Original: dir})
	if err == nil && string(result.Stdout) != "works\n" {
		return fmt.Errorf("%s: %s", filepath.Base(s.program), result.ExitMessage())
	}
	return err
}

// Seen returns the path at which the code finds a copy. On Linux that is the original's, so that whatever was installed
// with a path into the original now leads into the copy.
func (s *Sandbox) Seen(copied, original string) string {
	if runtime.GOOS == "linux" {
		return original
	}
	return copied
}

// Run runs a command and waits until all of its processes have ended. A non-zero exit code is not an error. The result
// always holds what was printed.
func (s *Sandbox) Run(ctx context.Context, c Command) (proc.Result, error) {
	c.Limits = c.Limits.withDefaults()
	if home, err := os.UserHomeDir(); err == nil && filepath.Dir(home) != home {
		c.Hidden = append(slices.Clip(c.Hidden), RealPath(home))
	}
	c.Readable = lists.Filter(lists.SortedSet(c.Readable), c.mayRead)
	args, done, err := s.arguments(&c)
	if err != nil {
		return proc.Result{Exit: -1}, err
	}
	defer done()

	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	timer := time.AfterFunc(c.Limits.Time, func() { stop(fmt.Errorf("%w, after %s", ErrTime, c.Limits.Time)) })
	defer timer.Stop()
	result, err := proc.Run(ctx, proc.Command{
		Path: s.program, Args: slices.Concat(args, limited(c.Limits), c.Args), Env: c.Env, MaxOutput: c.Limits.Output,
		Dir: filepath.Join(c.Copy, c.Dir), Started: func(pid int) { go watch(ctx, pid, c.Limits, stop) },
	})
	if err != nil {
		err = cmp.Or(context.Cause(ctx), err)
	}
	return result, err
}

// arguments returns those of the sandbox's program, and a function to call after the run. It completes c.Env.
func (s *Sandbox) arguments(c *Command) (args []string, done func(), err error) {
	if runtime.GOOS == "linux" {
		c.Env = append(slices.Clip(c.Env), "HOME="+privateHome, "TMPDIR=/tmp")
		return s.bwrapArguments(c), func() {}, makeMountPoints(c)
	}
	private, err := proc.TempDir(nil)
	if err != nil {
		return nil, nil, err
	}
	c.Env = append(slices.Clip(c.Env), "HOME="+private, "TMPDIR="+private)
	c.Writable = append(slices.Clip(c.Writable), private)
	if err := linkBorrowed(c); err != nil {
		return nil, nil, errors.Join(err, Remove(private))
	}
	return seatbeltArguments(c), func() { _ = Remove(private) }, nil
}

// mayRead reports whether a path exists, and opens neither the original nor a hidden folder.
func (c *Command) mayRead(path string) bool {
	if _, err := os.Stat(path); err != nil || !filepath.IsAbs(path) || Holds(c.Original, path) {
		return false
	}
	return !slices.ContainsFunc(append([]string{c.Original}, c.Hidden...), func(dir string) bool {
		return Holds(RealPath(path), dir)
	})
}

// Holds reports whether path is dir, or is inside it.
func Holds(dir, path string) bool {
	const separator = string(filepath.Separator)
	return strings.HasPrefix(path+separator, strings.TrimSuffix(dir, separator)+separator)
}

// RealPath returns a path with its links followed, or as it is if it does not exist.
func RealPath(path string) string {
	resolved, _ := filepath.EvalSymlinks(path)
	return cmp.Or(resolved, path)
}

// Remove removes a folder in which the code could write, whatever modes it has left there.
func Remove(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(name string, entry os.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(name, 0o700) // if it fails, so does the removal
		}
		return nil
	})
	return os.RemoveAll(dir)
}
