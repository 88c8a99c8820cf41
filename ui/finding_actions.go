package ui

import (
	"cmp"

	"github.com/lensreview/lensreview/internal/engine"
	"github.com/lensreview/lensreview/review"
)

// findingActions are the actions on the finding or the file under the cursor. They work in both views.
type findingActions struct {
	*shared
	list *findingList
	diff *diffView
}

func (a findingActions) bindings() bindings {
	f, _ := a.focus.finding()
	decidable := f != nil && a.state.Preview == nil
	targets, _ := a.targets()
	isOpen := decidable && stateOf(f) == review.Open || len(targets) > 1 && stateOf(targets[0]) == review.Open
	isOwn := decidable && f.Lens == review.UserLens && !f.ByOther
	onLine := f == nil && a.inFiles && !a.onLenses() && a.diff.doc.kind != unchanged
	canAsk := a.state.canRetry() && (f != nil || a.inFiles && a.diff.isSelecting())
	return bindings{
		"accept":   {a.onTargets(a.accept), when(isOpen, "accept"+several(targets))},
		"instruct": {a.onTargets(a.instruct), when(decidable && !isOwn && stateOf(f) == review.Accepted, "note")},
		"dismiss": {a.onTargets(a.dismiss),
			cmp.Or(when(isOwn && stateOf(f) != review.Dismissed, "done"), when(isOpen, "dismiss"+several(targets)))},
		"dismiss-reason": {run: a.onTargets(func(all []*review.Finding) { a.dismissWithReason(all, false) })},
		"remember": {a.onTargets(func(all []*review.Finding) { a.dismissWithReason(all, true) }),
			when(decidable && !isOwn && stateOf(f) == review.Dismissed, "remember why")},
		"reopen": {run: a.onTargets(a.reopen)},
		"retry": {a.onFinding(a.retry), when(f != nil && a.state.canRetry() && f.Verification != nil &&
			f.Verification.Outcome != review.Confirmed, "retry")},
		"undo": {a.undo, when(a.state.CanUndo, "undo")},
		"fix":  {a.onFinding(a.showFix), when(decidable && stateOf(f) != review.Dismissed, "fix")},
		"prove": {a.onFinding(a.prove), when(isOpen && a.state.canRetry() && f != nil && engine.IsSerious(f) &&
			(f.Proof == nil || f.Proof.Outcome == review.CouldNotRun) && !a.state.isProving(f), "prove")},
		"talk":    {a.talk, when(canAsk, "ask")},
		"waive":   {a.waive, a.waiveLabel()},
		"comment": {a.comment, cmp.Or(when(isOwn, "reword"), when(onLine, "comment"))},
		"edit":    {run: a.edit},
		"copy":    {run: a.copyFinding},
		"reach":   {run: a.showReach},
	}
}

// onFinding returns a function that acts on the finding under the cursor, or else says why there is none.
func (a findingActions) onFinding(act func(*review.Finding)) func() {
	return func() {
		if f, whyNone := a.focus.finding(); f != nil {
			act(f)
		} else {
			a.refuse(whyNone)
		}
	}
}

// goTo puts the list's cursor on a finding, and the diff's too if it is showing.
func (a findingActions) goTo(id string) {
	a.list.reveal(id)
	if a.inFiles {
		a.diff.toFinding(a.list.current().finding)
	}
}

func (a findingActions) retry(f *review.Finding) {
	submit := func(note string) bool {
		// A retry is slow, because it first looks at the files again.
		a.background(func() (func(), error) {
			return func() { a.sayWhileBusy("Checking again: %s", f.Title) }, a.review.RetryFinding(f.ID, note)
		})
		return true
	}
	a.ask(prompt{label: "Note for the verifier", verb: "retry", advice: "the note is optional", submit: submit})
}

// showReach shows who uses the code of the finding under the cursor, and what depends on the change.
func (a findingActions) showReach() {
	file, line := "", 0
	if f, _ := a.focus.finding(); f != nil {
		file, line = f.File, f.Line
	}
	a.openWhenReady("Looking for what depends on the change", func() (overlay, error) {
		text, err := a.review.Reach(file, line)
		return newPager(a.shared, "Callers and blast radius", plainText(text)), err
	})
}
