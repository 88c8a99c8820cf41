package review

import (
	"slices"
	"strings"

	"github.com/lensreview/lensreview/diffparse"
	"github.com/lensreview/lensreview/internal/base/answer"
	"github.com/lensreview/lensreview/internal/base/classify"
	"github.com/lensreview/lensreview/lenses"
	"github.com/lensreview/lensreview/review/internal/sensitive"
)

// delegation is a reviewer's request that a lens read some of the change.
type delegation struct {
	Lens  string `json:"lens"`
	Rung  int    `json:"rung,omitempty"`
	Scope Scope  `json:"scope"`
	// Order is its place in the plan, most important first.
	Order int `json:"order,omitempty"`
}

// parseDelegations reads a plan. A scope that cannot be read, or names nothing
// in the change, is widened to the whole of the part that was being read.
func (p *part) parseDelegations(plan []answer.Delegation) []delegation {
	r := p.run
	var all []delegation
	for i, in := range plan {
		d := delegation{Lens: in.Lens, Rung: in.Rung, Order: i}
		if _, ok := lensNamed(r.opts.Lenses, d.Lens); !ok {
			d.Lens = strings.ToLower(d.Lens)
		}
		d.Scope.Spans = r.lines.spansNamed(in.Scope)
		if len(d.Scope.pick(r.readable)) == 0 {
			d.Scope = r.change.scopeOf(p.files)
		}
		all = append(all, d)
	}
	return all
}

// spansNamed returns the spans of a scope that are in the repository, or none if any cannot be read.
func (a *lineIndex) spansNamed(scope []string) (spans []Span) {
	for _, written := range scope {
		var span Span
		if span.UnmarshalText([]byte(written)) != nil {
			return nil
		}
		if path, ok := a.resolve(span.Path); ok {
			spans = append(spans, Span{path, span.Start, span.End})
		}
	}
	return spans
}

// gather joins the delegations to one lens, on the highest rung that any of them names.
func gather(all []delegation) []delegation {
	var joined []delegation
	for _, d := range all {
		i := slices.IndexFunc(joined, func(j delegation) bool { return j.Lens == d.Lens })
		if i < 0 {
			joined = append(joined, d)
			continue
		}
		joined[i].Rung = max(joined[i].Rung, d.Rung)
		joined[i].Scope.add(d.Scope)
	}
	return joined
}

// largeChange is the number of changed lines above which the router alone is not enough.
const largeChange = 400

// mandatory returns the delegations that a change needs at depth quick, whatever the router
// plans: one for each lens whose sensitive areas the added lines touch. Pure deletions need none.
func mandatory(files []diffparse.File) []delegation {
	var all []delegation
	for lens, path := range sensitive.Touched(files) {
		all = append(all, delegation{Lens: lens, Scope: Scope{Spans: []Span{{Path: path}}}})
	}
	changed, everything := 0, delegation{Lens: lenses.Correctness}
	for _, f := range files {
		if !classify.IsLock(f.Path()) {
			changed += len(f.Changed())
			everything.Scope.Spans = append(everything.Scope.Spans, Span{Path: f.Path()})
		}
	}
	if changed > largeChange {
		all = append(all, everything)
	}
	return gather(all)
}

// settingsDelegation returns the delegation by which the security lens reads configuration and markup
// at depth quick, or none if the change has no such file. Lock files are left to the router, which is shown them.
func (c *Change) settingsDelegation() []delegation {
	var spans []Span
	for _, f := range c.Readable() {
		isSetting := c.kindOf(&f) == classify.Settings || classify.Matches(classify.PageGlobs, f.Path())
		if isSetting && !classify.IsLock(f.Path()) {
			spans = append(spans, Span{Path: f.Path()})
		}
	}
	if len(spans) == 0 {
		return nil
	}
	return []delegation{{Lens: lenses.Security, Scope: Scope{Spans: spans}}}
}
