package answer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/lensreview/lensreview/internal/base/phrase"
	"github.com/lensreview/lensreview/internal/base/reply"
)

// Finding is a finding as a model gave it.
type Finding struct {
	Place
	// WrittenFile is File as it was written, which may have a line after it, as "db.go:7" has.
	WrittenFile string
	// Severity is CRITICAL, HIGH, MEDIUM, LOW or NIT, or empty if it cannot be read.
	Severity string
	// Confidence is from 0 to 1. Rated is false if none can be read.
	Confidence float64
	Rated      bool
	// Old says that the fault was there before the change.
	Old bool

	Quote, Title, Body, Fix, Replacement   string
	Category, Rule, Principle              string
	DispositionReason, Origin, OriginClass string
	SinceRound                             *int

	// Raw is the finding as it was written.
	Raw string
	// Err says why it cannot be read. The other fields then hold whatever can.
	Err error
}

// ErrBroken is the error of a finding whose JSON has no end.
var ErrBroken = errors.New("its JSON breaks off")

// The names of a finding's fields, the likeliest first.
var (
	fileNames     = strings.Fields("file path filename filepath relevantfile sourcefile uri")
	locationNames = strings.Fields("location loc position place where range region span codelocation locations")
	lineNames     = strings.Fields(`line startline linestart linenumber lineno linenum lines linenumbers linerange
		beginline firstline fromline newline row`)
	endLineNames  = strings.Fields("endline lineend lastline toline")
	quoteNames    = strings.Fields("quote snippet codesnippet existingcode originalcode excerpt code evidence")
	severityNames = strings.Fields("severity severitylevel sev priority level criticality importance")
	titleNames    = strings.Fields("title headline heading subject issue problem bug finding")
	bodyNames     = strings.Fields(`body description message explanation details detail comment desc msg rationale
		reasoning analysis`)
	fixNames = strings.Fields(`fix suggestion recommendation suggestedfix recommendedfix proposedfix remediation
		solution remedy mitigation howtofix suggestions recommendations fixes`)
	confidenceNames = strings.Fields("confidence confidencescore confidencelevel certainty probability likelihood")

	// These are as often the names of other things, so they are no sign of a finding.
	vagueTitleNames = strings.Fields("summary name")
	vagueBodyNames  = strings.Fields("text content reason why what note notes impact issues problems")
)

// signs says which marks of a finding an object has.
type signs struct {
	text, graded, file, code bool
	// wraps says that it has a status or a list of findings, as a whole answer does.
	wraps bool
}

func signsOf(v reply.Value) signs {
	has := func(names []string) bool {
		member := v.Get(names...)
		wrapped := member.Kind == reply.Object && slices.Contains(titleNames, member.Name()) // as in {"issue": {...}}
		return !member.IsBlank() && !wrapped
	}
	return signs{
		text: has(titleNames) || has(bodyNames), graded: has(severityNames), file: has(fileNames),
		code: has(lineNames) || has(locationNames) || has(quoteNames[:3]),
		wraps: slices.Contains(okWords, plain(v.Get("status").Text)) ||
			slices.ContainsFunc(v.Items, func(member reply.Value) bool { return isList(member) && member.Nests() }),
	}
}

// count counts those of a text, a severity and a place that are there.
func (s signs) count() (n int) {
	for _, has := range []bool{s.text, s.graded, s.file || s.code} {
		if has {
			n++
		}
	}
	return n
}

func (s signs) finding() bool {
	if s.wraps {
		return s.text && (s.code || s.graded && s.file)
	}
	return s.count() >= 2
}

func readFinding(v reply.Value, under heading) Finding {
	if v.Kind != reply.Object {
		return Finding{Body: v.Text, Severity: under.severity, Raw: v.Raw, Err: errors.New("it is not an object")}
	}
	text := func(names ...string) string { return v.Get(names...).String() }
	location := v.Get(locationNames...)
	f := Finding{
		Place: placeOf(v), WrittenFile: text(fileNames...), Raw: v.Raw,
		Quote: cmp.Or(quoteOf(v), quoteOf(location)), Fix: text(fixNames...),
		Title:    strings.Join(strings.Fields(cmp.Or(text(titleNames...), text(vagueTitleNames...))), " "),
		Body:     cmp.Or(text(bodyNames...), text(vagueBodyNames...)),
		Category: first(v.Get("category", "type", "kind")), Rule: first(v.Get("rule", "ruleid")),
		Principle: text("principle"), DispositionReason: text("dispositionreason"), Origin: text("origin"),
		OriginClass: text("originclass"),
	}
	f.Old = isYes(text("old", "preexisting")) || plain(f.Origin) == "preexisting"
	f.File = cmp.Or(f.File, under.file)
	f.Replacement, _ = v.Get("replacement").Exact()
	f.Confidence, f.Rated = confidenceOf(text(confidenceNames...))
	if round, err := strconv.Atoi(text("sinceround")); err == nil {
		f.SinceRound = &round
	}
	written := text(severityNames...)
	f.Severity = severityOf(cmp.Or(written, under.severity))
	switch {
	case v.Broken:
		f.Err = ErrBroken
	case f.Severity == "" && written == "":
		f.Err = errors.New("it has no severity")
	case f.Severity == "":
		f.Err = fmt.Errorf("severity %q is not one of CRITICAL, HIGH, MEDIUM, LOW and NIT", phrase.Clip(written, 40))
	case f.Title == "" && f.Body == "":
		f.Err = errors.New("it has neither a title nor a body")
	}
	return f
}

func quoteOf(v reply.Value) string {
	quote := v.Get(quoteNames...)
	if inner := quote.Get(slices.Concat(quoteNames, []string{"text", "content"})...); !inner.IsBlank() {
		return inner.String()
	}
	return quote.String()
}

// first returns a text, or the first of several.
func first(v reply.Value) string {
	if len(v.Items) > 0 {
		return first(v.Items[0])
	}
	return v.Text
}
