// Package fix works out the edits that fix findings, makes them when asked, and takes them back.
package fix

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/base/phrase"
	"github.com/lensreview/lensreview/internal/checks/consent"
	"github.com/lensreview/lensreview/internal/checks/external"
	"github.com/lensreview/lensreview/internal/code"
	"github.com/lensreview/lensreview/internal/code/edit"
	"github.com/lensreview/lensreview/internal/model"
	"github.com/lensreview/lensreview/internal/prove"
	"github.com/lensreview/lensreview/internal/store"
	"github.com/lensreview/lensreview/internal/workspace"
	"github.com/lensreview/lensreview/review"
)

// Fixer makes proposals for one working tree. It writes nothing.
type Fixer struct {
	Workspace *workspace.Workspace
	// Checks and Ask are for running formatters and language servers. Ask may be nil.
	Checks external.Options
	Ask    func(*consent.Question) bool
	// Servers returns the language servers that give quick fixes.
	Servers func() (*code.Servers, error)
	// Asker is the engine's way to Model. It is nil where there is no model to write a patch.
	Asker model.Asker
	Model string
	// Language is that in which the model gives its reasons, or "".
	Language string
	// Trials say how the patches for proved findings are tried. With nil they are not.
	Trials *prove.Options
}

// Proposal is edits that have not been made yet.
type Proposal struct {
	Plan edit.Plan
	// Fixes has one entry for each finding that the plan fixes, and Left one for each that it does not.
	Fixes []store.TouchFix
	Left  []Unfixed
	// Tried says what passed with each fix of a proved finding, and Tests would make those findings' test files.
	Tried []string
	Tests edit.Plan

	// blobs holds the id of each file of the plan, as it is before the edits.
	blobs map[string]string
}

// Unfixed is a finding that is not fixed, or a tool that did not finish.
type Unfixed struct {
	What string `json:"what"`
	Why  string `json:"why"`
}

func (l Unfixed) String() string { return l.What + ": " + l.Why }

// proposer gathers the fixes for the findings of one record.
type proposer struct {
	*Fixer
	record *review.Record
	// now is the working tree, against the record's base.
	now     *workspace.Snapshot
	project *code.Project
	files   map[string]*file
	// made holds the fixes that have been taken in.
	made changes
	// lab tries patches, unless it is nil, and passed is what it said of the last that it accepted.
	lab    *prove.Lab
	passed string
}

// Propose returns the fixes for some findings of a record, in the working tree.
func (fx *Fixer) Propose(ctx context.Context, record *review.Record, findings []review.Finding) (Proposal, error) {
	switch {
	case record.Preview:
		return Proposal{}, store.ErrPreview
	case len(findings) == 0:
		return Proposal{}, nil
	case fx.Workspace.Repo == nil || record.BaseSHA == "":
		return Proposal{},
			errors.New("only the review of a repository's own files can be fixed, and not that of a piped diff")
	}
	now, err := fx.Workspace.Capture(ctx, workspace.Target{}.From(record.BaseSHA))
	if err != nil {
		return Proposal{}, err
	}
	pr := &proposer{Fixer: fx, record: record, now: now}
	if fx.Trials != nil {
		pr.lab = prove.New(fx.Workspace, now, *fx.Trials)
		defer pr.lab.Close()
	}
	return pr.propose(ctx, findings, len(findings))
}

func (pr *proposer) propose(ctx context.Context, findings []review.Finding, most int) (p Proposal, err error) {
	pr.files = map[string]*file{}
	pr.made = changes{map[string][]edit.Splice{}, map[string]string{}}
	p.blobs = map[string]string{}
	for _, f := range findings {
		kind, err := "", fmt.Errorf("at most %d are made at a time", most)
		if len(p.Fixes) < most {
			kind, err = pr.add(ctx, f)
		}
		if err != nil {
			p.Left = append(p.Left, Unfixed{
				fmt.Sprintf("[%s] %s is not fixed", f.ID, phrase.Place(f.File, f.Line, f.Commit)), err.Error(),
			})
		} else {
			p.Fixes = append(p.Fixes, store.TouchFix{Path: f.File, Tool: toolOf(&f), RuleID: f.Rule, Kind: kind})
			pr.noteTrial(&p, &f)
		}
	}
	for name := range pr.made.splices {
		p.blobs[name] = pr.files[name].blob
	}
	if p.Plan, err = pr.plan(pr.made); err != nil {
		return Proposal{}, err
	}
	return p, ctx.Err()
}

func toolOf(f *review.Finding) string { return strings.TrimPrefix(f.Lens, "checks/") }

func isOnLines(f *review.Finding) bool {
	return f.File != "" && f.Line > 0 && !f.Removed && f.Commit == ""
}

// add takes in a finding's fix, whole or not at all, and says where it came from.
func (pr *proposer) add(ctx context.Context, f review.Finding) (kind string, err error) {
	reviewedAt := f.Line
	if f.Commit != "" {
		return "", errors.New("it is in an earlier commit, and not in the files as they are")
	}
	if isOnLines(&f) {
		file, err := pr.openReviewed(f.File)
		if err != nil {
			return "", err
		}
		if f.Line, f.EndLine, err = file.follow(f.Line, max(f.Line, f.EndLine)); err != nil {
			return "", err
		}
	}
	kind, fix, err := pr.fixOf(ctx, &f, f.Line-reviewedAt)
	if err != nil {
		return "", err
	}
	all, err := pr.joined(fix)
	if err == nil {
		pr.made = all
	}
	return kind, err
}

// joined returns the fixes that have been taken in with one more, or says why they do not go together.
func (pr *proposer) joined(fix changes) (changes, error) {
	all := changes{maps.Clone(pr.made.splices), maps.Clone(pr.made.created)}
	for name, splices := range fix.splices {
		had, file := all.splices[name], pr.files[name]
		all.splices[name] = slices.Concat(had,
			lists.Without(splices, func(s edit.Splice) bool { return slices.Contains(had, s) }))
		after, err := edit.Spliced(file.text, all.splices[name])
		if err != nil {
			return all, errors.New("another fix changes the same lines")
		}
		if err := file.parser.CheckSyntax(after); err != nil {
			return all, err
		}
	}
	for name, text := range fix.created {
		if other, ok := all.created[name]; ok && other != text {
			return all, errors.New("another fix makes the same file")
		}
		all.created[name] = text
	}
	return all, nil
}

// fixOf returns the fix for a finding whose lines have moved down by shift, and says where it came from.
// If the user has said how to fix it, a model writes the fix even for a finding that comes with one.
func (pr *proposer) fixOf(ctx context.Context, f *review.Finding, shift int) (kind string, _ changes, _ error) {
	isOwnFix := isOnLines(f) && (pr.Asker == nil || !pr.isSteered(f))
	switch file := pr.files[f.File]; {
	case isOwnFix && (f.Edit != nil || f.Replacement != ""):
		e, err := file.stored(f, shift)
		fix, err := file.changedBy(f.File, e, err)
		if err == nil {
			err = pr.try(ctx, f, fix)
		}
		if _, isRejected := errors.AsType[*prove.Rejection](err); !isRejected || pr.Asker == nil {
			return "replacement", fix, err
		}
	case isOwnFix && !isProved(f) && f.FromCheck() && toolOf(f) == external.LSP:
		if s, err := pr.quickFix(ctx, f); err == nil || pr.Asker == nil {
			return "quickfix", oneSplice(f.File, s), err
		}
	}
	fix, err := pr.askModel(ctx, f)
	return "fixer", fix, err
}
