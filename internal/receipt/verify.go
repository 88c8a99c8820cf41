package receipt

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/lensreview/lensreview/internal/capture"
	"github.com/lensreview/lensreview/internal/store"
	"github.com/lensreview/lensreview/internal/workspace"
	"github.com/lensreview/lensreview/review"
)

// Verified is a record that matches its change, with all that can be recomputed of it recomputed.
type Verified struct {
	Record *review.Record
	// Notes say which record was checked, against what, and where it differs from what it stated.
	Notes []string
}

// Verify checks a record against the target. With no file named, it takes the
// first record that matches: the committed one, then this clone's own.
func Verify(ctx context.Context, w *workspace.Workspace, t workspace.Target, file string) (*Verified, error) {
	if w.Team.Branch.Commit == "" && w.Repo != nil {
		return nil, fmt.Errorf("the policy is not to be had: %w", capture.ErrNoDefaultBranch)
	}
	s := search{w: w, file: file}
	m, err := s.find(ctx, t)
	if err != nil {
		return nil, err
	}
	snapshot, err := w.Capture(ctx, m.Target)
	if err != nil {
		return nil, err
	}
	rules, err := w.Rules(ctx, snapshot, false)
	if err != nil {
		return nil, err
	}
	audited, notes, err := review.Audit(m.Record, &snapshot.Change, rules)
	if err != nil {
		return nil, store.InvalidRecord(m.Source, err)
	}
	head := []string{fmt.Sprintf("the record %s matches the change %.12s", m.Source, audited.Fingerprint), policyNote(w)}
	return &Verified{audited, slices.Concat(head, s.notes, notes)}, nil
}

func policyNote(w *workspace.Workspace) string {
	switch branch := w.Team.Branch; {
	case branch.Commit == "":
		return "policy: the defaults, outside a repository"
	case w.Team.Broken != nil:
		return fmt.Sprintf("policy: the defaults, since that of %s at %.12s is broken and this change is to it alone", branch.Name, branch.Commit)
	case w.Team.Policy.Blob+w.Team.Policy.LensesBlob == "":
		return fmt.Sprintf("policy: the defaults, since %s at %.12s has none", branch.Name, branch.Commit)
	default:
		return fmt.Sprintf("policy: from %s at %.12s", branch.Name, branch.Commit)
	}
}

// search looks for a record that matches.
type search struct {
	w *workspace.Workspace
	// file is the only place to look, when it is set.
	file  string
	notes []string
	// nearest is the record that came closest, and against is the change that it was compared with.
	nearest *Match
	against *capture.Identity
}

func (s *search) find(ctx context.Context, t workspace.Target) (*Match, error) {
	id, err := s.w.Identify(ctx, t)
	if err != nil {
		return nil, err
	}
	work := view{t, id}
	if m, err := s.in(ctx, work); m != nil || err != nil {
		return m, err
	}
	if branch, ok := s.mergedBranch(ctx, work); ok {
		if m, err := s.in(ctx, branch); m != nil || err != nil {
			s.notes = append(s.notes, fmt.Sprintf("%.12s is a merge, so its branch's head %.12s was checked against their merge base", id.HeadSHA, branch.id.HeadSHA))
			return m, err
		}
	}
	if s.nearest == nil {
		return nil, noMatch(id, nil)
	}
	return nil, noMatch(s.against, s.nearest)
}

// in returns the first record that is of a view's change, or nil.
func (s *search) in(ctx context.Context, v view) (*Match, error) {
	for _, read := range s.places(v) {
		m, err := read()
		if err != nil {
			return nil, err
		}
		if m.Record == nil {
			continue
		}
		seen := v
		// Work that is committed on the default branch has no base but the one that its record names.
		if m.Record.Fingerprint != v.id.Fingerprint && v.id.BaseIsHead() {
			if earlier, ok := since(ctx, s.w, v.target, v.id, m.Record); ok {
				seen = earlier
			}
		}
		if m.Record.Fingerprint != seen.id.Fingerprint {
			s.consider(m, seen.id)
			continue
		}
		if m.Target = seen.target; seen.id != v.id {
			s.notes = append(s.notes, s.covers(ctx, seen.id))
		}
		return m, nil
	}
	return nil, nil
}

