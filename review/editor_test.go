package review

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/base/prompt"
)

// problem is one item of a scripted editor's answer. It names its reports by their titles.
type problem struct {
	titles []string
	fields string
}

func shows(reports ...said) problem { return problem{titlesOf(reports), `"show":true,"reason":"real"`} }
func folds(reports ...said) problem {
	return problem{titlesOf(reports), `"show":false,"reason":"taste"`}
}
func (p problem) with(fields string) problem { return problem{p.titles, p.fields + "," + fields} }

func titlesOf(reports []said) []string {
	return lists.Map(reports, func(s said) string { return s.Title })
}

func edits(problems ...problem) func(Task) string {
	return func(t Task) string {
		heading := regexp.MustCompile(`(?s)=== report (\S+).*?\ntitle: ([^\n]*)`)
		listed := heading.FindAllStringSubmatch(t.Prompt.String(), -1)
		return `{"problems":[` + strings.Join(lists.Map(problems, func(p problem) string {
			named := lists.Filter(listed, func(m []string) bool { return slices.Contains(p.titles, m[2]) })
			return fmt.Sprintf(`{"reports":%s,%s}`, encode(lists.Map(named, func(m []string) string { return m[1] })),
				p.fields)
		}), ",") + `]}`
	}
}

var (
	withNotes = files{"db/user.go": userGo, "db/README.md": "Errors are returned.\n"}
	wrongDoc  = said{
		"db/README.md", 1, "Errors are returned.", "LOW", "docs", 0.7, "The page promises what is not so",
		"It misleads.", "",
	}
	naming = said{
		"db/user.go", 3, "func find(id string) *Row {", "LOW", "naming", 0.9, "A vague name", "It says little.", "",
	}
	timid = said{
		"db/user.go", 7, "defer mu.Unlock()", "MEDIUM", "lock", 0.3, "A panic leaves the mutex held",
		"Unlock is deferred late.", "",
	}
	twin = said{
		"db/user.go", 6, rowsLine, "MEDIUM", "error-handling", 0.7, "The error is discarded",
		"An outage of the database yields nil.", "",
	}
)

func standard() Options { return Options{Depth: DepthStandard} }

// outline gives each finding as its severity and its number of members, and each deferred one as its reason.
func outline(r Record) string {
	all := lists.Map(r.Findings, func(f Finding) string {
		return fmt.Sprintf("%s×%d", f.Severity, max(len(f.Members), 1))
	})
	return strings.Join(append(all, lists.Map(r.Deferred, func(d Deferred) string { return string(d.Reason) })...), " ")
}

