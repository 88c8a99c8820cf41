// Package proc runs outside programs. A program and all of its children are killed when its context ends, when the
// program itself exits, and when this process is killed.
package proc

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Errors that callers tell apart with [errors.Is].
var (
	ErrNotFound      = errors.New("not on PATH")
	ErrTooMuchOutput = errors.New("it printed more than can be read")
)

const (
	maxOutput = 64 << 20
	// lingering is how long [Stream] goes on reading after a program has ended.
	lingering = 5 * time.Second
)

// Command is a program to run.
type Command struct {
	// Path comes from [Find].
	Path string
	Args []string
	Dir  string
	// Env is the environment, or nil for ours. Git's variables and our own key are always left out.
	Env   []string
	Stdin io.Reader
	// MaxOutput bounds each of stdout and stderr, in bytes. The default is 64 MB.
	MaxOutput int
	// Started, unless it is nil, is told the program's process id.
	Started func(pid int)
}

// Result is how a program ended.
type Result struct {
	Stdout, Stderr []byte
	// Exit is its exit code, or -1 if a signal ended it.
	Exit int
}

// ExitMessage returns the exit code and the end of what the program printed, where the reason for a failure is.
func (r Result) ExitMessage() string {
	output := cmp.Or(lastLines(r.Stderr), lastLines(r.Stdout))
	return strings.TrimSuffix(fmt.Sprintf("exit status %d: %s", r.Exit, output), ": ")
}

func lastLines(output []byte) string {
	lines := strings.Split(strings.TrimSpace(string(output[max(0, len(output)-2000):])), "\n")
	return strings.Join(lines[max(0, len(lines)-5):], "\n")
}

// Find looks for a program in some folders and then on our PATH.
func Find(name string, first ...string) (string, error) {
	return FindIn(name, slices.Concat(first, filepath.SplitList(os.Getenv("PATH"))))
}

// FindIn looks for a program in some folders. It skips relative folders, which would point into the repository.
func FindIn(name string, dirs []string) (string, error) {
	if filepath.IsAbs(name) {
		dirs = []string{filepath.Dir(name)}
		name = filepath.Base(name)
	}
	for _, dir := range dirs {
		if !filepath.IsAbs(dir) {
			continue
		}
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("%s is %w", name, ErrNotFound)
}

// Run runs a program and waits for it. A non-zero exit code is not an error. An error means that the program could not
// start, that it printed too much, or that ctx ended, and in that case it is the error of ctx. The result always holds
// what was printed.
func Run(ctx context.Context, c Command) (Result, error) {
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	limit := cmp.Or(c.MaxOutput, maxOutput)
	stdout := &boundedOutput{limit: limit, stop: stop}
	stderr := &boundedOutput{limit: limit, stop: stop}
	wait, err := Start(running, c, stdout, stderr)
	if err != nil {
		return Result{Exit: -1}, err
	}
	exit := wait()
	return Result{stdout.data.Bytes(), stderr.data.Bytes(), exit}, cmp.Or(ctx.Err(), context.Cause(running))
}

// Stream is [Run] for a program whose output is read as it comes, on the caller's goroutine. If read fails, the
// program is stopped and that is the error. The result has no Stdout.
func Stream(ctx context.Context, c Command, read func(stdout io.Reader) error) (Result, error) {
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	stderr := &boundedOutput{limit: cmp.Or(c.MaxOutput, maxOutput), stop: stop}
	out, in, err := os.Pipe()
	if err != nil {
		return Result{Exit: -1}, err
	}
	defer out.Close()
	wait, err := Start(running, c, in, stderr)
	in.Close()
	if err != nil {
		return Result{Exit: -1}, err
	}
	exit := make(chan int, 1)
	go func() {
		exit <- wait()
		// A process that has left the program's group may keep the output open.
		time.AfterFunc(lingering, func() { _ = out.SetReadDeadline(time.Now()) })
	}()
	if err := read(out); err != nil {
		stop(err)
	}
	code := <-exit
	return Result{Stderr: stderr.data.Bytes(), Exit: code}, cmp.Or(ctx.Err(), context.Cause(running))
}

// Start starts a program without waiting for it. The caller must call wait, which returns the exit code.
func Start(ctx context.Context, c Command, stdout, stderr io.Writer) (wait func() int, err error) {
	cmd := exec.CommandContext(ctx, c.Path, c.Args...)
	cmd.Dir = c.Dir
	cmd.Env = c.Env
	cmd.Stdin = c.Stdin
	cmd.Stdout = stdout
	cmd.Stderr = stderr
	cmd.WaitDelay = time.Second // stop waiting if a child process keeps the output open
	// In a git hook, git's variables would lead the program back to the repository and its index.
	cmd.Env = slices.DeleteFunc(cmd.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "GIT_") || strings.HasPrefix(entry, "LENSREVIEW_API_KEY=")
	})
	end, err := startGroup(cmd)
	if err != nil {
		return nil, err
	}
	if c.Started != nil {
		c.Started(cmd.Process.Pid)
	}
	return func() int {
		defer end()
		_ = cmd.Wait() // the exit code carries the result
		return cmd.ProcessState.ExitCode()
	}, nil
}

// TempDir makes a temporary folder for a program, and writes the given texts into it, by path. It returns the folder
// with symlinks resolved, which is how programs report it. The caller removes it.
func TempDir(texts map[string]string) (string, error) {
	dir, err := os.MkdirTemp("", "lensreview-")
	if err != nil {
		return "", err
	}
	for file, text := range texts {
		name := filepath.Join(dir, file)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(text), 0o600)); err != nil {
			return "", errors.Join(err, os.RemoveAll(dir))
		}
	}
	return filepath.EvalSymlinks(dir)
}

// boundedOutput collects a program's output, and stops the program at the limit.
type boundedOutput struct {
	data  bytes.Buffer
	limit int
	stop  context.CancelCauseFunc
}

func (b *boundedOutput) Write(p []byte) (int, error) {
	if b.data.Len()+len(p) > b.limit {
		b.stop(ErrTooMuchOutput)
		return 0, ErrTooMuchOutput
	}
	return b.data.Write(p)
}
