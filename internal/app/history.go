package app

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/lensreview/lensreview/internal/base/hint"
	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/report"
	"github.com/lensreview/lensreview/internal/store"
	"github.com/lensreview/lensreview/review"
)

// LoggedRound is one line of the log.
type LoggedRound struct {
	Round       int            `json:"round"`
	Fingerprint string         `json:"fingerprint"`
	At          time.Time      `json:"at"`
	Branch      string         `json:"branch"`
	Extent      string         `json:"extent"`
	Verdict     review.Verdict `json:"verdict"`
	// Fixed, Open and New count the findings against the round before.
	Fixed int `json:"fixed"`
	Open  int `json:"still_open"`
	New   int `json:"new"`
}

// Log lists rounds, the newest first.
type Log struct {
	Rounds []LoggedRound `json:"rounds"`
}

// Log returns the latest rounds of the current branch, or with all set, of every branch.
func (c Change) Log(all bool, most int) Log {
	log := Log{[]LoggedRound{}}
	for round := range c.rounds(all) {
		r, p := round.Record, report.ProgressOfRound(round.Record)
		log.Rounds = append(log.Rounds, LoggedRound{
			round.Number(), r.Fingerprint, round.At.Truncate(time.Second), r.Branch, report.Extent(r), r.Verdict,
			len(p.Fixed), len(p.Open), len(p.New),
		})
		if len(log.Rounds) == most {
			break
		}
	}
	return log
}

func (c Change) rounds(all bool) iter.Seq[store.Round] {
	branch := ""
	if c.Repo != nil {
		branch, _, _ = c.Repo.Head()
	}
	return func(yield func(store.Round) bool) {
		for round := range c.Store.Rounds {
			if (all || round.Record.Branch == branch) && !yield(round) {
				return
			}
		}
	}
}

func (l Log) String() string {
	if len(l.Rounds) == 0 {
		return "No round is stored for this branch. Run lensreview, or add --all.\n"
	}
	rows := lists.Map(l.Rounds, func(r LoggedRound) []string {
		return []string{
			fmt.Sprint(r.Round), fmt.Sprintf("%.8s", r.Fingerprint), r.At.Format("2006-01-02 15:04"), string(r.Verdict),
			fmt.Sprintf("%d fixed, %d still open, %d new", r.Fixed, r.Open, r.New),
			strings.TrimPrefix(r.Branch+": "+r.Extent, ": "),
		}
	})
	return strings.Join(report.Table(slices.Insert(rows, 0,
		[]string{"round", "id", "when", "verdict", "findings", "change"})), "\n") + "\n"
}

// NamedRecord returns the record in a file. If there is no such file, the name may be a round of the log:
// its number on this branch, or the start of its id.
func (c Change) NamedRecord(name string) (record *review.Record, isOwn bool, _ error) {
	const shortestID = 4
	record, err := store.ReadRecord(name)
	if !errors.Is(err, fs.ErrNotExist) || strings.Trim(strings.ToLower(name), "0123456789abcdef") != "" {
		return record, false, err
	}
	for round := range c.rounds(len(name) >= shortestID) {
		r := round.Record
		if fmt.Sprint(round.Number()) == name ||
			len(name) >= shortestID && strings.HasPrefix(r.Fingerprint, strings.ToLower(name)) {
			return r, true, nil
		}
	}
	return nil, false, hint.With(fmt.Errorf("%q is neither a file nor a round", name),
		"lensreview log lists the rounds")
}
