package e2e

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/lensreview/lensreview/internal/git/gittest"
)

// BenchmarkStagedCheck runs check --staged on 20 new files of Go and on 200, turn about with gitleaks on the 20.
func BenchmarkStagedCheck(b *testing.B) {
	gitleaks := filepath.Join(b.TempDir(), "gitleaks")
	build := exec.Command("go", "build", "-o", gitleaks, "github.com/zricethezav/gitleaks/v8")
	if out, err := build.CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	staged := func(files int) *gittest.Repo {
		repo := gittest.New(b)
		repo.Write("README", "Shop\n")
		repo.Commit("Start")
		for file := range files {
			var text strings.Builder
			for n := range 10 {
				fmt.Fprintf(&text, "\nfunc Price%[1]d(key string, n int) (int, error) {\n"+
					"\tv, err := load%[1]d(key)\n\tif err != nil {\n\t\treturn 0, err\n\t}\n"+
					"\treturn v*n + %[1]d, nil\n}\n", file*10+n)
			}
			repo.Write(fmt.Sprintf("p%d/f%d.go", file/10, file), "package shop\n"+text.String())
		}
		repo.Git("add", "-A")
		return repo
	}
	run := func(cmd *exec.Cmd) time.Duration {
		started := time.Now()
		if out, err := cmd.CombinedOutput(); err != nil {
			b.Fatalf("%v: %s", err, out)
		}
		return time.Since(started)
	}
	small, large := staged(20), staged(200)
	var ours, tenfold, theirs time.Duration
	for b.Loop() {
		ours += run(program(small, "check", "--staged"))
		tenfold += run(program(large, "check", "--staged"))
		theirs += run(exec.Command(gitleaks, "git", "--staged", "--no-banner", small.Dir))
	}
	b.ReportMetric(float64(ours)/float64(theirs), "x-gitleaks")
	b.ReportMetric(float64(tenfold)/float64(ours), "x-at-10x")
}
