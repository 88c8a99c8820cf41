package rules

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/lensreview/lensreview/diffparse"
	"github.com/lensreview/lensreview/internal/base/lazy"
	"github.com/lensreview/lensreview/internal/code/syntax"
	"github.com/lensreview/lensreview/review"
)

var identifier = lazy.Regexp(`[\p{L}_$][\p{L}\p{N}_$]*`)

// scopes indexes the words in the files that could use an unexported name. In Go and Python those are the files of the
// same folder; in other languages, only the declaring file.
type scopes struct {
	Input
	words map[string]map[string][]string
}

func newScopes(s Input) scopes { return scopes{s, map[string]map[string][]string{}} }

// of returns the [scopes.index] of a file's scope, or nil if the file's names could be used from anywhere.
func (s scopes) of(name string, tree *syntax.Tree) map[string][]string {
	key := name
	files := func() []string { return []string{name} }
	switch tree.Language.Family() {
	case syntax.Go, syntax.Python:
		key = path.Dir(name) + "/*" + path.Ext(name)
		files = func() []string {
			return slices.DeleteFunc(s.Paths(), func(p string) bool {
				return path.Dir(p) != path.Dir(name) || path.Ext(p) != path.Ext(name) && path.Ext(p) != ".s"
			})
		}
	case syntax.JavaScript:
		if tree.Root.ChildOfKind("import_statement", "export_statement") == nil {
			return nil // a script, whose names are global
		}
	case syntax.PlainC:
		if !slices.Contains([]string{".c", ".cc", ".cpp", ".cxx"}, path.Ext(name)) {
			return nil // a header
		}
	case syntax.Ruby, syntax.Rust:
		return nil // a subclass or an inner module may use what is private
	}
	if s.words[key] == nil {
		s.words[key] = s.index(files())
	}
	return s.words[key]
}

// index maps each word in some files to the files of its first two occurrences.
func (s scopes) index(files []string) map[string][]string {
	words := map[string][]string{}
	for _, file := range files {
		text, _ := s.Read(file)
		for word := range strings.FieldsFuncSeq(text, outsideWord) {
			if len(words[word]) < 2 {
				words[word] = append(words[word], file)
			}
		}
	}
	return words
}

func outsideWord(r rune) bool {
	return r < 0x80 && r != '_' && r != '$' && (r < '0' || r > '9') && (r|0x20 < 'a' || r|0x20 > 'z')
}

// unused finds the unexported symbols that the change adds and never uses, or whose last use it removes. It compares
// words only, so any other mention, even in a comment, counts as a use.
func (s scopes) unused(f *diffparse.File, tree *syntax.Tree) (hits []Hit) {
	gained := wordsGained(f)
	// The file's own words settle most cases, and then its folder need not be read.
	own := sync.OnceValue(func() map[string][]string { return s.index([]string{f.NewPath}) })
	words := sync.OnceValue(func() map[string][]string { return s.of(f.NewPath, tree) })
	found := func(name, where string, line int) {
		if tree.Language != syntax.Python || !s.importedElsewhere(name, path.Dir(f.NewPath)) {
			hits = append(hits, Hit{
				Rule: "unused", Title: name + where + " is left unused", Fix: "Remove it, or use it.",
				Severity: review.Low, Line: line, EndLine: line, Caused: true,
			})
		}
	}
	for _, symbol := range privateSymbols(tree) {
		if name := symbol.Name; (s.All || gained[name] != 0) && len(own()[name]) < 2 && len(words()[name]) == 1 {
			found(symbol.Name, "", symbol.Line)
		}
	}
	for _, h := range f.Hunks {
		for _, l := range h.Lines {
			if l.Kind != diffparse.Removed {
				continue
			}
			for word := range strings.FieldsFuncSeq(l.Text, outsideWord) {
				if gained[word] < 0 && own()[word] == nil {
					if in := words()[word]; len(in) == 1 && s.declares(in[0], word) {
						found(word, " in "+in[0], max(h.NewStart, 1))
					}
				}
				delete(gained, word)
			}
		}
	}
	return hits
}

// wordsGained counts how many more times a file has each word than it had.
func wordsGained(f *diffparse.File) map[string]int {
	gained := map[string]int{}
	for _, l := range f.Changed() {
		for word := range strings.FieldsFuncSeq(l.Text, outsideWord) {
			if l.Kind == diffparse.Added {
				gained[word]++
			} else {
				gained[word]--
			}
		}
	}
	return gained
}

// importedElsewhere reports whether a Python file outside a folder mentions a name. A leading underscore does not stop
// other modules from importing it.
func (s scopes) importedElsewhere(name, dir string) bool {
	return slices.ContainsFunc(s.Paths(), func(file string) bool {
		if path.Ext(file) != ".py" || path.Dir(file) == dir {
			return false
		}
		text, _ := s.Read(file)
		return strings.Contains(text, name)
	})
}

// declares reports whether a file of Go or Python declares a private symbol, and had it before the change.
func (s scopes) declares(file, name string) bool {
	text, _ := s.Read(file)
	old, _ := s.ReadOld(file)
	if !slices.ContainsFunc([]string{"func ", "type ", "def ", "class "}, func(keyword string) bool {
		return strings.Contains(old, keyword+name)
	}) {
		return false
	}
	tree, err := syntax.Parse(file, text)
	if err != nil {
		return false
	}
	defer tree.Release()
	return slices.ContainsFunc(privateSymbols(tree), func(s *syntax.Symbol) bool { return s.Name == name })
}

// privateSymbols returns the functions, types and private methods that can only be used by name, from their own scope.
func privateSymbols(tree *syntax.Tree) (all []*syntax.Symbol) {
	for _, top := range tree.Outline() {
		for _, s := range append(syntax.Outline{top}, top.Members...) {
			if !s.Exported && isPrivateToScope(s, s == top, tree.Language.Family()) && !isCalledImplicitly(s) {
				all = append(all, s)
			}
		}
	}
	return all
}

func isPrivateToScope(s *syntax.Symbol, atTop bool, family syntax.Language) bool {
	switch family {
	case syntax.Go, syntax.Python, syntax.JavaScript:
		assigned := s.Node.Is("assignment_expression") || s.Node.Parent.Is("assignment_expression")
		// An interface may be declared only to add to another of its name.
		isType := s.Kind == syntax.Class || s.Kind == syntax.Struct || s.Kind == syntax.Type ||
			s.Kind == syntax.Enum || s.Kind == syntax.Interface && family == syntax.Go
		return atTop && !assigned && (s.Kind == syntax.Function || isType)
	case syntax.PlainC:
		return atTop && s.Kind == syntax.Function && s.Node.Body() != nil
	}
	return s.Kind.Callable() && slices.Contains(strings.Fields(s.Signature), "private")
}

// isCalledImplicitly reports whether the language, or a framework that reads annotations, may call a symbol.
func isCalledImplicitly(s *syntax.Symbol) bool {
	const special = "main init _ readObject writeObject readResolve writeReplace readObjectNoData"
	annotated := s.Node.Parent.Is("decorated_definition") || strings.HasPrefix(s.Signature, "@") ||
		strings.Contains(s.Signature, "#[") || strings.Contains(s.Signature, "__attribute__")
	return annotated || slices.Contains(strings.Fields(special), s.Name) || strings.HasPrefix(s.Name, "__") ||
		strings.Contains(s.Signature, "operator")
}
