package report

import (
	"fmt"
	"strings"

	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/base/phrase"
	"github.com/lensreview/lensreview/review"
)

func markdown(r *review.Record, g Gate) string {
	blocks := append([]string{Coverage(r, g)}, markdownOverview(r.Overview)...)
	for _, f := range grouped(r.Failing(review.Nit)) {
		details := Explanation(&f)
		if f.Quote != "" {
			details = Fenced("", f.Quote) + "\n\n" + details
		}
		blocks = append(blocks, "### "+Headline(&f), Inline(f.ID+" · "+strings.Join(marks(&f), " · ")), quoted(details))
	}
	var dismissed []string
	for _, f := range r.Findings {
		if f.Triage.State == review.Dismissed {
			dismissed = append(dismissed, Summary(&f)+", "+dismissal(f.Triage))
		}
	}
	blocks = append(blocks, list("Dismissed", dismissed)...)
	blocks = append(blocks,
		list("Fixed since the last round", lists.Map(r.Fixed, fixedLine))...)
	blocks = append(blocks, list("Deferred (these do not count)", lists.Map(r.Deferred, deferral))...)
	return strings.Join(blocks, "\n\n") + "\n"
}

// Coverage returns, in Markdown of a bounded size, the verdict, the coverage, a row for each lens and check, and
// what was not read.
func Coverage(r *review.Record, g Gate) string {
	verdict, rest, _ := strings.Cut(strings.TrimPrefix(VerdictLine(r, g), "verdict: "), " · ")
	blocks := []string{
		"## Verdict: " + Inline(verdict),
		"**Coverage " + Inline(string(r.Coverage)) + "** · " + Inline(rest) + " · " + Inline(Extent(r)),
	}
	if headline := g.Headline(); headline != "" {
		blocks[0] = "## " + Inline(headline) + "\n\nVerdict: " + Inline(verdict)
	}
	if len(r.Files) > 0 {
		rows := lists.Map(r.Lenses, func(e review.LensEntry) string {
			status, facts := lensFacts(e)
			return row(e.Lens, status, facts)
		})
		rows = append(rows, lists.Map(r.Checks, func(c review.Check) string {
			return row("checks/"+c.Tool, string(c.Status), checkFacts(c))
		})...)
		blocks = append(blocks, "| lens | status | |\n|---|---|---|\n"+strings.Join(rows, "\n"))
	}
	blocks = append(blocks, list("Missing", firstLines(r.Missing))...)
	blocks = append(blocks, list(ParseErrorsTitle(r), ParseErrors(r))...)
	blocks = append(blocks, list("Waived", firstLines(lists.Map(r.Waivers, Waiver)))...)
	blocks = append(blocks, list("Read by no lens", unreadLines(r))...)
	return strings.Join(blocks, "\n\n")
}

// Headline returns a finding's severity, title and place, as a line of Markdown.
func Headline(f *review.Finding) string {
	return fmt.Sprintf("**%s** %s · %s", f.Severity, Inline(phrase.Clip(f.Title, 300)),
		Inline(phrase.Clip(Place(f), 300)))
}

// Explanation returns a finding's body, its other places, its fix and its proof in Markdown.
func Explanation(f *review.Finding) string {
	blocks := []string{Prose(f.Body)}
	if places := firstLines(OtherPlaces(f)); len(places) > 0 {
		blocks = append(blocks, "**Also at**", list("", places)[1])
	}
	if f.Fix != "" {
		blocks = append(blocks, "**Fix**", Prose(f.Fix))
	}
	if f.Proof != nil {
		blocks = append(blocks, markdownProof(f.Proof)...)
	}
	return strings.Join(blocks, "\n\n")
}

func row(name, status, facts string) string {
	return "| " + Inline(name) + " | " + Inline(status) + " | " + Inline(phrase.Clip(facts, 200)) + " |"
}

func list(title string, items []string) []string {
	if len(items) == 0 {
		return nil
	}
	return []string{"### " + title, strings.Join(lists.Map(items, func(item string) string {
		return "- " + Inline(phrase.Clip(strings.TrimPrefix(item, "- "), 600))
	}), "\n")}
}
