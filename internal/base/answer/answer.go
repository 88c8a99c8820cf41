// Package answer reads what a lens, the router or the verifier said, in whatever shape it chose.
//
// Whatever may be a finding comes back as a [Finding], with the reason if it cannot be read. None is left out.
package answer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lensreview/lensreview/internal/base/phrase"
	"github.com/lensreview/lensreview/internal/base/reply"
)

// Answer is the union of the objects in an answer of a lens or the router.
type Answer struct {
	Findings []Finding
	// Skipped says that the lens did not review, and Reason says why.
	Skipped bool
	Reason  string
	// Redelegate holds a lens's request for another lens, and Plan the router's.
	Redelegate, Plan []Delegation
	// Danger is the worst that any object gives, as a severity. It is as written if none can be read.
	Danger   string
	Overview Overview
}

// Read reads an answer of a lens or the router. With an error, the answer still holds the findings that were in it.
func Read(said string) (Answer, error) {
	parts, err := reply.Find(said, isAnswer, "findings", "issues", "severity", "title")
	var all Answer
	var lead *part // the last of the parts that report most
	for _, v := range parts {
		p := readPart(v)
		all.Findings = append(all.Findings, p.Findings...)
		all.Redelegate = append(all.Redelegate, p.Redelegate...)
		all.Plan = append(all.Plan, p.Plan...)
		all.Danger = worse(all.Danger, p.Danger)
		if p.Overview.Summary != "" {
			all.Overview = p.Overview
		}
		if p.reviews() && (lead == nil || len(p.Findings) >= len(lead.Findings)) {
			lead = p
		}
	}
	if lead == nil {
		return all, cmp.Or(err, errNoList)
	}
	all.Skipped = slices.Contains(skippedWords, plain(lead.status))
	all.Reason = lead.Reason
	return all, cmp.Or(err, lead.fault())
}

var (
	errNoList = errors.New(`the answer had no list of "findings"`)

	// listNames are the names under which anything is a finding. Under any other, it has to look like one.
	listNames = strings.Fields("findings finding issues problems bugs vulnerabilities defects violations concerns")
	// otherListNames stand for the list of findings if they are empty, but may as well hold remarks.
	otherListNames = strings.Fields("comments reviewcomments")

	okWords      = strings.Fields("ok okay success successful done complete completed reviewed pass passed clean")
	skippedWords = strings.Fields("skipped skip na notapplicable")
	// foundWords are statuses that are as good as ok when findings come with them.
	foundWords = strings.Fields(`issues findings found issuesfound foundissues problemsfound bugfound bugsfound
		changes changesrequested requestchanges needschanges needswork warning warnings notok rejected`)
)

// part is one object or list at the top of an answer.
type part struct {
	Answer
	status string
	// listed says that it has a list of findings, which may be empty.
	listed bool
	// unknown says that it has something else, which may hold findings in a form that is not known.
	unknown bool
}

func isAnswer(v reply.Value) bool {
	p := readPart(v)
	return p.reviews() || p.Danger != "" || len(p.Plan)+len(p.Redelegate) > 0
}

func readPart(v reply.Value) *part {
	p := &part{listed: v.Kind == reply.List && len(v.Items) == 0}
	if list := v.Get("findings"); len(list.Items) == 1 && list.Items[0].Text == "..." {
		return p // the form of an answer, which the model recalls before it gives one
	}
	// With keys out of quotes, a lone object is more often code that the model mentions than a finding.
	if v.Kind == reply.Object && !strings.ContainsAny(untilColon(v.Raw), `"'“`) && signsOf(v).count() == 2 {
		return p
	}
	p.status = v.Get("status").String()
	if signsOf(v).finding() && !slices.Contains(skippedWords, plain(p.status)) {
		p.status = ""
	}
	p.gather(v, heading{}, false)
	return p
}

func untilColon(text string) string {
	before, _, _ := strings.Cut(text, ":")
	return before
}

func (p *part) reviews() bool { return p.status != "" || p.listed || len(p.Findings) > 0 }

// fault says why a part does not show that its lens finished, or returns nil.
func (p *part) fault() error {
	status := plain(p.status)
	found := len(p.Findings) > 0
	finished := slices.Contains(okWords, status) || found && slices.Contains(foundWords, status)
	switch {
	case slices.Contains(skippedWords, status):
		return nil
	case p.status != "" && !finished:
		return fmt.Errorf(`the answer's status was %q, and not "ok" or "skipped"`, phrase.Clip(p.status, 40))
	case p.unknown && !p.listed && !found:
		return errNoList
	}
	return nil
}

// heading is what a group of findings says of them all, as in {"db.go": [...]} or {"critical": [...]}.
type heading struct{ file, severity string }

