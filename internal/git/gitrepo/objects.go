package gitrepo

import (
	"bufio"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/objfile"
)

// objectStore reads loose and packed objects. It stands in for go-git's own
// storage, which loads and checks every pack's whole index before its first read. Any number of objects can be
// read at once.
type objectStore struct {
	roots []string

	// mu guards dirs and packs, whose elements never change.
	mu    sync.Mutex
	dirs  []string // the roots and their alternates
	packs []*pack

	// lastHit is the index of the pack to search first.
	lastHit atomic.Int64
	bases   baseCache
}

func (r *Repo) alternatesFromEnv() []string {
	return filepath.SplitList(r.env("GIT_ALTERNATE_OBJECT_DIRECTORIES"))
}

// places returns where objects are, as of the last refresh.
func (s *objectStore) places() (packs []*pack, dirs []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.packs, s.dirs
}

// refresh opens the packs that have appeared since the last call.
func (s *objectStore) refresh() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.dirs = slices.Clone(s.roots)
	for i := 0; i < len(s.dirs); i++ {
		dir := s.dirs[i]
		for line := range strings.Lines(readOptional(dir, "info", "alternates")) {
			line = strings.TrimSpace(line)
			if other := under(dir, line); line != "" && line[0] != '#' && !slices.Contains(s.dirs, other) {
				s.dirs = append(s.dirs, other)
			}
		}
		files, _ := os.ReadDir(filepath.Join(dir, "pack")) // there need not be any
		for _, file := range files {
			name, isIndex := strings.CutSuffix(filepath.Join(dir, "pack", file.Name()), ".idx")
			if !isIndex || slices.ContainsFunc(s.packs, func(p *pack) bool { return p.name == name }) {
				continue
			}
			switch p, err := openPack(name, &s.bases); {
			case err == nil:
				s.packs = append(s.packs, p)
			case !errors.Is(err, fs.ErrNotExist): // a repack may be under way
				return err
			}
		}
	}
	return nil
}

func (s *objectStore) read(id plumbing.Hash, limit int64) (object, error) {
	o, err := s.find(id, limit)
	if errors.Is(err, plumbing.ErrObjectNotFound) {
		err = s.refresh()
		if err == nil {
			o, err = s.find(id, limit)
		}
	}
	var feature unsupported
	if err == nil || errors.Is(err, plumbing.ErrObjectNotFound) || errors.Is(err, ErrTooLarge) ||
		errors.As(err, &feature) {
		return o, err
	}
	return o, errDamaged("object "+id.String(), err)
}

func (s *objectStore) find(id plumbing.Hash, limit int64) (object, error) {
	packs, dirs := s.places()
	first := int(s.lastHit.Load())
	for i := range packs {
		at := (first + i) % len(packs)
		p := packs[at]
		offset, err := p.offsetOf(id)
		if err != nil {
			return object{}, err
		}
		if offset > 0 {
			s.lastHit.Store(int64(at))
			return p.read(offset, limit, 0)
		}
	}
	name := id.String()
	for _, dir := range dirs {
		if o, err := readLoose(filepath.Join(dir, name[:2], name[2:]), limit); !errors.Is(err, fs.ErrNotExist) {
			return o, err
		}
	}
	return object{}, plumbing.ErrObjectNotFound
}

func readLoose(name string, limit int64) (object, error) {
	file, err := os.Open(name)
	if err != nil {
		return object{}, err
	}
	defer file.Close()
	reader, err := objfile.NewReader(bufio.NewReader(file))
	if err != nil {
		return object{}, err
	}
	defer reader.Close()
	kind, size, err := reader.Header()
	if err != nil {
		return object{}, err
	}
	if size < 0 || size > limit {
		return object{data: startOf(reader)}, ErrTooLarge
	}
	o := object{kind.String(), make([]byte, size)}
	_, err = io.ReadFull(reader, o.data)
	return o, err
}

// withPrefix returns the ids that start with at least two hex digits.
func (s *objectStore) withPrefix(prefix string) ([]string, error) {
	if err := s.refresh(); err != nil {
		return nil, err
	}
	var ids []string
	packs, dirs := s.places()
	for _, p := range packs {
		packed, err := p.startingWith(plumbing.NewHash(prefix[:2])[0])
		if err != nil {
			return nil, err
		}
		ids = append(ids, packed...)
	}
	for _, dir := range dirs {
		files, _ := os.ReadDir(filepath.Join(dir, prefix[:2])) // there need not be any
		for _, file := range files {
			ids = append(ids, prefix[:2]+file.Name())
		}
	}
	ids = slices.DeleteFunc(ids, func(id string) bool { return !strings.HasPrefix(id, prefix) })
	slices.Sort(ids)
	return slices.Compact(ids), nil
}
