package review

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/lensreview/lensreview/diffparse"
	"github.com/lensreview/lensreview/lenses"
)

// tester is what *testing.T, *testing.B and *rapid.T share.
type tester interface {
	Helper()
	Fatalf(format string, args ...any)
}

var epoch = time.Unix(1000, 0)

const (
	clean   = `{"status":"ok","findings":[]}`
	skipped = `{"status":"skipped","reason":"not my kind"}`

	userGo = `package db

func find(id string) *Row {
	mu.Lock()
	q := "SELECT name FROM users WHERE id=" + id
	rows, _ := conn.Ask(q)
	defer mu.Unlock()
	return first(rows)
}
`
	queryLine = `q := "SELECT name FROM users WHERE id=" + id`
	rowsLine  = "rows, _ := conn.Ask(q)"
)

// files maps paths to their text.
type files map[string]string

// adding returns the change that adds some files to a repository that holds others.
func adding(t tester, added, others files) *Change {
	t.Helper()
	var diff strings.Builder
	for _, path := range slices.Sorted(maps.Keys(added)) {
		lines := strings.Split(strings.TrimSuffix(added[path], "\n"), "\n")
		fmt.Fprintf(&diff, "diff --git a/%[1]s b/%[1]s\n--- /dev/null\n+++ b/%[1]s\n@@ -0,0 +1,%d @@\n+%s\n", path,
			len(lines), strings.Join(lines, "\n+"))
	}
	now := files{}
	maps.Copy(now, others)
	maps.Copy(now, added)
	return changeOf(t, diff.String(), now)
}

func changeOf(t tester, diff string, now files) *Change {
	t.Helper()
	d, err := diffparse.Parse(diff)
	if err != nil {
		t.Fatalf("%v", err)
	}
	c := &Change{Fingerprint: digest(diff), BaseRef: "main", BaseSHA: "base", Diff: d}
	for _, f := range d.Files {
		c.Files = append(c.Files, File{Path: f.Path(), NewBlob: digest(now[f.Path()]), NewMode: "100644"})
	}
	c.Read = func(path string) (string, bool) { text, ok := now[path]; return text, ok }
	return c
}

func userChange(t tester) *Change {
	return adding(t, files{"db/user.go": userGo}, files{"web/route.go": "package web\n\nvar id = onlyDigits(param)\n"})
}

func start(t tester, c *Change, opts Options) *Run {
	t.Helper()
	if opts.Ladder == nil {
		opts.Ladder = []string{"m"}
	}
	r, err := NewRun(c, opts)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return r
}

// said is a finding as a model writes it.
type said struct {
	File       string  `json:"file"`
	Line       int     `json:"line"`
	Quote      string  `json:"quote"`
	Severity   string  `json:"severity"`
	Category   string  `json:"category,omitempty"`
	Confidence float64 `json:"confidence,omitempty"`
	Title      string  `json:"title"`
	Body       string  `json:"body,omitempty"`
	Fix        string  `json:"fix,omitempty"`
}

var (
	injection = said{
		"db/user.go", 5, queryLine, "HIGH", "injection", 0.9, "SQL injection through the id",
		"Request input is concatenated into the statement.", "",
	}
	dropped = said{
		"db/user.go", 6, rowsLine, "MEDIUM", "error-handling", 0.8, "Error is discarded",
		"A database outage yields nil and a later panic.", "",
	}
)

func (s said) as(severity string) said { s.Severity = severity; return s }

func finds(findings ...said) string {
	return `{"status":"ok","findings":` + string(encode(append([]said{}, findings...))) + `}`
}

// rules returns a verifier that gives every finding one outcome.
func rules(outcome, severity, quote string) func(Task) string {
	return func(t Task) string {
		var results []json.RawMessage
		for _, m := range regexp.MustCompile(`=== finding (\S+)`).FindAllStringSubmatch(t.Prompt.String(), -1) {
			results = append(results, fmt.Appendf(nil,
				`{"id":%q,"outcome":%q,"severity":%q,"quote":%q,"reason":"so it is"}`, m[1], outcome, severity, quote))
		}
		return `{"results":` + string(encode(results)) + `}`
	}
}

// cast says what each reviewer answers. By default a lens finds nothing, and the verifier confirms.
type cast map[string]func(Task) string

func always(answer string) func(Task) string { return func(Task) string { return answer } }

// play answers every task until the run is done, and returns the tasks.
func (c cast) play(r *Run) (asked []Task) {
	for tasks := r.Next(); len(tasks) > 0; tasks = r.Next() {
		for _, t := range tasks {
			answer := c[t.Lens]
			switch {
			case answer != nil:
			case t.Lens == Verifier:
				answer = rules("confirmed", "", queryLine)
			default:
				answer = always(clean)
			}
			r.Answer(t, answer(t), epoch)
		}
		asked = append(asked, tasks...)
	}
	return asked
}

func names(tasks []Task) string {
	var all []string
	for _, t := range tasks {
		all = append(all, t.Lens)
	}
	return strings.Join(all, " ")
}

// only returns options for a review by the correctness lens alone.
func only() Options {
	lens, _ := lenses.Get(lenses.Correctness)
	return Options{Lenses: []lenses.Lens{lens}}
}

func entry(t tester, r Record, lens string) LensEntry {
	t.Helper()
	i := slices.IndexFunc(r.Lenses, func(e LensEntry) bool { return e.Lens == lens })
	if i < 0 {
		t.Fatalf("the record has no lens %s", lens)
	}
	return r.Lenses[i]
}

func expect[T comparable](t tester, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s = %v, want %v", what, got, want)
	}
}

type memory map[string][]byte

func (m memory) Get(key string) ([]byte, bool) { v, ok := m[key]; return v, ok }
func (m memory) Put(key string, value []byte)  { m[key] = value }
