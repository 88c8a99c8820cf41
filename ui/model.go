package ui

import (
	"context"
	"fmt"
	"slices"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/lensreview/lensreview/internal/config"
	"github.com/lensreview/lensreview/internal/engine"
	"github.com/lensreview/lensreview/internal/engine/workbench"
	"github.com/lensreview/lensreview/theme"
)

// model is the root of the screen. It routes each message to a pane or an overlay, and then lays the panes out.
type model struct {
	*shared
	listPane   *listPane
	detailPane *detailPane
	filesPane  *filesPane
	diffPane   *diffPane
	lensPane   *lensPane

	// onDark and onLight are the user's theme for each kind of terminal background.
	onDark, onLight *theme.Theme
	ticking         bool
	// err is why the review stopped publishing states.
	err error

	// The last layout left these for View.
	placed          []part
	banners, footer []string
	// summary starts at line summaryTop.
	summary    []string
	summaryTop int
}

type (
	stateMsg   engine.State
	stoppedMsg struct{ err error }
	tickMsg    struct{}
	// doneMsg is a function that applies the result of background work. Update calls it.
	doneMsg func()
)

const tickEvery = 125 * time.Millisecond

func newModel(ctx context.Context, opts workbench.Options, term terminal) (*model, error) {
	keys, err := newKeymap(opts.User.Keys)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", config.UserFile(), err)
	}
	m := &model{shared: &shared{Options: opts, ctx: ctx, term: term, keys: keys}}
	m.onDark, err = theme.New(opts.User.Theme, term.profile, true)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", opts.User.Settings.Source("theme"), err)
	}
	m.onLight, _ = theme.New(opts.User.Theme, term.profile, false) // the call above has checked the name
	m.term.guessBackground()

	base := paneBase{shared: m.shared}
	m.listPane = &listPane{paneBase: base}
	m.diffPane = &diffPane{paneBase: base, diff: diffView{doc: newDocument(nil, nil)}, unfolded: map[string]unfolding{}}
	m.diffPane.whole = m.diffPane.diff.doc
	m.detailPane = &detailPane{paneBase: base, listPane: m.listPane, diffPane: m.diffPane}
	m.filesPane = &filesPane{paneBase: base, diff: &m.diffPane.diff, folded: map[string]bool{}}
	m.lensPane = &lensPane{paneBase: base}
	m.panes = []pane{m.listPane, m.detailPane, m.filesPane, m.diffPane, m.lensPane}
	m.focus = m.listPane
	return m, nil
}

// Init starts to listen to the review, and asks for the background colour if the theme depends on it.
func (m *model) Init() tea.Cmd {
	if *m.onDark == *m.onLight {
		return m.listen()
	}
	return tea.Batch(m.term.askBackground(), m.listen())
}

// listen waits for the next state. Exactly one such command is ever waiting.
func (m *model) listen() tea.Cmd {
	seen := m.state.Seq
	return func() tea.Msg {
		s, err := m.review.After(m.ctx, seen)
		if err != nil {
			return stoppedMsg{err}
		}
		return stateMsg(s)
	}
}

// Update handles a message, lays the screen out, and returns the commands that those two steps queued.
func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	m.commands = nil
	m.route(msg)
	m.layout()
	m.run(m.renders.start())
	// The timer keeps spinners and countdowns moving. An idle screen has none.
	if !m.ticking && m.state.busy() {
		m.ticking = true
		m.run(tea.Tick(tickEvery, func(time.Time) tea.Msg { return tickMsg{} }))
	}
	return m, tea.Batch(m.commands...)
}

func (m *model) route(msg tea.Msg) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
	case tea.KeyMsg:
		m.routeKeys(msg)
	case tea.MouseMsg:
		m.routeMouse(msg)
	case tea.ResumeMsg:
		m.run(tea.EnableMouseCellMotion)
	case stateMsg:
		if msg.Phase == engine.Broken {
			m.quit()
			return
		}
		m.show(engine.State(msg))
		m.run(m.listen())
	case stoppedMsg:
		m.err = msg.err
		m.quit()
	case tickMsg:
		m.ticking = false
	case doneMsg:
		msg()
	}
}

// routeKeys handles a key message. Fast typing puts several keys in one message, so it splits them.
func (m *model) routeKeys(key tea.KeyMsg) {
	switch {
	case m.term.takeReply(key):
	case key.Type != tea.KeyRunes || key.Paste || len(key.Runes) == 1:
		m.routeKey(key)
	default:
		for r := range slices.Chunk(key.Runes, 1) {
			m.routeKey(tea.KeyMsg{Type: tea.KeyRunes, Runes: r})
		}
	}
}

func (m *model) routeKey(key tea.KeyMsg) {
	m.message = message{}
	switch name := m.keys.action(key); {
	case key.Type == tea.KeyCtrlC, m.tooSmall() && name == "quit":
		m.quit()
	case key.Type == tea.KeyCtrlZ && m.term.canSuspend:
		m.run(tea.Suspend)
	case key.Type == tea.KeyCtrlZ:
		m.refuse("there is no shell to suspend to")
	case m.tooSmall(): // no other key may act on what the user cannot see
	case m.overlay != nil:
		m.overlay.press(key)
	default:
		m.perform(name)
	}
}

func (m *model) routeMouse(e tea.MouseMsg) {
	if e.Action != tea.MouseActionPress {
		return
	}
	wheel := map[tea.MouseButton]int{tea.MouseButtonWheelUp: -1, tea.MouseButtonWheelDown: 1}[e.Button]
	if p, ok := m.overlay.(*pager); ok {
		p.move(wheel * wheelLines)
	}
	for _, z := range m.zones {
		switch {
		case m.overlay != nil || !z.contains(e.X, e.Y):
		case wheel != 0:
			z.pane.move(wheel * z.wheelStep)
			if !m.inFiles && (z.pane == m.diffPane || z.pane == m.filesPane) {
				m.inFiles, m.focus = true, m.diffPane // or the first finding would take the diff away
			}
		case e.Button == tea.MouseButtonLeft:
			z.click(e.Y - z.y)
			m.focus = z.pane
			m.inFiles = m.inFiles || z.pane == m.diffPane || z.pane == m.filesPane
			m.message = message{}
		}
	}
}
