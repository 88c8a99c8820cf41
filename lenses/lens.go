package lenses

import (
	"crypto/sha1"
	"embed"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/goccy/go-yaml"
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

var (
	frontMatter = lazyPattern(`(?s)\A\s*---[ \t]*\n(.*?)\n---[ \t]*(?:\n|\z)(.*)`)
	reviewPart  = lazyPattern(`(?ims)^##[ \t]+Review[ \t]*$(.*?)(?:^##[ \t]|\z)`)
	ruleLine    = lazyPattern(`(?m)^[-*][ \t]+\*\*([\w.-]+)(?:\*\*:|:\*\*)`)
)

func lazyPattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// Parse reads a SKILL.md.
func Parse(text string) (Lens, error) {
	m := frontMatter().FindStringSubmatch(strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n"))
	if m == nil {
		return Lens{}, errors.New("line 1: no front matter between two --- lines")
	}
	var front struct {
		Name        string `yaml:"name"`
		Description string `yaml:"description"`
	}
	if err := yaml.Unmarshal([]byte(m[1]), &front); err != nil {
		return Lens{}, fmt.Errorf("front matter: %s", yaml.FormatError(err, false, false))
	}
	lens := Lens{
		Name:        front.Name,
		Description: strings.TrimSpace(front.Description),
		Brief:       strings.TrimSpace(m[2]),
		Blob:        fmt.Sprintf("%x", sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(text), text))),
	}
	for _, rule := range ruleLine().FindAllStringSubmatch(reviewPart().FindString(lens.Brief), -1) {
		if slices.Contains(lens.Rules, rule[1]) {
			return Lens{}, fmt.Errorf("rule id %q is used twice", rule[1])
		}
		lens.Rules = append(lens.Rules, rule[1])
	}
	return lens, nil
}

// Reads reports whether the lens is given the changed file of that path.
func (l Lens) Reads(path string) bool {
	if len(l.AppliesTo) > 0 {
		return matches(l.AppliesTo, path)
	}
	return l.Name == Security || !IsLock(path)
}
