package rules

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/lensreview/lensreview/diffparse"
	"github.com/lensreview/lensreview/internal/code/syntax"
	"github.com/lensreview/lensreview/review"
)

var identifier = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\p{L}_$][\p{L}\p{N}_$]*`) })

// scopes knows where each word occurs among the files that could use an unexported name:
// its folder in Go and Python, and its own file in a JavaScript or TypeScript module.
type scopes struct {
	Subject
	words map[string]map[string][]string
}

func newScopes(s Subject) scopes { return scopes{s, map[string]map[string][]string{}} }

// of returns, for each word, the file of its first two occurrences. It is nil where the language gives no such bound.
func (s scopes) of(name string, tree *syntax.Tree) map[string][]string {
	key, files := name, func() []string { return []string{name} }
	switch {
	case tree.Language == syntax.Go || tree.Language == syntax.Python:
		key = path.Dir(name) + "/*" + path.Ext(name)
		files = func() []string {
			return slices.DeleteFunc(s.Paths(), func(p string) bool {
				return path.Dir(p) != path.Dir(name) || path.Ext(p) != path.Ext(name) && path.Ext(p) != ".s"
			})
		}
	case tree.Language.Family() != syntax.JavaScript.Family() || tree.Root.ChildOfKind("import_statement", "export_statement") == nil:
		return nil
	}
	if s.words[key] == nil {
		s.words[key] = map[string][]string{}
		for _, file := range files() {
			text, _ := s.Read(file)
			for word := range strings.FieldsFuncSeq(text, outsideWord) {
				if len(s.words[key][word]) < 2 {
					s.words[key][word] = append(s.words[key][word], file)
				}
			}
		}
	}
	return s.words[key]
}

func outsideWord(r rune) bool {
	return r < 0x80 && r != '_' && r != '$' && (r < '0' || r > '9') && (r|0x20 < 'a' || r|0x20 > 'z')
}

// unused finds the unexported functions that the change adds and never uses, or whose last use it removes.
// It goes by words, so any other mention, even in a comment, keeps it quiet.
func (s scopes) unused(f *diffparse.File, tree *syntax.Tree) (hits []Hit) {
	words := s.of(f.NewPath, tree)
	found := func(name string, line int) {
		if word, _, _ := strings.Cut(name, " "); tree.Language == syntax.Python && s.importedElsewhere(word, path.Dir(f.NewPath)) {
			return
		}
		hits = append(hits, Hit{Rule: "unused", Title: name + " is left unused", Fix: "Remove it, or use it.", Severity: review.Low, Line: line, EndLine: line, Caused: true})
	}
	for _, symbol := range tree.Outline() {
		if l, ok := f.Line(symbol.Line); isPrivateFunction(symbol) && len(words[symbol.Name]) == 1 && (s.All || ok && l.Kind == diffparse.Added) {
			found(symbol.Name, symbol.Line)
		}
	}
	asked := map[string]bool{}
	for _, h := range f.Hunks {
		for _, l := range h.Lines {
			for word := range strings.FieldsFuncSeq(l.Text, outsideWord) {
				if l.Kind != diffparse.Removed || asked[word] || len(words[word]) != 1 || s.All {
					continue
				}
				asked[word] = true
				if line, ok := s.declares(words[word][0], word); ok && !slices.ContainsFunc(hits, func(h Hit) bool { return strings.HasPrefix(h.Title, word+" ") }) {
					if words[word][0] != f.NewPath {
						word, line = word+" in "+words[word][0], max(h.NewStart, 1)
					}
					found(word, line)
				}
			}
		}
	}
	return hits
}

// importedElsewhere reports whether Python outside a folder mentions a name, which its underscore does not prevent.
func (s scopes) importedElsewhere(name, dir string) bool {
	return slices.ContainsFunc(s.Paths(), func(file string) bool {
		if path.Ext(file) != ".py" || path.Dir(file) == dir {
			return false
		}
		text, _ := s.Read(file)
		return strings.Contains(text, name)
	})
}

// declares returns the line at which a file declares a private function.
func (s scopes) declares(file, name string) (line int, ok bool) {
	text, _ := s.Read(file)
	if !slices.ContainsFunc([]string{"func ", "def ", "function ", "const "}, func(keyword string) bool { return strings.Contains(text, keyword+name) }) {
		return 0, false
	}
	tree, err := syntax.Parse(file, text)
	if err != nil {
		return 0, false
	}
	defer tree.Release()
	for _, symbol := range tree.Outline() {
		if symbol.Name == name && isPrivateFunction(symbol) {
			return symbol.Line, true
		}
	}
	return 0, false
}

func isPrivateFunction(s *syntax.Symbol) bool {
	calledForIt := slices.Contains([]string{"main", "init", "_"}, s.Name) || strings.HasPrefix(s.Name, "__") || s.Node.Parent.Is("decorated_definition")
	assigned := s.Node.Is("assignment_expression") || s.Node.Parent.Is("assignment_expression")
	return !assigned && s.Kind == syntax.Function && !s.Exported && !calledForIt
}