// places lists the ways to come by a record for a view, in order. Each gives a Match with no Record where there is none.
func (s *search) places(v view) []func() (*Match, error) {
	if s.file != "" {
		return []func() (*Match, error){func() (*Match, error) {
			record, err := store.ReadRecord(s.file)
			return &Match{Record: record, Source: s.file}, err
		}}
	}
	own := func(record *review.Record, err error) (*Match, error) {
		return &Match{Record: record, Source: ownSource}, err
	}
	return []func() (*Match, error){
		func() (*Match, error) {
			record, err := s.committed(v)
			if errors.Is(err, fs.ErrNotExist) {
				err = nil
			}
			return &Match{Record: record, Source: capture.RecordPath}, err
		},
		func() (*Match, error) { return own(s.w.Store.Record(v.id.Fingerprint)) },
		func() (*Match, error) { return own(s.w.Store.Latest()) },
	}
}

// committed reads the record that goes with the work: a commit's own, or the working tree's.
func (s *search) committed(v view) (*review.Record, error) {
	var data []byte
	var err error
	switch {
	case v.target.Fixed() && !v.target.Piped:
		var tree *capture.Tree
		if tree, err = s.w.Repo.Tree(v.id.HeadSHA); err == nil {
			data, err = tree.Read(capture.RecordPath)
		}
	case s.w.Root() == "":
		return nil, nil
	default:
		data, err = store.ReadLimited(filepath.Join(s.w.Root(), filepath.FromSlash(capture.RecordPath)))
	}
	if err != nil {
		return nil, err
	}
	return store.DecodeRecord(capture.RecordPath, data)
}

func (s *search) consider(m *Match, id *capture.Identity) {
	if s.nearest == nil || len(differences(m.Record.Files, id.Files)) < len(differences(s.nearest.Record.Files, s.against.Files)) {
		s.nearest, s.against = m, id
	}
}

func (s *search) covers(ctx context.Context, id *capture.Identity) string {
	commits, err := s.w.Repo.CommitsBetween(ctx, id.BaseSHA, id.HeadSHA)
	note := fmt.Sprintf("the base is HEAD itself, so the record's base was used: it covers %.12s..%.12s", id.BaseSHA, id.HeadSHA)
	switch {
	case err != nil:
		return note
	case len(commits) == 1:
		return note + " (1 commit)"
	}
	return fmt.Sprintf("%s (%d commits)", note, len(commits))
}

// mergedBranch returns the branch's own change, when the work is a pull request's
// merge commit: a merge whose first parent is on the base, and that adds nothing of its own.
func (s *search) mergedBranch(ctx context.Context, work view) (view, bool) {
	t, head := work.target, work.id.HeadSHA
	if t.Piped || t.Staged || t.Commit != "" || t.Range != "" || head == "" {
		return view{}, false
	}
	commit, err := s.w.Repo.Commit(head)
	if err != nil || len(commit.Parents) != 2 {
		return view{}, false
	}
	if onBase, err := s.w.Repo.IsAncestor(ctx, commit.Parents[0], work.id.BaseSHA); err != nil || !onBase {
		return view{}, false
	}
	t = t.From(commit.Parents[0])
	merged, err := s.w.Identify(ctx, t)
	if err != nil {
		return view{}, false
	}
	if uncommitted, err := s.w.Identify(ctx, t.From(head)); err != nil || len(uncommitted.Files) > 0 {
		return view{}, false
	}
	t.Head = commit.Parents[1]
	branch, err := s.w.Identify(ctx, t)
	return view{t, branch}, err == nil && accountsFor(branch.Files, merged.Files)
}

// accountsFor reports whether a branch explains what its merge did: every file
// is one of the branch's, and where the base left it alone, it is the branch's version.
func accountsFor(branch, merged []review.File) bool {
	byPath := map[string]review.File{}
	for _, f := range branch {
		byPath[f.Path] = f
	}
	return !slices.ContainsFunc(merged, func(f review.File) bool {
		own, ok := byPath[f.Path]
		return !ok || own.OldBlob == f.OldBlob && own.NewBlob != f.NewBlob
	})
}
