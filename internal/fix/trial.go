package fix

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/lensreview/lensreview/internal/base/charset"
	"github.com/lensreview/lensreview/internal/code/edit"
	"github.com/lensreview/lensreview/review"
)

// plan returns the edits that some changes amount to.
func (pr *proposer) plan(made changes) (plan edit.Plan, _ error) {
	for _, name := range slices.Sorted(maps.Keys(made.splices)) {
		file := pr.files[name]
		text, _ := edit.Spliced(file.text, made.splices[name]) // joined has tried them
		after, err := charset.Encode(text, file.data)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		plan = append(plan, edit.File{Path: name, NewPath: name, Before: file.data, After: after})
	}
	for _, name := range slices.Sorted(maps.Keys(made.created)) {
		plan = append(plan, edit.File{NewPath: name, After: made.created[name]})
	}
	return plan, nil
}

func isProved(f *review.Finding) bool { return f.Proof != nil && f.Proof.Outcome == review.Proved }

// try runs a proved finding's tests with its fix, on top of the fixes that have been taken in.
func (pr *proposer) try(ctx context.Context, f *review.Finding, fix changes) error {
	if !isProved(f) || pr.lab == nil {
		return nil
	}
	all, err := pr.joined(fix)
	if err != nil {
		return err
	}
	plan, err := pr.plan(all)
	if err == nil {
		pr.passed, err = pr.lab.Try(ctx, f, plan)
	}
	return err
}

// noteTrial adds to a proposal what the trial of a finding's fix showed, and its test if that file can be made.
func (pr *proposer) noteTrial(p *Proposal, f *review.Finding) {
	if !isProved(f) || pr.lab == nil {
		return
	}
	tried, test := fmt.Sprintf("[%s] %s", f.ID, pr.passed), f.Proof.Test
	if pr.mayEdit(test.Path) == nil && pr.mayCreate(test.Path, test.Content, pr.made) == nil {
		p.Tests = append(p.Tests, edit.File{NewPath: test.Path, After: test.Content})
	} else {
		tried += fmt.Sprintf("; the test cannot be kept, since %q exists or may not be made", test.Path)
	}
	p.Tried = append(p.Tried, tried)
}

// WithTests returns the proposal that also makes the files of its tests. Of two that have one path, it makes the first.
func (p Proposal) WithTests() Proposal {
	p.Plan = slices.Clone(p.Plan)
	for _, test := range p.Tests {
		if !slices.ContainsFunc(p.Plan, func(f edit.File) bool { return f.NewPath == test.NewPath }) {
			p.Plan = append(p.Plan, test)
		}
	}
	p.Tests = nil
	return p
}
