package fix

import (
	"errors"
	"slices"

	"github.com/lensreview/lensreview/internal/code/edit"
	"github.com/lensreview/lensreview/internal/slowcheck"
	"github.com/lensreview/lensreview/internal/store"
	"github.com/lensreview/lensreview/internal/workspace"
)

// mostUndos bounds the batches that can be taken back.
const mostUndos = 10

// written is one file of a batch. It holds bytes, since JSON would alter text that is not UTF-8.
type written struct {
	Path          string
	Before, After []byte
}

func history(w *workspace.Workspace) store.Note[[][]written] {
	return store.OwnNote[[][]written](w.Store, "fixes")
}

// Write makes all of the edits or none.
func (p Proposal) Write(w *workspace.Workspace) (err error) {
	if len(p.Plan) == 0 {
		return nil
	}
	touch := store.Touch{Reason: "format", Fixes: p.Fixes}
	if slices.ContainsFunc(p.Fixes, func(f store.TouchFix) bool { return f.RuleID != slowcheck.FormatRule }) {
		touch.Reason = "autofix"
	}
	var batch []written
	for _, f := range p.Plan {
		batch, touch.Paths = append(batch, written{f.Path, []byte(f.Before), []byte(f.After)}), append(touch.Paths, f.Path)
	}
	if err := p.Plan.Apply(w.Root()); err != nil {
		return err
	}
	err = history(w).Update(func(all *[][]written) { *all = append((*all)[max(0, len(*all)+1-mostUndos):], batch) })
	if err != nil {
		return errors.Join(err, p.Plan.Reverse().Apply(w.Root())) // no fix stays that could not be undone
	}
	return w.Store.Touched(touch)
}

// Undo takes back the latest batch, unless one of its files has changed since. It returns what it did.
func Undo(w *workspace.Workspace) (back edit.Plan, err error) {
	noted := history(w).Update(func(all *[][]written) {
		if len(*all) == 0 {
			err = errors.New("there is no fix to undo")
			return
		}
		for _, f := range (*all)[len(*all)-1] {
			back = append(back, edit.File{Path: f.Path, NewPath: f.Path, Before: string(f.After), After: string(f.Before)})
		}
		if err = back.Apply(w.Root()); err == nil {
			*all = (*all)[:len(*all)-1]
		}
	})
	if errors.Is(err, edit.ErrMoved) {
		err = errors.New("nothing was undone: " + err.Error()) // its hint is about previews
	}
	return back, errors.Join(err, noted)
}
