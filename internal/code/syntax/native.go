//go:build cgo

package syntax

/*
#include <stddef.h>
#include <time.h>

extern void ts_set_allocator(void *(*)(size_t), void *(*)(size_t, size_t), void *(*)(void *, size_t), void (*)(void *));

// The Go binding sends each of the parser's allocations through Go, which doubles the time of a parse.
static void use_libc_allocator(void) { ts_set_allocator(NULL, NULL, NULL, NULL); }

static long long thread_nanoseconds(void) {
	struct timespec t;
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &t);
	return t.tv_sec * 1000000000LL + t.tv_nsec;
}
*/
import "C"

import (
	"runtime"
	"sync"
	"time"
	"unsafe"

	kotlin "github.com/tree-sitter-grammars/tree-sitter-kotlin/bindings/go"
	sitter "github.com/tree-sitter/go-tree-sitter"
	c "github.com/tree-sitter/tree-sitter-c/bindings/go"
	cpp "github.com/tree-sitter/tree-sitter-cpp/bindings/go"
	golang "github.com/tree-sitter/tree-sitter-go/bindings/go"
	java "github.com/tree-sitter/tree-sitter-java/bindings/go"
	javascript "github.com/tree-sitter/tree-sitter-javascript/bindings/go"
	php "github.com/tree-sitter/tree-sitter-php/bindings/go"
	python "github.com/tree-sitter/tree-sitter-python/bindings/go"
	ruby "github.com/tree-sitter/tree-sitter-ruby/bindings/go"
	rust "github.com/tree-sitter/tree-sitter-rust/bindings/go"
	typescript "github.com/tree-sitter/tree-sitter-typescript/bindings/go"
)

// Available says whether this build has the parsers.
const Available = true

// grammar is a language's tree-sitter grammar, with the names of its node kinds and fields indexed by id.
type grammar struct {
	*sitter.Language
	kinds, fields []string
	named         []bool
}

var grammars = sync.OnceValue(func() map[Language]func() *grammar {
	C.use_libc_allocator()
	all := map[Language]func() *grammar{}
	for language, load := range map[Language]func() unsafe.Pointer{
		Go: golang.Language, JavaScript: javascript.Language, TypeScript: typescript.LanguageTypescript,
		TSX: typescript.LanguageTSX, Python: python.Language, Rust: rust.Language, Java: java.Language,
		PlainC: c.Language, CPP: cpp.Language, Ruby: ruby.Language, PHP: php.LanguagePHP, Kotlin: kotlin.Language,
	} {
		all[language] = sync.OnceValue(func() *grammar { return newGrammar(sitter.NewLanguage(load())) })
	}
	return all
})

func newGrammar(l *sitter.Language) *grammar {
	g := &grammar{Language: l}
	for id := range uint16(l.NodeKindCount()) {
		g.kinds = append(g.kinds, l.NodeKindForId(id))
		g.named = append(g.named, l.NodeKindIsNamed(id))
	}
	for id := range uint16(l.FieldCount()) + 1 {
		g.fields = append(g.fields, l.FieldNameForId(id))
	}
	return g
}

func (l Language) grammar() (*grammar, error) {
	if load, ok := grammars()[l]; ok {
		return load(), nil
	}
	return nil, ErrNoGrammar
}

// native is tree-sitter's own tree, which queries run on.
type native = *sitter.Tree

// Parse parses text. A syntax error is not an error: see [Tree.Broken].
func (l Language) Parse(text string) (*Tree, error) {
	g, err := l.grammar()
	if err != nil {
		return nil, err
	}
	parsed, err := g.parse([]byte(text))
	if err != nil {
		return nil, err
	}
	t := &Tree{Language: l, Broken: parsed.RootNode().HasError(), text: text, native: parsed}
	t.cleanup = runtime.AddCleanup(t, (*sitter.Tree).Close, parsed)
	t.Root = g.copyNodes(t)
	return t, nil
}

// Release frees the parser's memory at once. The garbage collector cannot see that memory, and would free it late. No
// query may run on the tree afterwards.
func (t *Tree) Release() {
	if t.isShared {
		return
	}
	t.cleanup.Stop()
	t.native.Close()
	t.native = nil
}

func (g *grammar) parse(text []byte) (*sitter.Tree, error) {
	const chunk = 16 << 10 // the binding copies the whole slice on every read, so hand it small ones
	parser := sitter.NewParser()
	defer parser.Close()
	if err := parser.SetLanguage(g.Language); err != nil {
		return nil, err
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	started, spent := time.Now(), C.thread_nanoseconds()
	overBudget := func(sitter.ParseState) bool {
		return time.Since(started) > budget && time.Duration(C.thread_nanoseconds()-spent) > budget
	}
	read := func(at int, _ sitter.Point) []byte { return text[min(at, len(text)):min(at+chunk, len(text))] }
	if tree := parser.ParseWithOptions(read, nil, &sitter.ParseOptions{ProgressCallback: overBudget}); tree != nil {
		return tree, nil
	}
	return nil, ErrOverBudget
}
