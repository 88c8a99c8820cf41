// Package graph knows which files declare, import and use which symbols, and searches the symbols by their words.
//
// What it learns about a file is cached by blob id, so only new content is parsed. It relies on names, imports and
// written-out types, and does no type inference. A [Use] says when it is only a guess.
package graph

import (
	"bytes"
	"context"
	"encoding/gob"
	"fmt"
	"path"
	"strconv"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/lensreview/lensreview/internal/code/syntax"
	"github.com/lensreview/lensreview/review"
)

const (
	// format is the version of the cache. Raise it whenever parsing a file would give different facts.
	format = 4
	// The cache is in shards, so that an edit rewrites a small part of it.
	shards = 64
)

// Source describes the files to index.
type Source struct {
	// Files is sorted by path.
	Files []File
	Read  func(path string) (text string, ok bool)
	Cache review.Cache
}

// File is a path with its blob id.
type File struct{ Path, Blob string }

// file is a source file in a language that has a parser.
type file struct {
	File
	language syntax.Language
	// facts is nil until the file is indexed.
	*facts
}

func (f *file) key() string { return f.Blob + string(f.language) }
func (f *file) dir() string { return path.Dir(f.Path) }

func (f *file) shard() int {
	n, _ := strconv.ParseUint(f.Blob[:2], 16, 8)
	return int(n % shards)
}

// Index is the graph of one state of the files. Once [Index.Complete] has succeeded, it is safe for concurrent use.
type Index struct {
	source Source
	files  []*file
	byPath map[string]*file
	cached [shards]map[string]*facts
	// modules is made on first use.
	modules func() *modules
}

// Open returns an index that holds only what is cached. It parses nothing; [Index.Complete] does that.
func Open(source Source) (*Index, error) {
	if !syntax.Available {
		return nil, syntax.ErrUnavailable
	}
	x := &Index{source: source, byPath: map[string]*file{}}
	x.modules = sync.OnceValue(func() *modules { return newModules(x) })
	var loading sync.WaitGroup
	for i := range x.cached {
		loading.Go(func() {
			data, _ := source.Cache.Get(shardKey(i))
			if gob.NewDecoder(bytes.NewReader(data)).Decode(&x.cached[i]) != nil {
				x.cached[i] = map[string]*facts{} // a missing or damaged shard is simply rebuilt
			}
		})
	}
	loading.Wait()
	for _, from := range source.Files {
		if language, ok := syntax.LanguageOf(from.Path); ok {
			f := &file{File: from, language: language}
			f.facts = x.cached[f.shard()][f.key()]
			x.files = append(x.files, f)
			x.byPath[f.Path] = f
		}
	}
	return x, nil
}

func shardKey(i int) string { return fmt.Sprintf("gr%d-%02d", format, i) }

// Missing returns the files that are yet to be parsed.
func (x *Index) Missing() (paths []string) {
	for _, f := range x.files {
		if f.facts == nil {
			paths = append(paths, f.Path)
		}
	}
	return paths
}

// Complete parses the missing files with the given number of workers. It caches its progress even if ctx ends first.
func (x *Index) Complete(ctx context.Context, workers int) error {
	var parsing errgroup.Group
	parsing.SetLimit(max(1, workers))
	var dirty [shards]bool
	for _, name := range x.Missing() {
		if ctx.Err() != nil {
			break
		}
		f := x.byPath[name]
		dirty[f.shard()] = true
		parsing.Go(func() error {
			text, _ := x.source.Read(name) // a file that is binary or too large is indexed as empty
			f.facts = read(f.language, text)
			return nil
		})
	}
	_ = parsing.Wait()
	for i := range dirty {
		if dirty[i] {
			x.save(i)
		}
	}
	return ctx.Err()
}

// save caches one shard. It keeps the facts of the current files, and a limited number of others, which another branch
// may need.
func (x *Index) save(shard int) {
	kept := map[string]*facts{}
	for _, f := range x.files {
		if f.facts != nil && f.shard() == shard {
			kept[f.key()] = f.facts
		}
	}
	room := len(kept) + len(kept)/2 + 16
	for key, facts := range x.cached[shard] {
		if len(kept) < room && kept[key] == nil {
			kept[key] = facts
		}
	}
	var data bytes.Buffer
	if gob.NewEncoder(&data).Encode(kept) == nil {
		x.source.Cache.Put(shardKey(shard), data.Bytes())
	}
}

// Unparsed returns the files that took too long to parse. Their symbols are unknown, and their uses are guessed from
// the text.
func (x *Index) Unparsed() (paths []string) {
	for _, f := range x.files {
		if f.facts != nil && f.Guessed {
			paths = append(paths, f.Path)
		}
	}
	return paths
}
