package ui

import (
	"fmt"
	"slices"

	"github.com/lensreview/lensreview/internal/engine"
	"github.com/lensreview/lensreview/internal/report"
	"github.com/lensreview/lensreview/review"
)

// onTargets returns a function that decides on the selected findings, or on those under the cursor.
func (a findingActions) onTargets(act func([]*review.Finding)) func() {
	return func() {
		if targets, whyNone := a.targets(); len(targets) > 0 {
			act(targets)
		} else {
			a.refuse(whyNone)
		}
	}
}

func (a findingActions) targets() (targets []*review.Finding, whyNone string) {
	f, whyNone := a.focus.finding()
	switch {
	case !a.inFiles && !a.onLenses():
		return a.list.targets(), whyNone
	case f == nil:
		return nil, whyNone
	}
	return []*review.Finding{f}, ""
}

func (a findingActions) accept(targets []*review.Finding) {
	a.decide(targets, engine.Decision{State: review.Accepted})
}

// instruct accepts findings with a note on how to fix them.
func (a findingActions) instruct(targets []*review.Finding) {
	first := targets[0].Triage
	a.ask(prompt{
		label: "How to fix it", verb: "accept" + several(targets), advice: "the fixer and your agent follow it",
		field: newField(when(report.IsUsers(first), first.Note)),
		submit: func(note string) bool {
			return a.decide(targets, engine.Decision{State: review.Accepted, Note: note})
		},
	})
}

// several returns the number of findings, to follow a verb, if there is more than one.
func several(targets []*review.Finding) string {
	return when(len(targets) > 1, fmt.Sprint(" ", len(targets)))
}

// dismiss asks for a reason only if a finding needs one. It closes the user's own comments as done.
func (a findingActions) dismiss(targets []*review.Finding) {
	switch {
	case !slices.ContainsFunc(targets, func(f *review.Finding) bool { return f.Lens != review.UserLens || f.ByOther }):
		a.decide(targets, engine.Decision{State: review.Dismissed, Reason: report.Done})
	case needReason(targets):
		a.dismissWithReason(targets, false)
	default:
		a.decide(targets, engine.Decision{State: review.Dismissed})
	}
}

func (a findingActions) dismissWithReason(targets []*review.Finding, remember bool) {
	p := prompt{
		label: "Reason to dismiss", verb: "dismiss" + several(targets), advice: "the record keeps it",
		ifEmpty: when(needReason(targets), "a serious finding takes a reason: say why it is wrong, or does not matter"),
		submit: func(reason string) bool {
			return a.decide(targets, engine.Decision{State: review.Dismissed, Reason: reason, Remember: remember})
		},
	}
	if remember {
		p.verb, p.advice, p.ifEmpty = p.verb+" and remember", "later reviews of this folder are told",
			"there is no reason to remember yet"
	}
	if f := targets[0]; stateOf(f) == review.Dismissed && report.IsUsers(f.Triage) {
		p.field = newField(f.Triage.Reason)
	}
	a.ask(p)
}

// decide stores a decision, shows it, and moves to the next open finding. It reports whether the decision was stored.
// It waits for the disk, so that decisions are stored in the order in which their keys were pressed.
func (a findingActions) decide(targets []*review.Finding, d engine.Decision) bool {
	d.IDs = idsOf(targets)
	if !a.showResult(a.review.Decide(d)) {
		return false
	}
	if !a.inFiles { // a decision in the diff is not about the selection
		clear(a.list.selected)
	}
	if len(targets) > 1 {
		a.say("%d findings are %s; %s takes that back", len(targets), d.State, a.keys.first("undo"))
	}
	switch {
	case d.State == review.Open:
		return true
	case a.inFiles:
		a.diff.toOpenFinding(1)
	default:
		a.list.seek(1, listRow.isOpen)
	}
	if a.list.states[review.Open] == 0 && !a.state.busy() {
		a.say("All triaged: %s", a.nextStep())
		a.message.isAboutFiles, a.message.isAboutNow = true, true
	}
	return true
}

// nextStep says what is left to do once no finding is open.
func (a findingActions) nextStep() string {
	sendKey, copyKey := a.keys.first("send"), a.keys.first("copy-accepted")
	if n := len(report.Decisive(&a.state.Record, a.FailOn)); n > 0 {
		return fmt.Sprintf("%d to fix before it passes. %s sends them to your agent, %s copies them", n, sendKey,
			copyKey)
	}
	return a.keys.first("export") + " exports the record" + when(a.list.states[review.Accepted] > 0,
		", "+sendKey+" sends the accepted ones to your agent")
}

func (a findingActions) reopen(targets []*review.Finding) {
	targets = slices.DeleteFunc(targets, func(f *review.Finding) bool { return stateOf(f) == review.Open })
	if len(targets) == 0 {
		a.refuse("this finding is already open")
		return
	}
	a.decide(targets, engine.Decision{State: review.Open})
}

func (a findingActions) undo() {
	undone, state, err := a.review.Undo()
	if !a.showResult(state, err) {
		return
	}
	a.diff.viewed = a.Desk.Viewed()
	if undone.ID != "" {
		a.goTo(undone.ID)
	}
	a.say("Undone: %s", undone.What)
}
