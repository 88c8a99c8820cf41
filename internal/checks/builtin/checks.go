// Package builtin runs the deterministic checks over a change.
//
// A check reports only what the change introduced, and lists everything else that it saw as dropped, with the reason. A
// check that did not finish says so, and has no findings. No finding holds a secret.
package builtin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/lensreview/lensreview/diffparse"
	"github.com/lensreview/lensreview/internal/secret"
	"github.com/lensreview/lensreview/review"
)

// Input is what the checks read.
type Input struct {
	// Change is the unmasked change. The checks also read the files that are excluded from review.
	Change review.Change
	// Masked is the same change with its secrets masked. Findings take their quotes from it.
	Masked review.Change
	Masker *secret.Masker
	// Commits are those since the base, oldest first.
	Commits []Commit
	// All makes the checks read the changed files whole, and report even what the change did not introduce.
	All bool
}

// Commit is one commit's own diff, against its parent.
type Commit struct {
	SHA  string
	Diff *diffparse.Diff
}

// check is one row of the table of built-in checks.
type check struct {
	name, category string
	severity       review.Severity
	blocking       bool
	// history makes the check read each commit too, to find what one commit added and a later one removed.
	history bool
	// find returns what the check sees in one changed file.
	find func(*file) []hit
}

func builtins() []check {
	return []check{
		{name: "secrets", category: "secrets", severity: review.High, blocking: true, history: true, find: findSecrets},
		{
			name: "conflict-marker", category: "conflict-marker", severity: review.High, blocking: true,
			find: findConflicts,
		},
		{name: "unicode", category: "unicode", severity: review.Medium, find: findHiddenCharacters},
		{name: "suppression", category: "suppression", severity: review.Low, find: findSuppressions},
		{name: "scanner-config", category: "scanner-config", severity: review.Low, find: findConfigEdits},
	}
}

// hit is something that a check saw. [results.reasonToDrop] decides whether it becomes a finding.
type hit struct {
	line diffparse.Line
	// column is the byte offset around which a very long line is quoted.
	column                 int
	rule, title, body, fix string
	// continues extends the quote to the next masked line, for hits whose own line does not tell them apart.
	continues bool
	// identity is equal for hits that are the same thing seen in several commits.
	identity string
	// dropReason is set if the check itself wants the hit dropped.
	dropReason string
	// introduced is set if the change caused the hit even though its line is unchanged.
	introduced bool
	// unsure marks a hit that may be a false alarm. Such a hit never blocks.
	unsure bool
	// When set, these fields override those of the check.
	severity review.Severity
	category string
	blocking bool
}

// Run runs the checks that need no set-up, in parallel, and returns one result for each.
func Run(ctx context.Context, in Input) []review.CheckResult { return runAll(ctx, builtins(), in) }

func runAll(ctx context.Context, checks []check, in Input) []review.CheckResult {
	results := make([]review.CheckResult, len(checks))
	now := in.ofChange()
	var running sync.WaitGroup
	for i, c := range checks {
		running.Go(func() { results[i] = c.run(ctx, now, in) })
	}
	running.Wait()
	return results
}

func (c check) run(ctx context.Context, now *snapshot, in Input) (result review.CheckResult) {
	defer RecoverInto(&result, c.name)
	r := &results{check: c, all: in.All, seen: map[string]bool{}}
	r.read(ctx, now, "")
	if c.history {
		for _, commit := range in.Commits {
			r.read(ctx, in.ofCommit(commit), commit.SHA)
		}
	}
	switch err := ctx.Err(); {
	case errors.Is(err, context.DeadlineExceeded):
		return Ended(c.name, review.CheckExpired, "it did not finish in time")
	case err != nil:
		return Ended(c.name, review.CheckSkipped, "the run was cancelled")
	}
	result = review.CheckResult{Tool: c.name, Status: review.CheckRan, Findings: r.findings, Dropped: r.dropped}
	if large := TooLarge(in.Change.Diff); len(large) > 0 {
		result.Reason = NotRead(large)
	}
	return LimitSize(result)
}

// Ended returns the result of a check that has no findings, only a status and its reason.
func Ended(tool string, status review.CheckStatus, reason string) review.CheckResult {
	return review.CheckResult{Tool: tool, Status: status, Reason: reason}
}

// RecoverInto turns a panic in a check into a failed result. Call it with defer.
func RecoverInto(result *review.CheckResult, tool string) {
	if cause := recover(); cause != nil {
		*result = Ended(tool, review.CheckFailed, fmt.Sprint("it crashed: ", cause))
	}
}

// results gathers what one check finds.
type results struct {
	check
	all      bool
	seen     map[string]bool
	findings []review.Finding
	dropped  []review.Candidate
}

// read runs the check over the change, or over one of its commits.
func (r *results) read(ctx context.Context, s *snapshot, commit string) {
	for _, f := range s.files {
		if ctx.Err() != nil {
			return
		}
		for _, h := range r.find(f) {
			if commit != "" && (r.seen[h.identity] || h.line.Kind != diffparse.Added) {
				continue
			}
			reason := r.reasonToDrop(f, h)
			r.seen[h.identity] = r.seen[h.identity] || reason == "" || h.dropReason == ""
			if reason == "" {
				r.findings = append(r.findings, r.finding(f, h, commit))
			} else {
				r.dropped = append(r.dropped, review.Candidate{
					Source: r.name, File: f.Path(), Line: f.number(h.line), Status: review.Dropped, Reason: reason,
				})
			}
		}
	}
}

// The reasons for dropping a hit that all checks share.
const (
	NotIntroduced     = "the change did not introduce it"
	SilencedByComment = "silenced by a " + ignoreDirective + " comment"
)

// reasonToDrop applies the rules that all checks share. It returns "" for a hit that becomes a finding.
func (r *results) reasonToDrop(f *file, h hit) string {
	switch {
	case r.all && h.dropReason == NotIntroduced:
	case h.dropReason != "":
		return h.dropReason
	case h.line.Kind == diffparse.Context && !r.all && !h.introduced:
		return NotIntroduced
	}
	// A comment that the change itself adds cannot silence a blocking hit.
	strict := r.blocking || h.blocking
	for _, comment := range []diffparse.Line{h.line, f.line(h.line.New - 1)} {
		if silences(comment, f.ignoredAt(comment), strict, []string{r.name, h.rule}) {
			return SilencedByComment
		}
	}
	return ""
}

func (r *results) finding(f *file, h hit, commit string) review.Finding {
	finding := review.Finding{
		File: f.Path(), Line: f.number(h.line), Removed: h.line.Kind == diffparse.Removed,
		Quote:    f.quote(h.line, h.column),
		Severity: cmp.Or(h.severity, r.severity), Category: cmp.Or(h.category, r.category),
		Blocking: (r.blocking || h.blocking) && !h.unsure, Commit: commit,
		Rule: h.rule, Title: h.title, Body: h.body, Fix: h.fix,
	}
	if h.continues {
		finding.Quote, finding.EndLine = f.quoteToMask(h.line, h.column)
	}
	short := commit[:min(len(commit), 8)]
	if commit != "" {
		finding.Title += " in commit " + short
	}
	if commit != "" && !h.unsure {
		finding.Body += " It is gone from the files, but commit " + short + " holds it and would be pushed."
		finding.Fix = "Rewrite that commit without it. If the commit has left this machine, revoke the secret."
	}
	return finding
}
