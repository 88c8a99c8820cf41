package lenses

import (
	"slices"
	"strings"

	"github.com/lensreview/lensreview/diffparse"
	"github.com/lensreview/lensreview/internal/base/classify"
	"github.com/lensreview/lensreview/internal/base/lazy"
	"github.com/lensreview/lensreview/internal/base/lists"
)

// At depth standard a specialist reads only its share of a change, and one that has no share does not run.
// The general lens reads all of it.

var (
	tag = lazy.Regexp(`(^|[^\w<])<[A-Za-z][\w.:-]*(\s|/?>|$)|\b(aria-\w+|role|tabIndex|tabindex|alt)=|\boutline\s*:`)
	// aid is markup that assistive tools depend on.
	aid = lazy.Regexp(`\b(aria-\w+|role|tabIndex|tabindex|alt)=|<label\b`)
	// contract is a declaration that code outside the repository may depend on.
	contract = lazy.Regexp(`^func (\([^)]*\) )?[A-Z]|^type [A-Z]|^\s*(pub|public|protected) |` +
		`^export (default )?(abstract |async )?(function|class|interface|type|enum)\b|` +
		`^(async )?(def|class) [A-Za-z]|^    (async )?def [a-z]|\b(module\.)?exports\b|__all__|` +
		classify.RoutePattern)
	loop     = lazy.Regexp(loopPattern)
	slowCall = lazy.Regexp(queryPattern + `|\b(fetch|urlopen|axios|requests|httpx|http)\s*[(.]`)
)

// Share returns the hunks of a subject that the lens reads at depth standard, as files.
func (l Lens) Share(s Subject) []diffparse.File {
	isCode := func(f *diffparse.File) bool { return classify.KindOf(f, s.Read) == classify.Code }
	isProduct := func(f *diffparse.File) bool { return isCode(f) && !classify.IsTest(f.Path()) }
	switch {
	case l.IsCustom(), l.Broad, l.Name == Spec:
		return s.share(func(*diffparse.File) bool { return l.Activates(s) }, nil)
	case l.Name == Correctness:
		return s.share(isProduct, nil)
	case l.Name == Security:
		return s.share(func(f *diffparse.File) bool {
			return isProduct(f) || classify.KindOf(f, s.Read) == classify.Settings
		}, nil)
	case l.Name == Tests:
		return s.share(func(f *diffparse.File) bool { return isCode(f) && classify.IsSource(f.Path()) }, nil)
	case l.Name == Concurrency:
		return s.share(isProduct, changes(classify.HasConcurrencyToken, diffparse.Added, diffparse.Removed))
	case l.Name == Accessibility:
		isMarkup := func(f *diffparse.File) bool {
			return classify.Matches(classify.MarkupGlobs, f.Path()) && !classify.IsTest(f.Path())
		}
		adds, removesAid := changes(tag().MatchString, diffparse.Added), changes(aid().MatchString, diffparse.Removed)
		return s.share(isMarkup, func(h diffparse.Hunk) bool { return adds(h) || removesAid(h) })
	case l.Name == API:
		return s.contracts(isProduct)
	case l.Name == Performance:
		return s.share(isProduct, hasSlowLoop)
	}
	return nil
}

// share returns the files that pass a test, each with those of its hunks that pass another, unless that is nil.
func (s Subject) share(file func(*diffparse.File) bool, hunk func(diffparse.Hunk) bool) (files []diffparse.File) {
	for _, f := range s.files() {
		if !file(&f) {
			continue
		}
		if hunk != nil {
			f.Hunks = lists.Filter(f.Hunks, hunk)
		}
		if hunk == nil || len(f.Hunks) > 0 {
			files = append(files, f)
		}
	}
	return files
}

// changes returns a test of whether a hunk has a line of one of some kinds that matches.
func changes(matches func(text string) bool, kinds ...diffparse.Kind) func(diffparse.Hunk) bool {
	return func(h diffparse.Hunk) bool {
		return slices.ContainsFunc(h.Lines, func(l diffparse.Line) bool {
			return slices.Contains(kinds, l.Kind) && matches(l.Text)
		})
	}
}

// contracts returns the hunks that edit or remove a public declaration, and those that take anything out of a schema.
// A declaration that only moves within the change, and a new one, break nobody.
func (s Subject) contracts(isProduct func(*diffparse.File) bool) []diffparse.File {
	added := map[string]bool{}
	for _, f := range s.files() {
		for _, l := range f.Added() {
			added[strings.TrimSpace(l.Text)] = true
		}
	}
	isSchema := func(f *diffparse.File) bool { return classify.Matches(classify.SchemaGlobs, f.Path()) }
	isPublic := func(f *diffparse.File) bool {
		return isProduct(f) && !isSchema(f) && !strings.Contains("/"+f.Path(), "/internal/")
	}
	isLost := func(text string) bool { return contract().MatchString(text) && !added[strings.TrimSpace(text)] }
	return append(s.share(isSchema, nil), s.share(isPublic, changes(isLost, diffparse.Removed))...)
}

// hasSlowLoop reports whether a hunk has a query or a request inside a loop, and adds one of the two.
func hasSlowLoop(h diffparse.Hunk) bool {
	indent := func(l diffparse.Line) int { return len(l.Text) - len(strings.TrimLeft(l.Text, " \t")) }
	var open *diffparse.Line // the outermost loop around the line
	for _, l := range h.Lines {
		if l.Kind == diffparse.Removed || strings.TrimSpace(l.Text) == "" {
			continue
		}
		if open != nil && indent(l) <= indent(*open) {
			open = nil
		}
		switch {
		case open != nil && (l.Kind == diffparse.Added || open.Kind == diffparse.Added) &&
			slowCall().MatchString(l.Text):
			return true
		case open == nil && loop().MatchString(l.Text):
			open = &l
		}
	}
	return false
}
