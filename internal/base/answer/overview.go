package answer

import (
	"slices"
	"strings"

	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/base/order"
	"github.com/lensreview/lensreview/internal/base/reply"
)

// Overview is what the general lens says of the change as a whole.
type Overview struct {
	Summary, Risk string
	Groups        []order.Group
}

// isOverview reports whether a member of an answer is the overview, and hides no finding.
func isOverview(member reply.Value) bool { return member.Name() == "overview" && !hasSeverity(member) }

func hasSeverity(v reply.Value) bool {
	return v.Name() == "severity" || slices.ContainsFunc(v.Items, hasSeverity)
}

func readOverview(v reply.Value) Overview {
	if v.Kind == reply.Quoted {
		return Overview{Summary: v.Text}
	}
	o := Overview{Summary: v.Get("summary", "what", "description").String(), Risk: v.Get("risk", "risks").String()}
	for _, g := range v.Get("groups", "order", "files").Items {
		name, files := g.Get("name", "title").Text, g.Get("files", "paths")
		if g.Kind == reply.List { // as in {"Tests": ["a_test.go"]}
			name, files = g.Key, g
		}
		paths := lists.Map(files.Items, func(item reply.Value) string { return strings.TrimSpace(item.Text) })
		o.Groups = append(o.Groups, order.Group{Name: name, Files: paths})
	}
	return o
}
