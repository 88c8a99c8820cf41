package ui

import (
	"cmp"
	"context"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/engine"
	"github.com/lensreview/lensreview/internal/fix/chat"
	"github.com/lensreview/lensreview/review"
)

// talk opens the conversation about the selected lines, the finding under the cursor, or else the cursor's line.
func (a findingActions) talk() {
	f, _ := a.focus.finding()
	subject, hasLines := a.pickedLines()
	switch {
	case a.state.Saved:
		a.refuse("a saved record makes no request; run lensreview to ask about it")
		return
	case f != nil && !a.diff.isSelecting():
		subject = *f
	case !hasLines:
		a.refuse("put the cursor on a finding, or on a line of the files view")
		return
	}
	a.diff.clearSelection()
	a.overlay = &chatPane{
		findingActions: a, subject: subject, turns: a.Desk.Conversation(&subject), input: newTextArea(), follows: true,
	}
}

// chatPane is the overlay that holds a conversation, with a text area for the next question.
type chatPane struct {
	findingActions
	frame
	scroller
	subject review.Finding
	turns   []chat.Turn
	input   *textArea
	// isReading says that keys act on the finding and scroll, and are not typed. follows keeps the end in view.
	isReading, follows bool
	// answer is the one that is arriving, or nil.
	answer *answer
}

// An answer is on its way from the model.
type answer struct {
	question, text string
	stop           context.CancelFunc
}

func (c *chatPane) press(key tea.KeyMsg) {
	switch {
	case key.Type == tea.KeyEsc && c.answer != nil:
		c.answer.stop()
	case key.Type == tea.KeyEsc:
		c.overlay = nil
	case key.Type == tea.KeyTab || key.Type == tea.KeyShiftTab:
		c.isReading = !c.isReading
	case c.isReading || key.Type == tea.KeyPgUp || key.Type == tea.KeyPgDown:
		c.perform(c.keys.action(key))
	case key.Type == tea.KeyEnter && !key.Alt:
		c.send()
	default:
		c.input.press(key)
	}
}

// actions are those that work on the finding from here.
func (c *chatPane) actions() bindings {
	if c.subject.ID == "" {
		return nil
	}
	only := []*review.Finding{&c.subject}
	return bindings{
		"accept":         {func() { c.accept(only) }, "accept"},
		"instruct":       {func() { c.instruct(only) }, "with a note"},
		"dismiss":        {func() { c.dismiss(only) }, "dismiss"},
		"dismiss-reason": {run: func() { c.dismissWithReason(only, false) }},
		"remember":       {run: func() { c.dismissWithReason(only, true) }},
		"fix":            {func() { c.showFix(&c.subject) }, "patch as discussed"},
	}
}

func (c *chatPane) perform(name string) {
	switch action, isAction := c.actions()[name]; {
	case isAction && c.answer != nil:
		c.refuse("the model is still answering; esc stops it")
	case isAction:
		c.overlay = nil
		action.run()
	case name == "open" || name == "talk":
		c.isReading = false
	default:
		c.move(distance(name, c.height))
		c.follows = false
	}
}

// send asks the question in the text area. The answer comes back in messages, the last of which ends it.
func (c *chatPane) send() {
	question := c.input.text()
	if question == "" || c.answer != nil {
		return
	}
	ctx, stop := context.WithCancel(c.ctx)
	c.answer = &answer{question: question, stop: stop}
	c.input, c.follows = newTextArea(), true
	growth, end := make(chan string, 1), make(chan func(), 1)
	desk, subject := c.Desk, c.subject
	go func() {
		defer stop()
		var turns []chat.Turn
		var err error
		fault := engine.Recover(func() {
			turns, err = desk.Ask(ctx, &subject, question, func(text string) {
				select {
				case <-growth: // the screen has not taken that one, and needs only the newest
				default:
				}
				growth <- text
			})
		})
		isStopped := ctx.Err() != nil
		end <- func() { c.finish(turns, cmp.Or(fault, err), isStopped) }
	}()
	c.listen(growth, end)
}

func (c *chatPane) listen(growth <-chan string, end <-chan func()) {
	c.run(func() tea.Msg {
		select {
		case text := <-growth:
			return doneMsg(func() {
				c.answer.text = c.Mask(text)
				c.listen(growth, end)
			})
		case finish := <-end:
			return doneMsg(finish)
		}
	})
}

// finish shows the whole conversation. If there was no answer, it gives the question back to be sent again.
func (c *chatPane) finish(turns []chat.Turn, err error, isStopped bool) {
	question := c.answer.question
	c.answer = nil
	if err == nil {
		c.turns = turns
		return
	}
	if !isStopped {
		c.failed(err)
	}
	if c.input.text() == "" {
		c.input.set(question)
	}
}

const chatInputLines = 3

func (c *chatPane) layout() {
	t, in := c.theme, c.inner()
	w := min(in.w, proseWidth)
	c.focused = true
	c.lines = nil
	if c.subject.ID != "" {
		c.lines = append(lists.Map(wrap(safe(c.subject.Title), w), t.Bold.Paint),
			lists.Map(paragraphs(c.subject.Body, w), t.Muted.Paint)...)
	}
	add := func(who string, lines []string) {
		c.lines = slices.Concat(c.lines, []string{"", who}, prefixed("  ", lines))
	}
	for _, turn := range c.turns {
		switch turn.From {
		case chat.Model:
			add(t.heading("Model"), c.markdown(turn.Text, w-2))
		case chat.Agent:
			add(t.Bold.Paint("Your agent"), paragraphs(turn.Text, w-2))
		default:
			add(t.Bold.Paint("You"), paragraphs(turn.Text, w-2))
		}
	}
	if a := c.answer; a != nil {
		add(t.Bold.Paint("You"), paragraphs(a.question, w-2))
		add(t.heading("Model"), paragraphs(a.text+"…", w-2))
	}
	h := max(in.h-chatInputLines-1, 1)
	if c.follows {
		c.top = unlimited
	}
	c.limitScroll(h)
}

func (c *chatPane) view() []string {
	t, in := c.theme, c.inner()
	h := max(in.h-chatInputLines-1, 1)
	lines, more := c.window(h)
	edge := topEdge(t.Faint, "─", t.Muted.Paint("Your question"), "", "─", in.w)
	lines = slices.Concat(fitHeight(lines, h), []string{edge}, c.input.view(t, in.w, chatInputLines, !c.isReading))
	return c.draw(t, t.Bold.Paint("Ask about "+clipLeft(location(&c.subject), c.w-30)), t.Muted.Paint(more), lines)
}

func (c *chatPane) footer() []string {
	t := c.theme
	switch {
	case c.answer != nil:
		return []string{c.hintLine(t.hint("esc", "stop the answer"))}
	case c.isReading:
		return []string{
			c.hintLine(append(footer{c.shared}.hints(c.actions()), t.hint("tab", "ask more"),
				t.hint("esc", "close"))...),
		}
	}
	next := cmp.Or(when(c.subject.ID != "", "accept, dismiss or patch"), "scroll")
	return []string{
		c.hintLine(t.hint("enter", "send"), t.hint("tab", next), t.hint("esc", "close"), t.hint("ctrl+j", "new line")),
	}
}
