package workspace

import (
	"bytes"
	"context"
	"path"
	"path/filepath"
	"slices"
	"sync"

	"github.com/lensreview/lensreview/diffparse"
	"github.com/lensreview/lensreview/internal/base/classify"
	"github.com/lensreview/lensreview/internal/base/phrase"
	"github.com/lensreview/lensreview/internal/config"
	"github.com/lensreview/lensreview/internal/git/capture"
	"github.com/lensreview/lensreview/internal/secret"
	"github.com/lensreview/lensreview/internal/workspace/credentials"
	"github.com/lensreview/lensreview/review"
)

// Snapshot is a captured change. Unless they say otherwise, its fields and methods have secrets masked and
// credentials files withheld.
type Snapshot struct {
	review.Change
	// Notices tell the user what the change does not cover.
	Notices []string
	// Untracked lists the changed files that the index lacks.
	Untracked []string
	// Masker knows the working tree's secrets, and those that this change gives away.
	Masker *secret.Masker
	// Team is the policy that the snapshot was taken under.
	Team config.Team
	// Target is what was captured.
	Target Target

	raw *capture.Change
	// ignored lists the deleted files that git now ignores.
	ignored []string
	// outputMasker is made when it is first needed, since that reads every file.
	outputMasker func() *secret.Masker
}

// Capture takes a snapshot of the target.
func (w *Workspace) Capture(ctx context.Context, t Target) (*Snapshot, error) {
	return w.CaptureIf(ctx, t, func(*review.Change) error { return nil })
}

// CaptureIf is [Workspace.Capture] for a change that passes a test. The test sees it before it is masked, which takes
// longer than capturing it.
func (w *Workspace) CaptureIf(ctx context.Context, t Target, test func(*review.Change) error) (*Snapshot, error) {
	// The search for credentials files takes about as long as the capture, so the two run together.
	ofTree := make(chan *secret.Masker, 1)
	go func() { ofTree <- credentials.MaskerOf(w.Repo) }()
	var raw *capture.Change
	var err error
	if t.Piped {
		raw, err = capture.FromDiff(bytes.NewReader(t.Diff), w.Team.Unread())
	} else {
		req := t.Request
		if t.Scan {
			req.Base = w.Repo.EmptyTree()
		}
		req.Exclude = w.Team.Unread()
		req.Leftovers = w.Leftovers().Read()
		raw, err = w.Repo.Capture(ctx, req)
	}
	if err != nil {
		return nil, err
	}
	if err := test(&raw.Change); err != nil {
		return nil, err
	}
	raw.Declared = append(raw.Declared, t.Declared...)
	raw.Plan = t.Plan
	w.markPreviewed(raw.Excluded)
	if err := w.checkPolicy(raw.Files); err != nil {
		return nil, err
	}
	notices := slices.Concat(raw.Notices, LeftoverNotice(raw.Leftovers), w.teamNotices(raw.Files))
	if t.PullRequest != nil {
		raw.BaseRef, raw.Branch = t.PullRequest.Base, t.PullRequest.Branch
	}
	s := &Snapshot{Team: w.Team, Target: t, Untracked: raw.Untracked, raw: raw, ignored: w.nowIgnored(raw.Diff)}
	s.Notices = slices.Concat(notices,
		phrase.Naming("deleted and now ignored, so no lens is shown their text: ", s.ignored))
	s.Change, s.Masker = (<-ofTree).Change(raw.Change, s.ignored)
	s.outputMasker = sync.OnceValue(func() *secret.Masker { return s.Masker.Knowing(s.UnmaskedFiles) })
	w.masker.Store(s.Masker)
	return s, nil
}

// nowIgnored lists the files that a change takes out of git and that git now ignores. Their text was not meant to
// be shared.
func (w *Workspace) nowIgnored(diff *diffparse.Diff) (paths []string) {
	if w.Root() == "" {
		return nil
	}
	rules := w.Repo.IgnoreRules()
	for _, f := range diff.Files {
		if f.NewPath == "" && len(f.Hunks) > 0 && filepath.IsLocal(f.OldPath) && rules.Ignores(f.OldPath) {
			paths = append(paths, f.OldPath)
		}
	}
	return paths
}

// MaskOutput masks what a program of the repository's has printed. That may hold a secret from any file, without the
// name that gives it away.
func (s *Snapshot) MaskOutput(text string) string {
	if text == "" {
		return ""
	}
	return s.outputMasker().Text(text)
}

// Entries lists every file after the change, sorted. A piped diff has none.
func (s *Snapshot) Entries() []capture.Entry {
	entries, _ := s.raw.Entries() // the capture has read the same trees
	return entries
}

// Commits returns the commits since the base. Their messages are not masked.
func (s *Snapshot) Commits(ctx context.Context) ([]capture.Commit, error) { return s.raw.Commits(ctx) }

// Unmasked returns a file as it is after the change, for a parser or a program on this machine. It must not be
// shown or sent.
func (s *Snapshot) Unmasked(path string) (text string, ok bool) {
	if s.raw.Read == nil || classify.IsCredentials(path) {
		return "", false
	}
	return s.raw.Read(path)
}

// UnmaskedOld is [Snapshot.Unmasked] for the file as it was at the base.
func (s *Snapshot) UnmaskedOld(path string) (text string, ok bool) {
	if classify.IsCredentials(path) || slices.Contains(s.ignored, path) {
		return "", false
	}
	return s.raw.ReadOld(path)
}

// ReadBase returns a file as it was before the change. A renamed file may be given by either of its names.
func (s *Snapshot) ReadBase(name string) (text string, ok bool) {
	name = path.Clean(name)
	for _, f := range s.Diff.Files {
		if f.OldPath == name && classify.IsCredentials(f.NewPath) {
			return "", false
		}
	}
	text, ok = s.UnmaskedOld(name)
	if f := s.Diff.File(name); !ok && f != nil && f.OldPath != "" && f.OldPath != name &&
		!classify.IsCredentials(name) {
		name = f.OldPath
		text, ok = s.UnmaskedOld(name)
	}
	return s.Masker.File(name, text), ok
}

// Paths lists every file after the change, sorted.
func (s *Snapshot) Paths() []string {
	paths, _ := s.raw.Paths() // as for Entries
	return slices.Clone(paths)
}

// UnmaskedFiles yields each file that a lens may read, unmasked. Nothing that it yields may leave the process.
func (s *Snapshot) UnmaskedFiles(yield func(path, text string) bool) {
	for _, e := range s.Entries() {
		if text, ok := s.Unmasked(e.Path); ok && !yield(e.Path, text) {
			return
		}
	}
}

// Texts yields the text of each file that a lens may read, unmasked. None of it may leave the process.
func (s *Snapshot) Texts(yield func(string) bool) {
	s.UnmaskedFiles(func(_, text string) bool { return yield(text) })
}

// Raw returns the change with nothing masked or withheld, for the checks. None of its text may leave the process.
func (s *Snapshot) Raw() *capture.Change { return s.raw }

// IsTranscoded reports whether a file is kept in another encoding than the one that it is read in.
func (s *Snapshot) IsTranscoded(path string) bool { return s.raw.IsTranscoded(path) }
