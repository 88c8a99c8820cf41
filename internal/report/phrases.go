package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/base/phrase"
	"github.com/lensreview/lensreview/review"
)

// This file has the phrases that the plain report shares with the other formats and the workbench.

// Usage counts requests and tokens.
func Usage(u review.Usage) string {
	share := func(tokens int, kind string) string {
		if tokens == 0 {
			return ""
		}
		return fmt.Sprintf(" (%d %s)", tokens, kind)
	}
	return fmt.Sprintf("%s, %d tokens in%s, %d out%s", phrase.Count(u.Requests, "request"),
		u.InputTokens, share(u.CachedTokens, "cached"), u.OutputTokens, share(u.ReasoningTokens, "reasoning"))
}

func usageLine(u review.Usage) string {
	line := "usage: " + Usage(u)
	if u.CostUSD > 0 {
		line += fmt.Sprintf(", $%.4f", u.CostUSD)
	}
	return line
}

// Place says where a finding is.
func Place(f *review.Finding) string { return phrase.Place(f.File, f.Line, f.Commit) }

func isElsewhere(f *review.Finding, m review.Member) bool {
	return m.Line != f.Line || cmp.Or(m.File, f.File) != f.File
}

// MemberPlace says where one of a finding's reports is. It names the file only if that is another.
func MemberPlace(f *review.Finding, m review.Member) string {
	if cmp.Or(m.File, f.File) == f.File {
		return fmt.Sprint("line ", m.Line)
	}
	return phrase.Place(m.File, m.Line, "")
}

// OtherPlaces lists the further places that a finding's reports are about, each with what was said of it.
func OtherPlaces(f *review.Finding) (lines []string) {
	seen := map[string]bool{}
	for _, m := range f.Members {
		if place := MemberPlace(f, m); isElsewhere(f, m) && !seen[place] {
			seen[place] = true
			lines = append(lines, place+": "+m.Title)
		}
	}
	return lines
}

// ParseErrorsTitle counts the findings that could not be read.
func ParseErrorsTitle(r *review.Record) string {
	return phrase.Count(len(r.ParseErrors), "finding") + " could not be read"
}

// ParseErrors returns a line for each of the first findings that could not be read: its lens, why, and how it starts.
func ParseErrors(r *review.Record) []string {
	return firstLines(lists.Map(r.ParseErrors, func(e review.ParseError) string {
		return e.Lens + ": " + e.Error + ": " + phrase.Clip(strings.Join(strings.Fields(e.Text), " "), 200)
	}))
}

// WhyFixed says on what evidence a finding counts as fixed. It is empty for a record of the first release.
func WhyFixed(f *review.Finding) string {
	switch {
	case f.Resolution == nil:
		return ""
	case f.Resolution.By == review.ByVerifier:
		return "the verifier found the fix"
	case f.Resolution.By == review.ByTest:
		return "its test now passes"
	case f.Resolution.By == review.ByCheck:
		return "its check no longer raises it"
	}
	return "its code is gone"
}

func fixedLine(f review.Finding) string {
	if why := WhyFixed(&f); why != "" {
		return Summary(&f) + "  " + why
	}
	return Summary(&f)
}
