package prove

import (
	"context"
	"fmt"

	"github.com/lensreview/lensreview/internal/base/phrase"
	"github.com/lensreview/lensreview/internal/base/prompt"
	"github.com/lensreview/lensreview/internal/fix/chat"
	"github.com/lensreview/lensreview/internal/report"
	"github.com/lensreview/lensreview/review"
)

// subject describes the finding and its code, with the commit messages, which say what the change is meant to do.
func (q *inquiry) subject(ctx context.Context) string {
	const mostCommits, longestMessage = 10, 1000
	text := chat.Describe(q.snapshot, &q.finding)
	if words := report.Instructions(&q.finding); words != "" {
		text += "\n=== what the user has written of it\n" + words + "\n"
	}
	commits, _ := q.snapshot.Commits(ctx) // the review has read them
	for _, c := range commits[max(len(commits)-mostCommits, 0):] {
		text += "\n=== a commit message\n" + phrase.Clip(q.snapshot.Masker.Text(c.Message), longestMessage) + "\n"
	}
	return text
}

// question returns the prover's prompt.
func (q *inquiry) question(ctx context.Context) string {
	const longestNeighbour = 6 << 10
	material := q.subject(ctx) + "\n=== the project's folder\n" + prompt.Path(q.project.Dir) + "\n"
	if nearest := q.project.Nearest(q.finding.File); len(nearest) > 0 {
		text, _ := q.snapshot.Read(nearest[0])
		material += "\n=== a neighbouring test, " + prompt.Path(nearest[0]) + "\n" + phrase.Clip(text, longestNeighbour)
	}
	return prompt.Untrusted(material) + prompt.Prover +
		fmt.Sprintf("\nThe runner is %s. The path and the name must be those of %s.\n",
			q.project.Runner(), q.project.Form())
}

// feedback tells the prover what came of a try.
func feedback(p review.Proof) string {
	advice := "Mend it, and reply again in the same form."
	switch p.Outcome {
	case review.NotReproduced:
		advice = "The test passes on the change. If it missed the trigger, reply with a better one in the same form. " +
			"If the finding is wrong, reply with no test, and say so."
	case review.Reproduced:
		advice = "The test has not been seen to pass, so it may be at fault itself. If so, reply with a better one " +
			"in the same form. If it fails for the right reason, reply with no test, and say so."
	}
	return prompt.Untrusted(fmt.Sprintf("%s: %s\n\n%s", p.Outcome, p.Reason, p.Output)) + advice
}

// testimony returns the verifier's prompt.
func (q *inquiry) testimony(ctx context.Context, p review.Proof, passing version) string {
	const longestPatch = 12 << 10
	material := "=== finding " + q.finding.ID + "\nseverity: " + string(q.finding.Severity) + "\n" + q.subject(ctx)
	material += fmt.Sprintf("\n=== the test %s, in %s\n%s\n\n=== its output on the change\n%s\n\n=== it passes %s\n%s",
		p.Test.Name, p.Test.Path, p.Test.Content, p.Output, passing.name, phrase.Clip(passing.patch, longestPatch))
	return prompt.Untrusted(material) + prompt.Witness
}
