//go:build cgo

package code

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/lensreview/lensreview/internal/git/gittest"
	"github.com/lensreview/lensreview/lenses"
)

type files map[string]string

// edited returns the project of a commit with some files written over it.
func edited(t *testing.T, before, after files) *Project {
	t.Helper()
	r := gittest.New(t)
	for name, text := range before {
		r.Write(name, text)
	}
	r.Commit("Start")
	for name, text := range after {
		r.Write(name, text)
	}
	p, err := Open(t.Context(), r.Dir, "", true)
	must(t, err)
	return p
}

func relatedIn(t *testing.T, p *Project) (all []lenses.Related) {
	t.Helper()
	byPath, err := p.Surroundings(t.Context())
	must(t, err)
	for _, name := range slices.Sorted(maps.Keys(byPath)) {
		all = append(all, byPath[name].Related...)
	}
	return all
}

func TestRelatedCode(t *testing.T) {
	const cart = "package cart\n\ntype Cart struct{}\n\nfunc (c *Cart) Add() {\n\t%s\n}\n"
	const context = "class Context:\n    def pop(self):\n        return %d\n"
	for _, tt := range []struct {
		name          string
		before, after files
		want          []string
	}{
		{"Go, by packages and the types of receivers", files{
			"go.mod": "module shop\n", "cart/cart.go": fmt.Sprintf(cart, "return"),
			"cart/log.go": "package cart\n\nfunc note(any) {}\n\nvar limit = 1\n",
			"tax/tax.go":  "package tax\n\nfunc Rate() int { return 1 }\n",
			"old/tax.go":  "package tax\n\nfunc Rate() {}\n",
			"main.go": "package main\n\nimport (\n\t\"shop/cart\"\n\t\"sync\"\n)\n\n" +
				"func run(c *cart.Cart, wg *sync.WaitGroup) {\n\twg.Add(1)\n\tc.Add()\n}\n",
			"cart/cart_test.go": "package cart\n\nfunc TestAdd() {\n\tc := &Cart{}\n\tc.Add()\n}\n",
		}, files{
			"cart/cart.go": strings.Replace(fmt.Sprintf(cart, "note(x{limit: tax.Rate()})"), "\n\n",
				"; import \"shop/tax\"\n\n", 1),
		}, []string{
			"definition note cart/log.go:3 func note(any) {}",
			"definition Rate tax/tax.go:3 func Rate() int { return 1 }",
			"caller Cart.Add main.go:10 in run: c.Add()", "tests Cart.Add cart/cart_test.go:5 TestAdd",
		}},
		{"Go, through a field, a variable and an embedded type that are declared elsewhere in the file", files{
			"cart.go": fmt.Sprintf(cart, "return"),
			"use.go": "package cart\n\ntype big struct{ Cart }\n\ntype shop struct{ held *big }\n\nvar one Cart\n\n" +
				"func hide(one other) { one.Add() }\n\nfunc a(s shop) { s.held.Add() }\n\nfunc b() { one.Add() }\n",
		}, files{"cart.go": fmt.Sprintf(cart, "")}, []string{
			"caller Cart.Add use.go:11 in a: func a(s shop) { s.held.Add() }",
			"caller Cart.Add use.go:13 in b: func b() { one.Add() }", "tests Cart.Add :0 no test names it",
		}},
		{"Python, and not a namesake on another value", files{
			"app/ctx.py": fmt.Sprintf(context, 1),
			"app/use.py": "from .ctx import Context\n\ndef end(context, **kwargs):\n    kwargs.pop('a')\n" +
				"    context.pop()\n",
		}, files{"app/ctx.py": fmt.Sprintf(context, 2)}, []string{
			"caller Context.pop app/use.py:5 in end: context.pop()", "tests Context.pop :0 no test names it",
		}},
		{"TypeScript, through a file that gathers exports", files{
			"lib/index.ts": "export * from './sum'\n", "lib/sum.ts": "/** Adds. */\nexport function sum() {}\n",
			"other.ts": "export function join() {}\n",
			"a.ts":     "import { sum as add } from './lib'\nimport { join } from 'path'\n",
		}, files{"a.ts": "import { sum as add } from './lib'\nimport { join } from 'path'\njoin(add())\n"}, []string{
			"definition sum lib/sum.ts:1 /** Adds. */\nexport function sum() {}",
		}},
		{"a removed function keeps its callers, tests too", files{
			"a.js":      "export function gone() {}\nexport const b = 1\n",
			"c.js":      "import { gone } from './a'\ngone(\n  1)\n",
			"a.test.js": "import { gone } from './a'\nit('goes', () => {\n  gone()\n})\n",
		}, files{"a.js": "export const b = 1\n"}, []string{
			"caller gone a.test.js:3 in it('goes'): gone()", "caller gone c.js:2 in the file's top level: gone( 1)",
		}},
		{"a call that is passed on is not a call of itself", files{
			"q.js": "class Queue {\n  getJobs() { return 1 }\n  count() { return this.inner.getJobs() }\n}\n",
		}, files{
			"q.js": "class Queue {\n  getJobs() { return 2 }\n  count() { return this.inner.getJobs() }\n}\n",
		}, []string{"tests Queue.getJobs :0 no test names it"}},
		{"nothing from a dependency, an excluded file or a credentials file", files{
			".lensreview/config.yml": "exclude: [private]\n", "private/p.js": "export function p() {}\n",
			"vendor/v.js": "export function v() {}\n", ".env.js": "export function e() {}\n", "a.js": "\n",
		}, files{
			"a.js": "import { p } from './private/p'\nimport { v } from './vendor/v'\n" +
				"import { e } from './.env.js'\np(v(e()))\n",
		}, nil},
	} {
		var got []string
		for _, r := range relatedIn(t, edited(t, tt.before, tt.after)) {
			got = append(got, fmt.Sprintf("%s %s %s:%d %s", r.Kind, r.Name, r.Path, r.Lines.Start, r.Text))
		}
		if !slices.Equal(got, tt.want) {
			t.Errorf("%s:\n got %q\nwant %q", tt.name, got, tt.want)
		}
	}
}

