package review

import (
	"cmp"
	"slices"

	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/base/words"
	"github.com/lensreview/lensreview/lenses"
)

// cluster is the reports of one finding, its representative first.
type cluster []*report

// reach bounds how many neighbours a report is compared with, so that a heap of them on one line costs linear time.
const reach = 64

// mergeable reports whether two reports may be one finding, whatever they say.
func mergeable(a, b *report) bool {
	switch {
	case !near(a, b), opposed(a, b), a.Lens == UserLens, b.Lens == UserLens, a.Verdict.differs(b.Verdict):
		return false
	case a.Line != b.Line && a.sharesAnswer(b):
		return false // an answer that lists two lines means two problems, however alike their words
	case a.Lens == lenses.Spec || b.Lens == lenses.Spec:
		// Spec findings merge with no others, but a retry says the same thing about the same code.
		return a.Lens == b.Lens && a.ID == b.ID && a.Title == b.Title
	case a.FromCheck() && b.FromCheck():
		// A tool does not repeat itself: two of its results are two problems, however alike. So are two failures
		// with no place.
		return a.Lens != b.Lens && a.Line == b.Line && a.Line > 0
	}
	return true
}

func singles(reports []*report) []cluster {
	return lists.Map(reports, func(rep *report) cluster { return cluster{rep} })
}

// join gathers some clusters into larger ones, where every pair of their reports may be joined.
// The most alike pairs join first, and two clusters join only if their reports are alike on average,
// so that one vague report cannot bridge two bugs. The result is in the order of places.
func join(clusters []cluster, mayJoin func(a, b *report) bool) []cluster {
	clusters = slices.SortedFunc(slices.Values(clusters), func(a, b cluster) int { return byPlace(a[0], b[0]) })
	reports := lists.Map(clusters, func(c cluster) *report { return c[0] })
	type pair struct {
		i, j     int
		likeness float64
	}
	var pairs []pair
	for i, a := range reports {
		for j := i + 1; j < min(len(reports), i+reach) && reports[j].File == a.File &&
			reports[j].Line-a.Line <= nearby; j++ {
			if l := closestAgreement(clusters[i], clusters[j]); l >= sameConcern && mayJoin(a, reports[j]) {
				pairs = append(pairs, pair{i, j, l})
			}
		}
	}
	slices.SortStableFunc(pairs, func(a, b pair) int { return cmp.Compare(b.likeness, a.likeness) })

	home := make([]int, len(clusters))
	for i := range home {
		home[i] = i
	}
	root := func(i int) int {
		for home[i] != i {
			i, home[i] = home[i], home[home[i]]
		}
		return i
	}
	for _, p := range pairs {
		if i, j := root(p.i), root(p.j); i != j && belongTogether(clusters[i], clusters[j], mayJoin) {
			clusters[i], clusters[j], home[j] = slices.Concat(clusters[i], clusters[j]), nil, i
		}
	}
	clusters = slices.DeleteFunc(clusters, func(c cluster) bool { return c == nil })
	for _, c := range clusters {
		slices.SortFunc(c, byStrength)
	}
	return clusters
}

// agreement is how alike two reports are. If a check and another reporter both find a secret on one line, they
// agree fully.
func agreement(a, b *report) float64 {
	if a.Line == b.Line && a.Category == "secrets" && b.Category == "secrets" && (a.FromCheck() || b.FromCheck()) {
		return 1
	}
	return words.Sameness(a.concern, b.concern)
}

func closestAgreement(a, b cluster) (best float64) {
	const most = 4
	for _, x := range a[:min(len(a), most)] {
		for _, y := range b[:min(len(b), most)] {
			best = max(best, agreement(x, y))
		}
	}
	return best
}

func belongTogether(a, b cluster, mayJoin func(a, b *report) bool) bool {
	a, b = a[:min(len(a), reach)], b[:min(len(b), reach)]
	var sum float64
	for _, x := range a {
		for _, y := range b {
			if !mayJoin(x, y) {
				return false
			}
			sum += agreement(x, y)
		}
	}
	return sum/float64(len(a)*len(b)) >= sameConcern
}

// finding turns a cluster into one finding. It is the first report's, with the tags and texts of all the others.
func (c cluster) finding(p Policy) Finding {
	f := c[0].Finding
	f.Tags, f.Members, f.Blocking, f.Group, f.Tensions = nil, nil, false, "", nil
	f.Proof = nil // only the ledger holds one
	seen := map[Member]bool{}
	for _, r := range c {
		f.Tags = append(f.Tags, r.Tags...)
		f.Blocking = f.Blocking || p.blocks(&r.Finding)
		m := Member{
			ID: r.ID, Entry: r.entry, Lens: r.Lens, File: r.File, Line: r.Line, EndLine: r.EndLine, Quote: r.Quote,
			Severity: r.Severity, Title: r.Title, Body: r.Body, Fix: r.Fix,
		}
		words := m
		words.ID = ""
		if !seen[words] {
			seen[words] = true
			m.Replacement, m.Edit = r.Replacement, r.Edit
			f.Members = append(f.Members, m)
		}
		f.Old = f.Old && (r.Old || r.FromCheck())
		if f.Edit == nil && r.File == f.File && r.place() == f.place() {
			f.Replacement, f.Edit = r.Replacement, r.Edit
		}
	}
	if v := c[0].Verdict; v != nil {
		f.Title, f.EditorReason = cmp.Or(v.Title, f.Title), v.Reason
	}
	slices.Sort(f.Tags)
	f.Tags = slices.Compact(f.Tags)
	f.Convergent = slices.ContainsFunc(f.Members, func(m Member) bool { return m.Lens != f.Lens })
	if len(f.Members) == 1 {
		f.Members = nil
	}
	return f
}

// link marks the tensions between findings, and the groups that repeat one concern. findings[i] is
// made from clusters[i], and both are sorted by place.
func link(findings []Finding, clusters []cluster) {
	const repeated = 0.6
	type kind struct{ lens, rule string }
	leaders := map[kind][]int{}
	for i, c := range clusters {
		for j := i + 1; j < min(len(clusters), i+reach) && clusters[j][0].File == c[0].File; j++ {
			if slices.ContainsFunc(c, func(a *report) bool {
				return slices.ContainsFunc(clusters[j], func(b *report) bool { return opposed(a, b) })
			}) {
				findings[i].Tensions = append(findings[i].Tensions, findings[j].ID)
				findings[j].Tensions = append(findings[j].Tensions, findings[i].ID)
			}
		}
		k := kind{c[0].Lens, c[0].kind()}
		recent := leaders[k][max(len(leaders[k])-reach, 0):]
		at := slices.IndexFunc(recent, func(j int) bool {
			return words.Sameness(c[0].concern, clusters[j][0].concern) >= repeated
		})
		if at < 0 {
			leaders[k] = append(leaders[k], i)
			continue
		}
		leader := &findings[recent[at]]
		leader.Group, findings[i].Group = leader.ID, leader.ID
	}
}
