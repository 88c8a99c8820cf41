package syntax

import "sync"

// mostShared is how many bytes of text [Trees] keeps parsed. A tree takes many times the memory of its text.
const mostShared = 1 << 20

// Trees lets several readers of the same files share one parse of each version. It is safe for concurrent use. A nil
// Trees shares nothing.
type Trees struct {
	mu     sync.Mutex
	paths  map[string]bool
	parsed map[version]func() (*Tree, error)
	size   int
}

type version struct {
	language Language
	text     string
}

// NewTrees returns the Trees that shares the files at some paths.
func NewTrees(paths []string) *Trees {
	t := &Trees{paths: map[string]bool{}, parsed: map[version]func() (*Tree, error){}}
	for _, path := range paths {
		t.paths[path] = true
	}
	return t
}

// Parse is like the function [Parse]. [Tree.Release] does nothing to a tree that is shared.
func (t *Trees) Parse(path, text string) (*Tree, error) {
	if language, ok := LanguageOf(path); ok && t != nil {
		if parse := t.parserOf(path, version{language, text}); parse != nil {
			return parse()
		}
	}
	return Parse(path, text)
}

// parserOf returns the function that parses a version once, or nil if it is not shared.
func (t *Trees) parserOf(path string, v version) func() (*Tree, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.paths[path] {
		return nil
	}
	if t.parsed[v] == nil && t.size+len(v.text) <= mostShared {
		t.size += len(v.text)
		t.parsed[v] = sync.OnceValues(func() (*Tree, error) {
			tree, err := v.language.Parse(v.text)
			if err == nil {
				tree.isShared = true
			}
			return tree, err
		})
	}
	return t.parsed[v]
}

// Forget ends the sharing, and leaves the trees to the garbage collector. Those in use stay valid.
func (t *Trees) Forget() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.paths, t.parsed = nil, nil
}
