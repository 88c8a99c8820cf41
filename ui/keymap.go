package ui

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/lensreview/lensreview/internal/base/hint"
	"github.com/lensreview/lensreview/internal/base/lists"
)

// keymap is the key table with the user's rebinding applied.
type keymap struct {
	actions []action
	// byKey holds the name of each key's action.
	byKey map[string]string
}

// newKeymap refuses an unknown action or key, and a key with two actions.
func newKeymap(rebound map[string][]string) (keymap, error) {
	k := keymap{actions: keyTable(), byKey: map[string]string{}}
	for _, name := range slices.Sorted(maps.Keys(rebound)) {
		if err := k.rebind(name, rebound[name]); err != nil {
			return keymap{}, err
		}
	}
	for i, a := range k.actions {
		if a.yields && k.isBoundElsewhere(i) {
			k.actions[i].keys = ""
			continue
		}
		for key := range strings.FieldsSeq(a.keys) {
			if other, taken := k.byKey[key]; taken && other != a.name {
				err := fmt.Errorf("key %q is bound to both %s and %s", key, other, a.name)
				return keymap{}, hint.With(err, "give one of them another key")
			}
			k.byKey[key] = a.name
		}
	}
	return k, nil
}

func (k keymap) rebind(name string, keys []string) error {
	i := slices.IndexFunc(k.actions, func(a action) bool { return strings.EqualFold(a.name, name) })
	if i < 0 {
		names := lists.Map(k.actions, func(a action) string { return a.name })
		return hint.With(fmt.Errorf("there is no action %q to bind a key to", name),
			"the actions are "+strings.Join(names, ", "))
	}
	keys = lists.Map(keys, canonicalKey)
	for _, key := range keys {
		if key == "ctrl+c" || key == "ctrl+z" {
			return hint.With(fmt.Errorf("key %q cannot be bound to %s", key, name),
				"ctrl+c always quits and ctrl+z always suspends")
		}
		if !isKey(key) {
			return hint.With(fmt.Errorf("%q, given for %s, is not a key", key, name),
				"write one character, or a name such as enter, space, ctrl+a, alt+j or f2")
		}
	}
	k.actions[i].keys = strings.Join(keys, " ")
	k.actions[i].yields = false
	return nil
}

// isBoundElsewhere reports whether another action has the one default key of action i.
func (k keymap) isBoundElsewhere(i int) bool {
	own := k.actions[i]
	return slices.ContainsFunc(k.actions, func(a action) bool {
		return a.name != own.name && slices.Contains(strings.Fields(a.keys), own.keys)
	})
}

// canonicalKey returns the standard spelling of a key. Names are put in lower case; a character keeps its case.
func canonicalKey(key string) string {
	if len(key) > 4 && strings.EqualFold(key[:4], "alt+") {
		return "alt+" + canonicalKey(key[4:])
	}
	switch {
	case key == " ":
		return "space"
	case utf8.RuneCountInString(key) == 1:
		return key
	}
	return strings.ToLower(key)
}

func isKey(key string) bool {
	key = strings.TrimPrefix(key, "alt+")
	if r := []rune(key); len(r) == 1 {
		return unicode.IsPrint(r[0])
	}
	for t := tea.KeyF20; t <= tea.KeyBackspace; t++ {
		if t != tea.KeyRunes && key != "" && canonicalKey(t.String()) == key {
			return true
		}
	}
	return false
}

// action returns the name of a key's action, or "" if the key is unbound or was pasted.
func (k keymap) action(key tea.KeyMsg) string {
	return when(!key.Paste, k.byKey[canonicalKey(key.String())])
}

// first returns the key to advertise for an action, or "" if it has none.
func (k keymap) first(name string) string {
	i := slices.IndexFunc(k.actions, func(a action) bool { return a.name == name })
	key, _, _ := strings.Cut(k.actions[i].keys, " ")
	return key
}
