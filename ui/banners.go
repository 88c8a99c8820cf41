package ui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/engine"
	"github.com/lensreview/lensreview/internal/report"
	"github.com/lensreview/lensreview/internal/workspace"
	"github.com/lensreview/lensreview/review"
	"github.com/lensreview/lensreview/theme"
)

// banners are the lines under the header that start with "!".
type banners struct{ *shared }

// A banner is a fact that the user should not miss, with what to do about it.
type banner struct {
	pen          theme.Pen
	text, remedy string
}

// view draws at most h banners. The summary has all of them, in full.
func (b banners) view(h int) (lines []string) {
	all := b.all()
	for i, one := range all[:min(h, len(all))] {
		if rest := len(all) - h; i == h-1 && rest > 0 {
			more := b.keyHint("summary", fmt.Sprint(rest, " more"))
			one.remedy = joinFitting([]string{one.remedy, more}, "  ", b.width/2)
		} else if one.remedy == "" && ansi.StringWidth(one.text) > b.width-4 {
			one.remedy = b.keyHint("summary", "read all")
		}
		lines = append(lines, " "+spread(one.pen.Paint("! "+one.text), one.remedy, b.width-2))
	}
	return lines
}

// all returns the banners, with the most urgent first.
func (b banners) all() (all []banner) {
	t, s := b.theme, &b.state
	warn := func(text, remedy string) { all = append(all, banner{t.Warn, safe(text), remedy}) }
	if s.Phase == engine.Asking {
		text := "Large review: " + s.Prices[0].String() + " to send"
		remedy := joinAll("  ", b.keyHint("proceed", "send it"),
			when(len(s.Prices) > 1, b.keyHint("cheaper", "cheaper")), b.keyHint("quit", "quit"))
		all = append(all, banner{t.Warn + t.Bold, text, remedy})
	}
	if s.Consent != nil && !s.Consent.Refused {
		warn("Some checks wait for your consent", b.keyHint("consent", "see them"))
	}
	if s.Stale {
		warn("Stale: the files have changed since this review", b.keyHint("again", "review again"))
	}
	if s.NoModel {
		warn("No model is chosen, so only the checks ran", b.keyHint("setup", "choose a model"))
	}
	for _, notice := range b.notices() {
		warn(notice, when(strings.HasPrefix(notice, engine.Stacked), b.keyHint("scope", "choose")))
	}
	// The banner for a stale review has already said that the files changed.
	reasons := lists.Without(s.whyIncomplete(), func(reason string) bool {
		return s.Stale && strings.HasSuffix(reason, workspace.ErrChanged.Error())
	})
	if len(reasons) > 0 && s.Phase == engine.Done && !s.NoModel {
		retry := when(!s.Saved && b.wide(), "  "+b.keyHint("again", "try again"))
		warn("Incomplete: "+safe(strings.Join(reasons, "; ")), b.keyHint("summary", "why")+retry)
	}
	for _, e := range s.Record.Lenses {
		inNotice := e.Reason != "" && slices.ContainsFunc(s.Notices, func(notice string) bool {
			return strings.HasPrefix(notice, e.Reason)
		})
		if !e.Required && !inNotice && (e.Status == review.LensFailed || e.Status == review.LensExpired) {
			warn("The optional lens "+e.Lens+" did not finish: "+cmp.Or(e.Reason, string(e.Status)), "")
		}
	}
	return all
}

// notices returns the one-line facts about the review, with those about its pull request first.
func (b banners) notices() []string {
	var pull, unreadable []string
	if b.Pull != nil {
		pull = b.Pull.Notices
	}
	if r := &b.state.Record; len(r.ParseErrors) > 0 {
		unreadable = []string{report.ParseErrorsTitle(r)}
	}
	return slices.Concat(pull, b.state.Notices, unreadable)
}
