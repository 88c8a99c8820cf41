package review

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/lensreview/lensreview/diffparse"
	"github.com/lensreview/lensreview/internal/base/classify"
	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/base/phrase"
	"github.com/lensreview/lensreview/internal/base/prompt"
	"github.com/lensreview/lensreview/lenses"
	"github.com/lensreview/lensreview/review/internal/split"
)

// subjectOf returns what a lens is shown for one part: the part's files, what the checks found in them,
// and the names of the other changed files.
func (l *lensJob) subjectOf(p *part) lenses.Subject {
	r := l.run
	s := r.subject(p.files)
	s.Background = l.background()
	s.Tight, s.Revisit = p.tight, l.isRevisit()
	if r.opts.Depth == DepthStandard {
		// The product's code comes first and alone, so that the lenses which all read it share the start of their
		// prompts.
		if product := lists.Filter(p.files, r.change.isProduct); len(product) > 0 {
			s.Diff, s.More = &diffparse.Diff{Files: product}, lists.Without(p.files, r.change.isProduct)
		}
	}
	if s.Revisit {
		s.Messages = lists.Map(s.Messages, func(m string) string { return strings.SplitN(m, "\n", 2)[0] })
	}
	isListed := map[string]bool{}
	for _, f := range s.Diff.Files {
		isListed[f.Path()] = !classify.IsLock(f.Path())
	}
	if !s.Revisit || l.lens.Broad || r.opts.Depth != DepthStandard {
		s.Others = r.otherFiles(isListed, (len(l.parts) > 1 || len(l.reused) > 0 && !s.Revisit) && !p.tight)
	}
	for _, c := range r.checks.reports {
		// A function's measures tell a model nothing that it does not see.
		isMeasure := slices.Contains([]string{"complexity", "nesting", "fan-out", "parameters"}, c.Rule)
		if isListed[c.File] && c.Commit == "" && !isMeasure {
			s.Known = append(s.Known, c.summary())
		}
	}
	for _, result := range r.checks.results {
		if result.Status == CheckRan {
			s.Checks = append(s.Checks, result.Tool)
		}
	}
	return s
}

// background returns what comes with the change, as the lens is told it. The focus is for the general lens alone
// where that runs, so that the others' cached answers hold.
func (l *lensJob) background() lenses.Background {
	opts := &l.run.opts
	b := opts.Background
	if opts.runsGeneral() && !l.lens.Broad {
		b.Focus = ""
	}
	return b
}

// isRevisit reports whether the lens reuses what it said of an earlier version of the change.
func (l *lensJob) isRevisit() bool {
	for _, read := range l.reused {
		if read.Fingerprint != l.run.change.Fingerprint {
			return true
		}
	}
	return false
}

// otherFiles names the changed files that a prompt does not list, with those of one folder on one line.
// With outline set, each has a line of its own, with the size of its change and the functions that it touches.
func (r *Run) otherFiles(isListed map[string]bool, outline bool) (lines []string) {
	reasons := map[string]string{}
	for _, e := range r.change.Excluded {
		reasons[e.Path] = e.Reason
	}
	lastFolder := "/"
	for _, f := range r.change.Diff.Files {
		folder, name := path.Split(prompt.Path(f.Path()))
		note := ""
		switch {
		case isListed[f.Path()]:
			continue
		case reasons[f.Path()] != "":
			note = " (" + reasons[f.Path()] + ")"
		case f.NewPath == "":
			note = " (deleted)"
		case outline:
			note = " (" + r.units.outlineOf(&f) + ")"
		}
		if folder == lastFolder && !outline && len(lines[len(lines)-1]) < 400 {
			lines[len(lines)-1] += ", " + name + note
		} else {
			lines = append(lines, folder+name+note)
		}
		lastFolder = folder
	}
	return lines
}

func (x *unitIndex) outlineOf(f *diffparse.File) string {
	added := len(f.Added())
	outline := fmt.Sprintf("+%d -%d", added, len(f.Changed())-added)
	var names []string
	for _, u := range x.in(f) {
		if u.name != "" && !slices.Contains(names, u.name) {
			names = append(names, u.name)
		}
	}
	return because(outline, phrase.Some(names, 6, ", "))
}

// groupOf returns a function that gives one name to changed files that belong together:
// a file with its test and its header, and with the files whose code it uses.
func (r *Run) groupOf() func(path string) string {
	parent := map[string]string{}
	root := func(path string) string {
		name := split.Family(path)
		for parent[name] != "" {
			name = parent[name]
		}
		return name
	}
	for _, f := range r.readable {
		for _, related := range r.opts.Background.Code[f.Path()].Related {
			if a, b := root(f.Path()), root(related.Path); a != b && r.change.Diff.File(related.Path) != nil {
				parent[max(a, b)] = min(a, b)
			}
		}
	}
	return root
}
