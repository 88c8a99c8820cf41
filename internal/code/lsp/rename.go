package lsp

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/lensreview/lensreview/internal/base/charset"
	"github.com/lensreview/lensreview/internal/code/edit"
)

type textEdit struct {
	Range   span
	NewText string
}

type workspaceEdit struct {
	Changes         map[string][]textEdit
	DocumentChanges []documentChange
}

type documentChange struct {
	TextDocument struct{ URI string }
	Edits        []textEdit
	// Kind is set for an operation on a whole file.
	Kind, OldURI, NewURI string
}

// plan works out what a server's edit would make of the files on disk.
func (c *client) plan(w workspaceEdit) (plan edit.Plan, err error) {
	if w.DocumentChanges == nil {
		for _, uri := range slices.Sorted(maps.Keys(w.Changes)) {
			w.DocumentChanges = append(w.DocumentChanges,
				documentChange{TextDocument: struct{ URI string }{uri}, Edits: w.Changes[uri]})
		}
	}
	for _, change := range w.DocumentChanges {
		if change.Kind != "" && change.Kind != "rename" {
			return nil, fmt.Errorf("its edit would %s a file, which is not supported", change.Kind)
		}
		name := c.name(cmp.Or(change.TextDocument.URI, change.OldURI))
		i := slices.IndexFunc(plan, func(f edit.File) bool { return f.NewPath == name })
		if i < 0 {
			data, err := os.ReadFile(c.full(name))
			if err != nil {
				return nil, err
			}
			i = len(plan)
			plan = append(plan,
				edit.File{Path: name, NewPath: name, Before: string(data), After: string(data)})
		}
		if change.Kind == "rename" {
			plan[i].NewPath = c.name(change.NewURI)
			continue
		}
		plan[i].After, err = edited(plan[i].After, change.Edits)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	slices.SortFunc(plan, func(a, b edit.File) int { return strings.Compare(a.Path, b.Path) })
	return plan, nil
}

func edited(content string, edits []textEdit) (string, error) {
	lines := newText(content)
	skipped := len(content) - len(strings.TrimPrefix(content, charset.BOM))
	var splices []edit.Splice
	for _, e := range edits {
		splices = append(splices, edit.Splice{
			Start: skipped + lines.offset(e.Range.Start), End: skipped + lines.offset(e.Range.End), Text: e.NewText,
		})
	}
	return edit.Spliced(content, splices)
}

// Rename returns the edit that gives the name at a place a new one. It writes nothing.
func (p *Pool) Rename(ctx context.Context, l Launch, at Place, name string) (edit.Plan, error) {
	return ask(ctx, p, l, []string{at.File}, func(c *client) (edit.Plan, error) {
		w, err := request[workspaceEdit](ctx, c, "rename", "rename", at, object(`,"newName":%s`, encode(name)))
		if err != nil {
			return nil, err
		}
		return c.plan(w)
	})
}

// RenameFile returns the edit that moves a file. consulted reports whether the server supports updating the references
// to it. It writes nothing.
func (p *Pool) RenameFile(ctx context.Context, l Launch, from, to string) (plan edit.Plan, consulted bool, err error) {
	plan, err = ask(ctx, p, l, []string{from}, func(c *client) (_ edit.Plan, err error) {
		var w workspaceEdit
		consulted = strings.Contains(string(c.capabilities["workspace"]), `"willRename"`)
		if consulted {
			w, err = call[workspaceEdit](ctx, c.conn, "workspace/willRenameFiles", c.renaming(from, to))
			if err != nil {
				return nil, err
			}
		}
		plan, err := c.plan(w)
		i := slices.IndexFunc(plan, func(f edit.File) bool { return f.Path == from })
		if i < 0 {
			i = len(plan)
			plan = append(plan,
				edit.File{Path: from, Before: c.open[from].text, After: c.open[from].text})
		}
		plan[i].NewPath = to
		return plan, err
	})
	return plan, consulted, err
}

func (c *client) renaming(from, to string) []byte {
	return object(`{"files":[{"oldUri":%s,"newUri":%s}]}`, encode(c.uri(from)), encode(c.uri(to)))
}

// Applied tells a server of an edit that has been written.
func (p *Pool) Applied(ctx context.Context, l Launch, plan edit.Plan) error {
	_, err := ask(ctx, p, l, nil, func(c *client) (none struct{}, err error) {
		var events []fileEvent
		for _, f := range plan {
			if f.Path == f.NewPath {
				events = append(events, fileEvent{c.uri(f.Path), changed})
				continue
			}
			events = append(events, fileEvent{c.uri(f.Path), deleted}, fileEvent{c.uri(f.NewPath), created})
			if strings.Contains(string(c.capabilities["workspace"]), `"didRename"`) {
				err = cmp.Or(err, c.notify(ctx, "workspace/didRenameFiles", c.renaming(f.Path, f.NewPath)))
			}
		}
		return none, cmp.Or(err, c.filesChanged(ctx, events))
	})
	return err
}

// QuickFixes returns each fix that a server offers for one of its diagnostics. A fix that needs more than text edits
// gives an empty plan. It writes nothing.
func (p *Pool) QuickFixes(ctx context.Context, l Launch, d Diagnostic) ([]edit.Plan, error) {
	type action struct{ Edit workspaceEdit }
	return ask(ctx, p, l, []string{d.File}, func(c *client) (fixes []edit.Plan, err error) {
		actions, err := request[[]action](ctx, c, "codeAction", "codeAction", d.Place,
			object(`,"range":%s,"context":{"diagnostics":[%s],"only":["quickfix"]}`, encode(d.raw.Range),
				encode(d.raw)))
		for _, a := range actions {
			plan, _ := c.plan(a.Edit)
			fixes = append(fixes, plan)
		}
		return fixes, err
	})
}
