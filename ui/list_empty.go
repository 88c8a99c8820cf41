package ui

import (
	"cmp"
	"fmt"

	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/base/phrase"
	"github.com/lensreview/lensreview/internal/engine"
	"github.com/lensreview/lensreview/review"
)

// emptyView says why the list is empty, and what to do next.
func (p *listPane) emptyView() []string {
	in := p.inner()
	lines := p.emptyLines(in.w)
	if keys := lines[len(lines)-1]; len(lines) > in.h && in.h > 1 {
		lines = append(lines[:in.h-1], keys)
	}
	return centred(in, lines...)
}

// emptyHeight is the height that the pane needs for that, in a window of width w.
func (p *listPane) emptyHeight(w int) int { return 1 + len(p.emptyLines(w-2)) }

func (p *listPane) emptyLines(w int) []string {
	head, text, keys := p.whyEmpty()
	lines := []string{p.theme.Bold.Paint(head)}
	for _, line := range text[:min(len(text), 6)] {
		lines = append(lines, lists.Map(wrap(safe(line), min(w, 90)), p.theme.Muted.Paint)...)
	}
	return append(lines, joinFitting(keys, "   ", w))
}

// whyEmpty returns a headline, an explanation and hints for keys.
// It calls the change clean only if the review is complete.
func (p *listPane) whyEmpty() (head string, text, keys []string) {
	t, s := p.theme, &p.state
	files := p.keyHint("view", "read the diff")
	switch {
	case p.list.query != "":
		return "No finding matches", nil, []string{p.keyHint("back", "clear the filter")}
	case s.Phase == engine.Capturing:
		return t.Accent.Paint(p.spinner()) + " Reading the change", nil, nil
	case s.Phase == engine.Asking:
		text = append([]string{"This change is large, so the review waits for your yes."},
			lists.Map(s.Prices, func(price engine.Price) string {
				return fmt.Sprintf("Depth %s starts with %s.", price.Depth, price)
			})...)
		cheaper := when(len(s.Prices) > 1, p.keyHint("cheaper", "choose a depth"))
		return "Nothing has been sent yet", text, []string{p.keyHint("proceed", "send it"), cheaper, files}
	case s.busy():
		text = []string{"Findings appear here as they arrive."}
		return t.Accent.Paint(p.spinner()) + " Reviewing", text, []string{files}
	case s.Record.Verdict == review.VerdictEmpty:
		return "Nothing to review", whyNothingToReview(&s.Record), []string{p.keyHint("again", "look again")}
	case s.Record.Status != review.StatusComplete:
		text = s.whyIncomplete()
		keys = []string{
			p.keyHint("summary", "what is missing"),
			when(s.canRetry(), p.keyHint("again", "try again")),
			when(len(s.Record.Unwaived()) > 0 && s.Preview == nil, p.keyHint("waive", "waive a file")),
			files,
		}
		if s.NoModel {
			text = []string{"The checks found nothing. No lens has read the change."}
			keys[0] = p.keyHint("setup", "choose a model")
		}
		return t.Warn.Paint("No findings, but the review is incomplete"), text, keys
	}
	keys = []string{when(s.Preview == nil, p.keyHint("export", "export the record")), files}
	if s.unreadFiles > 0 {
		text = []string{"No lens read " + phrase.Count(s.unreadFiles, "file") + "."}
		keys = append(keys, p.keyHint("summary", "which"))
	}
	return t.Good.Paint("✓ No findings"), text, keys
}

func whyNothingToReview(r *review.Record) []string {
	base := cmp.Or(r.BaseRef, "the diff's old side")
	if len(r.Excluded) == 0 {
		return []string{"No file differs from " + base + "."}
	}
	return append([]string{"Every file that differs from " + base + " is excluded."}, excludedFiles(r)...)
}
