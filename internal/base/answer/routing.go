package answer

import (
	"cmp"
	"strings"

	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/base/reply"
)

// Delegation is a request that a lens read some of the change.
type Delegation struct {
	Lens string
	Rung int
	// Scope holds entries such as "path" and "path:start-end".
	Scope []string
}

var (
	planNames       = strings.Fields("plan delegations delegationplan lenses")
	redelegateNames = strings.Fields("redelegate redelegation delegate")
)

// readRouting takes the danger and the delegations that an object gives.
func (p *part) readRouting(v reply.Value) {
	written := v.Get("danger", "dangerlevel", "risk", "risklevel").String()
	danger := cmp.Or(severityOf(written), written)
	if rank(danger) == 0 || plain(written) == "none" || plain(written) == "safe" {
		danger = low
	}
	p.Danger = worse(p.Danger, danger)
	p.Plan = append(p.Plan, delegationsOf(v.Get(planNames...))...)
	p.Redelegate = append(p.Redelegate, delegationsOf(v.Get(redelegateNames...))...)
}

// delegationsOf reads a delegation or a list of them. A lens's name alone is one.
func delegationsOf(v reply.Value) (all []Delegation) {
	v = v.Unquoted()
	switch lens := v.Get("lens", "lensname", "name", "reviewer", "specialist"); {
	case v.Kind == reply.Quoted:
		return []Delegation{{Lens: strings.TrimSpace(v.Text)}}
	case lens.IsBlank():
		for _, item := range v.Items {
			if v.Kind == reply.List || item.Nests() {
				all = append(all, delegationsOf(item)...)
			}
		}
		return all
	default:
		scope := v.Get("scope", "files", "paths", "file", "path")
		if scope.Kind != reply.List {
			scope.Items = []reply.Value{scope}
		}
		return []Delegation{{
			Lens: strings.TrimSpace(first(lens)), Rung: linesOf(v.Get("rung")).Line,
			Scope: lists.Map(scope.Items, reply.Value.String),
		}}
	}
}
