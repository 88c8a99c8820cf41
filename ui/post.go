package ui

import (
	"fmt"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/lensreview/lensreview/internal/engine"
	"github.com/lensreview/lensreview/review"
)

func (m *model) canPost() bool {
	return m.Pull != nil && m.Pull.Post != nil && m.state.Phase == engine.Done
}

// post asks first, and posts the review as it stood at the question.
func (m *model) post() {
	switch {
	case m.Pull == nil:
		m.refuse("only the review of a pull request can be posted; run lensreview pr")
		return
	case m.Pull.Post == nil:
		m.refuse("a preview is never posted")
		return
	case !m.canPost():
		m.refuse("the review has not ended yet")
		return
	}
	state := m.state
	m.ask(prompt{
		label: fmt.Sprintf("Post to %s? (y/n)", m.Pull.Name), verb: "answer",
		advice: fmt.Sprintf("findings to post: %d; dismissed ones stay here", len(state.Record.Failing(review.Nit))),
		then: func(answer string) tea.Cmd {
			if answer = strings.ToLower(answer); answer != "y" && answer != "yes" {
				m.say("Nothing was posted")
				return nil
			}
			m.say("Posting…")
			return slowly(func() func() {
				outcome, err := m.Pull.Post(state)
				return func() {
					if err != nil {
						m.failed(fmt.Errorf("not posted: %w", err))
						return
					}
					m.say("%s", outcome)
				}
			})
		},
	}, "")
}

// notices are the one-line facts about the review, a pull request's first.
func (m *model) notices() []string {
	if m.Pull == nil {
		return m.state.Notices
	}
	return slices.Concat(m.Pull.Notices, m.state.Notices)
}

// opposedThreads returns the open threads that a finding's fix goes against. It looks once for each state.
func (m *model) opposedThreads(f *review.Finding) []string {
	if m.Pull == nil || m.state.Change == nil {
		return nil
	}
	if _, known := m.opposed[f.ID]; !known {
		m.opposed[f.ID] = m.Pull.Against(m.state.Change, *f)
	}
	return m.opposed[f.ID]
}
