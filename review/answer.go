package review

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/lensreview/lensreview/internal/base/answer"
	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/base/phrase"
)

// reportOf turns a finding of an answer into a report that is not yet anchored.
func reportOf(in answer.Finding) report {
	return report{Rated: in.Rated, Finding: Finding{
		File: in.File, Line: in.Line, EndLine: in.EndLine, Quote: in.Quote,
		Severity: Severity(in.Severity), Category: slug(in.Category), Rule: slug(in.Rule), Confidence: in.Confidence,
		Title: cmp.Or(in.Title, headline(in.Body)), Body: in.Body, Fix: in.Fix, Replacement: in.Replacement,
		Old: in.Old,
		Claims: Claims{
			Principle: in.Principle, DispositionReason: in.DispositionReason, Origin: in.Origin,
			OriginClass: in.OriginClass, SinceRound: in.SinceRound,
		},
	}}
}

// givenRuling is a ruling as the verifier gave it, on the finding with some id. Its outcome may be any word.
type givenRuling struct {
	id string
	ruling
}

// parseRulings reads the verifier's answer. Of several rulings on one finding, the first that is usable should count.
func parseRulings(said string) ([]givenRuling, error) {
	results, err := answer.Results(said)
	return lists.Map(results, func(in answer.Result) givenRuling {
		verification := Verification{Outcome: Outcome(slug(in.Outcome)), Quote: in.Quote, Reason: in.Reason}
		return givenRuling{in.ID, ruling{Verification: verification, Severity: Severity(in.Severity)}}
	}), err
}

func lineNumber(n json.Number) int {
	f, _ := n.Float64()
	return int(min(max(f, 0), 1e9))
}

func slug(s string) string {
	return strings.Join(strings.Fields(strings.ReplaceAll(strings.ToLower(s), "_", " ")), "-")
}

// headline makes a title from the start of a body.
func headline(body string) string {
	line := strings.TrimSpace(body)
	for _, end := range []string{"\n", ". ", "。", "।"} {
		line, _, _ = strings.Cut(line, end)
	}
	return phrase.Clip(strings.TrimSpace(line), 100)
}
