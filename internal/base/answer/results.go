package answer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/base/reply"
)

// Result is what the verifier said of one finding.
type Result struct {
	ID string
	// Outcome is our word for the outcome. One that is not known is as it was written.
	Outcome string
	// Severity is empty if none can be read.
	Severity      string
	Quote, Reason string
}

// outcomeWords holds the words for each outcome. The first of each row is our own.
var outcomeWords = [][]string{
	strings.Fields("confirmed confirm confirms valid real upheld verified truepositive stillpresent notfixed unfixed"),
	strings.Fields("unsettled uncertain unsure unclear unknown inconclusive undetermined undecided needsmoreinfo"),
	strings.Fields("downgraded downgrade lowered reduced overstated"),
	strings.Fields("refuted refute refutes rejected reject invalid disproved disproven falsepositive notabug"),
	strings.Fields("fixed resolved addressed"),
}

// Results reads the verifier's answer. Those that leave a finding standing come first, so that they prevail
// when the verifier contradicts itself.
func Results(said string) ([]Result, error) {
	parts, err := reply.Find(said, func(v reply.Value) bool {
		return len(resultsIn(v)) > 0 || slices.ContainsFunc(v.Items, func(member reply.Value) bool {
			return member.Name() == "results"
		})
	}, "results", "outcome")
	if err != nil {
		return nil, err
	}
	all := resultsIn(reply.Value{Kind: reply.List, Items: parts})
	stands := func(r Result) bool { return r.Outcome == "confirmed" || r.Outcome == "unsettled" }
	return append(lists.Filter(all, stands), lists.Without(all, stands)...), nil
}

// resultsIn returns the results in a value, at any depth. A result with no id takes the key that it stands under.
func resultsIn(v reply.Value) (all []Result) {
	v = v.Unquoted()
	if outcome, known := outcomeOf(v.Text); known && v.Key != "" {
		return []Result{{ID: v.Key, Outcome: outcome}}
	}
	id := cmp.Or(v.Get("id", "findingid", "finding", "issueid", "claimid", "identifier", "ref").Text, v.Key)
	written := v.Get("outcome", "verdict", "ruling", "decision", "result", "conclusion", "status").Text
	if id == "" || written == "" || v.Get("results").Nests() {
		for _, item := range v.Items {
			all = append(all, resultsIn(item)...)
		}
		return all
	}
	outcome, _ := outcomeOf(written)
	const around = " \t\n`#=:[]"
	id = strings.TrimPrefix(strings.ToLower(strings.Trim(id, around)), "finding")
	return []Result{{
		ID: strings.Trim(id, around), Outcome: outcome, Quote: quoteOf(v),
		Severity: severityOf(cmp.Or(v.Get("newseverity", "correctedseverity", "adjustedseverity").String(),
			v.Get(severityNames...).String())),
		Reason: cmp.Or(v.Get("reason", "justification").String(), v.Get(bodyNames...).String()),
	}}
}

func outcomeOf(written string) (outcome string, known bool) {
	word := plain(written)
	if row, ok := lists.Find(outcomeWords, func(row []string) bool { return slices.Contains(row, word) }); ok {
		return row[0], true
	}
	return written, false
}
