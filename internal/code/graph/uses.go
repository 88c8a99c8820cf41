package graph

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/lensreview/lensreview/internal/base/words"
	"github.com/lensreview/lensreview/internal/code/syntax"
)

// Use is a line that calls or mentions a symbol.
type Use struct {
	File string `json:"file"`
	Line int    `json:"line"`
	Call bool   `json:"call"`
	// Import says that the line only imports it.
	Import bool `json:"import,omitempty"`
	// Guess says that no import ties the use to the symbol, so it may be of another with the same name.
	Guess bool `json:"guess,omitempty"`
}

// Uses returns the uses of a symbol outside its own lines, by file and line. The symbol may be one that is gone.
func (x *Index) Uses(s Symbol) []Use {
	language, ok := syntax.LanguageOf(s.File)
	if !ok {
		return nil
	}
	t := &tracer{Index: x, Symbol: s, language: language, home: moduleOf(s.File, language)}
	switch family := language.Family(); {
	case s.Kind == syntax.Method || family != syntax.Go && family != syntax.Python && family != syntax.JavaScript:
		t.byName()
	case s.Owner != "": // it is out of reach of any import
		if f := x.byPath[s.File]; f != nil {
			t.take(f, s.Name, "")
		}
	default:
		t.byImports()
	}
	slices.SortStableFunc(t.found, func(a, b Use) int { return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line) })
	return slices.CompactFunc(t.found, func(a, b Use) bool { return a.File == b.File && a.Line == b.Line })
}

// tracer finds the uses of one symbol.
type tracer struct {
	*Index
	Symbol
	language syntax.Language
	home     string
	found    []Use
}

func (t *tracer) add(f *file, u syntax.Use, guess bool) {
	if f.Path != t.File || u.Line < t.Line || u.Line > t.EndLine {
		t.found = append(t.found, Use{f.Path, u.Line, u.Call, !u.Call && f.importsAt(u.Line), guess || f.Guessed})
	}
}

func (f *file) importsAt(line int) bool {
	return slices.ContainsFunc(f.Imports, func(i syntax.Import) bool { return i.Line <= line && line <= i.EndLine })
}

// take adds a file's uses of a name that go through a qualifier, or through none.
func (t *tracer) take(f *file, name, through string) {
	for _, u := range f.mentions(name) {
		if u.Through == through {
			t.add(f, u, false)
		}
	}
}

// binding is a way to reach the symbol in a module: as name, or as space.name.
type binding struct{ module, space, name string }

// byImports follows a symbol from its module through each import of it, and through the modules that pass it on.
func (t *tracer) byImports() {
	m, packageName := t.modules(), path.Base(path.Dir(t.File))
	if own := t.byPath[t.File]; own != nil {
		packageName = own.Package
	}
	for _, f := range m.members[t.home] {
		if t.language != syntax.Go || f.Package == packageName || f.Guessed {
			t.take(f, t.Name, "")
		}
	}
	queue := []binding{{t.home, "", t.Name}}
	for i := 0; i < len(queue); i++ {
		b := queue[i]
		isDefault := slices.ContainsFunc(m.members[b.module], func(f *file) bool { return f.Default == cmp.Or(b.space, b.name) })
		for _, e := range m.importers[b.module] {
			e.As = cmp.Or(e.As, packageName)
			local, ok := b.across(e, isDefault)
			if !ok {
				continue
			}
			t.take(e.from, local.name, local.space)
			if t.language != syntax.Go && !slices.Contains(queue, local) {
				queue = append(queue, local)
			}
		}
	}
}

// across returns how a file that imports the binding's module reaches the symbol, if it does.
func (b binding) across(e edge, isDefault bool) (binding, bool) {
	local := binding{e.from.module(), b.space, b.name}
	switch {
	case e.Name == "*":
	case e.Name == cmp.Or(b.space, b.name), isDefault && (e.Name == "default" || e.Name == ""):
		if b.space == "" {
			local.name = e.As
		} else {
			local.space = e.As
		}
	case e.Name == "" || e.Name == "default":
		local.space = cmp.Or(b.space, e.As)
	default:
		return local, false
	}
	return local, true
}

// byName finds the uses that no import settles: those of a method, and all in a language with one space of names.
func (t *tracer) byName() {
	candidates, rivals := t.namesakes()
	near, nearest, alone := map[*file]bool{}, t.nearestByImports(rivals), len(rivals) == 0
	for _, e := range t.modules().importers[t.home] {
		near[e.from] = true
	}
	// A name such as "close" is also the standard library's. One such as "closeIdleConns" is not.
	distinctive := alone && len(words.Split(t.Name)) > 1
	for _, f := range candidates {
		knowsOwner := t.Owner != "" && f.Uses.has(t.Owner)
		related := f.module() == t.home || knowsOwner || nearest[f.module()] ||
			!t.hasRival(f) && (near[f] || alone && (t.Kind != syntax.Method || f.dir() == path.Dir(t.File)))
		for _, u := range f.mentions(t.Name) {
			switch {
			case u.Through != "" && u.Through == t.Owner:
				t.add(f, u, false)
			case t.couldBe(f, u, distinctive) && (related || distinctive):
				t.add(f, u, !alone || !distinctive && t.Kind == syntax.Method)
			}
		}
	}
}

// namesakes returns the files that mention the symbol's name and may see it, and the modules that declare a rival.
func (t *tracer) namesakes() (candidates []*file, rivals []string) {
	for _, f := range t.files {
		if f.language.Family() != t.language.Family() || t.language == syntax.Go && !t.Exported && f.dir() != path.Dir(t.File) {
			continue
		}
		if t.hasRival(f) {
			rivals = append(rivals, f.module())
		}
		if f.Uses.has(t.Name) && (f.Path == t.File || t.Exported || t.language == syntax.Go || t.language == syntax.Python || f.module() == t.home) {
			candidates = append(candidates, f)
		}
	}
	return candidates, rivals
}

// nearestByImports returns the modules that a chain of imports leads from to the symbol, and no shorter one to a rival.
// It is for Python and JavaScript, where a method's callers seldom name its class.
func (t *tracer) nearestByImports(rivals []string) map[string]bool {
	if family := t.language.Family(); family != syntax.Python && family != syntax.JavaScript {
		return nil
	}
	nearest, toRival := map[string]bool{}, t.modules().hops(rivals...)
	for module, hops := range t.modules().hops(t.home) {
		nearest[module] = toRival[module] == 0 || hops <= toRival[module]
	}
	return nearest
}

// hasRival reports whether a file declares another symbol that goes by the same name. A header's and its source's are one.
func (t *tracer) hasRival(f *file) bool {
	return slices.ContainsFunc(f.declared(t.Name), func(s Symbol) bool {
		return (s.Kind == syntax.Method) == (t.Kind == syntax.Method) && (s.Owner != t.Owner || f.module() != t.home)
	})
}

// couldBe reports whether the form of a use fits the symbol.
func (t *tracer) couldBe(f *file, u syntax.Use, distinctive bool) bool {
	family := t.language.Family()
	switch {
	case t.Kind != syntax.Method:
		return u.Through != syntax.Expression
	case family == syntax.Python && f.importsAt(u.Line):
		return false // a module
	case u.Through == "":
		return family == syntax.Ruby || u.Call && (family == syntax.Java || family == syntax.PlainC)
	case !u.Call && !distinctive && family != syntax.Python && family != syntax.Ruby:
		return false // a field
	}
	return !slices.ContainsFunc(f.Imports, func(i syntax.Import) bool { return i.Name == "" && cmp.Or(i.As, path.Base(i.Path)) == u.Through })
}
