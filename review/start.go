package review

import (
	"slices"

	"github.com/lensreview/lensreview/diffparse"
	"github.com/lensreview/lensreview/internal/base/classify"
	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/base/prompt"
	"github.com/lensreview/lensreview/lenses"
)

// Where a provider charges a tenth for a start that it has just read, a long prompt with the common start costs less
// than a short one of its own. Every request of a review at depth standard then has that start, and one schema, since
// providers put the schema before the prompt.

// sharesStart reports whether the requests to a model are given the common start.
func (o *Options) sharesStart(model string) bool {
	return o.Depth == DepthStandard && o.CachesStart != nil && o.CachesStart(model)
}

// isProduct reports whether a file is code and no test. Those files make up the common start.
func (c *Change) isProduct(f diffparse.File) bool {
	return c.kindOf(&f) == classify.Code && !classify.IsTest(f.Path())
}

// commonStart is the start of a prompt that was sent, with the files that it lists.
type commonStart struct {
	text  string
	files []diffparse.File
}

// startFor returns the general lens's start, if a part of the editor or the verifier can begin with it.
// It cannot if that lens read the change in pieces, or read only what was edited.
func (s *lensStage) startFor(p *part) (commonStart, bool) {
	i := slices.IndexFunc(s.all, func(l *lensJob) bool { return l.lens.Broad })
	if i < 0 || p.tight || !s.run.opts.sharesStart(p.model) {
		return commonStart{}, false
	}
	general := s.all[i]
	ok := general.model == p.model && len(general.parts) == 1 && len(general.reused) == 0 && general.start.text != ""
	return general.start, ok
}

// shows reports whether the start lists the first line of a span.
func (s commonStart) shows(span Span) bool {
	return slices.ContainsFunc(s.files, func(f diffparse.File) bool {
		return f.Path() == span.Path && slices.ContainsFunc(f.Hunks, func(h diffparse.Hunk) bool {
			listed := hunkSpan(&f, h)
			return span.Start >= listed.Start && span.Start <= listed.End
		})
	})
}

// others returns those of some files that the start does not list.
func (s commonStart) others(files []diffparse.File) []diffparse.File {
	listed := map[string]bool{}
	for _, f := range s.files {
		listed[f.Path()] = true
	}
	return lists.Without(files, func(f diffparse.File) bool { return listed[f.Path()] })
}

// then returns a prompt that goes on from the start with more material, and the instructions of another role.
func (s commonStart) then(material, instructions string) lenses.Prompt {
	return lenses.Prompt{Shared: s.text, Own: prompt.Untrusted(material) + prompt.AfterLenses + instructions}
}
