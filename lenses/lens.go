package lenses

import (
	"embed"
	"fmt"
	"slices"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/lensreview/lensreview/internal/base/classify"
	"github.com/lensreview/lensreview/internal/base/lists"
)

// Lens is one reviewer.
type Lens struct {
	// Name and Description come from the front matter. The router chooses a lens by its description.
	Name, Description string
	// Brief is the text of the SKILL.md below its front matter.
	Brief string
	// Rules lists the ids of the brief's rules, in order.
	Rules []string
	// Blob is the git blob id of the SKILL.md.
	Blob string
	// Core lenses are required, unless [Applicable] excuses them.
	Core bool
	// Broad marks the built-in [General] lens, and so tells it from a team's lens of that name.
	Broad bool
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

// The names of the built-in lenses. The first three are the core ones.
const (
	Correctness     = "correctness"
	Security        = "security"
	Concurrency     = "concurrency"
	Performance     = "performance"
	Tests           = "tests"
	API             = "api"
	Accessibility   = "accessibility"
	Simplicity      = "simplicity"
	Maintainability = "maintainability"
	Slop            = "slop"
	Spec            = "spec"
)

// General names the lens with no field of its own. [Get] returns it, but [Builtin] and [IsBuiltin] leave it out:
// a team's lens may have that name, and then takes its place.
const General = "general"

//go:embed builtin
var embedded embed.FS

var builtin = sync.OnceValue(func() []Lens {
	all := []Lens{
		{Name: Correctness, Core: true},
		{Name: Security, Core: true},
		{Name: Concurrency, Core: true},
		{Name: Performance, Triggers: []Trigger{{Added: loopPattern}, {Added: queryPattern}, {Added: ioPattern}}},
		{Name: Tests, Triggers: []Trigger{{Paths: classify.TestGlobs}, {CodeLines: sizeable}}},
		{
			Name: API, Triggers: []Trigger{
				{Changed: declarationPattern}, {Changed: classify.RoutePattern}, {Paths: classify.SchemaGlobs},
			},
		},
		{Name: Accessibility, Triggers: []Trigger{{Paths: classify.MarkupGlobs}}},
		{Name: Simplicity, Triggers: []Trigger{{CodeLines: sizeable}}},
		{Name: Maintainability, Triggers: []Trigger{{CodeLines: sizeable}, {Paths: classify.ConfigGlobs}}},
		{Name: Slop, Triggers: []Trigger{{TextLines: sizeable}}},
		{Name: Spec, Triggers: []Trigger{{Spec: true}}},
	}
	return lists.Map(all, withBrief)
})

var general = sync.OnceValue(func() Lens { return withBrief(Lens{Name: General, Broad: true}) })

// withBrief completes a row of the table with the lens's SKILL.md.
func withBrief(row Lens) Lens {
	text, _ := embedded.ReadFile("builtin/" + row.Name + "/SKILL.md") // an absent file does not parse
	lens, err := Parse(string(text))
	if err != nil {
		panic(fmt.Sprintf("built-in lens %s: %v", row.Name, err))
	}
	lens.Core, lens.Broad, lens.Triggers = row.Core, row.Broad, row.Triggers
	return lens
}

// Builtin returns the built-in specialists, core ones first.
func Builtin() []Lens {
	all := slices.Clone(builtin())
	for i := range all {
		all[i] = all[i].clone()
	}
	return all
}

// Get returns the built-in lens of that name.
func Get(name string) (Lens, bool) {
	for _, l := range append(slices.Clip(builtin()), general()) {
		if l.Name == name {
			return l.clone(), true
		}
	}
	return Lens{}, false
}

func (l Lens) clone() Lens {
	l.Rules, l.Triggers = slices.Clone(l.Rules), slices.Clone(l.Triggers)
	for i := range l.Triggers {
		l.Triggers[i].Paths = slices.Clone(l.Triggers[i].Paths)
	}
	return l
}

// IsCustom reports whether the lens is a team's or a user's own.
func (l Lens) IsCustom() bool { return !l.Broad && !IsBuiltin(l.Name) }

// IsBuiltin reports whether a built-in specialist has that name.
func IsBuiltin(name string) bool {
	return slices.ContainsFunc(builtin(), func(l Lens) bool { return l.Name == name })
}

// Reads reports whether the lens is given the changed file of that path.
func (l Lens) Reads(path string) bool {
	if len(l.AppliesTo) > 0 {
		return slices.ContainsFunc(l.AppliesTo, func(glob string) bool {
			return doublestar.MatchUnvalidated(glob, path)
		})
	}
	return l.Name == Security || l.Broad || !classify.IsLock(path)
}
