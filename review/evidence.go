package review

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lensreview/lensreview/diffparse"
	"github.com/lensreview/lensreview/internal/base/linediff"
	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/base/notebook"
	"github.com/lensreview/lensreview/internal/base/phrase"
	"github.com/lensreview/lensreview/internal/base/prompt"
	"github.com/lensreview/lensreview/internal/base/shown"
	"github.com/lensreview/lensreview/lenses"
	"github.com/lensreview/lensreview/review/internal/place"
	"github.com/lensreview/lensreview/review/internal/search"
	"github.com/lensreview/lensreview/review/internal/split"
)

// task shows a batch's findings with the code around each, as it is now.
func (v *verifier) task(p *part) Task {
	var scope, shown Scope
	var claims, own strings.Builder
	if v.run.change.Plan {
		own.WriteString(prompt.Plan + "\n")
	}
	own.WriteString(prompt.Verifier)
	edits := v.listEdits(p)
	if edits != "" {
		own.WriteString("\n" + prompt.Recheck)
	}
	own.WriteString(aboutProofs(p.claims))
	for _, c := range p.claims {
		c.write(&claims, p.tight)
		claims.WriteString(listProof(c.Proof))
		if note := v.notes[c.reports[0].key]; note != "" {
			fmt.Fprintf(&own, "\nThe user asked for another look at %s. Weigh their note against the code: %q\n",
				c.ID, note)
		}
		if c.File != "" {
			scope.Spans = append(scope.Spans, Span{c.File, max(c.Line, 1), max(c.Line, c.EndLine, 1)})
		}
		if c.File != "" && v.needsCode(c) {
			shown.Spans = append(shown.Spans, c.places(4)...)
		}
	}
	task := Task{Role: RoleVerifier, Required: true, Scope: scope}
	if start, ok := v.run.lenses.startFor(p); ok && len(scope.Spans) > 0 {
		var rest []diffparse.File
		if spans := lists.Without(shown.Spans, start.shows); len(spans) > 0 {
			rest = v.run.evidenceFor(Scope{Spans: spans}, false)
		}
		task.Prompt = start.then(v.run.subject(rest).Listing()+claims.String()+edits, own.String())
		if v.run.opts.Fits(p.model, task.Prompt) {
			return task
		}
	}
	var files []diffparse.File
	if len(shown.Spans) > 0 || len(scope.Spans) == 0 {
		files = v.run.evidenceFor(shown, p.tight)
	}
	if p.tight {
		for i := range files {
			files[i] = aroundQuotes(files[i], p.claims)
		}
	}
	s := v.run.subject(files)
	s.Tight = p.tight || edits != ""
	task.Prompt = lenses.Prompt{
		Shared: prompt.Preamble + prompt.Untrusted(s.Listing()+claims.String()+edits),
		Own:    own.String(), Schema: prompt.VerifierSchema(),
	}
	return task
}

// write lists a claim for the verifier.
func (c claim) write(b *strings.Builder, tight bool) {
	fmt.Fprintf(b, "\n=== finding %s\nplace: %s:%d\nseverity: %s\ntitle: %s\nquote: %s\nargument: %s\n",
		c.ID, prompt.Path(c.File), c.Line, c.Severity, c.Title, c.Quote, c.Body)
	if c.Old {
		b.WriteString("its reviewer says that it was there before, in code that the change edits or relies on\n")
	}
	if c.quoteThen != c.Quote && len(c.edits) > 0 {
		fmt.Fprintf(b, "its code when it was reported: %s\n", c.quoteThen)
	}
	for i, m := range c.Members {
		if m.Line != c.Line || m.File != c.File {
			fmt.Fprintf(b, "also at %s:%d: %s\n", prompt.Path(m.File), m.Line, m.Quote)
		}
		if m.Body != c.Body && !tight && i < 3 {
			fmt.Fprintf(b, "also put as: %s. %s\n", m.Title, m.Body)
		}
	}
}

