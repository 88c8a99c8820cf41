package e2e

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/lensreview/lensreview/internal/git/gittest"
	"github.com/lensreview/lensreview/internal/model/modeltest"
)

// BenchmarkLimits runs the program on each side of each limit, within 4 GB and 10 minutes of processor time.
// The shell makes the inputs, since Linux counts this process's own peak in its children's.
// With -short, the large inputs that are within a limit are a twentieth of their size.
func BenchmarkLimits(b *testing.B) {
	const (
		files  = `seq %d | awk '{f = "f" $1 ".py"; print "x = " $1 > f; close(f)}'`
		source = `for i in $(seq %d); do
			seq -f "value_${i}_%%06g = compute(1, 'some more text here')" 36000 > f$i.py; done`
		// atLimit is a million lines and 32 MB, less a few per cent, in 20 files.
		atLimit = `for i in $(seq 10 %d); do seq -f "value_${i}_%%05g = compute(1, 'a')" 49500 > f$i.py; done`
		policy  = "mkdir .lensreview; %s > .lensreview/config.yml"
		record  = `(printf '{"format":1,"findings":['; yes {}, | head -c %d; echo '{}]}') > .git/r.json`
		review  = "--budget-tokens 999999999 --model "
	)
	// modeltest would keep every prompt.
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		answer := modeltest.Clean
		if bytes.Contains(body, []byte(`"model":"verbose"`)) {
			answer += strings.Repeat(" ", 5<<20)
		}
		fmt.Fprintf(w, `{"choices": [{"message": {"content": %q}, "finish_reason": "stop"}]}`, answer)
	}))
	defer server.Close()
	scaled := func(n int) int {
		if testing.Short() {
			return max(n/20, 1)
		}
		return n
	}
	count := func(files int) string { return fmt.Sprint(" ", scaled(files), " file") }
	for _, tt := range []struct {
		name, prepare, args string
		exit                int
		says                string
	}{
		{"check-5000-files", fmt.Sprintf(files, scaled(5000)), "check", 0, count(5000)},
		{"check-50000-files", fmt.Sprintf(files, scaled(50_000)), "check", 0, count(50_000)},
		{"review-5000-files", fmt.Sprintf(files, scaled(5000)), review + "m", 0, "verdict: good"},
		{"review-50000-files", fmt.Sprintf(files, scaled(50_000)), review + "m", 0, "verdict: good"},
		{"50001-files", fmt.Sprintf(files, 50_001), "check", 2, "limit of 50,000 files"},
		{"check-25-MB", fmt.Sprintf(source, scaled(14)), "check", 0, count(14)},
		{"review-32-MB", fmt.Sprintf(atLimit, 9+scaled(20)), review + "m", 0, "verdict: good"},
		{"question-32-MB", fmt.Sprintf(atLimit, 9+scaled(20)), "--model m", 2, "--depth quick starts with"},
		{"review-34-MB", fmt.Sprintf(atLimit, 30), review + "m", 2, "limit of 32 MB"},
		{"review-250-MB", fmt.Sprintf(source, max(scaled(140), 20)), review + "m", 2, "limit of 32 MB"},
		{"check-250-MB", fmt.Sprintf(source, scaled(140)), "check", 0, count(140)},
		{"280-MB", fmt.Sprintf(source, 160), "check", 2, "limit of 256 MB"},
		{"endless-diff", "", "check --diff /dev/zero", 2, "limit of 256 MB"},
		{"5-GB-file", fmt.Sprintf("echo '* text' > .gitattributes; truncate -s %dM dump.sql", scaled(5120)),
			review + "m", 3, "dump.sql was not read"},
		{"3-MB-of-code", "seq 500000 > a.py", review + "m", 3, "a.py"},
		{"180000-findings", fmt.Sprintf("yes 'x //nolint' | head -%d > a.js", scaled(180_000)), review + "m", 0, "LOW"},
		{"5-MB-answer", "echo x > a.py", review + "verbose", 3, "4 MB"},
		{"70-MB-record", fmt.Sprintf(record, 70<<20), "show .git/r.json", 2, "limit of 64 MB"},
		{"60-MB-of-empty-findings", fmt.Sprintf(record, 60<<20), "show .git/r.json", 2, "is invalid"},
		{"2-MB-policy", fmt.Sprintf(policy, "yes '# x' | head -c 2M"), "--preview", 2, "limit of 1 MB"},
		{"deep-policy", fmt.Sprintf(policy, "yes [ | head -c 900K"), "--preview", 2, "limit of 64 levels"},
		{"alias-bomb", fmt.Sprintf(policy,
			`(echo 'a0: &a0 x'; seq 60 | awk '{print "a" $1 ": &a" $1 " [*a" $1-1 ", *a" $1-1 "]"}')`), "--preview", 2,
			"aliases"},
	} {
		b.Run(tt.name, func(b *testing.B) {
			repo := gittest.New(b)
			repo.Commit("Start")
			shell := func(script string) (*os.ProcessState, string) {
				cmd := exec.Command("bash", "-c", script)
				cmd.Dir = repo.Dir
				out, _ := cmd.CombinedOutput()
				return cmd.ProcessState, string(out)
			}
			shell(tt.prepare)
			for b.Loop() {
				ended, out := shell("ulimit -d 4194304 -t 600; export LENSREVIEW_BASE_URL=" + server.URL +
					"; rm -rf .git/lensreview; exec timeout 1800 lensreview " + tt.args)
				if ended.ExitCode() != tt.exit || !strings.Contains(out, tt.says) {
					b.Fatalf("%v: %.300s ... %s", ended, out, out[max(len(out)-300, 0):])
				}
				b.ReportMetric(float64(ended.SysUsage().(*syscall.Rusage).Maxrss)/1024, "peak-MB")
				b.ReportMetric((ended.UserTime() + ended.SystemTime()).Seconds(), "cpu-s")
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(b.Elapsed().Seconds()/float64(b.N), "seconds")
		})
	}
}
