package review

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/lensreview/lensreview/internal/base/answer"
	"github.com/lensreview/lensreview/internal/base/charset"
	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/base/phrase"
	"github.com/lensreview/lensreview/lenses"
)

func (l *lensJob) take(p *part, said response) {
	l.takeWith(p, said, func(a answer.Answer) ([]answer.Delegation, Severity, error) { return a.Redelegate, "", nil })
}

// planReader returns the delegations that an answer asks for, and the danger that it sees in the change.
type planReader func(answer.Answer) ([]answer.Delegation, Severity, error)

// takeWith keeps the findings of an answer, however late it is. Only an answer in time gives a plan.
func (l *lensJob) takeWith(p *part, said response, readPlan planReader) {
	a, res, found := l.takeFindings(p, said.text)
	if res.status == LensOK {
		plan, danger, err := readPlan(a)
		if err != nil {
			res = failure(err.Error())
		} else if said.inTime {
			p.read.Plan, p.read.Danger = p.parseDelegations(plan), danger
			l.adoptPlan(p.read)
			l.takeOverview(p, a.Overview)
		}
	}
	wasSkipped := said.attempt.Number == p.number && said.attempt.Status == LensSkipped &&
		(p.status == LensSkipped || p.status == LensQueued)
	switch {
	case said.inTime:
		p.end(res, said.at)
	case (p.status == LensOK || p.status == LensSkipped) && len(p.owed()) > 0:
		p.end(unreadFindings(p.owed()), said.at)
	case wasSkipped && res.status == LensOK:
		// The lens skipped, then answered ok to the same attempt. With no finding, that still counts as a skip.
		p.relabeled = found == 0
		if p.relabeled {
			res = l.skipped("it skipped, then called the same attempt ok with no findings")
			res.status = LensOK
		}
		handedOut := p.handedOut
		p.end(res, said.at)
		p.handedOut = handedOut && p.status == LensQueued
	}
}

func (l *lensJob) adoptPlan(read reading) {
	l.plan = append(l.plan, read.Plan...)
	if read.Danger.AtLeast(l.danger) {
		l.danger = read.Danger
	}
}

// takeFindings keeps the findings of an answer, and judges the answer. found counts the findings that can be used.
func (l *lensJob) takeFindings(p *part, said string) (a answer.Answer, res result, found int) {
	a, err := answer.Read(said)
	reports, unread := l.readFindings(p, a.Findings)
	answerID := digest(l.name, said)[:12]
	for _, rep := range reports {
		rep.Answers = []string{answerID}
	}
	l.markAlreadyRead(reports)
	l.keep(reports...)
	p.read.Reports = append(p.read.Reports, reports...)
	if owed := lists.Filter(unread, func(g garbled) bool { return g.mustReturn(err) }); len(owed) > 0 {
		p.debts = append(p.debts, debt{owed: owed, beside: reports})
	}

	unread = append(lists.Without(unread, garbled.isMinor), p.owed()...)
	lost := lists.Filter(reports, func(rep *report) bool { return rep.Unanchored })
	anchored := slices.ContainsFunc(reports, func(rep *report) bool { return !rep.Unanchored && rep.File != "" })
	isSerious := func(rep *report) bool { return rep.Severity.AtLeast(High) }
	switch {
	case err != nil:
		res = failure(err.Error())
	case len(unread) > 0:
		res = unreadFindings(unread)
	case len(lost) > 0 && !anchored, slices.ContainsFunc(lost, isSerious):
		res = quotesNotFound(lost)
	case a.Skipped:
		res = l.skipped(cmp.Or(a.Reason, "it gave no reason"))
	default:
		res = result{status: LensOK}
	}
	if owed := p.owed(); err != nil && len(owed) > 0 {
		again := unreadFindings(owed)
		res.details = append(res.details, again.details...)
		res.problem += " " + again.problem
	}
	return a, res, len(reports) - len(lost)
}

// readFindings anchors the findings of an answer, and notes those that cannot be read.
func (l *lensJob) readFindings(p *part, given []answer.Finding) (reports []*report, unread []garbled) {
	opts := &l.run.opts
	for _, in := range given {
		rep, err := l.readFinding(p, in)
		if err == nil {
			reports = append(reports, rep)
			continue
		}
		problem := ParseError{
			Lens: l.name, Error: opts.maskedClip(err.Error(), 200), Text: opts.maskedClip(charset.Escape(in.Raw), 500),
		}
		l.parseErrors = append(l.parseErrors, problem)
		unread = append(unread, garbled{rep, problem})
	}
	return reports, unread
}

