package lenses

import (
	"embed"
	"fmt"
	"regexp"
	"slices"
	"sync"
)

// Lens is one reviewer.
type Lens struct {
	Name, Description string
	// Brief is the text of the SKILL.md below its front matter.
	Brief string
	// Rules lists the ids of the brief's rules, in order.
	Rules []string
	// Blob is the git blob id of the SKILL.md.
	Blob string
	// Core lenses are required, unless [Applicable] excuses them.
	Core bool
	// Triggers activate the lens at full depth when any one fires. A lens with none always runs.
	Triggers []Trigger
	// AppliesTo, when set, holds globs. The lens is then required on the files that match, and reads only those.
	AppliesTo []string
	// References names the other files in the lens's folder, and Revision changes whenever one of them does.
	References []string
	Revision   string
	// Installed says that its skill was looked up by name, so that its text may differ from one machine to the next.
	Installed bool
	// Personal lenses are one user's own. Nothing that they report enters a record.
	Personal bool
	// Problem says why the lens cannot run, when its skill could not be loaded.
	Problem string
}

// The names of the lenses that the rules of a review single out.
const (
	Correctness = "correctness"
	Security    = "security"
	Concurrency = "concurrency"
	Tests       = "tests"
	Simplicity  = "simplicity"
	Spec        = "spec"

	maintainability = "maintainability"
)

//go:embed builtin prompts
var embedded embed.FS

var builtin = sync.OnceValue(func() []Lens {
	all := []Lens{
		{Name: Correctness, Core: true},
		{Name: Security, Core: true},
		{Name: Concurrency, Core: true},
		{Name: "performance", Triggers: []Trigger{{Added: loopPattern}, {Added: queryPattern}, {Added: ioPattern}}},
		{Name: Tests, Triggers: []Trigger{{Paths: testGlobs}, {CodeLines: sizeable}}},
		{Name: "api", Triggers: []Trigger{{Changed: declarationPattern}, {Changed: routePattern}, {Paths: schemaGlobs}}},
		{Name: "accessibility", Triggers: []Trigger{{Paths: markupGlobs}}},
		{Name: Simplicity, Triggers: []Trigger{{CodeLines: sizeable}}},
		{Name: maintainability, Triggers: []Trigger{{CodeLines: sizeable}, {Paths: configGlobs}}},
		{Name: "slop", Triggers: []Trigger{{TextLines: sizeable}}},
		{Name: Spec, Triggers: []Trigger{{Spec: true}}},
	}
	for i, row := range all {
		lens, err := Parse(embeddedText("builtin/" + row.Name + "/SKILL.md"))
		if err != nil {
			panic(fmt.Sprintf("built-in lens %s: %v", row.Name, err))
		}
		lens.Core, lens.Triggers = row.Core, row.Triggers
		all[i] = lens
	}
	return all
})

func embeddedText(name string) string {
	data, err := embedded.ReadFile(name)
	if err != nil {
		panic(err)
	}
	return string(data)
}

// Builtin returns the built-in lenses, core ones first.
func Builtin() []Lens {
	all := slices.Clone(builtin())
	for i := range all {
		lens := &all[i]
		lens.Rules, lens.Triggers = slices.Clone(lens.Rules), slices.Clone(lens.Triggers)
		for j := range lens.Triggers {
			lens.Triggers[j].Paths = slices.Clone(lens.Triggers[j].Paths)
		}
	}
	return all
}

// Get returns the built-in lens of that name.
func Get(name string) (Lens, bool) {
	for _, lens := range Builtin() {
		if lens.Name == name {
			return lens, true
		}
	}
	return Lens{}, false
}

// IsBuiltin reports whether a built-in lens has that name.
func IsBuiltin(name string) bool {
	return slices.ContainsFunc(builtin(), func(l Lens) bool { return l.Name == name })
}

func lazyPattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// Reads reports whether the lens is given the changed file of that path.
func (l Lens) Reads(path string) bool {
	if len(l.AppliesTo) > 0 {
		return matches(l.AppliesTo, path)
	}
	return l.Name == Security || !IsLock(path)
}
