package review

import (
	"cmp"
	"maps"
	"slices"

	"github.com/lensreview/lensreview/diffparse"
	"github.com/lensreview/lensreview/internal/base/answer"
	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/base/order"
)

// Overview introduces a change to its reader. It counts for nothing in the verdict.
type Overview struct {
	// Summary says what the change does, and Risk where it is most likely to be wrong. Both are a model's words,
	// and are empty if none gave them.
	Summary string `json:"summary,omitempty"`
	Risk    string `json:"risk,omitempty"`
	// Groups holds the changed files, in the order in which to read them. It is empty for over 1,000 files.
	Groups []FileGroup `json:"groups,omitempty"`
}

// FileGroup is some files that are read together.
type FileGroup struct {
	Name  string   `json:"name"`
	Files []string `json:"files"`
}

const mostOutlined = 1000

// introduction is what an overview said of the change and of one file. It is cached with the answer on that file.
type introduction struct {
	Summary string `json:"summary,omitempty"`
	Risk    string `json:"risk,omitempty"`
	Group   string `json:"group,omitempty"`
	// Position is the file's place in the overview's order.
	Position int `json:"position,omitempty"`
}

// givesOverview reports whether the job is asked for an overview with a part. In a later round, it is only if the part
// holds most of the change.
func (l *lensJob) givesOverview(p *part) bool {
	isGeneral := l.lens.Broad || l.outer != l
	return isGeneral && l.run.opts.Editor && (!l.isRevisit() || 2*linesIn(p.files) > linesIn(l.run.readable))
}

func linesIn(files []diffparse.File) (n int) {
	for i := range files {
		n += lineCount(&files[i])
	}
	return n
}

// takeOverview gives each file of a part its share of an answer's overview.
func (l *lensJob) takeOverview(p *part, o answer.Overview) {
	if !l.givesOverview(p) || o.Summary == "" {
		return
	}
	opts := &l.run.opts
	about := introduction{Summary: opts.maskedClip(o.Summary, 1000), Risk: opts.maskedClip(o.Risk, 600)}
	given := map[string]introduction{}
	for _, g := range o.Groups {
		for _, path := range g.Files {
			if _, ok := given[path]; !ok {
				given[path] = introduction{about.Summary, about.Risk, opts.maskedClip(g.Name, 60), len(given)}
			}
		}
	}
	for _, f := range p.files {
		l.introductions[f.Path()] = cmp.Or(given[f.Path()], about)
	}
}

// keepIntroductions takes what was last said of some files, where it is from an overview that is still in use. A file
// that was wholly edited so keeps its place, and one that was last read in another change gets none.
func (l *lensJob) keepIntroductions(earlier map[string]introduction) {
	isInUse := map[string]bool{}
	for _, read := range l.reused {
		isInUse[read.Introduction.Summary] = true
	}
	for path, about := range earlier {
		if about.Summary != "" && isInUse[about.Summary] {
			l.introductions[path] = about
		}
	}
}

// overview puts together what was said of each file. The answer that stands for most of the change gives the words,
// and its groups come first.
func (r *Run) overview() *Overview {
	if !r.opts.Editor || len(r.change.Diff.Files) == 0 {
		return nil
	}
	given := map[string]introduction{}
	for _, l := range slices.Concat(r.router.readers(), r.lenses.counted()) {
		maps.Copy(given, l.introductions)
	}
	weight := map[string]int{}
	for i := range r.readable {
		weight[given[r.readable[i].Path()].Summary] += 1 + lineCount(&r.readable[i])
	}
	paths := slices.SortedFunc(maps.Keys(given), func(a, b string) int {
		x, y := given[a], given[b]
		return cmp.Or(weight[y.Summary]-weight[x.Summary], cmp.Compare(x.Summary, y.Summary), x.Position-y.Position,
			cmp.Compare(a, b))
	})
	var o Overview
	var groups []order.Group
	for i, path := range paths {
		if i == 0 {
			o.Summary, o.Risk = given[path].Summary, given[path].Risk
		}
		if name := given[path].Group; name != "" {
			groups = append(groups, order.Group{Name: name, Files: []string{path}})
		}
	}
	if len(r.change.Diff.Files) <= mostOutlined {
		o.Groups = lists.Map(order.Complete(groups, r.plainOrder()), func(g order.Group) FileGroup {
			return FileGroup(g)
		})
	}
	return &o
}

func (r *Run) plainOrder() []order.Group {
	if r.plain == nil {
		excluded := lists.Map(r.change.Excluded, func(e Exclusion) order.Exclusion { return order.Exclusion(e) })
		r.plain = order.Plain(r.change.Diff.Files, excluded)
	}
	return r.plain
}
