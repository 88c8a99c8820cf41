// Package fix works out the edits that mend findings, makes them when asked, and takes them back.
package fix

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lensreview/lensreview/internal/clock"
	"github.com/lensreview/lensreview/internal/code"
	"github.com/lensreview/lensreview/internal/code/edit"
	"github.com/lensreview/lensreview/internal/consent"
	"github.com/lensreview/lensreview/internal/lsp"
	"github.com/lensreview/lensreview/internal/model"
	"github.com/lensreview/lensreview/internal/report"
	"github.com/lensreview/lensreview/internal/secret"
	"github.com/lensreview/lensreview/internal/slowcheck"
	"github.com/lensreview/lensreview/internal/store"
	"github.com/lensreview/lensreview/internal/workspace"
	"github.com/lensreview/lensreview/review"
)

const bom = "\ufeff"

var errMoved = errors.New("the file is no longer what was reviewed; review it again")

// Mender makes proposals for one working tree. It writes nothing.
type Mender struct {
	Workspace *workspace.Workspace
	// RunChecks opens the consent gate. Otherwise Ask, unless it is nil, puts the question to the user and reports a yes.
	RunChecks bool
	Ask       func(*consent.Question) bool
	// Asker is nil where there is no model to write a patch.
	Asker model.Asker
	Model string
}

// Proposal is edits that have not been made yet.
type Proposal struct {
	Plan edit.Plan
	// Fixes has one entry for each finding that the plan mends, and Left one for each that it does not.
	Fixes []store.TouchFix
	Left  []Leftover
}

// Leftover is a finding that is not fixed, or a tool that did not finish.
type Leftover struct{ What, Why string }

func (l Leftover) String() string { return l.What + ": " + l.Why }

// change is the splices that mend one finding, by file.
type change map[string][]edit.Splice

// draft gathers the fixes for the findings of one record.
type draft struct {
	*Mender
	record  *review.Record
	now     *workspace.Snapshot
	pool    *lsp.Pool
	project *code.Project
	// texts holds each file as it is on disk.
	texts   map[string]string
	splices change
}

// Propose returns the fixes for some findings of a record, in the working tree.
func (m *Mender) Propose(ctx context.Context, record *review.Record, findings []review.Finding) (Proposal, error) {
	pool := lsp.NewPool(m.Workspace.Root(), clock.Real{})
	defer pool.Close()
	return m.propose(ctx, pool, record, findings, len(findings))
}

func (m *Mender) propose(ctx context.Context, pool *lsp.Pool, record *review.Record, findings []review.Finding, most int) (p Proposal, err error) {
	switch {
	case m.Workspace.Preview || record.Preview:
		return p, workspace.ErrPreview
	case len(findings) == 0:
		return p, nil
	case m.Workspace.Repo == nil || record.BaseSHA == "":
		return p, errors.New("only the review of a repository's own files can be fixed, and not that of a piped diff")
	}
	d := &draft{Mender: m, record: record, pool: pool, texts: map[string]string{}, splices: change{}}
	if d.now, err = m.Workspace.Capture(ctx, workspace.Target{}.From(record.BaseSHA)); err != nil {
		return p, err
	}
	for _, f := range findings {
		kind, err := "", fmt.Errorf("at most %d are made at a time", most)
		if len(p.Fixes) < most {
			kind, err = d.add(ctx, &f)
		}
		if err != nil {
			p.Left = append(p.Left, Leftover{fmt.Sprintf("[%s] %s is not fixed", f.ID, report.Place(&f)), err.Error()})
		} else {
			p.Fixes = append(p.Fixes, store.TouchFix{Path: f.File, Tool: strings.TrimPrefix(f.Lens, "checks/"), RuleID: f.Rule, Kind: kind})
		}
	}
	for _, file := range slices.Sorted(maps.Keys(d.splices)) {
		after, _ := edit.Spliced(d.texts[file], d.splices[file]) // add has tried them
		p.Plan = append(p.Plan, edit.File{Path: file, NewPath: file, Before: d.texts[file], After: after})
	}
	return p, ctx.Err()
}

// add takes in a finding's fix, and says where it came from.
func (d *draft) add(ctx context.Context, f *review.Finding) (kind string, err error) {
	if f.File == "" || f.Line == 0 || f.Removed || f.Commit != "" {
		return "", errors.New("it is not on a line of the files as they are")
	}
	if err := d.open(f.File); err != nil {
		return "", err
	}
	var c change
	switch {
	case f.Replacement != "":
		kind = "replacement"
		c, err = d.replace(f, f.Replacement)
	case f.Lens == "checks/"+slowcheck.LSP:
		kind = "quickfix"
		c, err = d.quickFix(ctx, f)
	default:
		kind = "fixer"
		c, err = d.patch(ctx, f)
	}
	if err != nil {
		return "", err
	}
	for file, splices := range c {
		fresh := slices.DeleteFunc(splices, func(s edit.Splice) bool { return slices.Contains(d.splices[file], s) })
		c[file] = slices.Concat(d.splices[file], fresh)
		if _, err := edit.Spliced(d.texts[file], c[file]); err != nil {
			return "", errors.New("another fix changes the same lines; make that one first")
		}
	}
	maps.Copy(d.splices, c)
	return kind, nil
}

// open reads a file from disk, if it is still what was reviewed.
func (d *draft) open(file string) error {
	if _, known := d.texts[file]; known {
		return nil
	}
	blob := func(files []review.File) string {
		if i := slices.IndexFunc(files, func(f review.File) bool { return f.Path == file }); i >= 0 {
			return files[i].NewBlob
		}
		return "unchanged"
	}
	captured, ok := d.now.Unmasked(file)
	if !ok || blob(d.record.Files) != blob(d.now.Files) {
		return errMoved
	}
	data, err := os.ReadFile(filepath.Join(d.Workspace.Root(), filepath.FromSlash(file)))
	if plain := strings.NewReplacer("\r\n", "\n", bom, "").Replace; err != nil || plain(string(data)) != plain(captured) {
		return cmp.Or(err, errMoved)
	}
	d.texts[file] = string(data)
	return nil
}

// replace puts text in place of a finding's lines.
func (d *draft) replace(f *review.Finding, with string) (change, error) {
	if secret.IsMasked(with) {
		return nil, errors.New("the fix holds a masked secret, which would be written in place of the real one")
	}
	text, last := d.texts[f.File], max(f.Line, f.EndLine)
	lines := slices.Collect(strings.Lines(text))
	if last > len(lines) {
		return nil, errMoved
	}
	start, old := len(strings.Join(lines[:f.Line-1], "")), strings.Join(lines[f.Line-1:last], "")
	if start == 0 && strings.HasPrefix(old, bom) {
		start, old, with = len(bom), old[len(bom):], strings.TrimPrefix(with, bom)
	}
	// A formatter's text is whole lines, and a linter's lacks only the last line ending. A model's stands for a quote, which has no space around it.
	switch {
	case f.FromCheck() && f.Rule == slowcheck.FormatRule:
	case f.FromCheck():
		old = strings.TrimSuffix(strings.TrimSuffix(old, "\n"), "\r")
	default:
		old, with = strings.TrimRight(old, "\r\n"), strings.TrimRight(with, "\r\n")
		if strings.TrimLeft(with, " \t") == with {
			with = old[:len(old)-len(strings.TrimLeft(old, " \t"))] + with
		}
	}
	if old == with {
		return nil, errors.New("the fix changes nothing")
	}
	return change{f.File: {{Start: start, End: start + len(old), Text: with}}}, nil
}
