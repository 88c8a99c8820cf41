package graph

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/lensreview/lensreview/internal/base/classify"
	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/base/words"
	"github.com/lensreview/lensreview/internal/code/syntax"
)

// mostHops bounds a chain of re-exports, or of embedded types.
const mostHops = 4

// standardMethods have several words, and yet are called on all kinds of value.
var standardMethods = strings.Fields(`toString valueOf toJSON forEach indexOf startsWith endsWith hashCode compareTo
	isEmpty addEventListener removeEventListener WriteString WriteByte WriteHeader WriteTo ReadFrom ServeHTTP
	MarshalJSON UnmarshalJSON to_string is_empty to_s`)

// resolver follows a use to its declaration, by scopes, imports and receivers. In doubt it finds nothing.
type resolver struct {
	*Probe
	// traced counts as declared even if the change removed it. It may be zero.
	traced Symbol
}

// usesIn returns a file's uses of the traced symbol.
func (r resolver) usesIn(f *parsedFile) (all []Found) {
	s := r.traced
	names := []string{s.Name}
	for _, i := range f.Imports {
		if i.Name == s.Name {
			names = append(names, i.As)
		}
	}
	isTraced := func(d Declared) bool {
		return d.Name == s.Name && d.Owner == s.Owner && moduleOf(d.File, f.language) == moduleOf(s.File, f.language)
	}
	// A file's own test seldom shows the type of the value that it tests.
	isOwnTest := classify.IsTest(f.Path) && classify.Stem(f.Path) == classify.Stem(s.File) &&
		s.Kind == syntax.Method && isDistinctive(s.Name)
	for _, u := range f.uses {
		if !slices.Contains(names, u.Name) || f.Path == s.File && s.Line <= u.Line && u.Line <= s.EndLine {
			continue
		}
		if f.Path == s.File && f.language != syntax.Go && !u.Call && len(f.outline.Around(u.Line, u.Line)) == 0 {
			continue // the file only exports it, or sets its properties
		}
		if found := r.resolve(f, u); slices.ContainsFunc(found, isTraced) || len(found) == 0 && isOwnTest && u.Call {
			all = append(all, Found{Use{File: f.Path, Line: u.Line, Call: u.Call}, f.outline})
		}
	}
	return all
}

func isDistinctive(method string) bool {
	return len(words.Split(method)) > 1 && !slices.Contains(standardMethods, method)
}

// resolve returns the declarations of the one symbol that a use refers to.
func (r resolver) resolve(f *parsedFile, u syntax.Use) []Declared {
	switch u.Through {
	case "":
		// Outside these languages, a method calls another by its bare name.
		if !slices.Contains([]syntax.Language{syntax.Go, syntax.Python, syntax.JavaScript, syntax.Rust, syntax.PHP},
			f.language.Family()) {
			if found := r.ownMember(f, u); len(found) > 0 {
				return found
			}
		}
		return r.inScope(f, u.Name, mostHops)
	case "self", "this", "Self", "cls":
		if found := r.ownMember(f, u); len(found) > 0 {
			return found
		}
	case syntax.Expression:
	default:
		if found, isSettled := r.qualified(f, u.Through, u.Name); isSettled {
			return found
		}
	}
	if !u.Call {
		return nil
	}
	if u.Receiver.Type != "" {
		return r.member(r.typeNamed(f, u.Receiver.Type), u.Name, mostHops)
	}
	return r.methodInSight(f, u)
}

// qualified resolves "qualifier.name", where the qualifier is a module or a type. It is not settled if the qualifier
// is a value of the repository's.
func (r resolver) qualified(f *parsedFile, qualifier, name string) (found []Declared, isSettled bool) {
	for _, i := range f.Imports {
		if localName(f, i) != qualifier {
			continue
		}
		module, i := r.modules.resolve(f.file, i)
		if f.language == syntax.Go && r.traced.File != "" && module != moduleOf(r.traced.File, syntax.Go) {
			return nil, true // a third package seldom leads to the traced symbol, and is not worth parsing
		}
		if i.Name == "" || i.Name == "default" || strings.HasSuffix(module, "/"+qualifier) {
			found = r.exported(module, name, mostHops)
		}
		if len(found) > 0 || f.language == syntax.Go || r.modules.members[module] == nil {
			return found, true
		}
	}
	found = r.member(r.inScope(f, qualifier, mostHops), name, mostHops)
	return found, len(found) > 0
}

