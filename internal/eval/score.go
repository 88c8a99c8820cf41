package eval

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/base/words"
	"github.com/lensreview/lensreview/review"
)

const (
	// reach is how many lines from a bug its finding may be.
	reach = 5
	// leastLikeness is low because the finding is already known to be near the bug, and a model words it differently.
	leastLikeness = 0.15
)

// Review is what came of one case.
type Review struct {
	// Record is nil when the case has none.
	Record *review.Record
	Took   time.Duration
}

// Score is how some reviews did on a dataset.
type Score struct {
	Cases      int `json:"cases"`
	CleanCases int `json:"clean_cases"`
	Bugs       int `json:"bugs"`
	// Incomplete counts the cases whose review was incomplete or absent. Their bugs count as missed unless they
	// were found.
	Incomplete int          `json:"incomplete"`
	Total      Row          `json:"total"`
	Lenses     []Row        `json:"lenses"`
	Details    []CaseResult `json:"details"`
}

// Row scores one lens, or the whole review.
type Row struct {
	Lens     string `json:"lens"`
	Findings int    `json:"findings"`
	// Caught counts the bugs found. A second finding on one bug catches nothing, and so lowers precision.
	Caught int `json:"caught"`
	// FalseAlarms counts the findings on clean changes.
	FalseAlarms int `json:"false_alarms"`
	// Precision is null with no finding, and Recall with no bug.
	Precision    *float64 `json:"precision"`
	Recall       *float64 `json:"recall"`
	F1           *float64 `json:"f1"`
	InputTokens  int      `json:"input_tokens"`
	OutputTokens int      `json:"output_tokens"`
	CostUSD      float64  `json:"cost_usd,omitempty"`
	Seconds      float64  `json:"seconds"`
}

// CaseResult shows how a case was scored, so that the matching can be checked.
type CaseResult struct {
	Name    string           `json:"name"`
	Missing []string         `json:"missing,omitempty"`
	Caught  []Catch          `json:"caught"`
	Missed  []Bug            `json:"missed"`
	Others  []review.Finding `json:"other_findings"`
}

// Catch is a bug and the finding that matched it.
type Catch struct {
	Bug     Bug            `json:"bug"`
	Finding review.Finding `json:"finding"`
}

// Judge scores reviews[i] against cases[i]. Findings under floor are left out, and triage is ignored.
func Judge(cases []Case, reviews []Review, floor review.Severity) Score {
	s := Score{Cases: len(cases), Total: Row{Lens: "all"}, Lenses: []Row{}}
	rows := map[string]*Row{}
	row := func(lens string) *Row {
		if rows[lens] == nil {
			rows[lens] = &Row{Lens: lens}
		}
		return rows[lens]
	}
	for i, c := range cases {
		r := cmp.Or(reviews[i].Record, &review.Record{Missing: []string{"there is no record of it"}})
		findings := lists.Without(r.Findings, func(f review.Finding) bool {
			return !f.Severity.AtLeast(floor) || f.Lens == review.UserLens
		})
		result := match(c.Bugs, findings)
		result.Name = c.Name
		result.Missing = r.Missing
		s.Details = append(s.Details, result)
		s.Bugs += len(c.Bugs)
		s.Incomplete += min(len(r.Missing), 1)
		s.CleanCases += 1 - min(len(c.Bugs), 1)

		s.Total.count(c.Bugs, findings)
		var slowest int64
		for _, e := range r.Lenses {
			if e.Model != "" {
				row(e.Lens).spend(e.Usage, time.Duration(e.ElapsedMS)*time.Millisecond)
				slowest = max(slowest, e.ElapsedMS)
			}
		}
		s.Total.spend(r.Usage, cmp.Or(reviews[i].Took, time.Duration(slowest)*time.Millisecond))
		for lens, own := range byLens(findings) {
			row(lens).count(c.Bugs, own)
		}
	}
	for _, lens := range slices.Sorted(maps.Keys(rows)) {
		s.Lenses = append(s.Lenses, rows[lens].rated(s.Bugs))
	}
	s.Total = s.Total.rated(s.Bugs)
	return s
}

// byLens credits a merged finding to every lens that reported it.
func byLens(findings []review.Finding) map[string][]review.Finding {
	own := map[string][]review.Finding{}
	for _, f := range findings {
		names := []string{f.Lens}
		for _, m := range f.Members {
			names = append(names, m.Lens)
		}
		slices.Sort(names)
		for _, name := range slices.Compact(names) {
			own[name] = append(own[name], f)
		}
	}
	return own
}

func (r *Row) count(bugs []Bug, findings []review.Finding) {
	r.Findings += len(findings)
	r.Caught += len(match(bugs, findings).Caught)
	if len(bugs) == 0 {
		r.FalseAlarms += len(findings)
	}
}

func (r *Row) spend(u review.Usage, took time.Duration) {
	r.InputTokens += u.InputTokens
	r.OutputTokens += u.OutputTokens
	r.CostUSD += u.CostUSD
	r.Seconds += took.Seconds()
}

func (r Row) rated(bugs int) Row {
	ratio := func(part, whole int) *float64 {
		if whole == 0 {
			return nil
		}
		return new(float64(part) / float64(whole))
	}
	r.Seconds = math.Round(r.Seconds*1000) / 1000
	r.Precision = ratio(r.Caught, r.Findings)
	r.Recall = ratio(r.Caught, bugs)
	r.F1 = ratio(2*r.Caught, r.Findings+bugs)
	return r
}

// match pairs bugs with findings, each at most once, the most alike first.
func match(bugs []Bug, findings []review.Finding) CaseResult {
	type pair struct {
		bug, finding int
		likeness     float64
	}
	var pairs []pair
	for i, b := range bugs {
		for j, f := range findings {
			if l := b.likeness(&f); l >= leastLikeness && b.near(&f) {
				pairs = append(pairs, pair{i, j, l})
			}
		}
	}
	slices.SortStableFunc(pairs, func(a, b pair) int { return cmp.Compare(b.likeness, a.likeness) })
	result := CaseResult{Caught: []Catch{}, Missed: []Bug{}, Others: []review.Finding{}}
	caught, used := make([]bool, len(bugs)), make([]bool, len(findings))
	for _, p := range pairs {
		if !caught[p.bug] && !used[p.finding] {
			caught[p.bug], used[p.finding] = true, true
			result.Caught = append(result.Caught, Catch{bugs[p.bug], findings[p.finding]})
		}
	}
	for i, b := range bugs {
		if !caught[i] {
			result.Missed = append(result.Missed, b)
		}
	}
	for j, f := range findings {
		if !used[j] {
			result.Others = append(result.Others, f)
		}
	}
	return result
}

func (b Bug) near(f *review.Finding) bool {
	return slices.ContainsFunc(b.Places, func(s review.Span) bool {
		return s.Path == f.File && f.Line <= s.End+reach && max(f.Line, f.EndLine) >= s.Start-reach
	})
}

// likeness compares a bug with a finding and with each finding merged into it, and returns the best score.
func (b Bug) likeness(f *review.Finding) float64 {
	known := words.ConcernOf("", b.Description, f.Quote)
	best := words.Likeness(known, words.ConcernOf(f.Title, f.Body, f.Quote))
	for _, m := range f.Members {
		best = max(best, words.Likeness(known, words.ConcernOf(m.Title, m.Body, f.Quote)))
	}
	return best
}
