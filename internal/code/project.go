// Package code answers questions about a repository's code: outlines, symbols, who uses what, structural search, and
// whatever a language server knows.
//
// Paths are slash-separated and relative to the root. Text comes from a snapshot, so secrets are masked, and neither
// ignored files nor credentials files can be read. Each answer names its sources.
package code

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/lensreview/lensreview/internal/base/classify"
	"github.com/lensreview/lensreview/internal/base/hint"
	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/code/graph"
	"github.com/lensreview/lensreview/internal/code/syntax"
	"github.com/lensreview/lensreview/internal/git/gitrepo"
	"github.com/lensreview/lensreview/internal/secret"
	"github.com/lensreview/lensreview/internal/workspace"
	"github.com/lensreview/lensreview/internal/workspace/credentials"
)

// Backing is a source that an answer came from.
type Backing string

// The sources of an answer.
const (
	BySyntax Backing = "syntax"
	ByGraph  Backing = "graph"
	ByServer Backing = "language server"
	ByNone   Backing = "none"
)

// Basis says where an answer came from, and what it may lack. Every answer embeds one.
type Basis struct {
	BackedBy []Backing `json:"backed_by"`
	// Notes say what the answer may lack, and why.
	Notes []string `json:"notes,omitempty"`
}

func backedBy(b ...Backing) Basis { return Basis{BackedBy: b} }

func (b *Basis) note(format string, args ...any) {
	b.Notes = append(b.Notes, fmt.Sprintf(format, args...))
}

// Project is one state of a repository's files. It is safe for concurrent use. It does not see later edits, but a new
// Project is cheap to make.
type Project struct {
	// Servers is nil where no language server may be asked.
	Servers *Servers
	// Trees is nil unless the parses of some files are shared with other readers.
	Trees *syntax.Trees

	root   string
	masker func() *secret.Masker
	// w and snapshot are nil for a plain folder.
	w        *workspace.Workspace
	snapshot *workspace.Snapshot

	outlines sync.Map // maps a path to a func() (parsed, error) that parses it once
	open     func() (*graph.Index, error)
	// building is a lock that is held while the graph is being built, and ready holds the finished graph.
	building chan struct{}
	ready    atomic.Pointer[graph.Index]
}

// New returns the project that a snapshot shows.
func New(w *workspace.Workspace, s *workspace.Snapshot) *Project {
	p := &Project{root: w.Root(), w: w, snapshot: s, building: make(chan struct{}, 1)}
	p.masker = func() *secret.Masker { return s.Masker }
	p.open = sync.OnceValues(func() (*graph.Index, error) {
		if s.Read == nil {
			return nil, errors.New("a diff alone has no graph")
		}
		source := graph.Source{Read: s.Unmasked, Cache: w.Store.Cache()}
		for _, e := range s.Entries() {
			if e.Mode != gitrepo.ModeSymlink && !strings.Contains("/"+e.Path, "/node_modules/") {
				source.Files = append(source.Files, graph.File{Path: e.Path, Blob: e.Blob})
			}
		}
		return graph.Open(source)
	})
	return p
}

// Folder returns a project for a folder that could not be captured, and reason is why. It can read single files, but
// has no graph.
func Folder(root string, reason error) *Project {
	return &Project{
		root: root, masker: sync.OnceValue(func() *secret.Masker { return credentials.MaskerAt(root) }),
		open: func() (*graph.Index, error) { return nil, reason }, building: make(chan struct{}, 1),
	}
}

// Root returns the folder that paths start from.
func (p *Project) Root() string { return p.root }