// localName returns the name that an import has in its file.
func localName(f *parsedFile, i syntax.Import) string {
	if f.language != syntax.Go || i.As != "" {
		return i.As
	}
	name := path.Base(i.Path)
	if isVersion := len(name) > 1 && strings.TrimRight(name, "0123456789") == "v"; isVersion {
		name = path.Base(path.Dir(i.Path))
	}
	return strings.TrimSuffix(strings.TrimPrefix(name, "go-"), "-go")
}

// typeNamed resolves "T" or "module.T".
func (r resolver) typeNamed(f *parsedFile, spelled string) []Declared {
	if qualifier, name, ok := strings.Cut(spelled, "."); ok {
		found, _ := r.qualified(f, qualifier, name)
		return found
	}
	return r.inScope(f, spelled, mostHops)
}

// inScope resolves a bare name at the top level of a file.
func (r resolver) inScope(f *parsedFile, name string, hops int) []Declared {
	found := r.declared(f.module(), "", name)
	if f.language == syntax.Go {
		return lists.Filter(found, func(d Declared) bool {
			return d.in == nil || d.in.Package == f.Package &&
				(strings.HasSuffix(f.Path, "_test.go") || !strings.HasSuffix(d.File, "_test.go"))
		})
	}
	if len(found) > 0 || hops == 0 {
		return found
	}
	for _, i := range f.Imports {
		if i.As == name {
			module, i := r.modules.resolve(f.file, i)
			return r.exported(module, cmp.Or(i.Name, "default"), hops-1)
		}
	}
	for _, i := range f.Imports {
		if i.Name == "*" {
			module, _ := r.modules.resolve(f.file, i)
			if found := r.exported(module, name, hops-1); len(found) > 0 {
				return found
			}
		}
	}
	if family := f.language.Family(); family == syntax.Java || family == syntax.PHP {
		// A class of the same package needs no import.
		return r.declared(string(family)+":"+path.Join(f.dir(), name), "", name)
	}
	return nil
}

// exported resolves a name that is imported from a module, which may have it from another.
func (r resolver) exported(module, name string, hops int) []Declared {
	found := r.declared(module, "", name)
	if len(found) > 0 || strings.HasPrefix(module, "go:") {
		return lists.Without(found, func(d Declared) bool { return strings.HasSuffix(d.File, "_test.go") })
	}
	for _, member := range r.modules.members[module] {
		s := r.sources[member.Path]
		if name != "default" && !s.gathers() && !hasWord(s.text(), name, nil) {
			continue
		}
		local := name
		if name == "default" {
			local = cmp.Or(s.parsed().Default, name)
		}
		if found := r.inScope(s.parsed(), local, hops); len(found) > 0 {
			return found
		}
	}
	return nil
}

// declared returns a module's declarations of a name that have an owner, or none if that is "".
func (r resolver) declared(module, owner, name string) []Declared {
	return lists.Filter(r.named(module, name), func(d Declared) bool { return d.Owner == owner })
}

// named returns all of a module's declarations of a name.
func (r resolver) named(module, name string) (all []Declared) {
	for _, f := range r.mayDeclare(module, name) {
		for _, s := range f.byName[name] {
			all = append(all, Declared{f.Path, s, f})
		}
	}
	t := r.traced
	if language, _ := syntax.LanguageOf(t.File); t.Name == name && moduleOf(t.File, language) == module &&
		!slices.ContainsFunc(all, func(d Declared) bool { return d.Owner == t.Owner }) {
		all = append(all, Declared{t.File, &syntax.Symbol{Name: name, Owner: t.Owner, Kind: t.Kind}, nil})
	}
	return all
}