func TestADefinitionIsMaskedAndBounded(t *testing.T) {
	key := "ghp_" + strings.Repeat("aB3dE5gH7", 4)
	long := "package a\n\n// long is long.\nfunc long() {\n\ttoken := \"" + key + "\"\n" + strings.Repeat("\tstep()\n",
		50) + "}\n"
	items := relatedIn(t, edited(t, files{"long.go": long}, files{"a.go": "package a\n\nvar _ = long()\n"}))
	if len(items) != 1 {
		t.Fatalf("got %+v, want one definition", items)
	}
	text := items[0].Text
	if !strings.HasPrefix(text, "// long is long.\nfunc long() {\n") || !strings.HasSuffix(text, "step()\n…") ||
		strings.Count(text, "\n") != definitionStart+1 || strings.Contains(text, key) {
		t.Errorf("the definition is\n%s", text)
	}
}

func TestRelatedTextDependsOnNothingElse(t *testing.T) {
	const edit = "package a\n\nfunc f() { g() }\n"
	before := files{"a.go": "package a\n\nfunc f() {}\n", "b.go": "package a\n\nfunc g() {}\n\nfunc h() { f() }\n"}
	textsOfF := func(p *Project) (texts []string) {
		byPath, err := p.Surroundings(t.Context())
		must(t, err)
		for _, r := range byPath["a.go"].Related {
			texts = append(texts, r.Text)
		}
		return texts
	}
	want := []string{"func g() {}", "in h: func h() { f() }", "no test names it"}
	warm := edited(t, before, files{"a.go": edit})
	_, err := warm.Graph(t.Context())
	must(t, err)
	busy := files{"a.go": edit, "b.go": "// moved down\n\n" + before["b.go"]}
	for i := range 100 {
		busy[fmt.Sprintf("%d.go", i)] = fmt.Sprintf("package a\n\nfunc other%d() { g() }\n", i)
	}
	for name, p := range map[string]*Project{
		"cold": edited(t, before, files{"a.go": edit}), "warm": warm, "among other edits": edited(t, before, busy),
	} {
		if got := textsOfF(p); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: %q, want %q", name, got, want)
		}
	}
}

func TestSymbolAtBase(t *testing.T) {
	p := edited(t, files{"a.go": "package a\n\nfunc gone() {\n}\n"}, files{"a.go": "package a\n"})
	if got, err := p.SymbolAtBase("a.go", "gone"); err != nil || got.Line != 3 || got.Text != "func gone() {\n}\n" {
		t.Errorf("got %+v, %v", got, err)
	}
}