// Text returns a file's text.
func (p *Project) Text(name string) (string, error) {
	if p.snapshot != nil && p.snapshot.Read != nil {
		if text, ok := p.snapshot.Read(name); ok {
			return text, nil
		}
	}
	full := filepath.Join(p.root, name)
	info, err := os.Stat(full)
	switch {
	case !filepath.IsLocal(name):
		return "", fmt.Errorf("%q is outside the repository", name)
	case err != nil:
		return "", hint.With(fmt.Errorf("there is no file %q", name), "check its spelling")
	case !info.Mode().IsRegular():
		return "", fmt.Errorf("%q is not a file", name)
	case info.Size() > gitrepo.MaxFileSize:
		return "", fmt.Errorf("%s: %w", name, gitrepo.ErrTooLarge)
	case p.snapshot != nil || classify.IsCredentials(name):
		return "", fmt.Errorf("%q is ignored, binary or a credentials file, and is not read", name)
	}
	data, err := os.ReadFile(full)
	return p.masker().File(name, string(data)), err
}

// Files returns the files at or below some paths, or all with none.
func (p *Project) Files(paths ...string) (names []string, err error) {
	if p.snapshot == nil {
		_, err = p.open()
		return nil, err
	}
	found := map[string]bool{}
	for _, e := range p.snapshot.Entries() {
		within := len(paths) == 0
		for _, at := range paths {
			if at == "." || at == e.Path || strings.HasPrefix(e.Path, at+"/") {
				within = true
				found[at] = true
			}
		}
		if within && e.Mode != gitrepo.ModeSymlink && !classify.IsCredentials(e.Path) {
			names = append(names, e.Path)
		}
	}
	if unknown, ok := lists.Find(paths, func(at string) bool { return !found[at] }); ok {
		return nil, hint.With(fmt.Errorf("%q is no file or folder of the repository", unknown),
			"check its spelling, and that it is not ignored")
	}
	return names, nil
}

// Graph returns the symbol graph, after parsing the files that it lacks. It resumes where an earlier call stopped, even
// one in another process.
func (p *Project) Graph(ctx context.Context) (*graph.Index, error) {
	return p.build(ctx, runtime.GOMAXPROCS(0))
}

// WarmUp is [Project.Graph] for the background: it leaves half of the processors to other work.
func (p *Project) WarmUp(ctx context.Context) error {
	_, err := p.build(ctx, runtime.GOMAXPROCS(0)/2)
	return err
}

func (p *Project) build(ctx context.Context, workers int) (*graph.Index, error) {
	if x := p.ready.Load(); x != nil {
		return x, nil
	}
	x, err := p.open()
	if err != nil {
		return nil, err
	}
	select {
	case p.building <- struct{}{}:
		defer func() { <-p.building }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if err := x.Complete(ctx, workers); err != nil {
		return nil, err
	}
	p.ready.Store(x)
	return x, nil
}

// ErrCold means that the graph is not built yet.
var ErrCold = errors.New("the graph of the repository is not built yet")

// WarmGraph returns the graph if only a few files remain to be parsed, and otherwise [ErrCold].
func (p *Project) WarmGraph(ctx context.Context) (*graph.Index, error) {
	const few = 64
	if x := p.ready.Load(); x != nil {
		return x, nil
	}
	x, err := p.open()
	if err != nil {
		return nil, err
	}
	select {
	case p.building <- struct{}{}:
		missing := len(x.Missing())
		<-p.building
		if missing <= few {
			return p.Graph(ctx)
		}
	default:
	}
	return nil, ErrCold
}

// parsed is the part of a file's syntax tree that the project caches.
type parsed struct {
	outline syntax.Outline
	broken  bool
}

func (p *Project) parse(name string) (parsed, error) {
	once, _ := p.outlines.LoadOrStore(name, sync.OnceValues(func() (parsed, error) {
		text, err := p.Text(name)
		if err != nil {
			return parsed{}, err
		}
		return parseText(p.Trees, name, text)
	}))
	return once.(func() (parsed, error))()
}

// OutlineOf returns the symbols of a file's text, or nil if it cannot be parsed. It needs no repository.
func OutlineOf(name, text string) syntax.Outline {
	p, _ := parseText(nil, name, text)
	return p.outline
}

func parseText(trees *syntax.Trees, name, text string) (parsed, error) {
	tree, err := trees.Parse(name, text)
	if err != nil {
		return parsed{}, err
	}
	defer tree.Release()
	return parsed{tree.Outline().Detached(), tree.Broken}, nil
}
