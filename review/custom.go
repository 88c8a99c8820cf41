package review

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lensreview/lensreview/diffparse"
	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/base/phrase"
	"github.com/lensreview/lensreview/lenses"
)

// Personal is what the user's own lenses made of the change. None of it counts, and none of it is in a [Record].
type Personal struct {
	// Lenses has an entry for each personal lens that is in the run.
	Lenses []LensEntry
	// Findings have ids that start with "p", and never block.
	Findings []Finding
}

// Personal returns the personal lenses' work as it stands. It is merged by itself, and not verified.
func (r *Run) Personal() (p Personal) {
	mine := lists.Filter(r.lenses.all, func(l *lensJob) bool { return l.lens.Personal })
	if len(mine) == 0 {
		return p
	}
	blank, _ := newTracker(r.lines, Options{Policy: &r.policy}) // only a ledger can fail
	anchored, _ := splitAnchored(reportsOf(mine))
	p.Findings = cloneAll((&merger{policy: r.policy, tracker: blank}).merge(blank.track(anchored), nil).findings)
	for i := range p.Findings {
		f := &p.Findings[i]
		f.ID, f.Blocking, f.Verification, f.Group, f.Tensions = "p"+f.ID[1:], false, nil, "", nil
		f.History = ""
		for j := range f.Members {
			f.Members[j].ID, f.Members[j].Entry = "p"+f.Members[j].ID[1:], ""
		}
	}
	for _, l := range mine {
		p.Lenses = append(p.Lenses, l.entry(countByLens(p.Findings)))
	}
	return p
}

// Match says whether a custom lens ran on the change, and why.
type Match struct {
	// Of a lens that is not in the run, only the name and the blob are set.
	LensEntry
	// Personal says that the lens is the user's own, and not the team's.
	Personal bool
	// Why is a short phrase, such as "matched api/user.go".
	Why string
}

// Matches returns a match for each custom lens.
func (r *Run) Matches() (all []Match) {
	counts := countByLens(slices.Concat(r.merged().findings, r.Personal().Findings))
	for _, lens := range r.opts.Lenses {
		if !lens.IsCustom() {
			continue
		}
		m := Match{
			LensEntry: LensEntry{Lens: lens.Name, SkillBlob: lens.Blob}, Personal: lens.Personal,
			Why: r.lenses.explain(lens),
		}
		if l := r.lenses.named(lens.Name); l != nil {
			m.LensEntry = l.entry(counts)
		}
		all = append(all, m)
	}
	return all
}

// explain says why a custom lens is in the run, or is not.
func (s *lensStage) explain(lens lenses.Lens) string {
	const most = 3
	r := s.run
	matched := paths(lens, r.readable)
	switch router := r.router.job; {
	case lens.Problem != "":
		return lens.Problem
	case r.policy.ChecksOnly:
		return "the policy is checks only"
	case len(lens.AppliesTo) > 0 && len(matched) == 0:
		return "no changed file matches " + strings.Join(lens.AppliesTo, ", ")
	case len(r.readable) == 0:
		return "the change has no file to read"
	case len(r.opts.Picked) > 0 && !slices.Contains(r.opts.Picked, lens.Name):
		return "left out by --lens"
	case len(lens.AppliesTo) > 0:
		return "matched " + phrase.Some(matched, most, ", ")
	case router == nil || r.opts.runsUnrouted(lens):
		return "it has no applies_to, so it reads the whole change"
	case slices.ContainsFunc(router.plan, func(d delegation) bool { return d.Lens == lens.Name }):
		return "the router picked it"
	case r.lenses.named(lens.Name) != nil:
		return "another lens asked for it"
	case router.busy():
		return "waiting for the router"
	}
	return "the router did not pick it"
}

// paths returns those of the files that a lens reads.
func paths(lens lenses.Lens, files []diffparse.File) (read []string) {
	for _, f := range files {
		if lens.Reads(f.Path()) {
			read = append(read, f.Path())
		}
	}
	return read
}

// matchesNoFile reports whether a lens has globs, and none matches. It then has no part in the review, whoever asks
// for it.
func matchesNoFile(lens lenses.Lens, readable lenses.Subject) bool {
	return len(lens.AppliesTo) > 0 && !lens.Activates(readable)
}

// conform gives a custom lens's report its rule's id as the lens spells it, and caps advice on style or speed at
// MEDIUM.
func (rep *report) conform(lens lenses.Lens) {
	if !lens.IsCustom() || lens.Name == Router {
		return
	}
	rep.Rule = strings.TrimPrefix(rep.Rule, lens.Name+"/")
	for _, said := range []string{strings.TrimPrefix(rep.Category, lens.Name+"/"), rep.Rule} {
		if i := slices.IndexFunc(lens.Rules, func(id string) bool { return strings.EqualFold(id, said) }); i >= 0 {
			rep.Rule = lens.Rules[i]
		}
	}
	advice := []string{"style", "convention", "conventions", "performance"}
	if slices.Contains(advice, strings.ToLower(rep.Category)) && rep.Severity.AtLeast(High) {
		rep.Severity = Medium
	}
}

// auditCustom withdraws the entries of team lenses that did not read what they must today, or not with today's text.
func (r *Record) auditCustom(all []lenses.Lens, c *Change) (notes []string, reworded bool) {
	readable := c.Readable()
	for i := range r.Lenses {
		e := &r.Lenses[i]
		lens, ok := lensNamed(all, e.Lens)
		if !ok || !lens.IsCustom() || e.Status != LensOK {
			continue
		}
		differs := e.SkillBlob != "" && lens.Blob != "" && e.SkillBlob != lens.Blob
		mine := lists.Filter(readable, func(f diffparse.File) bool { return lens.Reads(f.Path()) })
		reader := LensEntry{Lens: Router, Status: LensOK, Scope: e.Scope} // as a router, it counts for lock files too
		var reason string
		switch {
		case differs && lens.Installed:
			notes = append(notes,
				fmt.Sprintf("lens %s ran with the text %.12s, and the skill of that name here is %.12s", e.Lens,
					e.SkillBlob, lens.Blob))
			continue
		case differs:
			reworded, reason = true, fmt.Sprintf("it ran with the text %.12s, and the default branch now has %.12s",
				e.SkillBlob, lens.Blob)
		case len(lens.AppliesTo) > 0 && len(c.unread(mine, []LensEntry{reader})) > 0:
			reason = "it did not read every file that it applies to"
		default:
			continue
		}
		e.Status, e.Basis, e.Reason, e.Findings = LensSkipped, NoSubmission, reason, nil
		notes = append(notes, "lens "+e.Lens+" must read the change again: "+reason)
	}
	return notes, reworded
}