// needsCode reports whether the code around a claim must be listed. It need not be for one that has already been
// verified, or was too mild for that, if nothing near it has been edited since: its quote and the edits are enough.
func (v *verifier) needsCode(c claim) bool {
	isSettled := func(rep *report) bool {
		k := v.run.tracker.located[rep.entry]
		// The newest sighting may be this round's own, which was saved before it was verified.
		wasVerified := func(s *sighting) bool { return s.Ruling != nil }
		return c.edited[rep.entry] && !v.asked[rep.key] &&
			(!c.Severity.AtLeast(High) || slices.ContainsFunc(k.entry.Sightings, wasVerified))
	}
	const near = 20
	isNear := func(h diffparse.Hunk) bool { return c.Line > h.NewStart-near && c.Line < h.NewStart+h.NewLines+near }
	return len(lists.Without(c.reports, isSettled)) > 0 || slices.ContainsFunc(c.edits, func(f diffparse.File) bool {
		return f.Path() == c.File && slices.ContainsFunc(f.Hunks, isNear)
	})
}

// places returns the first few places of a claim's reports.
func (c claim) places(most int) (spans []Span) {
	for _, rep := range c.reports {
		span := Span{rep.File, max(rep.Line, 1), max(rep.Line, rep.EndLine, 1)}
		if rep.File != "" && len(spans) < most && !slices.Contains(spans, span) {
			spans = append(spans, span)
		}
	}
	return spans
}

// editsLimit is the most bytes of edits that one request to the verifier shows.
const editsLimit = 24 << 10

// listEdits lists the edits that were made since a part's findings were last looked at, the nearest to each first.
func (v *verifier) listEdits(p *part) string {
	var rechecked []string
	var queues [][]editHunk
	for _, c := range p.claims {
		if len(c.edits) > 0 {
			rechecked = append(rechecked, c.ID)
			queues = append(queues, nearestFirst(c.edits, &c.Finding))
		}
	}
	if len(rechecked) == 0 {
		return ""
	}
	room := editsLimit
	if p.tight {
		room /= 8
	}
	files, left := fitHunks(inTurn(queues), room)
	listing := lenses.Subject{Diff: &diffparse.Diff{Files: files}, Tight: true}.Listing()
	if left > 0 {
		listing += fmt.Sprintf("\n(%s left out or cut short, to stay within %d KB)\n",
			phrase.Count(left, "further edit"), room>>10)
	}
	return "\n=== edits made since these were reported: " + strings.Join(rechecked, ", ") + "\n" + listing
}

// inTurn takes the first hunk of each queue, then the second of each, and so on. It takes each hunk once.
func inTurn(queues [][]editHunk) (hunks []editHunk) {
	type hunkID struct {
		path  string
		lines place.Lines
	}
	seen := map[hunkID]bool{}
	for len(queues) > 0 {
		for i, q := range queues {
			if id := (hunkID{q[0].file.Path(), newSide(q[0].Hunk)}); !seen[id] {
				seen[id] = true
				hunks = append(hunks, q[0])
			}
			queues[i] = q[1:]
		}
		queues = slices.DeleteFunc(queues, func(q []editHunk) bool { return len(q) == 0 })
	}
	return hunks
}

// evidenceFor returns the files that hold some findings: each one's whole
// change, or when that is large, the lines around the findings. A finding with no place needs all of the change.
func (r *Run) evidenceFor(scope Scope, tight bool) []diffparse.File {
	const wholeUpTo, around, tightly = 6 << 10, 40, 10
	if len(scope.Spans) == 0 && !tight {
		return r.readable
	}
	var files []diffparse.File
	byPath := scope.byPath()
	for _, span := range scope.Spans {
		spans, s := byPath[span.Path], r.lines.file(span.Path)
		delete(byPath, span.Path)
		if spans == nil || s == nil {
			continue
		}
		f := diffparse.File{OldPath: span.Path, NewPath: span.Path}
		if s.diff != nil {
			f = *s.diff
		}
		var starts []int
		for _, span := range spans {
			starts = append(starts, span.Start)
		}
		if cells := r.change.cellsOf(span.Path, starts...); notebook.IsCells(&cells) {
			f = cells
		}
		switch {
		case tight:
			f.Hunks = excerpts(&f, spans, tightly)
		case split.Size(f) > wholeUpTo:
			f.Hunks = excerpts(&f, spans, around)
		}
		if !notebook.IsCells(&f) {
			f = withLines(f, spans, s.now)
		}
		files = append(files, f)
	}
	return files
}

