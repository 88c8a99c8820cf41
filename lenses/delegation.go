package lenses

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lensreview/lensreview/diffparse"
)

// Delegation is a lens that must read some files, whatever the router plans.
type Delegation struct {
	Lens   string
	Paths  []string
	Reason string
}

// largeChange is the number of changed lines above which the router alone is not enough.
const largeChange = 400

// A sensitive area is recognised by a file's path, or by the lines added to it.
type area struct {
	name, lens string
	globs      []string
	// words match in the path or an added line of a code file.
	words string
	line  func(text string) bool
}

var areas = []area{
	{name: "auth", lens: Security, words: `auth authn authz authenticate authenticated authentication authorize authorized
		authorization authorise authorisation login logout oauth jwt csrf session cookie`},
	{name: "permissions", lens: Security, words: "permission permissions role roles acl rbac privilege privileges admin chmod"},
	{name: "secrets", lens: Security, words: "secret secrets password passwd credential credentials apikey bearer crypto encrypt decrypt hmac"},
	{name: "CI or deploy files", lens: Security, globs: slices.Concat(pipelineGlobs, deployGlobs)},
	{name: "model prompts", lens: Security, words: "prompt prompts llm", globs: slices.Concat(agentGlobs, []string{"**/prompts/**", "**/*.prompt*"})},
	{name: "billing", lens: Correctness, words: "billing invoice invoices payment payments charge refund payout stripe price pricing"},
	{name: "migrations", lens: Correctness, words: "migration migrations migrate", globs: []string{"**/{migrations,migrate}/**"},
		line: func(text string) bool { return schemaChange().MatchString(text) }},
	{name: "concurrency", lens: Concurrency, line: hasConcurrencyToken},
	{name: "a public API", lens: "api", globs: schemaGlobs, line: func(text string) bool { return publicName().MatchString(text) }},
}

var (
	schemaChange = lazyPattern(`(?i)\b(alter|drop|truncate)\s+table\b`)
	publicName   = lazyPattern(`^func (\([^)]*\) )?[A-Z]|^type [A-Z]|^\s*(export|pub|public) |` + routePattern)
)

// Mandatory returns the delegations that a change needs at depth quick: one for
// each lens whose sensitive areas the added lines touch. Pure deletions need none.
func Mandatory(s Subject) []Delegation {
	var all []Delegation
	add := func(lens, reason string, paths []string) {
		i := slices.IndexFunc(all, func(d Delegation) bool { return d.Lens == lens })
		if i < 0 {
			all = append(all, Delegation{Lens: lens, Paths: paths, Reason: reason})
			return
		}
		all[i].Paths = slices.Compact(slices.Sorted(slices.Values(slices.Concat(all[i].Paths, paths))))
		all[i].Reason += "; " + reason
	}
	for _, a := range areas {
		if paths := a.touched(s); len(paths) > 0 {
			add(a.lens, "touches "+a.name, paths)
		}
	}
	changed, paths := 0, []string(nil)
	for _, f := range s.files() {
		if !IsLock(f.Path()) {
			changed, paths = changed+len(f.Changed()), append(paths, f.Path())
		}
	}
	if changed > largeChange {
		add(Correctness, fmt.Sprintf("over %d changed lines", largeChange), paths)
	}
	return all
}

func (a area) touched(s Subject) (paths []string) {
	words := strings.Fields(a.words)
	inLine := func(l diffparse.Line) bool { return hasWord(words, l.Text) || a.line != nil && a.line(l.Text) }
	for _, f := range s.files() {
		name, added := f.Path(), f.Added()
		if len(added) == 0 {
			continue
		}
		if matchesTable(a.globs, name) || IsCode(name) && (hasWord(words, name) || slices.ContainsFunc(added, inLine)) {
			paths = append(paths, name)
		}
	}
	return paths
}
