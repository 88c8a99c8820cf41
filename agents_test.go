package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lensreview/lensreview/internal/events"
	"github.com/lensreview/lensreview/internal/gittest"
	"github.com/lensreview/lensreview/internal/store"
)

// editor holds what the event stream has told it.
type editor struct {
	t       *testing.T
	lines   *bufio.Scanner
	seq     int
	files   map[string][]events.Diagnostic
	touched []string
}

// await reads events until the diagnostics are as wanted, each written as path:line.
func (e *editor) await(want string) {
	e.t.Helper()
	for e.shown() != want {
		if !e.lines.Scan() {
			e.t.Fatalf("the stream ended with %q, want %q", e.shown(), want)
		}
		var event struct {
			V, Seq int
			Files  []events.File
			Paths  []string
		}
		if err := json.Unmarshal(e.lines.Bytes(), &event); err != nil || event.V != 1 || event.Seq <= e.seq {
			e.t.Fatalf("%v in %s", err, e.lines.Text())
		}
		e.seq, e.touched = event.Seq, append(e.touched, event.Paths...)
		for _, f := range event.Files {
			e.files[f.Path] = f.Diagnostics
		}
	}
}

func (e *editor) shown() string {
	var places []string
	for _, path := range slices.Sorted(maps.Keys(e.files)) {
		for _, d := range e.files[path] {
			places = append(places, fmt.Sprintf("%s:%d", path, d.Line))
		}
	}
	return strings.Join(places, " ")
}

func TestAnEditorFollowsTheEventStream(t *testing.T) {
	const tidy, untidy = "package shop\n", "package shop\n\nvar x = 1 //nolint:unused\n"
	repo := gittest.New(t)
	repo.Write("a.go", tidy)
	repo.Commit("Start")
	repo.Write("a.go", untidy)
	watch := program(repo, "watch", "--events", "-")
	out, err := watch.StdoutPipe()
	if err != nil || watch.Start() != nil {
		t.Fatal("watch did not start: ", err)
	}
	defer time.AfterFunc(time.Minute, func() { _ = watch.Process.Kill() }).Stop()
	e := &editor{t: t, lines: bufio.NewScanner(out), files: map[string][]events.Diagnostic{}}

	e.await("a.go:3")
	repo.Write("new/b.go", "// Shop.\n"+untidy)
	e.await("a.go:3 new/b.go:4")
	repo.Write("a.go", tidy)
	e.await("new/b.go:4")
	repo.Remove("new")
	e.await("")

	repo.Write("c.go", "package shop\n\nvar  y=2\n")
	repo.Write("a.go", untidy)
	e.await("a.go:3")
	if err := store.InRepository(repo.Path(".git"), repo.Path(".git")).Touched(store.Touch{Reason: "format", Paths: []string{"c.go"}}); err != nil {
		t.Fatal(err)
	}
	if out, err := program(repo, "triage", "dismiss", e.files["a.go"][0].ID).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	if e.await(""); !slices.Equal(e.touched, []string{"c.go"}) {
		t.Errorf("files touched: %v", e.touched)
	}
	if err := watch.Process.Signal(os.Interrupt); err == nil && watch.Wait() != nil {
		t.Error("watch did not end well on an interrupt")
	}
}

// BenchmarkHookBeforeAnEdit runs the guard, on a file of 3,000 lines that has been read, turn about with --version.
func BenchmarkHookBeforeAnEdit(b *testing.B) {
	repo := gittest.New(b)
	var text strings.Builder
	for n := range 3000 {
		fmt.Fprintf(&text, "var value%d = compute(%[1]d)\n", n)
	}
	repo.Write("a.go", text.String())
	repo.Commit("Start")
	run := func(event string, args ...string) time.Duration {
		cmd := program(repo, args...)
		cmd.Stdin = strings.NewReader(event)
		started := time.Now()
		if out, err := cmd.CombinedOutput(); err != nil || event != "" && len(out) > 0 {
			b.Fatalf("%v: %s", err, out)
		}
		return time.Since(started)
	}
	run(fmt.Sprintf(`{"hook_event_name":"PostToolUse","tool_name":"Read","tool_input":{"file_path":"a.go"},"tool_response":{"file":{"startLine":1,"content":%q}}}`, text.String()), "hook", "claude")
	var hook, version time.Duration
	for b.Loop() {
		hook += run(`{"hook_event_name":"PreToolUse","tool_name":"Edit","tool_input":{"file_path":"a.go","old_string":"compute(2999)"}}`, "hook", "claude")
		version += run("", "--version")
	}
	b.ReportMetric(float64(hook)/float64(version), "x-version")
}
