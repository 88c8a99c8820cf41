package graph

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/lensreview/lensreview/internal/code/syntax"
)

const (
	// largestProbed is the size of the largest file that a probe parses. It is far below what the parser's time limit
	// allows, so that size decides, and not the speed of the machine.
	largestProbed = 400 << 10
	// The search for one symbol's uses stops after this many files, or this many bytes of them.
	mostProbed, mostProbedBytes = 12, 256 << 10
)

// Probe answers a few questions without an index: it searches the text, and parses only the files that may hold the
// answer, and of a Go file only such declarations. It uses no cache, and no answer depends on what else was asked. It
// is safe for concurrent use.
type Probe struct {
	modules *modules
	files   []*file
	sources map[string]*source
	read    func(path string) (string, bool)
	// declarers maps a [binding] to a func() []*parsedFile, which parses the files that may declare its name.
	declarers sync.Map
}

// source is a file that is read, and parsed, on first use.
type source struct {
	*file
	text   func() string
	parsed func() *parsedFile
	// declarations splits the masked text of a Go file.
	declarations func() []declaration
	// gathers reports whether the file may pass on names that it does not spell out.
	gathers func() bool
}

// declaring parses what may declare a name: some declarations of a Go file, or else the whole file.
func (s *source) declaring(name string) *parsedFile {
	// A long group of constants holds many names, and must not be parsed again for each.
	const longest = 8 << 10
	if s.language == syntax.Go {
		text := excerpt(s.declarations(), func(d declaration) bool { return d.mayDeclare(name) })
		if len(text) <= longest {
			return parseFile(s.file, text, nil)
		}
	}
	return s.parsed()
}

// using parses what shows the uses of some names: some declarations of a Go file, or the whole of any other.
func (s *source) using(names *wordSet) *parsedFile {
	if s.language != syntax.Go {
		return s.parsed()
	}
	return parseFile(s.file, excerpt(s.declarations(), func(d declaration) bool { return d.showsUses(names) }), nil)
}

// parsedFile is what a probe keeps of a file's tree. It is empty for a file that could not be parsed.
type parsedFile struct {
	*file
	lines   []string
	outline syntax.Outline
	uses    []syntax.Use
	// byName holds the symbols that other code can name, and embedded the types that each Go type embeds.
	byName   map[string][]*syntax.Symbol
	embedded map[string][]string
}

// Declared is a symbol with the file that declares it.
type Declared struct {
	File string
	*syntax.Symbol
	// in is nil for a symbol that the change removed.
	in *parsedFile
}

// NewProbe returns the probe for some sorted paths. It searches the text that read gives, but parses that of masked,
// so its answers hold no secret. trees may be nil.
func NewProbe(paths []string, read, masked func(path string) (string, bool), trees *syntax.Trees) *Probe {
	x := unparsedIndex(paths, read)
	p := &Probe{modules: newModules(x), files: x.files, sources: map[string]*source{}, read: read}
	for _, f := range x.files {
		s := &source{file: f}
		s.text = sync.OnceValue(func() string {
			text, _ := read(f.Path)
			return text
		})
		toParse := func() (text string) {
			if len(s.text()) <= largestProbed {
				text, _ = masked(f.Path)
			}
			return text
		}
		s.parsed = sync.OnceValue(func() *parsedFile { return parseFile(f, toParse(), trees) })
		s.declarations = sync.OnceValue(func() []declaration { return splitGo(toParse()) })
		s.gathers = sync.OnceValue(func() bool {
			stem, _, _ := strings.Cut(path.Base(f.Path), ".")
			return f.language != syntax.Go &&
				(stem == "index" || stem == "__init__" || strings.Contains(s.text(), "export * "))
		})
		p.sources[f.Path] = s
	}
	return p
}

func parseFile(from *file, text string, trees *syntax.Trees) *parsedFile {
	f := &parsedFile{
		file:   &file{File: from.File, language: from.language, facts: &facts{}},
		byName: map[string][]*syntax.Symbol{}, embedded: map[string][]string{},
	}
	tree, err := trees.Parse(f.Path, text)
	if err != nil {
		return f
	}
	defer tree.Release()
	f.facts = &facts{Package: tree.Package(), Default: tree.DefaultExport(), Imports: tree.Imports()}
	f.lines = strings.Split(text, "\n")
	f.outline = tree.Outline()
	for u := range tree.Uses(f.outline) {
		if u.Name != "_" && (u.Call || !f.importsAt(u.Line)) && !f.isFieldKey(u) {
			u.Call = u.Call || f.isElement(u)
			f.uses = append(f.uses, u)
		}
	}
	f.addNames(f.outline)
	f.outline.Detached()
	return f
}

func (f *parsedFile) addNames(o syntax.Outline) {
	for _, s := range o {
		if s.Kind != syntax.Callback && s.Kind != syntax.Implementation {
			f.byName[s.Name] = append(f.byName[s.Name], s)
		}
		if !s.Kind.Callable() {
			f.embedded[s.Name] = s.Embedded()
			f.addNames(s.Members)
		}
	}
}

// isElement reports whether a name opens an element of JSX, which calls it.
func (f *parsedFile) isElement(u syntax.Use) bool {
	return (f.language == syntax.JavaScript || f.language == syntax.TSX) && u.Line <= len(f.lines) &&
		hasWord(f.lines[u.Line-1], u.Name, func(before, _ string) bool {
			outside, ok := strings.CutSuffix(before, "<")
			return ok && (outside == "" || !isWordByte(outside[len(outside)-1]))
		})
}

// isFieldKey reports whether a name is the key in a Go struct literal, which the grammar takes for a value.
func (f *parsedFile) isFieldKey(u syntax.Use) bool {
	if f.language != syntax.Go || u.Call || u.Through != "" || u.Line > len(f.lines) {
		return false
	}
	line := f.lines[u.Line-1]
	return !strings.Contains(line, "case ") &&
		hasWord(line, u.Name, func(_, after string) bool { return strings.HasPrefix(after, ":") })
}

// Outline returns a file's symbols.
func (p *Probe) Outline(name string) syntax.Outline {
	if s := p.sources[name]; s != nil {
		return s.parsed().outline
	}
	return nil
}

// Mentions returns the names that a file uses outside its imports, in the order of the source.
func (p *Probe) Mentions(name string) []syntax.Use {
	if s := p.sources[name]; s != nil {
		return s.parsed().uses
	}
	return nil
}

// Definition returns the declaration that a use in a file refers to. It returns false if that is outside the
// repository, or in doubt.
func (p *Probe) Definition(name string, u syntax.Use) (Declared, bool) {
	found := resolver{Probe: p}.resolve(p.sources[name].parsed(), u)
	if len(found) == 0 {
		return Declared{}, false
	}
	// Of a prototype and its body, or of overloads, the longest says most. Go's are for different systems.
	longest := slices.MaxFunc(found, func(a, b Declared) int { return a.EndLine - a.Line - (b.EndLine - b.Line) })
	return longest, len(found) == 1 || p.sources[name].language != syntax.Go
}
