package ui

import (
	"cmp"
	"context"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/engine/workbench"
)

// setupForm chooses a model in three steps. Nothing is contacted before the user confirms an address.
type setupForm struct {
	*shared
	frame
	step      setupStep
	providers []workbench.Provider
	provider  int

	url, keyEnv *field
	onKeyEnv    bool

	models []string
	name   *field
	model  int

	// waiting says what is under way, and stop abandons it.
	waiting string
	stop    context.CancelFunc
}

type setupStep int

const (
	pickProvider setupStep = iota
	confirmAddress
	pickModel
)

func (a reviewActions) showSetup() {
	if a.Setup == nil || a.state.Saved || len(a.Setup.Providers()) == 0 {
		a.refuse("a model cannot be chosen here; run lensreview setup")
		return
	}
	a.overlay = &setupForm{shared: a.shared, providers: a.Setup.Providers()}
}

func (s *setupForm) press(key tea.KeyMsg) {
	by := map[tea.KeyType]int{tea.KeyUp: -1, tea.KeyShiftTab: -1, tea.KeyDown: 1, tea.KeyTab: 1}[key.Type]
	switch {
	case s.waiting != "":
		if key.Type == tea.KeyEsc {
			s.stop()
			s.waiting = ""
		}
	case key.Type == tea.KeyEsc:
		s.step--
		if s.step < pickProvider {
			s.overlay = nil
		}
	case key.Type == tea.KeyEnter:
		s.advance()
	case s.step == pickProvider:
		by = cmp.Or(distance(s.keys.action(key), s.height), by)
		s.provider = clamp(s.provider+by, 0, len(s.providers)-1)
	case s.step == confirmAddress && by != 0:
		s.onKeyEnv = !s.onKeyEnv
	case s.step == confirmAddress && s.onKeyEnv:
		s.keyEnv.press(key)
	case s.step == confirmAddress:
		s.url.press(key)
	case by != 0:
		s.model = clamp(s.model+by, 0, len(s.offered())-1)
	default:
		s.name.press(key)
		s.model = 0
	}
}

// offered lists the models that match the typed name, and the name itself: first if it is a known model, else last.
func (s *setupForm) offered() []string {
	typed := s.name.text()
	models := lists.Without(s.models, func(name string) bool {
		return name == typed || !strings.Contains(strings.ToLower(name), strings.ToLower(typed))
	})
	switch {
	case typed == "":
		return models
	case slices.Contains(s.models, typed):
		return slices.Insert(models, 0, typed)
	}
	return append(models, typed)
}

// advance confirms the current step.
func (s *setupForm) advance() {
	p := s.providers[s.provider]
	if s.step == pickProvider {
		s.step = confirmAddress
		s.url = newField(p.BaseURL)
		s.keyEnv = newField(p.KeyEnv)
		s.onKeyEnv = false
		return
	}
	choice := workbench.Choice{Provider: p.Name, BaseURL: s.url.text(), KeyEnv: s.keyEnv.text()}
	switch {
	case s.step == confirmAddress:
		s.listModels(choice)
	case len(s.offered()) == 0:
		s.refuse("type the name of a model")
	default:
		choice.Model = s.offered()[s.model]
		s.save(choice)
	}
}

func (s *setupForm) listModels(choice workbench.Choice) {
	s.await("Asking for the list of models", func(ctx context.Context) func() {
		models, err := s.Setup.Models(ctx, choice)
		return func() {
			s.failed(err) // some providers have no list, so go on: the user can still type a name
			s.step = pickModel
			s.models = models
			s.name = newField("")
			s.model = 0
		}
	})
}

func (s *setupForm) save(choice workbench.Choice) {
	s.await("Testing "+safe(choice.Model), func(ctx context.Context) func() {
		err := s.Setup.Save(ctx, choice)
		return func() {
			if !s.failed(err) {
				s.overlay = nil
				s.sayWhileBusy("Saved. Reviewing with %s", choice.Model)
				s.review.Again()
			}
		}
	})
}

// await runs a request in the background, and applies its result unless the user has stopped waiting.
func (s *setupForm) await(what string, request func(context.Context) (done func())) {
	ctx, stop := context.WithCancel(s.ctx)
	s.waiting = what
	s.stop = stop
	s.background(func() (func(), error) {
		done := request(ctx)
		return func() {
			if ctx.Err() == nil {
				stop()
				s.waiting = ""
				done()
			}
		}, nil
	})
}

func (*setupForm) layout() {}

func (s *setupForm) view() []string {
	t := s.theme
	form := frame{rect{0, 0, min(s.w, 84), min(s.h, 24)}, true, true}
	in := form.inner()
	var lines []string
	explain := func(text string) {
		if in.h >= 10 {
			lines = append(lists.Map(wrap(text, in.w), t.Muted.Paint), "")
		}
	}
	list := func(items []string, cursor int) {
		room := rect{w: in.w, h: max(in.h-len(lines), 1)}
		top := follow(0, cursor, len(items), room.h)
		lines = append(lines, t.rows(room, top, cursor, len(items), func(i int) string { return items[i] })...)
	}
	switch s.step {
	case pickProvider:
		explain("Your change is sent only to the model that you choose here.")
		list(lists.Map(s.providers, func(p workbench.Provider) string {
			return fit(safe(p.Name), 14) + " " + t.Muted.Paint(safe(p.BaseURL))
		}), s.provider)
	case confirmAddress:
		explain("Give the name of the variable that holds your key, not the key. " +
			"Leave it empty if the server needs none.")
		lines = append(lines,
			t.Bold.Paint("Address       ")+s.url.view(t, in.w-14, !s.onKeyEnv),
			t.Bold.Paint("Key variable  ")+s.keyEnv.view(t, in.w-14, s.onKeyEnv))
	case pickModel:
		explain("Type to narrow the list, or to name a model that is not on it.")
		lines = append(lines, t.Bold.Paint("Model  ")+s.name.view(t, in.w-7, true))
		list(lists.Map(s.offered(), safe), s.model)
	}
	note := [...]string{"1/3 provider", "2/3 address", "3/3 model"}[s.step]
	return centred(s.rect, form.draw(t, t.Bold.Paint("Choose a model"), t.Muted.Paint(note), lines)...)
}

func (s *setupForm) footer() []string {
	t := s.theme
	if s.waiting != "" {
		return []string{s.hintLine(t.hint("esc", "stop"), t.Accent.Paint(s.waiting+"…"))}
	}
	next := [...]string{"next", "list its models", "test and save"}[s.step]
	return []string{s.hintLine(t.hint("enter", next), t.hint("esc", "back"), t.hint("↑↓", "move"))}
}