// excerpts cuts a file's hunks down to the lines within some distance of the spans.
func excerpts(f *diffparse.File, spans []Span, distance int) []diffparse.Hunk {
	var kept []diffparse.Hunk
	for _, h := range f.Hunks {
		wanted, at := make([]bool, len(h.Lines)), hunkSpan(f, h).Start
		for i, l := range h.Lines {
			at = max(at, l.New)
			if f.NewPath == "" {
				at = l.Old
			}
			wanted[i] = slices.ContainsFunc(spans, func(s Span) bool {
				return at >= s.Start-distance && at <= s.End+distance
			})
		}
		for len(wanted) > 0 {
			n := slices.Index(wanted, !wanted[0])
			if n < 0 {
				n = len(wanted)
			}
			var run diffparse.Hunk
			run, h = split.CutHunk(h, n)
			if wanted[0] {
				kept = append(kept, run)
			}
			wanted = wanted[n:]
		}
	}
	return kept
}

// withLines adds to a file's hunks the first line of each span that they do not show, so that the code around it is
// listed.
func withLines(f diffparse.File, spans []Span, now *search.Text) diffparse.File {
	f.Hunks = slices.Clone(f.Hunks)
	for _, span := range spans {
		shown := slices.ContainsFunc(f.Hunks, func(h diffparse.Hunk) bool {
			return span.Start >= h.NewStart && span.Start < h.NewStart+h.NewLines
		})
		if i, ok := now.Index(span.Start); ok && !shown {
			line := diffparse.Line{Kind: diffparse.Context, Text: now.Lines[i], Old: span.Start, New: span.Start}
			f.Hunks = append(f.Hunks, diffparse.Hunk{
				OldStart: span.Start, OldLines: 1, NewStart: span.Start, NewLines: 1, Lines: []diffparse.Line{line},
			})
		}
	}
	slices.SortStableFunc(f.Hunks, func(a, b diffparse.Hunk) int { return a.NewStart - b.NewStart })
	return f
}

// aroundQuotes cuts a file that is still large, for its long lines, down to the rows beside its findings' quotes.
func aroundQuotes(f diffparse.File, claims []claim) diffparse.File {
	const largest = 2 * shown.Width
	if split.Size(f) <= largest {
		return f
	}
	var kept []diffparse.Hunk
	for _, h := range f.Hunks {
		var rows []diffparse.Line
		var texts []string
		var numbers []int
		for _, l := range h.Lines {
			for _, l.Text = range shown.Rows(l.Text) {
				rows, texts, numbers = append(rows, l), append(texts, shown.Unmarked(l.Text)), append(numbers, l.New)
			}
		}
		listed := search.New(texts, numbers)
		for _, c := range claims {
			places := listed.Find(search.Squeeze(plainPart(c.Quote)))
			if c.File != f.Path() || len(places) == 0 {
				continue
			}
			if i := slices.IndexFunc(places, func(s search.Stretch) bool {
				return (rows[s.First].Kind == diffparse.Removed) == c.Removed
			}); i > 0 {
				places = places[i:]
			}
			start, end := places[0].First, places[0].Last+1
			for room := shown.Width / 2; start > 0 && room >= split.LineSize(rows[start-1]); start-- {
				room -= split.LineSize(rows[start-1])
			}
			for room := shown.Width / 2; end < len(rows) && room >= split.LineSize(rows[end]); end++ {
				room -= split.LineSize(rows[end])
			}
			kept = append(kept, linediff.HunkOf(h.Section, rows[start:end], h.OldStart, h.NewStart))
		}
	}
	if len(kept) > 0 {
		f.Hunks = kept
	}
	return f
}

// plainPart returns the start of the longest part of a quote that reads the same in a file and in its listing.
func plainPart(quote string) string {
	const enough = 50
	parts := strings.FieldsFunc(quote, func(r rune) bool { return r == '\\' || r == '"' || r == '\n' })
	return phrase.Cut(slices.MaxFunc(append(parts, ""), func(a, b string) int { return len(a) - len(b) }), enough)
}
