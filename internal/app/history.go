package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/lensreview/lensreview/diffparse"
	"github.com/lensreview/lensreview/internal/base/hint"
	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/base/visible"
	"github.com/lensreview/lensreview/internal/checks"
	"github.com/lensreview/lensreview/internal/engine"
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
		r, p := round.Record, report.ProgressSince(nil, round.Record)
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

// Since is what has happened to a change since the user last saw it.
type Since struct {
	// Diff holds the edits, rebases aside.
	Diff string `json:"diff"`
	// Progress is nil if the change has not been reviewed as it is now.
	Progress *report.Progress `json:"progress"`
}

func (s Since) String() string {
	progress := "These edits have not been reviewed yet; run lensreview.\n"
	if s.Progress != nil {
		progress = s.Progress.Text()
	}
	return progress + "\n" + visible.Text(cmp.Or(s.Diff, "Nothing has been edited, rebases aside.\n"))
}

// Since compares the change with the version that the user saw last. Unless an agent asks, they have now seen this one.
func (c Change) Since(ctx context.Context) (out Since, err error) {
	s, err := c.Capture(ctx, c.Target)
	if err != nil {
		return out, err
	}
	series := c.Target.Series(&s.Change)
	seen := c.Store.LastSeen(series, &s.Change)
	if seen == "" {
		return out, engine.ErrFirstLook
	}
	run, err := checks.Run(ctx, c.Workspace, s, false)
	if err != nil {
		return out, err
	}
	var diff strings.Builder
	_ = diffparse.Write(&diff, run.EditsSince(seen)) // a builder takes any bytes
	out.Diff = diff.String()
	now, err := c.Store.Record(s.Fingerprint)
	if now == nil || err != nil {
		return out, err
	}
	before, _ := c.Store.Record(seen) // without it, findings are compared with the round before
	out.Progress = new(report.ProgressSince(before, now))
	if !c.env.IsAgent {
		err = cmp.Or(c.Store.Saw(series, seen), c.Store.Saw(series, s.Fingerprint))
	}
	return out, err
}

// Viewed says how much of each changed file the user has viewed.
type Viewed struct {
	Files []ViewedFile `json:"files"`
}

// ViewedFile counts a file's hunks, and those of them that are viewed.
type ViewedFile struct {
	Path   string `json:"path"`
	Hunks  int    `json:"hunks"`
	Viewed int    `json:"viewed"`
}

func (v Viewed) String() string {
	return strings.Join(report.Table(lists.Map(v.Files, func(f ViewedFile) []string {
		return []string{fmt.Sprintf("%d/%d", f.Viewed, f.Hunks), f.Path}
	})), "\n") + "\n"
}

// MarkViewed marks or unmarks some changed files, or the hunks at places such as "pay.go:12", and says how all stand.
func (c Change) MarkViewed(ctx context.Context, places []string, isViewed bool) (out Viewed, err error) {
	if err := c.UsersOnly("changing a viewed mark"); err != nil && len(places) > 0 {
		return out, err
	}
	s, err := c.Capture(ctx, c.Target)
	if err != nil {
		return out, err
	}
	var marks []string
	for _, place := range places {
		at, isLines := c.lines(place)
		if !isLines {
			at, _ = c.lines(place + ":1")
		}
		f := s.Diff.File(at.File)
		if f == nil {
			return out, fmt.Errorf("%q is not a file of the change", place)
		}
		earlier := len(marks)
		for i, mark := range store.MarksOf(f) {
			if !isLines || len(f.Hunks) == 0 ||
				f.Hunks[i].NewStart <= at.EndLine && at.Line <= f.Hunks[i].NewStart+f.Hunks[i].NewLines {
				marks = append(marks, mark)
			}
		}
		if len(marks) == earlier {
			return out, fmt.Errorf("the change has no hunk at %q", place)
		}
	}
	if len(marks) > 0 {
		err = c.Store.SetViewed(marks, isViewed)
	}
	viewed := c.Store.Viewed()
	out.Files = []ViewedFile{}
	for _, f := range s.Diff.Files {
		all := store.MarksOf(&f)
		out.Files = append(out.Files,
			ViewedFile{f.Path(), len(all), len(lists.Filter(all, func(mark string) bool { return viewed[mark] }))})
	}
	return out, err
}
