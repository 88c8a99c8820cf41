package review

import (
	"cmp"
	"slices"
)

// editorVerdict is what the editor has said of one report. Nothing alters one once it is made, and its methods take
// nil.
// The zero value is for a report that the editor was shown and left out.
type editorVerdict struct {
	// Problem is shared by the reports that have one root cause.
	Problem string `json:"problem,omitempty"`
	Show    bool   `json:"show,omitempty"`
	// Apart holds the other problems near the report that the editor was shown with it.
	Apart []string `json:"apart,omitempty"`
	// Leads marks the report that states its problem best.
	Leads  bool   `json:"leads,omitempty"`
	Reason string `json:"reason,omitempty"`
	// Title and Severity are empty unless the editor gave the problem its own.
	Title    string   `json:"title,omitempty"`
	Severity Severity `json:"severity,omitempty"`
}

func (v *editorVerdict) problem() string {
	if v == nil {
		return ""
	}
	return v.Problem
}

func (v *editorVerdict) shows() bool { return v.problem() != "" && v.Show }
func (v *editorVerdict) folds() bool { return v.problem() != "" && !v.Show }
func (v *editorVerdict) leads() bool { return v != nil && v.Leads }

// raises reports whether the verdict gives a report a higher severity than its own.
func (v *editorVerdict) raises(rep *report) bool {
	return v.leads() && v.regraded(rep, true).Severity != rep.Severity
}

// differs reports whether the editor has put two reports in different problems. It must have seen them together,
// since two reviews that each see one of them give them different problems too.
func (v *editorVerdict) differs(other *editorVerdict) bool {
	return v.problem() != "" && other.problem() != "" && v.Problem != other.Problem &&
		(slices.Contains(v.Apart, other.Problem) || slices.Contains(other.Apart, v.Problem))
}

func (v editorVerdict) shown() *editorVerdict {
	v.Show = true
	return &v
}

// keptFor returns the verdict of a report that takes the place of the one with this verdict.
// A claim that was folded and is now made afresh goes before the editor again.
func (v *editorVerdict) keptFor(rep *report) *editorVerdict {
	switch {
	case v.shows() && rep.Verdict.folds():
		return rep.Verdict.shown()
	case rep.Verdict != nil || !v.shows():
		return rep.Verdict
	}
	return v
}

// regraded returns a report with the editor's severity. Only the leading report is raised, and a protected one is
// not lowered.
func (v *editorVerdict) regraded(rep *report, isProtected bool) *report {
	if v == nil || v.Severity == "" || rep.FromCheck() || !v.Show {
		return rep
	}
	if isRaised := v.Severity.AtLeast(rep.Severity); isRaised && !v.Leads || !isRaised && isProtected {
		return rep
	}
	graded := *rep
	graded.Severity = v.Severity
	return &graded
}

// isProtected reports whether a report is beyond the editor's power to fold or lower: it is at the gate, blocking,
// a check's, or accepted.
func (t *tracker) isProtected(rep *report, e *tracked) bool {
	return rep.Severity.AtLeast(cmp.Or(t.opts.Gate, High)) || t.opts.Policy.blocks(&rep.Finding) || !rep.fromModel() ||
		t.decision(e.id).State == Accepted
}

// wasShown reports whether an entry is open from an earlier round.
func (t *tracker) wasShown(j *judged) bool {
	return j.fate == "" && !t.isNew(j.tracked) && slices.ContainsFunc(j.known.entry.Sightings, func(s *sighting) bool {
		return s.Change != t.change.Fingerprint && !s.Reports[0].Verdict.folds()
	})
}

// takeVerdict gives a verdict to the copies of some reports that their entries carry.
func (t *tracker) takeVerdict(reports cluster, v *editorVerdict) {
	for _, rep := range reports {
		if k := t.located[rep.entry]; k != nil {
			for _, carried := range k.reports {
				if carried.key == rep.key {
					carried.Verdict = v
				}
			}
		}
	}
}
