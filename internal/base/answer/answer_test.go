package answer

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

const one = `{"file":"db.go","line":7,"severity":"HIGH","title":"Injection"}`

// outline sums up what is read of an answer.
func outline(said string) string {
	a, err := Read(said)
	var lines []string
	for _, f := range a.Findings {
		if f.Err != nil {
			lines = append(lines, "unreadable")
		} else {
			lines = append(lines, fmt.Sprintf("%s %s:%d", f.Severity, f.File, f.Line))
		}
	}
	if a.Skipped {
		lines = append(lines, "skipped")
	}
	if err != nil {
		lines = append(lines, "failed")
	}
	return strings.Join(lines, ", ")
}

func TestShapes(t *testing.T) {
	const read, clean = "HIGH db.go:7", `{"status":"ok","findings":[]}`
	for want, answers := range map[string][]string{
		read: {
			one, "[" + one + "]", `{"Issues":[` + one + `]}`, `{"status":"Success","comments":[` + one + `]}`,
			`{"status":"issues_found","findings":` + one + `}`, `{"review":{"status":"ok","bugs":[[` + one + `]]}}`,
			`{"status":"ok","findings":[],"somethingElse":[` + one + `]}`, `{"results":[` + one + `]}`,
			`{"findings":[{"finding":` + one + `}]}`, `{"findings":{"1":` + one + `}}`,
			`{"findings":` + strconv.Quote("["+one+"]") + `}`, `{"findings":[` + strconv.Quote(one) + `]}`,
			`{"content":` + strconv.Quote("```json\n"+one+"\n```") + `}`, one + clean, clean + one,
			`{"status":"open",` + one[1:], `{"status":"ok","findings":[],` + one[1:],
			`{"findings":[` + one + `],"findings":[]}`, `{"title":"Review","severity":"low","findings":[` + one + `]}`,
			`{"findings":[{"file":"db.go","issues":[{"line":7,"level":"error","message":"x"}]},{"issues":[]}]}`,
			`{"db.go":[{"line":7,"priority":"P1","description":["a","b"]}]}`,
			`{"findings":{"low":[],"high":[{"PATH":"db.go:7","summary":"x","line":null}]}}`,
			`The form is {"status":"ok","findings":[...]}, and T{Path: "a", Message: "b"} is fine. ` + one,
		},
		read + ", LOW a.go:0": {`{"findings":[` + one[:len(one)-1] + `,"file":"a.go","severity":"low","title":"x"}]}`},
		read + ", unreadable": {`{"comments":[` + one + `,"Also a race"]}`, "[" + one + `,{"foo":1}]`},
		read + ", failed":     {`{"status":"error","findings":[` + one + `]}`, "[" + one + ",", one + `{"findings":[}`},
		"unreadable": {
			`{"findings":[{"file":"db.go","title":"x"}]}`, `{"findings":[{"severity":3,"title":"x"}]}`,
			`{"findings":[],"critical":["SQL injection"]}`, `{"findings":[],"extra":[{"severity":"HIGH","a":"b"}]}`,
			`{"status":"ok","findings":"There is an injection in Find"}`, `{"findings":{"a":"b"}}`,
		},
		"unreadable, " + read + ", failed": {`{"findings":[{"title":"a","line" 7},` + one + `]}`},
		"": {
			clean, "[]", "```json\n[]\n```", `{"issues":[]}`, `{"status":"ok","findings":null}`, `{"findings":{}}`,
			`{"status":"ok","summary":"Fine"}`, `{"status":"ok","findings":[],"severity":"none","message":"Fine"}`,
			`{"findings":[],"read":[{"file":"a.go","summary":"Fine"}],"counts":{"critical":0,"issues":0}}`,
			`{"findings":[],"redelegate":{"lens":"security","file":"a.go","description":"x"}}`,
		},
		"skipped": {`{"status":"Skip"}`, `{"review":{"status":"skipped"}}`},
		"failed": {
			"It returns [] here.", `{"data":{"status":"ok"}}`, `{"status":"ok","findings":[...]}`,
			`{"status":"issues_found","findings":[]}`, `{"status":"ok","问题":[{"标题":"注入"}]}`,
			`{"status":"ok","issues":2}`, `{"danger":"LOW"}`,
		},
	} {
		for _, said := range answers {
			if got := outline(said); got != want {
				t.Errorf("%s\n got %q, want %q", said, got, want)
			}
		}
	}
}

func TestAnswersOfASmallModel(t *testing.T) {
	answers, err := txtar.ParseFile("testdata/small-model.txtar")
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range answers.Files {
		if got := outline(string(f.Data)); got != f.Name {
			t.Errorf("%s\n got %q, want %q", f.Data, got, f.Name)
		}
	}
}

func findingWith(t *testing.T, members string) Finding {
	t.Helper()
	a, err := Read(`{"findings":[{` + members + `}]}`)
	if err != nil || len(a.Findings) != 1 {
		t.Fatalf("%s: got %+v, %v; want one finding", members, a, err)
	}
	return a.Findings[0]
}

