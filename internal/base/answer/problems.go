package answer

import (
	"slices"
	"strings"

	"github.com/lensreview/lensreview/internal/base/lazy"
	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/base/reply"
)

// Problem is one item of the editor's answer.
type Problem struct {
	// Reports holds the ids of its reports.
	Reports []string
	// Show is true unless the editor said plainly that it is not to be shown.
	Show          bool
	Reason, Title string
	// Severity is as in [Finding].
	Severity string
}

var reportID = lazy.Regexp(`f-[0-9a-f]{12}`)

func isYes(text string) bool { return slices.Contains([]string{"true", "yes", "1"}, plain(text)) }

// Problems reads the editor's answer. Those to be shown come first, so that they prevail when a report is named twice.
func Problems(said string) ([]Problem, error) {
	parts, err := reply.Find(said, func(v reply.Value) bool {
		return len(problemsIn(v)) > 0 || slices.ContainsFunc(v.Items, func(member reply.Value) bool {
			return member.Name() == "problems"
		})
	}, "problems", "reports")
	if err != nil {
		return nil, err
	}
	all := problemsIn(reply.Value{Kind: reply.List, Items: parts})
	isShown := func(p Problem) bool { return p.Show }
	return append(lists.Filter(all, isShown), lists.Without(all, isShown)...), nil
}

// problemsIn returns the problems in a value, at any depth.
func problemsIn(v reply.Value) (all []Problem) {
	v = v.Unquoted()
	if own := v.Get("problems").Unquoted(); own.Nests() {
		return problemsIn(own) // the lists beside it, in a schema that is shared, are for other roles
	}
	named := v.Get("reports", "reportids", "ids", "findings", "members", "report", "id")
	ids := reportID().FindAllString(strings.ToLower(named.String()), -1)
	if len(ids) == 0 {
		for _, item := range v.Items {
			all = append(all, problemsIn(item)...)
		}
		return all
	}
	return []Problem{{
		Reports: ids, Show: !slices.Contains([]string{"false", "no", "0"}, plain(v.Get("show").Text)),
		Reason: v.Get("reason").String(), Title: v.Get("title").Text, Severity: severityOf(v.Get("severity").Text),
	}}
}
