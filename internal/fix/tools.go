package fix

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/lensreview/lensreview/internal/clock"
	"github.com/lensreview/lensreview/internal/code"
	"github.com/lensreview/lensreview/internal/code/edit"
	"github.com/lensreview/lensreview/internal/config"
	"github.com/lensreview/lensreview/internal/lsp"
	"github.com/lensreview/lensreview/internal/slowcheck"
	"github.com/lensreview/lensreview/internal/workspace"
	"github.com/lensreview/lensreview/review"
)

// mostAutomatic bounds the fixes that are made without the user having named them.
const mostAutomatic = 5

// Format proposes what some formatters would do to the changed lines of the files, or of all files.
func (m *Mender) Format(ctx context.Context, t workspace.Target, formatters slowcheck.Source, files ...string) (Proposal, error) {
	return m.afresh(ctx, t, formatters, files, 1<<30, func(f *review.Finding) bool { return f.Rule == slowcheck.FormatRule })
}

// Auto proposes the quick fixes that leave no choice, for what language servers say now of the files, or of all files.
func (m *Mender) Auto(ctx context.Context, t workspace.Target, files ...string) (Proposal, error) {
	return m.afresh(ctx, t, slowcheck.LanguageServers, files, mostAutomatic, func(f *review.Finding) bool { return f.Lens == "checks/"+slowcheck.LSP })
}

// afresh runs one sort of check, and proposes fixes for those of its findings that are not dismissed.
func (m *Mender) afresh(ctx context.Context, t workspace.Target, source slowcheck.Source, files []string, most int, own func(*review.Finding) bool) (Proposal, error) {
	pool := lsp.NewPool(m.Workspace.Root(), clock.Real{})
	defer pool.Close()
	record, _, err := slowcheck.Alone(ctx, m.Workspace, t, slowcheck.Options{Sources: []slowcheck.Source{source}, RunChecks: m.RunChecks, Servers: pool}, m.Ask)
	if err != nil {
		return Proposal{}, err
	}
	p, err := m.propose(ctx, pool, &record, slices.DeleteFunc(record.Failing(review.Nit), func(f review.Finding) bool {
		return !own(&f) || len(files) > 0 && !slices.Contains(files, f.File)
	}), most)
	for _, c := range record.Checks {
		if c.Status != review.CheckRan && c.Tool != "rules" {
			p.Left = append(p.Left, Leftover{c.Tool, fmt.Sprintf("%s: %s", c.Status, c.Reason)})
		}
	}
	return p, err
}

func (d *draft) quickFix(ctx context.Context, f *review.Finding) (change, error) {
	if d.project == nil {
		user, err := config.LoadUser()
		if err != nil {
			return nil, err
		}
		d.project = code.New(d.Workspace, d.now)
		d.project.Servers = &code.Servers{Table: lsp.NewTable(user.LanguageServers), Pool: d.pool, RunChecks: d.RunChecks, Ask: d.Ask}
	}
	fixes, err := d.project.QuickFixes(ctx, f.File, f.Line, f.Title)
	if err != nil {
		return nil, err
	}
	if len(fixes) != 1 {
		return nil, fmt.Errorf("the language server offers %d quick fixes, and not exactly one", len(fixes))
	}
	c := change{}
	for _, file := range fixes[0].Plan {
		if file.Path != f.File || file.NewPath != f.File {
			return nil, errors.New("its quick fix would change another file")
		}
		if file.Before != d.texts[f.File] {
			return nil, errMoved
		}
		c[f.File] = []edit.Splice{difference(file.Before, file.After)}
	}
	return c, nil
}

// difference returns the shortest splice that turns one text into another and splits no line ending.
func difference(before, after string) edit.Splice {
	start, end, newEnd := 0, len(before), len(after)
	for start < min(end, newEnd) && before[start] == after[start] {
		start++
	}
	if start > 0 && before[start-1] == '\r' {
		start--
	}
	for start < min(end, newEnd) && before[end-1] == after[newEnd-1] {
		end, newEnd = end-1, newEnd-1
	}
	return edit.Splice{Start: start, End: end, Text: after[start:newEnd]}
}
