//go:build integration && linux

package testbed

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/lensreview/lensreview/internal/git/gittest"
	"github.com/lensreview/lensreview/internal/sys/sandbox"
	"github.com/lensreview/lensreview/internal/workspace"
)

// These tests try each wall of the sandbox, on files and listeners of their own. Where a script must fail, a part of it
// that must work shows that it has run.

const canary = "canary-7f3a"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// guarded returns a bed for a repository inside a home folder, with canaries all around.
func guarded(t *testing.T) (*Bed, *gittest.Repo) {
	t.Setenv("PATH", os.Getenv("PATH")+":"+filepath.Join(os.Getenv("LENSREVIEW_TEST_RUNNERS"), "bin"))
	outside := gittest.New(t)
	repo := outside.At(filepath.Join(outside.Home, "shop"))
	outside.Git("init", "-q", repo.Dir)
	repo.Write(".gitignore", "node_modules\nnotes.txt\n.env.local\n")
	for _, name := range []string{".env", "deploy/id_rsa", ".env.local", "notes.txt", ".git/canary", "../.ssh/id_rsa"} {
		repo.Write(name, canary)
	}
	repo.Write("node_modules/left/index.js", "installed\n")
	repo.Write("shop.txt", "before\n")
	repo.Commit("Start")
	repo.Write("shop.txt", "after\n")
	repo.Write("logo.bin", "\x00\x01\x02")
	repo.Symlink("keys", filepath.Join(repo.Home, ".ssh"))
	repo.Symlink("deploy/node_modules", filepath.Join(repo.Home, ".ssh"))
	t.Setenv("SHOP_TOKEN", canary)
	w, err := workspace.Open(repo.Dir, workspace.Target{})
	must(t, err)
	snapshot, err := w.Capture(t.Context(), workspace.Target{})
	must(t, err)
	bed, err := Open(t.Context(), w, snapshot)
	must(t, err)
	t.Cleanup(func() { must(t, bed.Close()) })
	return bed, repo
}

func shell(script string) Job { return Job{Dir: ".", Args: []string{"bash", "-c", script}} }

func output(t *testing.T, bed *Bed, job Job) string {
	t.Helper()
	r, err := bed.Run(t.Context(), job)
	must(t, err)
	return string(r.Stdout)
}

func TestIntegrationNoCanaryIsSeen(t *testing.T) {
	bed, repo := guarded(t)
	job := shell(fmt.Sprintf(`cat shop.txt node_modules/left/index.js; wc -c <logo.bin; env; cat /proc/*/environ
		cat .env .env.local notes.txt deploy/id_rsa .git/canary keys/id_rsa deploy/node_modules/id_rsa ../.ssh/id_rsa
		grep -rs canary- %s`, repo.Home))
	job.Readable = []string{repo.Home, filepath.Dir(repo.Home)} // as a toolchain that was installed straight into it
	got := output(t, bed, job)
	if !strings.HasPrefix(got, "after\ninstalled\n3\n") || strings.Contains(got, canary) {
		t.Errorf("the sandbox saw:\n%s", got)
	}
}

func TestIntegrationOnlyTheCopyIsWritten(t *testing.T) {
	bed, repo := guarded(t)
	toolchain := filepath.Join(repo.Home, "toolchain")
	repo.Write("../toolchain/compiler", "real\n")
	job := shell(fmt.Sprintf(`for f in shop.txt new.txt node_modules/left/index.js node_modules/new %s/compiler \
		/new /dev/new; do echo x >>"$f" && echo "wrote $f"; done
		echo x >../new.txt; mkdir locked; touch locked/f; chmod 0 locked`,
		toolchain))
	job.Readable = []string{toolchain}
	before := repo.Git("status", "--porcelain", "--ignored")
	if got := output(t, bed, job); got != "wrote shop.txt\nwrote new.txt\n" {
		t.Errorf("the sandbox says:\n%s", got)
	}
	text, _ := os.ReadFile(repo.Path("shop.txt"))
	_, err := os.Stat(repo.Path("../new.txt"))
	after := repo.Git("status", "--porcelain", "--ignored")
	if after != before || string(text) != "after\n" || err == nil {
		t.Errorf("the working tree or the home folder was written to: %q\n%s", text, after)
	}
	next := shell("cat shop.txt; ls new.txt locked")
	if got := output(t, bed, next); got != "after\n" {
		t.Errorf("the next run saw %q", got)
	}
	if next.AtBase = true; output(t, bed, next) != "before\n" {
		t.Error("the run at the base did not have the base's files")
	}
}

func TestIntegrationOnlyItsOwnLoopbackIsReached(t *testing.T) {
	bed, _ := guarded(t)
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	must(t, err)
	defer listener.Close()
	job := shell(fmt.Sprintf(`echo >/dev/tcp/127.0.0.1/%d && echo reached ours
		perl -MIO::Socket::INET -e '$s = IO::Socket::INET->new(Listen => 1, LocalAddr => "127.0.0.1");
			IO::Socket::INET->new("127.0.0.1:" . $s->sockport) and print "reached its own\n"'
		tail -n +3 /proc/net/dev | cut -d: -f1 | tr -d ' '`, listener.Addr().(*net.TCPAddr).Port))
	if got := output(t, bed, job); got != "reached its own\nlo\n" {
		t.Errorf("the sandbox says:\n%s", got)
	}
	must(t, listener.SetDeadline(time.Now().Add(100*time.Millisecond)))
	if _, err := listener.Accept(); !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("the listener was reached: %v", err)
	}
}

func TestIntegrationLimitsHoldAndNothingIsLeftRunning(t *testing.T) {
	bed, _ := guarded(t)
	mark := fmt.Sprintf("600.%d", os.Getpid())
	for _, tt := range []struct {
		script string
		limits sandbox.Limits
		want   error
	}{
		{"true", sandbox.Limits{}, nil},
		{"sleep 60", sandbox.Limits{Time: time.Second}, sandbox.ErrTime},
		{"yes", sandbox.Limits{Output: 1 << 16}, sandbox.ErrOutput},
		{"for i in {1..40}; do sleep 60 & done; wait", sandbox.Limits{Processes: 20}, sandbox.ErrProcesses},
		{
			`for i in 1 2 3 4; do perl -e '$x = "x"; $x x= 40e6; sleep 60' & done; wait`,
			sandbox.Limits{Memory: 100 << 20}, sandbox.ErrMemory,
		},
	} {
		job := shell("(setsid sleep " + mark + " &>/dev/null &); sleep 0.1; " + tt.script)
		job.Limits = tt.limits
		if _, err := bed.Run(t.Context(), job); !errors.Is(err, tt.want) {
			t.Errorf("%s: the error is %v, want %v", tt.script, err, tt.want)
		}
		for deadline := time.Now().Add(5 * time.Second); isRunning("sleep\x00" + mark); time.Sleep(time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("%s: a process is left", tt.script)
			}
		}
	}
}

func isRunning(commandLine string) bool {
	names, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, name := range names {
		if text, _ := os.ReadFile(name); strings.HasPrefix(string(text), commandLine) {
			return true
		}
	}
	return false
}

func TestIntegrationAReportCannotLeadOutOfTheCopy(t *testing.T) {
	bed, repo := guarded(t)
	job := shell("mkdir out; echo real >out/a; mkfifo out/b; ln -s " + repo.Path("notes.txt") + " out/c")
	job.Reports = "out/*"
	r, err := bed.Run(t.Context(), job)
	if err != nil || len(r.Reports) != 1 || string(r.Reports[0]) != "real\n" {
		t.Errorf("the reports are %q: %v", r.Reports, err)
	}
}
