//go:build linux

package capture

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/lensreview/lensreview/internal/git/gittest"
)

var fixtures = flag.String("fixtures", "", "a folder that keeps the benchmarks' repositories between runs")

// BenchmarkLocalChange times `lensreview local change` against git status plus
// git diff, as whole processes, turn about. It reports medians.
func BenchmarkLocalChange(b *testing.B) {
	binary := filepath.Join(b.TempDir(), "lensreview")
	if out, err := exec.Command("go", "build", "-o", binary, "../../..").CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	goroot, err := exec.Command("go", "env", "GOROOT").Output()
	must(b, err)
	source := strings.TrimSpace(string(goroot))
	for _, bench := range []struct {
		name  string
		build func(*testing.B, *gittest.Repo)
	}{
		// These go first: Linux counts this process's own peak in its children's.
		{"rewrite-new-lines", func(_ *testing.B, r *gittest.Repo) { rewrite(r, 1e9) }},
		{"rewrite-same-lines", func(_ *testing.B, r *gittest.Repo) { rewrite(r, 5000) }},
		{"go-tree", func(b *testing.B, r *gittest.Repo) { goTree(b, r, source, 1, 0) }},
		{"20000-commits", func(b *testing.B, r *gittest.Repo) { goTree(b, r, source, 1, 20_000) }},
		{"ten-go-trees", func(b *testing.B, r *gittest.Repo) { goTree(b, r, source, 10, 0) }},
	} {
		b.Run(bench.name, func(b *testing.B) {
			r := gittest.New(b)
			if *fixtures != "" {
				r = r.At(filepath.Join(*fixtures, bench.name))
			}
			if _, err := os.Stat(r.Path(".git/built")); err != nil {
				must(b, os.MkdirAll(r.Dir, 0o755))
				r.Git("init", "-q")
				bench.build(b, r)
				r.Write(".git/built", "")
			}
			race(b, r, binary)
		})
	}
}

func race(b *testing.B, r *gittest.Repo, binary string) {
	var peakKB int64
	process := func(name string, args ...string) float64 {
		cmd, start := exec.Command(name, args...), time.Now()
		cmd.Dir = r.Dir
		must(b, cmd.Run())
		if name == binary {
			peakKB = max(peakKB, cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
		}
		return time.Since(start).Seconds() * 1000
	}
	var git, ours, startup, withoutSubmodules []float64
	for b.Loop() {
		git = append(git, process("git", "status", "--porcelain")+process("git", "diff"))
		ours = append(ours, process(binary, "local", "change"))
		startup = append(startup, process(binary, "--help"))
		start := time.Now()
		take(b, r, Request{})
		withoutSubmodules = append(withoutSubmodules, time.Since(start).Seconds()*1000)
	}
	median := func(times []float64) float64 { slices.Sort(times); return times[len(times)/2] }
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(ours)/median(git), "x-git")
	b.ReportMetric(median(git), "git-ms")
	b.ReportMetric(median(ours), "process-ms")
	b.ReportMetric(median(startup), "startup-ms")
	b.ReportMetric(median(withoutSubmodules), "capture-ms")
	b.ReportMetric(float64(peakKB)/1024, "peak-MB")
}

// goTree commits copies of Go's sources and a history, and edits 20 files on a branch. With -short it takes less
// of each.
func goTree(b *testing.B, r *gittest.Repo, goroot string, copies, commits int) {
	taken := "."
	if testing.Short() {
		taken, copies, commits = "src/net", min(copies, 2), commits/50
	}
	r.Git("-c", "core.looseCompression=1", "--work-tree", goroot, "add", "--", taken, ":!bin", ":!pkg")
	tree := r.Git("write-tree")
	var script strings.Builder
	for i := range commits + 1 {
		fmt.Fprintf(&script, "commit refs/heads/main\ncommitter T <t@example.com> %d +0000\ndata 1\nx\n", 1e9+i)
		for n := 0; i == 0 && n < copies; n++ {
			fmt.Fprintf(&script, "M 040000 %s go%d\n", tree, n)
		}
		fmt.Fprintf(&script, "M 100644 inline counter\ndata <<E\n%d\nE\n", i)
	}
	r.Pipe(script.String(), "fast-import", "--quiet")
	r.Git("-c", "pack.compression=1", "repack", "-adq", "--window=0")
	r.Git("reset", "-q", "--hard")
	r.Git("switch", "-qc", "work", fmt.Sprint("main~", min(commits, 200))) // main has moved on
	sources := strings.Split(r.Git("ls-files", "go0/src/net/*.go"), "\n")
	for i := range 20 {
		path := sources[i*len(sources)/20]
		text, err := os.ReadFile(r.Path(path))
		must(b, err)
		r.Write(path, strings.Replace(string(text), "\n\n", "\n\n// edited\n", 3))
	}
	// Neither side should pay for files that are as new as the index.
	time.Sleep(time.Second)
	r.Git("status", "--porcelain")
}

// rewrite replaces a file of 50,000 lines, drawn from so many kinds, with another.
func rewrite(r *gittest.Repo, kinds int) {
	random := rand.New(rand.NewPCG(1, 1))
	draw := func() {
		var text strings.Builder
		for range 50_000 {
			fmt.Fprintf(&text, "\ttotal += weigh(items, %d)\n", random.IntN(kinds))
		}
		r.Write("big.go", text.String())
	}
	draw()
	r.Commit("first")
	draw()
}
