package rules

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/lensreview/lensreview/diffparse"
	"github.com/lensreview/lensreview/internal/base/classify"
	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/code/syntax"
	"github.com/lensreview/lensreview/internal/config/folder"
	"github.com/lensreview/lensreview/review"
)

// Hit is a range of lines that a rule or a fact reports.
type Hit struct {
	Rule, Category string
	Title, Fix     string
	Severity       review.Severity
	Blocking       bool
	Line, EndLine  int
	// Caused is set if the change is known to have caused the hit, whether or not these lines changed.
	Caused bool
}

// Input is the unmasked change, with what else the rules need.
type Input struct {
	review.Change
	ReadOld func(path string) (text string, ok bool)
	// Paths lists every file after the change.
	Paths func() []string
	// Team lists the folders that hold the team's rules. Later folders override earlier ones.
	Team []folder.Folder
	// Trees may be nil.
	Trees *syntax.Trees
	// All also looks at what did not change.
	All bool
}

// Result is what the rules found.
type Result struct {
	// Hits holds the hits of each file, by path. They may be on lines that did not change.
	Hits map[string][]Hit
	// Unparsed lists the files that took the parser too long.
	Unparsed []string
}

// Find runs the rules over the files that lenses read, until ctx ends. It fails if one of the team's rules is faulty,
// or if this build has no parsers.
func Find(ctx context.Context, s Input) (Result, error) {
	result := Result{Hits: map[string][]Hit{}}
	team := sync.OnceValues(func() ([]*rule, error) { return loadTeam(s.Team) })
	scopes := newScopes(s)
	for _, f := range s.Readable() {
		if _, ok := syntax.LanguageOf(f.NewPath); !ok || ctx.Err() != nil {
			continue
		}
		text, _ := s.Read(f.NewPath)
		tree, err := s.Trees.Parse(f.NewPath, text)
		if errors.Is(err, syntax.ErrOverBudget) {
			result.Unparsed = append(result.Unparsed, f.NewPath)
			continue
		}
		if err != nil {
			return result, err
		}
		own, err := team()
		if err != nil {
			return result, err
		}
		if !s.All {
			text = shown(&f)
		}
		hits, err := match(rulesFor(tree.Language, own), f.NewPath, tree, text)
		if err != nil {
			return result, err
		}
		if !classify.IsTest(f.NewPath) {
			hits = slices.Concat(hits, s.facts(&f, tree), scopes.unused(&f, tree))
		}
		tree.Release()
		result.Hits[f.NewPath] = hits
	}
	s.copies(result.Hits)
	return result, nil
}

// shown returns the new side of a file's hunks.
func shown(f *diffparse.File) string {
	var b strings.Builder
	for _, h := range f.Hunks {
		for _, l := range h.Lines {
			if l.Kind != diffparse.Removed {
				b.WriteString(l.Text + "\n")
			}
		}
	}
	return b.String()
}

func rulesFor(l syntax.Language, team []*rule) []*rule {
	var all []*rule
	if ours := builtin()[l.Family()]; ours != nil {
		all = lists.Without(ours(), func(r *rule) bool {
			return slices.ContainsFunc(team, func(t *rule) bool { return t.id == r.id })
		})
	}
	return slices.DeleteFunc(append(all, team...), func(r *rule) bool {
		return r.languages != nil && !slices.Contains(r.languages, l)
	})
}

// queries holds a func() (*syntax.Query, error) for each language and text, since compiling is slow.
var queries sync.Map

func (r *rule) compile(l syntax.Language) (*syntax.Query, error) {
	once, _ := queries.LoadOrStore(string(l)+" "+r.query,
		sync.OnceValues(func() (*syntax.Query, error) { return syntax.Compile(l, r.query) }))
	return once.(func() (*syntax.Query, error))()
}

func match(rules []*rule, path string, tree *syntax.Tree, changed string) (hits []Hit, err error) {
	for _, r := range rules {
		if r.skipsTests && classify.IsTest(path) || r.when != nil && !r.when.MatchString(changed) {
			continue
		}
		q, err := r.compile(tree.Language)
		if err != nil && r.languages == nil && slices.ContainsFunc(syntax.Languages(), func(l syntax.Language) bool {
			_, err := r.compile(l)
			return err == nil
		}) {
			continue // the query is meant for another language
		}
		if err != nil {
			return nil, fmt.Errorf("%s: the query of %s: %w", r.place, r.id, err)
		}
		hits = append(hits, r.hits(tree.Matches(q))...)
	}
	return hits, nil
}

func (r *rule) hits(matches []syntax.Match) (hits []Hit) {
	type key struct {
		holder *syntax.Node
		text   string
	}
	seen, lines := map[key]bool{}, map[int]bool{}
	for _, m := range matches {
		if len(m) == 0 || slices.ContainsFunc(r.predicates, func(p predicate) bool {
			return len(m[p.capture]) == 0 || !p.test(m[p.capture][0].Text())
		}) {
			continue
		}
		n := reportedNode(m)
		// A query cannot find duplicates among many siblings in linear time, so we do that here. A node captured as
		// @repeated is a hit only if the same text was already seen under the same grandparent.
		if m["repeated"] != nil && n.Parent != nil {
			k := key{n.Parent.Parent, keyOf(n)}
			if !seen[k] {
				seen[k] = true
				continue
			}
		}
		if !lines[n.Line] {
			lines[n.Line] = true
			hits = append(hits, Hit{
				Rule: r.id, Category: r.category, Title: r.message, Fix: r.fix, Severity: r.severity,
				Blocking: r.blocking, Line: n.Line, EndLine: n.EndLine,
			})
		}
	}
	return hits
}

// keyOf returns the same text for the spellings of one key: 'a', "a" and JavaScript's bare a; Ruby's :a and a:.
func keyOf(n *syntax.Node) string {
	switch n.Kind {
	case "property_identifier":
		return `"` + n.Text() + `"`
	case "string":
		return strings.ReplaceAll(n.Text(), "'", `"`)
	case "simple_symbol":
		return strings.TrimPrefix(n.Text(), ":")
	}
	return n.Text()
}

// reportedNode returns the node that a match is about: @match or @repeated, else the widest capture.
func reportedNode(m syntax.Match) *syntax.Node {
	nodes := slices.Concat(m["match"], m["repeated"])
	if len(nodes) == 0 {
		for _, name := range slices.Sorted(maps.Keys(m)) {
			nodes = append(nodes, m[name]...)
		}
	}
	return slices.MaxFunc(nodes, func(a, b *syntax.Node) int { return (a.End - a.Start) - (b.End - b.Start) })
}