// gather adds the findings in a value, at any depth. If claimed, the value stands where a finding is expected.
func (p *part) gather(v reply.Value, under heading, claimed bool) {
	v = v.Unquoted()
	switch {
	case v.Kind == reply.List:
		claimed = claimed || slices.ContainsFunc(v.Items, isListedFinding)
		for _, item := range v.Items {
			p.gather(item, under, claimed)
		}
	case v.Kind == reply.Object && signsOf(v).finding():
		p.add(v, under)
		p.readRouting(v)
		for _, member := range v.Items {
			if isList(member) && holdsFinding(member) {
				p.gather(member, under, true)
			}
		}
	case v.Kind == reply.Object && (!claimed || isGroup(v)):
		p.gatherMembers(v, under, claimed && !slices.ContainsFunc(v.Items, isList))
	case claimed:
		p.add(v, under)
	}
}

func (p *part) add(v reply.Value, under heading) {
	for _, one := range separate(v) {
		p.Findings = append(p.Findings, readFinding(one, under))
	}
}

// gatherMembers is gather for an object that is not itself a finding.
func (p *part) gatherMembers(v reply.Value, under heading, claimed bool) {
	status := v.Get("status").String()
	if slices.ContainsFunc(v.Items, isList) && p.status == "" || slices.Contains(skippedWords, plain(status)) {
		p.status = status
	}
	p.Reason = cmp.Or(p.Reason, v.Get("reason", "message", "explanation").String())
	p.readRouting(v)
	under.file = cmp.Or(v.Get(fileNames...).Text, under.file)
	for _, member := range v.Items {
		member = member.Unquoted()
		name := member.Name()
		inner := under.with(member.Key)
		switch {
		case isOverview(member):
			p.Overview = readOverview(member)
		case slices.Contains(planNames, name), slices.Contains(redelegateNames, name):
		case (isList(member) || slices.Contains(otherListNames, name)) && member.Nests() && len(member.Items) == 0:
			p.listed = p.listed || !member.Broken
		case isList(member) && member.Nests():
			p.listed = true
			p.gather(member, inner, true)
		case isList(member) && len(strings.Fields(member.Text)) > 3 && !saysNone(member.Text):
			p.add(member, inner)
		case isList(member):
			p.unknown = p.unknown || member.Kind != reply.Null
		case member.Nests():
			p.unknown = p.unknown || !member.IsBlank()
			serious := member.Kind == reply.List && rank(inner.severity) >= rank(high)
			p.gather(member, inner, claimed || serious)
		}
	}
}

func saysNone(text string) bool {
	first, _, _ := strings.Cut(strings.TrimSpace(text), " ")
	return slices.Contains([]string{"no", "none", "nothing"}, plain(first))
}

// with returns the heading of what stands under a key.
func (h heading) with(key string) heading {
	if strings.ContainsAny(key, "./") && !strings.Contains(key, " ") {
		h.file = key
	} else if severity := severityOf(strings.TrimSuffix(key, "s")); severity != "" {
		h.severity = severity
	}
	return h
}

func isList(member reply.Value) bool { return slices.Contains(listNames, member.Name()) }

// isListedFinding reports whether an element shows that its list is one of findings.
func isListedFinding(v reply.Value) bool {
	return v.Kind == reply.Object && (signsOf(v).finding() || !v.Get("severity").IsBlank())
}

// isGroup reports whether an object that stands where a finding is expected holds findings, and is not one.
func isGroup(v reply.Value) bool {
	lists := 0
	for _, member := range v.Items {
		switch {
		case member.Kind != reply.List:
		case isList(member):
			return true
		case len(member.Items) == 0 || member.Items[0].Kind == reply.Object:
			lists++
		}
	}
	return lists > 0 && lists == len(v.Items) || holdsFinding(v)
}

func holdsFinding(v reply.Value) bool {
	return slices.ContainsFunc(v.Items, func(item reply.Value) bool {
		return item.Kind == reply.Object && signsOf(item).finding() || holdsFinding(item)
	})
}

// separate splits an object in which several findings have run together, so that it has several severities.
func separate(v reply.Value) []reply.Value {
	severities := 0
	for _, member := range v.Items {
		if member.Name() == "severity" {
			severities++
		}
	}
	if severities < 2 {
		return []reply.Value{v}
	}
	var all []reply.Value
	var seen map[string]bool
	for _, member := range v.Items {
		if seen == nil || seen[member.Name()] {
			all = append(all, reply.Value{Kind: reply.Object, Raw: v.Raw})
			seen = map[string]bool{}
		}
		seen[member.Name()] = true
		all[len(all)-1].Items = append(all[len(all)-1].Items, member)
	}
	all[len(all)-1].Broken = v.Broken
	return all
}