func TestWhatTheEditorMayDo(t *testing.T) {
	firm := DefaultPolicy()
	firm.FirmConfidence = true
	for _, tt := range []struct {
		name           string
		opts           Options
		general, other []said
		editor         func(Task) string
		want           string
	}{
		{"join across files, at the worst grade", standard(), []said{wrongDoc}, []said{dropped},
			edits(shows(wrongDoc, dropped)), "MEDIUM×2"},
		{"part what words would merge", standard(), []said{twin}, []said{dropped}, edits(shows(twin), shows(dropped)),
			"MEDIUM×1 MEDIUM×1"},
		{"fold", standard(), []said{naming}, []said{dropped}, edits(folds(naming), shows(dropped)), "MEDIUM×1 folded"},
		{"show a timid report", standard(), []said{timid, naming}, nil, edits(shows(timid), shows(naming)),
			"MEDIUM×1 LOW×1"},
		{"not against the policy's own threshold", Options{Depth: DepthStandard, Policy: &firm}, []said{timid, naming},
			nil, edits(shows(timid), shows(naming)), "LOW×1 low-confidence"},
		{"regrade", standard(), []said{naming}, []said{dropped}, edits(shows(naming).with(`"severity":"MEDIUM"`),
			shows(dropped).with(`"severity":"nit"`)), "MEDIUM×1 NIT×1"},
		{"never fold a HIGH", standard(), []said{naming}, []said{injection}, edits(folds(naming, injection)), "HIGH×2"},
		{"never lower a HIGH", standard(), []said{naming}, []said{injection},
			edits(shows(injection).with(`"severity":"LOW"`)), "HIGH×1 LOW×1"},
		{"never fold what is at the gate", Options{Depth: DepthStandard, Gate: Medium}, []said{naming},
			[]said{dropped}, edits(folds(naming), folds(dropped)), "MEDIUM×1 folded"},
		{"never fold what it grades HIGH itself", standard(), []said{naming}, []said{dropped},
			edits(folds(naming), folds(dropped).with(`"severity":"HIGH"`)), "HIGH×1 folded"},
		{"a report that is both folded and shown is shown", standard(), []said{naming}, []said{dropped},
			edits(folds(naming, dropped), shows(dropped)), "MEDIUM×1 folded"},
		{"the verifier's list in its answer is not read", standard(), []said{naming}, []said{dropped},
			func(t Task) string {
				others := strings.Replace(edits(folds(dropped).with(`"severity":"HIGH"`))(t), "problems", "results", 1)
				return strings.TrimSuffix(others, "}") + "," + edits(shows(naming, dropped))(t)[1:]
			}, "MEDIUM×2"},
		{"what it leaves out follows the other rules", standard(), []said{timid, twin}, []said{dropped}, edits(),
			"MEDIUM×2 low-confidence"},
		{"and so does all when it fails", standard(), []said{timid, twin}, []said{dropped}, always("no"),
			"MEDIUM×2 low-confidence"},
		{"made-up ids change nothing", standard(), []said{naming}, []said{dropped},
			always(`{"problems":[{"reports":["f-000000000000"],"show":false}]}`), "MEDIUM×1 LOW×1"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			r := start(t, adding(t, withNotes, nil), tt.opts)
			cast{
				"general": always(finds(tt.general...)), "correctness": always(finds(tt.other...)), Editor: tt.editor,
			}.play(r)
			expect(t, "findings", outline(r.Record()), tt.want)
			expect(t, "status", r.Record().Status, StatusComplete)
		})
	}
}

func TestTheEditorIsAskedOnceAndOnlyOfTwoReports(t *testing.T) {
	s := newSeries(t, standard())
	_, asked := s.round(firstRound, says(dropped))
	expect(t, "with one report", names(asked), "general correctness security concurrency tests")

	s = newSeries(t, standard())
	c := cast{
		"general": always(finds(wrongDoc, naming)), "security": always(finds(injection)),
		Editor: edits(shows(injection, wrongDoc), folds(naming)),
	}
	first, asked := s.round(withNotes, c)
	expect(t, "with three", names(asked), "general correctness security concurrency tests editor verifier")
	expect(t, "findings put to the verifier", strings.Count(asked[6].Prompt.Shared, "=== finding"), 1)
	again, asked := s.round(withNotes, cast{})
	expect(t, "asked again", names(asked), "")
	expect(t, "findings again", outline(again), outline(first))
}

func TestTheEditorCannotFoldWhatAnEarlierRoundShowed(t *testing.T) {
	s := newSeries(t, standard())
	s.round(firstRound, says(dropped))
	c := says(dropped, naming)
	c[Editor] = edits(folds(dropped), folds(naming))
	edited := files{"db/user.go": strings.Replace(userGo, "first(", "last(", 1), "other.go": "package other\n"}
	rec, _ := s.round(edited, c)
	expect(t, "findings", outline(rec), "MEDIUM×1 folded")
}

func TestADismissalDoesNotCoverAReportThatIsJoinedLater(t *testing.T) {
	s := newSeries(t, standard())
	first, _ := s.round(withNotes, cast{"general": always(finds(wrongDoc))})
	dismissed, err := first.Decision(first.Findings[0].ID, Triage{State: Dismissed, At: epoch})
	expect(t, "error", err, nil)
	s.opts.Decisions = []Finding{dismissed}
	edited := files{
		"db/user.go": strings.Replace(userGo, "first(", "last(", 1), "db/README.md": withNotes["db/README.md"],
	}
	c := says(dropped, timid)
	c[Editor] = edits(shows(wrongDoc, dropped, timid))
	rec, _ := s.round(edited, c)
	open := rec.Failing(Nit)
	expect(t, "open findings", len(open), 1)
	expect(t, "its members", len(open[0].Members), 2)
}

