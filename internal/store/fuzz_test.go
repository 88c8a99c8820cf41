package store

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/lensreview/lensreview/internal/base/hint"
	"github.com/lensreview/lensreview/internal/secret"
	"github.com/lensreview/lensreview/review"
)

// FuzzLedgerFile holds that a damaged ledger is refused with a remedy, or else that a review finishes, keeps what it
// has found, and writes a record that can be read.
func FuzzLedgerFile(f *testing.F) {
	work := tree{branch: "work", files: map[string][]function{
		"a.go": {{name: "find", parameter: "id", bugs: []bug{{id: 1, severity: review.High, variable: "id"}}}},
	}}
	change, _ := work.change()
	reviewWith := func(s *Store) (*review.Record, error) {
		const answer = `{"status":"ok","findings":[{"file":"a.go","quote":"db.Query(\"select row\", id)",` +
			`"severity":"MEDIUM","title":"The id is not escaped","body":"It comes from the user."}]}`
		run, err := review.NewRun(change,
			review.Options{Ladder: []string{"m"}, Lenses: lensesNamed("correctness"), Ledger: s.Ledger(), Attempts: 1})
		if err != nil {
			return nil, err
		}
		for tasks := run.Next(); len(tasks) > 0; tasks = run.Next() {
			for _, task := range tasks {
				run.Answer(task, answer, time.Unix(1, 0))
			}
		}
		return new(run.Record()), s.Keep(run.LedgerUpdate())
	}
	dir := f.TempDir()
	s := InRepository(dir, dir, secret.RulesOnly)
	first, err := reviewWith(s)
	if err != nil || len(first.Findings) != 1 {
		f.Fatal(first, err)
	}
	first.Findings[0].Triage.State = review.Accepted
	if _, err := s.Decide(change.Fingerprint, Decision{Add: Decided{Findings: first.Findings}}); err != nil {
		f.Fatal(err)
	}
	file := s.ledger.shardOf(first.Findings[0].ID)
	sound, _ := os.ReadFile(file)
	for _, damage := range [][2]string{
		{"", ""}, {change.Fingerprint, "earlier"}, {`"sightings":[`, `"sightings":[null,`},
		{`"reports":[`, `"reports":[],"x":[`}, {`"reports":[`, `"reports":[null,`}, {`"MEDIUM"`, `"odd"`},
		{`"line":`, `"line":-`}, {`"sightings":`, `"x":`}, {"}\n", "}"},
	} {
		f.Add(strings.ReplaceAll(string(sound), damage[0], damage[1]))
	}
	f.Fuzz(func(t *testing.T, content string) {
		must(t, os.RemoveAll(filepath.Dir(file)))
		must(t, os.Mkdir(filepath.Dir(file), 0o777))
		must(t, os.WriteFile(file, []byte(content), 0o666))
		_, _ = s.Ledger().Decisions()
		_ = s.ApplyDecisions(&review.Record{Findings: []review.Finding{first.Findings[0]}})
		record, err := reviewWith(s)
		if err == nil {
			_, err = review.DecodeRecord(record.Encode())
			must(t, err)
		} else if hint.Of(err) == "" {
			t.Errorf("%v has no remedy", err)
		}
	})
}
