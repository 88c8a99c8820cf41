package ui

import tea "github.com/charmbracelet/bubbletea"

// renders runs highlighting and Markdown off the screen's goroutine. A frame
// shows plain text for whatever is not ready, and asks for it. One batch runs
// at a time, so what scrolls past in the meantime is never rendered.
type renders struct {
	wanted  []func() (store func())
	running bool

	prose    map[proseKey][]string
	snippets map[snippetKey]*document
}

// mostCached bounds each cache, which starts afresh when it is full.
const mostCached = 512

func (r *renders) want(work func() (store func())) { r.wanted = append(r.wanted, work) }

func (r *renders) start() tea.Cmd {
	batch := r.wanted
	r.wanted = nil
	if r.running || len(batch) == 0 {
		return nil
	}
	r.running = true
	return slowly(func() func() {
		var stores []func()
		for _, work := range batch {
			stores = append(stores, work())
		}
		return func() {
			r.running = false
			for _, store := range stores {
				store()
			}
		}
	})
}
