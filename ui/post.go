package ui

import (
	"fmt"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/lensreview/lensreview/internal/engine"
	"github.com/lensreview/lensreview/review"
)

// Poster publishes a review.
type Poster struct {
	// To names the pull request.
	To string
	// Post returns a line that says what it did.
	Post func(engine.State) (string, error)
}

func (m *model) canPost() bool { return m.Poster != nil && m.state.Phase == engine.Done }

// post asks first, and posts the review as it stood at the question.
func (m *model) post() {
	switch {
	case m.Poster == nil:
		m.refuse("only the review of a pull request can be posted; run lensreview pr")
		return
	case !m.canPost():
		m.refuse("the review has not ended yet")
		return
	}
	state := m.state
	m.ask(prompt{
		label: fmt.Sprintf("Post to %s? (y/n)", m.Poster.To), verb: "answer",
		advice: fmt.Sprintf("findings to post: %d; dismissed ones stay here", len(state.Record.Failing(review.Nit))),
		then: func(answer string) tea.Cmd {
			if answer = strings.ToLower(answer); answer != "y" && answer != "yes" {
				m.say("Nothing was posted")
				return nil
			}
			m.say("Posting…")
			return slowly(func() func() {
				outcome, err := m.Poster.Post(state)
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