// afterTheEditor plays a first round with two reports, a decision on its first finding unless that is Open, and
// a second round in which a new file has one more report.
func afterTheEditor(t *testing.T, first []problem, state TriageState, second ...problem) Record {
	p := newRepository(t, standard())
	c := says(dropped, naming)
	c[Editor] = edits(first...)
	c[Verifier] = func(t Task) string { // it gives no grade of its own
		asked := regexp.MustCompile(`=== finding (\S+)`).FindAllStringSubmatch(t.Prompt.String(), -1)
		return string(encode(lists.Map(asked, func(m []string) map[string]string {
			return map[string]string{"id": m[1], "outcome": "unsettled", "reason": "Hard to say."}
		})))
	}
	rec := p.review(firstRound, c)
	if state != Open {
		decided, err := rec.Decision(rec.Findings[0].ID, Triage{State: state, At: epoch})
		expect(t, "error", err, nil)
		p.ledger.keep(DecisionUpdate(rec.Fingerprint, decided))
	}
	c["general"], c[Editor] = always(finds(wrongDoc)), edits(second...)
	return p.review(withNotes, c)
}

func TestALaterAnswerOfTheEditorLowersNothingThatWasShown(t *testing.T) {
	raised := []problem{shows(dropped).with(`"severity":"HIGH"`), shows(naming)}
	expect(t, "a raised finding that is joined", outline(afterTheEditor(t, raised, Open, shows(wrongDoc, dropped))),
		"HIGH×2 LOW×1")
	expect(t, "one that is folded", outline(afterTheEditor(t, raised, Open, folds(dropped), shows(wrongDoc))),
		"HIGH×1 LOW×1 LOW×1")
	rec := afterTheEditor(t, []problem{shows(dropped, naming)}, Open, shows(wrongDoc, naming).with(`"severity":"LOW"`))
	expect(t, "a member that is not named", outline(rec), "MEDIUM×3")
}

func TestADecisionKeepsItsMembersTogetherAndTakesInNoOther(t *testing.T) {
	for _, state := range []TriageState{Accepted, Dismissed} {
		rec := afterTheEditor(t, []problem{shows(dropped, naming)}, state, shows(dropped, naming, wrongDoc))
		expect(t, "findings", outline(rec), "MEDIUM×2 LOW×1")
		expect(t, "the decided one", rec.Findings[0].Triage.State, state)
		expect(t, "the later one", rec.Findings[len(rec.Findings)-1].Triage.State, Open)
	}
}

func TestTheVerifierMayRaiseAGradeOnlyBesideTheEditor(t *testing.T) {
	for depth, want := range map[Depth]Severity{DepthStandard: Critical, "": High} {
		r := start(t, userChange(t), Options{Depth: depth})
		cast{"security": always(finds(injection)), Verifier: rules("confirmed", "CRITICAL", queryLine)}.play(r)
		expect(t, "severity at depth "+string(depth), r.Record().Findings[0].Severity, want)
	}
}

func TestZeroOptionsHaveNoGeneralLensAndNoEditor(t *testing.T) {
	r := start(t, userChange(t), Options{})
	asked := names(says(dropped, timid).play(r))
	expect(t, asked, strings.Contains(asked, "general") || strings.Contains(asked, Editor), false)
	expect(t, "depth and findings", fmt.Sprint(r.Record().Depth, " ", outline(r.Record())),
		"full MEDIUM×1 low-confidence")
}

func TestAFailedGeneralLensLeavesTheReviewIncomplete(t *testing.T) {
	r := start(t, userChange(t), standard())
	cast{"general": always("no")}.play(r)
	expect(t, "verdict", r.Record().Verdict, VerdictIncomplete)
}

func TestWhichLensesAreToldToSpareLookups(t *testing.T) {
	for depth, want := range map[Depth]string{DepthStandard: "security concurrency tests", DepthFull: ""} {
		tasks := lists.Filter(cast{}.play(start(t, userChange(t), Options{Depth: depth})), func(t Task) bool {
			return strings.Contains(t.Prompt.Own, prompt.Specialist)
		})
		expect(t, string(depth), names(tasks), want)
	}
}