// readFinding anchors one finding. With an error, the report holds as much as could be read.
func (l *lensJob) readFinding(p *part, in answer.Finding) (*report, error) {
	rep, err := reportOf(in), in.Err
	if l.run.change.Diff.File(in.WrittenFile) != nil && in.WrittenFile != "" {
		rep.File = in.WrittenFile // its name may end as a line number does
	}
	rep.Lens = l.name
	rep.conform(l.lens)
	if rep.Lens == lenses.Simplicity && rep.Severity.AtLeast(High) {
		rep.Severity = Medium
	}
	switch placeless := rep.File == "" && rep.Line == 0 && rep.Quote == ""; {
	case !placeless:
		rep.Unanchored = !p.locate(&rep)
	case err != nil:
	case !rep.hasWords():
		err = errors.New("it has no place, and no words to stand on")
	case strings.TrimSpace(rep.Fix) == "":
		rep.Severity = Nit
	}
	if rep.Unanchored {
		rep.File = l.run.opts.maskedClip(rep.File, 300)
	}
	rep.mask(l.run.opts.Mask)
	rep.finalize()
	return &rep, err
}

// locate anchors a report, and says whether it could. One that names no file has to fit just one of the part's.
func (p *part) locate(rep *report) bool {
	if rep.File != "" {
		return p.run.lines.locate(rep)
	}
	var fits []report
	for _, f := range p.files {
		try := *rep
		try.File = f.Path()
		if p.run.lines.locate(&try) {
			fits = append(fits, try)
		}
	}
	if len(fits) != 1 {
		rep.dropEdit()
		return false
	}
	*rep = fits[0]
	return true
}

// locate anchors a report by its quote. One with no quote goes on the line that it names or, if that is blank, on a
// neighbour.
func (a *lineIndex) locate(rep *report) bool {
	if rep.Quote != "" || rep.Line == 0 {
		return a.anchorShown(rep)
	}
	rep.dropEdit()
	name, ok := a.resolve(rep.File)
	if !ok {
		return false
	}
	rep.File = name
	for _, offset := range []int{0, 1, -1, 2, -2} {
		try := *rep
		try.Line += offset
		switch exists := a.place(&try); {
		case exists && try.Quote != "":
			*rep = try
			return true
		case !exists && offset == 0:
			return false
		}
	}
	return false
}

// keep adds reports to the lens's. Of two in the same words it keeps the stronger, whichever came first.
func (l *lensJob) keep(reports ...*report) {
	for _, rep := range reports {
		l.run.sawSerious = l.run.sawSerious || rep.Severity.AtLeast(High)
		if old := l.reports[rep.key]; old == nil || old.AlreadyRead && !rep.AlreadyRead || byStrength(rep, old) < 0 {
			l.reports[rep.key] = rep
		}
	}
	l.run.changed()
}

func quotesNotFound(lost []*report) result {
	res := result{
		status: LensFailed,
		reason: phrase.Count(len(lost), "finding") + " quoted code that is not in the file",
		problem: "The quotes above, from your last answer, are not in the files named. " +
			"Copy each from the listing exactly, or drop its finding. Your other findings were kept.",
	}
	for _, rep := range lost[:min(len(lost), 10)] {
		res.details = append(res.details, rep.File+": "+phrase.Clip(rep.Quote, 300))
	}
	return res
}

// skipped returns the result of an answer in which the lens says that it did not review.
// Only a required lens is asked again. It is told which files are in its domain, if any are known to be.
func (l *lensJob) skipped(reason string) result {
	res := result{status: LensSkipped, reason: reason}
	if !l.required {
		return res
	}
	known := l.run.change.whole()
	if l.run.change.Plan {
		known = lenses.Subject{Declared: l.run.change.Declared}
	}
	res.problem = "You skipped this change, but it could not be ruled out that it touches your domain."
	if files := lenses.Applicable(l.name, known).Files; len(files) > 0 {
		res.problem = "You skipped this change, but the files above, which are in your domain, were found in it."
		res.details = files[:min(len(files), 20)]
	}
	res.problem += ` Review it. If you find nothing, "ok" with no findings is a right answer.`
	return res
}
