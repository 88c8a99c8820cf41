//go:build linux

package code

import (
	"flag"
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

var earlier = flag.String("earlier", "", "another lensreview binary, for BenchmarkVersion to time as well")

// build returns the program, built with some more environment.
func build(b *testing.B, env ...string) string {
	binary := filepath.Join(b.TempDir(), "lensreview")
	cmd := exec.Command("go", "build", "-o", binary, "../..")
	cmd.Env = append(os.Environ(), env...)
	if out, err := cmd.CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	return binary
}

// cost is what one process took, and printed.
type cost struct {
	ms, peakMB     float64
	stdout, stderr string
}

func measure(b *testing.B, dir, binary string, args ...string) cost {
	var stdout, stderr strings.Builder
	cmd := exec.Command(binary, args...)
	started := time.Now()
	cmd.Dir = dir
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	if err := cmd.Run(); err != nil {
		b.Fatalf("%v: %v\n%s%s", args, err, &stdout, &stderr)
	}
	return cost{
		time.Since(started).Seconds() * 1000, float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024,
		stdout.String(), stderr.String(),
	}
}

func median(times []float64) float64 {
	slices.Sort(times)
	return times[len(times)/2]
}

func processorTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	must(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// goTree returns a repository of Go's own sources, packed as a clone is. With -short it has only a few packages.
func goTree(b *testing.B) *gittest.Repo {
	goroot := strings.TrimSpace(measure(b, "", "go", "env", "GOROOT").stdout)
	r := gittest.New(b)
	paths := []string{"src"}
	if testing.Short() {
		paths = strings.Fields("src/go.mod src/net/http src/bytes src/errors src/fmt src/os/file.go")
	}
	r.Git(append([]string{"-c", "core.bigFileThreshold=1", "-c", "core.compression=1", "--work-tree", goroot, "add"},
		paths...)...)
	r.Git("-c", "gc.auto=0", "commit", "-qm", "Start")
	r.Git("reset", "-q", "--hard")
	time.Sleep(time.Second) // files that are as new as the index would be read at every capture
	r.Git("status", "--porcelain")
	return r
}

// BenchmarkSurroundings finds the related code of edits to Go's own sources, with nothing cached.
func BenchmarkSurroundings(b *testing.B) {
	r := goTree(b)
	for _, bb := range []struct {
		name string
		// functions holds a file, and the start of the function that gets a line, for each edit.
		functions [][2]string
	}{
		{"unexported", [][2]string{{"net/http/server.go", "func (c *conn) serve("}}},
		{"exported", [][2]string{{"net/http/server.go", "func NotFound("}}},
		{"five-common-names", [][2]string{
			{"net/http/server.go", "func (s *Server) Close("}, {"bytes/buffer.go", "func (b *Buffer) String("},
			{"fmt/errors.go", "func Errorf("}, {"errors/errors.go", "func New("}, {"os/file.go",
				"func (f *File) Read("},
		}},
	} {
		r.Git("checkout", "-q", ".")
		for _, f := range bb.functions {
			text, err := os.ReadFile(r.Path("src/" + f[0]))
			must(b, err)
			before, rest, ok := strings.Cut(string(text), f[1])
			if !ok {
				b.Fatalf("%s lacks %s", f[0], f[1])
			}
			r.Write("src/"+f[0], before+f[1]+strings.Replace(rest, " {", " {\n_ = io.EOF;", 1))
		}
		b.Run(bb.name, func(b *testing.B) {
			items, spent := 0, time.Duration(0)
			for b.Loop() {
				b.StopTimer()
				p, err := Open(b.Context(), r.Dir, "", true)
				must(b, err)
				b.StartTimer()
				started := processorTime(b)
				all, err := p.Surroundings(b.Context())
				spent += processorTime(b) - started
				must(b, err)
				for _, s := range all {
					items += len(s.Related)
				}
			}
			b.ReportMetric(float64(items/b.N), "items")
			b.ReportMetric(spent.Seconds()/float64(b.N), "cpu-s")
		})
	}
}

// BenchmarkGoTree runs the program on Go's own sources, with one function edited. It builds the graph once, and
// reports the medians of warm commands against that.
func BenchmarkGoTree(b *testing.B) {
	const large = "src/net/http/server.go"
	binary := build(b)
	r := goTree(b)
	text, err := os.ReadFile(r.Path(large))
	must(b, err)
	r.Write(large, strings.Replace(string(text), "404 page not found", "404 no such page", 1))

	run := func(args ...string) cost { return measure(b, r.Dir, binary, args...) }
	cold := run("code", "impact", "src/net/http/cookie.go")
	var impact, search []float64
	var warmMB float64
	for b.Loop() {
		i := run("code", "impact", "src/net/http/cookie.go")
		s := run("code", "search", "idle connection close")
		impact = append(impact, i.ms)
		search = append(search, s.ms)
		warmMB = max(warmMB, i.peakMB, s.peakMB)
	}
	read := len(run("code", "outline", large).stdout + run("code", "symbol", large, "conn.serve").stdout)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(cold.ms/1000, "cold-s")
	b.ReportMetric(median(impact)/cold.ms, "impact/cold")
	b.ReportMetric(median(search)/cold.ms, "search/cold")
	b.ReportMetric(cold.peakMB, "cold-MB")
	b.ReportMetric(warmMB, "warm-MB")
	b.ReportMetric(float64(read)/float64(len(text)), "read/file")
}

// BenchmarkVersion times --version against a build with no parsers, turn about. It reports medians.
func BenchmarkVersion(b *testing.B) {
	binaries := []string{build(b), build(b, "CGO_ENABLED=0")}
	if *earlier != "" {
		binaries = append(binaries, *earlier)
	}
	gittest.Isolate(b)
	times := make([][]float64, len(binaries))
	for b.Loop() {
		for i, binary := range binaries {
			times[i] = append(times[i], measure(b, "", binary, "--version").ms)
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(times[0]), "ms")
	for i, other := range []string{"x-no-parsers", "x-earlier"}[:len(binaries)-1] {
		b.ReportMetric(median(times[0])/median(times[i+1]), other)
	}
}
