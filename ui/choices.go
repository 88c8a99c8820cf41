package ui

import (
	"errors"
	"fmt"

	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/report"
	"github.com/lensreview/lensreview/internal/store"
)

// chooseScope offers the branch, the uncommitted work and each commit as the change to review.
func (a reviewActions) chooseScope() {
	current := a.state.Target
	a.openWhenReady("Listing the commits", func() (overlay, error) {
		scopes, err := a.Desk.Scopes(a.ctx)
		m := &menu{shared: a.shared, title: "Review"}
		for i, s := range scopes {
			if s.Target.Base == current.Base && s.Target.Commit == current.Commit {
				m.cursor = i
			}
			m.items = append(m.items, menuItem{s.Name, s.Detail, func() { a.review.Switch(s.Target) }})
		}
		return m, err
	})
}

func (a reviewActions) askForFocus() {
	if a.state.Saved {
		a.refuse("this is a saved record; run lensreview --focus to review the change again")
		return
	}
	a.ask(prompt{
		label: "Also look at", verb: "review again", advice: "leave it empty for no focus",
		field: newField(a.state.Record.Focus),
		submit: func(concern string) bool {
			a.review.Focus(concern)
			return true
		},
	})
}

// showLog offers the branch's rounds, and shows the report of the one that is chosen.
func (a reviewActions) showLog() {
	a.openWhenReady("Reading the log", func() (overlay, error) {
		items := lists.Map(a.Desk.Rounds(), func(round store.Round) menuItem {
			r := round.Record
			title := fmt.Sprint("Round ", round.Number())
			facts := fmt.Sprintf("%s · %s · %s", r.Verdict, report.ProgressOfRound(r),
				round.At.Format("Jan 2 15:04"))
			return menuItem{title + ", " + report.Extent(r), facts, func() {
				a.overlay = newPager(a.shared, title, plainText(report.Text(r, report.Judge(r, a.FailOn))))
			}}
		})
		if len(items) == 0 {
			return nil, errors.New("no round is stored for this branch")
		}
		return &menu{shared: a.shared, title: "Rounds", items: items}, nil
	})
}

// showNotes offers the user's notes, and then what can be done with the one that is chosen.
func (a reviewActions) showNotes() {
	items := lists.Map(a.Desk.Notes(), func(l store.Lesson) menuItem {
		remove := func() {
			if !a.failed(a.Desk.RemoveNote(l)) {
				a.say("The note is removed")
			}
		}
		share := func() {
			if path, err := a.Desk.ShareNote(l); !a.failed(err) {
				a.say("Written to %s; the team has it once that is on the default branch", path)
			}
		}
		return menuItem{l.Text, l.Path, func() {
			a.overlay = &menu{
				shared: a.shared, title: safe(l.Text), items: []menuItem{
					{"share it with the team", "", share}, {"remove it", "", remove},
				},
			}
		}}
	})
	if len(items) == 0 {
		a.refuse("you have no note; " + a.keys.first("remember") + " dismisses a finding and remembers why")
		return
	}
	a.overlay = &menu{shared: a.shared, title: "What later reviews are told", items: items}
}