func TestPlaces(t *testing.T) {
	for want, all := range map[Place][]string{
		{"", 7, 0}: {`"line":"L7"`, `"line":7.0`, `"line":[7]`, `"lineNumber":"line 7"`, `"line":"7:12"`,
			`"location":7`},
		{"", 7, 8}: {
			`"line":"7-8"`, `"line":7-8`, `"lines":[7,8]`, `"line":"L7–L8"`, `"line":{"start":7,"end":8}`,
			`"start_line":7,"EndLine":"8"`, `"range":{"start":{"line":7},"end":{"line":8}}`,
			`"location":"lines 7 to 8"`,
		},
		{"db.go", 7, 0}: {
			`"file":"db.go:7"`, `"location":"db.go:7:12"`, `"filename":"db.go#L7"`, `"path":"db.go (line 7)"`,
			`"location":{"path":"db.go","line":7}`, `"line":"db.go:7"`, `"location":"line 7 of db.go"`,
			`"file":["db.go"],"line":7`, `"file":"db.go:3","line":7`,
		},
		{"db.go", 7, 8}:         {`"file":"db.go:7-8"`, `"file":"db.go","location":[7,8]`},
		{"old (1) l2.go", 0, 0}: {`"file":"old (1) l2.go"`},
		{}:                      {`"line":-1`, `"line":"N/A"`, `"line":null`, `"location":"the loop"`},
	} {
		for _, members := range all {
			if got := findingWith(t, members).Place; got != want {
				t.Errorf("%s: got %v, want %v", members, got, want)
			}
		}
	}
}

func TestTexts(t *testing.T) {
	got := findingWith(t, `"Level":"minor","issue":["Two","lines"],"explanation":{"trigger":"a","effect":"b"},`+
		`"snippet":["x","y"],"recommendation":{"text":"Do"},"category":["logic","style"],"rule":null,`+
		`"replacement":"\d"`)
	got.Raw = ""
	want := Finding{
		Severity: "LOW", Title: "Two lines", Body: "trigger: a\neffect: b", Quote: "x\ny", Fix: "Do", Category: "logic",
	}
	if got != want {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
}

func TestSeverities(t *testing.T) {
	for want, all := range map[string]string{
		"CRITICAL": "BLOCKER|p0|Sev 1|🔴 critical|low, or critical|严重",
		"HIGH":     "High severity|major|error|P1|medium-high|HIGH_RISK",
		"MEDIUM":   "warning|Moderate|P2",
		"LOW":      "minor|P3|non-blocking",
		"NIT":      "info|nitpick",
		"":         "dire|3|not low|",
	} {
		for text := range strings.SplitSeq(all, "|") {
			if got := severityOf(text); got != want {
				t.Errorf("severityOf(%q) = %q, want %q", text, got, want)
			}
		}
	}
}

func TestConfidences(t *testing.T) {
	const unrated = -1
	for want, all := range map[float64]string{
		0.8: "0.8|.8|0,8|8|80|80%|8/10|8 out of 10|4/5|80/100|likely|high (0.8)", 1: "1|10|100", 0: "0", 0.05: "5%",
		0.9: "High|high confidence", 0.3: "low", unrated: "|banana|250|-1|1/0|0/0",
	} {
		for text := range strings.SplitSeq(all, "|") {
			if got, rated := confidenceOf(text); rated && got != want || !rated && want != unrated {
				t.Errorf("confidenceOf(%q) = %v, %v; want %v", text, got, rated, want)
			}
		}
	}
}

func TestRouting(t *testing.T) {
	got, err := Read(`{"findings":[],"Risk":"none"} {"danger":{"level":"High"},` +
		`"delegations":["api",{"name":"security","rung":"2","files":"a.go:1-2"}]}`)
	want := Answer{Danger: "HIGH", Plan: []Delegation{{Lens: "api"}, {"security", 2, []string{"a.go:1-2"}}}}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
}

func TestResults(t *testing.T) {
	refuted := Result{ID: "f-1", Outcome: "refuted", Quote: "x", Reason: "y"}
	const rest = `"verdict":"False positive","evidence":["x"],"explanation":"y"}`
	for said, want := range map[string][]Result{
		`{"finding_id":"finding F-1",` + rest:                   {refuted},
		`{"status":"ok","verdicts":[{"ID":"f-1",` + rest + `]}`: {refuted},
		`{"results":{"f-1":{` + rest + `}}`:                     {refuted},
		`[{"id":"f-1",` + rest + `] {"f-1":"valid"}`:            {{ID: "f-1", Outcome: "confirmed"}, refuted},
		`{"results":[{"id":"f-1","outcome":"moot"}]}`:           {{ID: "f-1", Outcome: "moot"}},
		`{"id":"f-1","status":"downgrade","new_severity":"minor"}`: {{
			ID: "f-1", Outcome: "downgraded", Severity: "LOW",
		}},
		`{"results":[{"id":"f-1",` + rest + `,`: nil,
	} {
		if got, err := Results(said); !reflect.DeepEqual(got, want) || (err != nil) != (want == nil) {
			t.Errorf("%s: got %+v, %v; want %+v", said, got, err, want)
		}
	}
}