// mayDeclare parses the files of a module whose text may declare a name, as far as they concern it.
func (p *Probe) mayDeclare(module, name string) []*parsedFile {
	key := binding{module: module, name: name}
	once, ok := p.declarers.Load(key)
	if !ok {
		once, _ = p.declarers.LoadOrStore(key, sync.OnceValue(func() (files []*parsedFile) {
			for _, f := range p.modules.members[module] {
				if s := p.sources[f.Path]; hasWord(s.text(), name, declarationTest(f.language)) {
					files = append(files, s.declaring(name))
				}
			}
			return files
		}))
	}
	return once.(func() []*parsedFile)()
}

// ownMember resolves a name as a member of the type that the use is in.
func (r resolver) ownMember(f *parsedFile, u syntax.Use) []Declared {
	for _, s := range slices.Backward(f.outline.Around(u.Line, u.Line)) {
		if s.Kind == syntax.Method {
			return r.declared(f.module(), s.Owner, u.Name)
		}
	}
	return nil
}

// member resolves a name as a member of a type, or of one that it embeds.
func (r resolver) member(declarations []Declared, name string, hops int) []Declared {
	if len(declarations) == 0 || r.sources[declarations[0].File] == nil || hops == 0 {
		return nil
	}
	owner := declarations[0]
	found := r.declared(r.sources[owner.File].module(), owner.Name, name)
	if owner.in == nil {
		return found
	}
	for _, spelled := range owner.in.embedded[owner.Name] {
		if len(found) == 0 {
			found = r.member(r.typeNamed(owner.in, spelled), name, hops-1)
		}
	}
	return found
}

// methodInSight resolves the call of a method on a value of unknown type. Of the types in the file's own module and
// those that it imports, exactly one must fit: the value is named after it or, failing that, the method's name is
// distinctive.
func (r resolver) methodInSight(f *parsedFile, u syntax.Use) []Declared {
	distinctive := isDistinctive(u.Name)
	if t := r.traced; t.File != "" &&
		(t.Kind != syntax.Method || !distinctive && !isNamedAfter(u.Receiver.Name, t.Owner)) {
		return nil // whichever method fits, it is not the traced symbol
	}
	modules := []string{f.module()}
	if distinctive || f.language != syntax.Go {
		modules = r.importedBy(f, modules, mostHops)
	}
	var methods []Declared
	for _, module := range modules {
		methods = append(methods, lists.Filter(r.named(module, u.Name), func(d Declared) bool {
			return d.Kind == syntax.Method && (d.File == f.Path || !classify.IsTest(d.File))
		})...)
	}
	fitting := lists.Filter(methods, func(d Declared) bool { return isNamedAfter(u.Receiver.Name, d.Owner) })
	if len(fitting) == 0 && distinctive {
		// A type that calls one of its own method's names on another value is most often passing the call on.
		own := r.ownMember(f, u)
		fitting = lists.Without(methods, func(d Declared) bool { return slices.Contains(own, d) })
	}
	if slices.ContainsFunc(fitting, func(d Declared) bool {
		return d.Owner != fitting[0].Owner || moduleOf(d.File, f.language) != moduleOf(fitting[0].File, f.language)
	}) {
		return nil
	}
	return fitting
}

// importedBy adds to some modules those that a file imports, and those that they gather.
func (r resolver) importedBy(f *parsedFile, modules []string, hops int) []string {
	for _, i := range f.Imports {
		module, _ := r.modules.resolve(f.file, i)
		if module == "" || slices.Contains(modules, module) {
			continue
		}
		modules = append(modules, module)
		for _, member := range r.modules.members[module] {
			if s := r.sources[member.Path]; hops > 0 && s.gathers() {
				modules = r.importedBy(s.parsed(), modules, hops-1)
			}
		}
	}
	return modules
}

// isNamedAfter reports whether the name of a value ends in that of a type, as "newCart" does in "Cart".
func isNamedAfter(value, owner string) bool {
	have, want := words.Split(value), words.Split(owner)
	return len(want) > 0 && len(have) >= len(want) && slices.Equal(have[len(have)-len(want):], want)
}
