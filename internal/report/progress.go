package report

import (
	"fmt"
	"slices"

	"github.com/lensreview/lensreview/diffparse"
	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/review"
)

// Progress says what has become of a change's findings since an earlier round.
type Progress struct {
	Fixed []review.Finding `json:"fixed"`
	Open  []review.Finding `json:"still_open"`
	New   []review.Finding `json:"new"`
}

// ProgressSince compares a record with an earlier one. With nil, it compares it with the round before it.
func ProgressSince(before, now *review.Record) Progress {
	wasOpen := func(f review.Finding) bool { return f.History == review.HistoryCarried }
	fixed := now.Fixed
	if before != nil {
		ids := map[string]bool{}
		for _, f := range before.Findings {
			for _, id := range f.EntryIDs() {
				ids[id] = true
			}
		}
		wasOpen = func(f review.Finding) bool {
			return f.History == review.HistoryCarried && f.Lens == review.UserLens ||
				slices.ContainsFunc(f.EntryIDs(), func(id string) bool { return ids[id] })
		}
		fixed = slices.Concat(fixed, lists.Filter(now.FixedEarlier, wasOpen))
	}
	counting := now.Failing(review.Nit)
	return Progress{
		Fixed: append([]review.Finding{}, fixed...),
		Open:  append([]review.Finding{}, lists.Filter(counting, wasOpen)...),
		New:   append([]review.Finding{}, lists.Without(counting, wasOpen)...),
	}
}

// ProgressOfRound returns a round as a log lists it. What it raised stays new, even if it was dismissed afterwards.
func ProgressOfRound(r *review.Record) Progress {
	p := ProgressSince(nil, r)
	p.New = lists.Without(r.Findings, func(f review.Finding) bool { return f.History == review.HistoryCarried })
	return p
}

// IsZero reports whether there is no finding to speak of.
func (p Progress) IsZero() bool { return len(p.Fixed)+len(p.Open)+len(p.New) == 0 }

func (p Progress) String() string {
	return fmt.Sprintf("%d fixed, %d still open, %d new", len(p.Fixed), len(p.Open), len(p.New))
}

// Text lists the findings, and gives for each fixed one the edit that fixed it. An edit is shown once.
func (p Progress) Text() string {
	var out page
	shownWith := map[string]string{}
	out.line(p.String())
	for _, f := range p.Fixed {
		out.line("")
		out.line("fixed  " + fixedLine(f))
		if v := f.Verification; v != nil {
			out.block("verifier: ", v.Reason)
		}
		switch r := f.Resolution; {
		case r == nil || r.Diff == "":
		case shownWith[r.Diff] != "":
			out.block("", "the same edit as for "+shownWith[r.Diff])
		default:
			shownWith[r.Diff] = f.ID
			out.block("", r.Diff)
		}
	}
	line := func(f review.Finding) string { return Summary(&f) }
	out.section("Still open", lists.Map(p.Open, line))
	out.section("New", lists.Map(p.New, line))
	return out.String()
}

// OtherEdits returns some edits without the hunks that [Progress.Text] shows in full.
func (p Progress) OtherEdits(edits []diffparse.File) (others []diffparse.File) {
	shown := map[string][]diffparse.Hunk{}
	for _, f := range p.Fixed {
		if f.Resolution == nil {
			continue
		}
		fix, _ := diffparse.Parse(f.Resolution.Diff) // a hunk that cannot be read is shown again
		for _, file := range fix.Files {
			shown[file.Path()] = append(shown[file.Path()], file.Hunks...)
		}
	}
	isSameLine := func(a, b diffparse.Line) bool { return a.Kind == b.Kind && a.Text == b.Text }
	for _, file := range edits {
		file.Hunks = lists.Without(file.Hunks, func(h diffparse.Hunk) bool {
			return slices.ContainsFunc(shown[file.Path()], func(other diffparse.Hunk) bool {
				return other.NewStart == h.NewStart && slices.EqualFunc(other.Lines, h.Lines, isSameLine)
			})
		})
		if len(file.Hunks) > 0 {
			others = append(others, file)
		}
	}
	return others
}
