package model

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// program is an agent program, run once for each exchange in an empty folder of its own.
type program struct {
	provider Provider
	environ  []string
}

// DefaultModel leaves the choice of model to an agent program.
const DefaultModel = "default"

func (p *program) destination() string { return "the program " + p.provider.Program }

func (p *program) models(context.Context) ([]string, error) {
	_, err := p.find()
	return append([]string{DefaultModel}, p.provider.agent.models...), err
}

// find looks on the PATH of the environment that was passed in, and never in the repository by a relative entry.
func (p *program) find() (string, error) {
	for _, dir := range filepath.SplitList(cmp.Or(getenv(p.environ, "PATH"), getenv(p.environ, "Path"))) {
		if !filepath.IsAbs(dir) {
			continue
		}
		if path, err := exec.LookPath(filepath.Join(dir, p.provider.Program)); err == nil {
			return path, nil
		}
	}
	return "", &FatalError{fmt.Errorf("%s is not on PATH", p.provider.Program), "install " + p.provider.Title + ", or choose another provider"}
}

func (p *program) send(ctx context.Context, c *conversation, d dialect) (turn, error) {
	dir, err := os.MkdirTemp("", "lensreview-agent-")
	if err != nil {
		return turn{}, err
	}
	defer os.RemoveAll(dir)
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	cmd, err := p.command(ctx, dir, c, d)
	if err != nil {
		return turn{}, err
	}
	stdout, stderr := &boundedOutput{stop: stop}, &boundedOutput{stop: stop}
	cmd.Stdout, cmd.Stderr = stdout, stderr
	if err = runAsGroup(cmd); errors.Is(err, exec.ErrWaitDelay) {
		err = nil // it answered, but left a child holding its output
	}
	out := p.provider.agent.read(stdout.data.Bytes())
	if out.content == "" {
		saved, _ := os.ReadFile(filepath.Join(dir, answerFile))
		_, _ = stdout.Write(saved)
		out.content = string(saved)
	}
	t := turn{content: out.content, usage: out.usage}
	t.usage.Requests = 1
	switch {
	case stdout.full || stderr.full:
		return t, errAnswerTooLong
	case err != nil && out.failure == "":
		out.failure = fmt.Sprintf("%v: %s", err, cmp.Or(lastPart(stderr.data.String()), lastPart(stdout.data.String())))
	case out.failure == "":
		return t, nil
	}
	return t, p.classify(out)
}

func (p *program) command(ctx context.Context, dir string, c *conversation, d dialect) (*exec.Cmd, error) {
	path, err := p.find()
	if err != nil {
		return nil, err
	}
	agent, empty := p.provider.agent, filepath.Join(dir, "empty")
	err = os.Mkdir(empty, 0o700)
	args := agent.arguments(c.schema(d), func(name, text string) string {
		file := filepath.Join(dir, name)
		err = errors.Join(err, os.WriteFile(file, []byte(text), 0o600))
		return file
	})
	if c.Model != "" && c.Model != DefaultModel {
		args = append(args, agent.modelFlag, c.Model)
	}
	cmd := exec.CommandContext(ctx, path, append(args, agent.last...)...)
	// In a git hook, git's variables would lead the program back to the repository.
	cmd.Env = slices.DeleteFunc(slices.Clone(p.environ), func(entry string) bool {
		return strings.HasPrefix(entry, "GIT_") || strings.HasPrefix(entry, "LENSREVIEW_API_KEY=")
	})
	cmd.Env = append(cmd.Env, "PWD="+empty)
	cmd.Dir, cmd.Stdin, cmd.WaitDelay = empty, strings.NewReader(withoutMentions(c.transcript(d))), time.Second
	return cmd, err
}

// withoutMentions parts an @ from a path that leads out of the program's folder.
// Agent programs attach a file that a prompt mentions so, with no tool involved.
func withoutMentions(prompt string) string {
	return regexp.MustCompile(`(^|\s)@([/~"\\]|[A-Za-z]:|\S*\.\.[/\\])`).ReplaceAllString(prompt, "$1@ $2")
}

func (p *program) classify(out agentOutput) error {
	name := p.provider.Program
	if containsAny(strings.ToLower(out.failure), "unknown option", "unexpected argument", "unknown argument") {
		return &FatalError{fmt.Errorf("%s lacks a flag that keeps its tools off: %q", name, excerpt(out.failure)), "update " + p.provider.Title}
	}
	err := complaint{
		from: name, status: cmp.Or(out.status, http.StatusOK), body: out.failure,
		keyRemedy: "run " + name + " and log in", contextRemedy: "choose a model with a larger context",
	}.classify()
	var refused *refusal
	if errors.As(err, &refused) {
		return refused.error // a program has no parameters to drop
	}
	return err
}

// lastPart returns the end of a program's output, where the reason for a failure is.
func lastPart(output string) string {
	lines := strings.Split(strings.TrimSpace(output), "\n")
	return strings.Join(lines[max(0, len(lines)-5):], "\n")
}

// boundedOutput collects a program's output, and stops the program at the limit.
type boundedOutput struct {
	data bytes.Buffer
	full bool
	stop func()
}

func (b *boundedOutput) Write(p []byte) (int, error) {
	if b.data.Len()+len(p) > maxAnswerBytes {
		b.full = true
		b.stop()
		return 0, errAnswerTooLong
	}
	return b.data.Write(p)
}
