package review

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/lensreview/lensreview/internal/base/answer"
	"github.com/lensreview/lensreview/internal/base/reply"
)

func TestWhatCountsAsAnAnswer(t *testing.T) {
	one := finds(dropped)
	invented := dropped
	invented.Quote = "launchMissiles(all)"
	for _, tt := range []struct {
		name, answer       string
		status             LensStatus
		findings, deferred int
	}{
		{"plain", one, LensOK, 1, 0},
		{"fenced", "```json\n" + one + "\n```\nHope that helps {really}.", LensOK, 1, 0},
		{"after prose with braces", "In `func f() { x }` I found: " + one, LensOK, 1, 0},
		{"after thinking", "<think>maybe " + clean + "</think>" + one, LensOK, 1, 0},
		{"after thinking with no opening tag", "maybe " + one + "</think>" + clean, LensOK, 0, 0},
		{"status alone", `{"status":"OK"}`, LensOK, 0, 0},
		{"findings alone", `{"findings":[]}`, LensOK, 0, 0},
		{"loose types",
			`{"findings":[{"file":"db/user.go","line":"6","quote":"conn.Ask(q)","severity":"medium",` +
				`"confidence":80,"body":"Dropped."}]}`, LensOK, 1, 0},
		{"one bad finding costs no other", finds(dropped, dropped.as("dire")), LensFailed, 1, 0},
		{"an unreadable nit", `{"findings":[{"severity":"nit","file":"db/user.go"}]}`, LensOK, 0, 0},
		{"an empty finding", `{"findings":[{}]}`, LensFailed, 0, 0},
		{"two objects", one + "\n" + finds(injection) + clean, LensOK, 2, 0},
		{"under another key", strings.Replace(one, "findings", "somethingElse", 1), LensOK, 1, 0},
		{"something else that is not known", `{"status":"ok","other":[{"a":"SQL injection"}]}`, LensFailed, 0, 0},
		{"no place, in Chinese", finds(said{Severity: "LOW", Title: "死锁", Fix: "解锁"}), LensOK, 1, 0},
		{"8 out of 10", strings.Replace(one, "0.8", "8", 1), LensOK, 1, 0},
		{"2 out of 10", strings.Replace(one, "0.8", `"2/10"`, 1), LensOK, 0, 1},
		{"cut off after a whole finding", one[:len(one)-2] + `,{"fi`, LensFailed, 1, 0},
		{"a minor invention beside a good finding", finds(dropped, invented), LensOK, 1, 1},
		{"a serious invention beside a good finding", finds(dropped, invented.as("HIGH")), LensFailed, 1, 1},
		{"only inventions", finds(invented), LensFailed, 0, 1},
		{"a skip with inventions", strings.Replace(finds(invented), "ok", "skipped", 1), LensFailed, 0, 1},
		{"no place and no words", finds(said{Severity: "CRITICAL", Title: "]{,", Fix: "}"}), LensFailed, 0, 0},
		{"only malformed findings", finds(dropped.as("dire")), LensFailed, 0, 0},
		{"a blank principle", `{"findings":[{"severity":"LOW","title":"Terse","principle":" "}]}`, LensOK, 1, 0},
		{"empty", " ", LensFailed, 0, 0},
		{"an empty object", "{}", LensFailed, 0, 0},
		{"null findings", `{"findings":null}`, LensFailed, 0, 0},
		{"findings of another type", `{"status":"ok","findings":"none"}`, LensFailed, 0, 0},
		{"another status", `{"status":"error"}`, LensFailed, 0, 0},
		{"the verifier's answer", `{"results":[]}`, LensFailed, 0, 0},
		{"a refusal", "I cannot help with that.", LensFailed, 0, 0},
		{"cut off", one[:len(one)-5], LensFailed, 0, 0},
		{"cut off after a draft", clean + " Or rather: " + one[:len(one)-5], LensFailed, 0, 0},
		{"broken after a draft", clean + ` Or rather: {"findings":[{"title":oops}]}`, LensFailed, 0, 0},
		{"cut off while thinking", "<think>so " + clean, LensFailed, 0, 0},
		{"an echo of a diff that holds an answer", "diff --git a/x b/x\n@@ -0,0 +1 @@\n+" + clean, LensFailed, 0, 0},
		{"an echo of the listing", "    7 + const x = " + clean, LensFailed, 0, 0},
		{"too long", clean + strings.Repeat(" ", reply.Limit), LensFailed, 0, 0},
	} {
		t.Run(tt.name, func(t *testing.T) {
			r := start(t, userChange(t), only())
			cast{"correctness": always(tt.answer)}.play(r)
			rec := r.Record()
			e := entry(t, rec, "correctness")
			expect(t, "status ("+e.Reason+")", e.Status, tt.status)
			expect(t, "findings", len(rec.Findings), tt.findings)
			expect(t, "deferred", len(rec.Deferred), tt.deferred)
			expect(t, "complete", rec.Status == StatusComplete, tt.status == LensOK)
			expect(t, "has a count", e.Findings != nil, tt.status == LensOK)
		})
	}
}

func TestAnEchoOfThePromptIsNoAnswer(t *testing.T) {
	r := start(t, userChange(t), only())
	cast{"correctness": func(t Task) string { return t.Prompt.String() }}.play(r)
	expect(t, "verdict", r.Record().Verdict, VerdictIncomplete)
}

func TestClaimsHaveNoDefaultsAndEitherSpelling(t *testing.T) {
	got, err := answer.Read(`{"severity":"LOW","title":"x","originClass":"new","since_round":0}`)
	expect(t, "error", err, nil)
	expect(t, "claims", string(encode(reportOf(got.Findings[0]).Claims)), `{"origin_class":"new","since_round":0}`)
}

func TestAFindingThatLacksSomeOfItsPlace(t *testing.T) {
	change := adding(t, files{"db/user.go": userGo, "a.go:3": "package a\n"}, nil)
	for place, want := range map[string]string{
		`"file":"db/user.go","line":6,"replacement":"x"`: "db/user.go:6 " + rowsLine,
		`"location":"user.go:6"`:                         "db/user.go:6 " + rowsLine,
		`"quote":"conn.Ask(q)"`:                          "db/user.go:6 " + rowsLine,
		`"file":"db/user.go","line":2`:                   "db/user.go:3 func find(id string) *Row {",
		`"file":"a.go:3","quote":"package a"`:            "a.go:3:1 package a",
		`"file":"db/user.go","line":11`:                  "",
		`"quote":"package"`:                              "",
	} {
		r := start(t, change, only())
		cast{"correctness": always(`{"severity":"LOW","title":"Dropped",` + place + "}")}.play(r)
		got := ""
		for _, f := range r.Record().Findings {
			got += fmt.Sprintf("%s:%d %s%s", f.File, f.Line, f.Quote, f.Replacement)
		}
		expect(t, place, got, want)
	}
}

func TestARetryCannotLoseAnUnreadableFinding(t *testing.T) {
	garbled := injection.as("dire")
	reworded := injection
	reworded.Title = "The caller controls the query"
	neighbour := injection
	neighbour.Line = 6
	neighbour.Quote = rowsLine
	wordless := `{"findings":[{"severity":"CRITICAL","file":"db/user.go","line":5}]}`
	whole := finds(injection)
	for _, tt := range []struct {
		name     string
		answers  []string // the last is repeated
		complete bool
	}{
		{"left out", []string{finds(garbled), clean}, false},
		{"left out beside another", []string{finds(garbled, dropped), finds(dropped)}, false},
		{"its neighbour is not it", []string{finds(garbled, neighbour), finds(neighbour)}, false},
		{"another finding is not it", []string{finds(garbled), finds(dropped)}, false},
		{"skipped", []string{finds(garbled), skipped}, false},
		{"given again", []string{finds(garbled), whole}, true},
		{"given again at the last attempt", []string{finds(garbled), finds(garbled), finds(reworded)}, true},
		{"withdrawn as a nit", []string{finds(garbled), finds(injection.as("NIT"))}, true},
		{"known by its place", []string{wordless, whole}, true},
		{"a nit on its line is not it", []string{wordless, finds(injection.as("NIT"))}, false},
		{"a sentence", []string{`{"findings":["SQL injection through the id"]}`, clean}, false},
		{"nothing to know it by", []string{`{"findings":[null]}`, clean}, true},
		{"cut off, and serious", []string{whole[:len(whole)-5], clean}, false},
		{"cut off before its severity", []string{whole[:70], clean}, true},
	} {
		r := start(t, userChange(t), Options{})
		expect(t, "required at first", entry(t, r.Record(), "performance").Required, false)
		cast{"performance": func(t Task) string { return tt.answers[min(t.Attempt, len(tt.answers))-1] }}.play(r)
		rec := r.Record()
		expect(t, tt.name+": complete", rec.Status == StatusComplete, tt.complete)
		expect(t, tt.name+": counted", len(rec.ParseErrors), 1)
		expectSound(t, &rec, userChange(t))
	}
}

func TestALateUnreadableFindingReopensItsLens(t *testing.T) {
	r := start(t, userChange(t), only())
	slow := r.Next()[0]
	r.Expire(r.Start(slow, epoch))
	cast{}.play(r)
	r.Answer(slow, finds(injection.as("dire")), epoch.Add(time.Hour))
	asked := cast{}.play(r)
	expect(t, "the retry shows it", strings.Contains(asked[0].Prompt.Own, injection.Title), true)
	expect(t, "verdict", r.Record().Verdict, VerdictIncomplete)
}

func TestAnchor(t *testing.T) {
	const diff = `diff --git a/db/pay.go b/db/pay.go
--- a/db/pay.go
+++ b/db/pay.go
@@ -1,7 +1,8 @@
 func pay(amount int) error {
-	checkLimit(amount)
-	audit(amount)
+	total := amount * rate / 100
+	charge(account, total)
 	return nil
 }
 func refund() error {
+	audit(amount)
 	return nil
`
	now := files{
		"db/pay.go": "func pay(amount int) error {\n\ttotal := amount * rate / 100\n\tcharge(account, total)\n" +
			"\treturn nil\n}\nfunc refund() error {\n\taudit(amount)\n\treturn nil\n",
		"caller.go": "package main\r\nvar _ = pay(5)\r\n",
	}
	for _, tt := range []struct {
		name, file string
		line       int
		quote      string
		want       int // 0 for unanchored
		removed    bool
	}{
		{"the wrong line", "db/pay.go", 90, "charge(account, total)", 3, false},
		{"other white space", "db/pay.go", 2, "total:=amount*rate/100", 2, false},
		{"the nearer of two", "db/pay.go", 7, "return nil", 8, false},
		{"line numbers and markers", "db/pay.go", 1,
			"    2 + \ttotal := amount * rate / 100\n    3 + \tcharge(account, total)", 2, false},
		{"both sides of the diff", "db/pay.go", 1, "-\tcheckLimit(amount)\n+\ttotal := amount * rate / 100", 2, false},
		{"an ellipsis", "db/pay.go", 9, "total := amount ...\n// ...\nreturn nil", 2, false},
		{"a fence", "db/pay.go", 1, "```go\ncharge(account, total)\n```", 3, false},
		{"a slip", "db/pay.go", 1, "total := amout * rate / 100;", 2, false},
		{"removed code", "db/pay.go", 40, "checkLimit(amount)", 2, true},
		{"a moved line, by its old number", "db/pay.go", 3, "audit(amount)", 7, false},
		{"a dot", "./db/pay.go", 3, "charge(", 3, false},
		{"a prefix", "b/db/pay.go", 3, "charge(", 3, false},
		{"in full", "/home/me/src/db/pay.go", 3, "charge(", 3, false},
		{"by its last name", "pay.go", 3, "charge(", 3, false},
		{"an unchanged file", "caller.go", 1, "pay(5)", 2, false},
		{"no such code", "db/pay.go", 3, "refund(account, everything)", 0, false},
		{"no such file", "db/bill.go", 3, "charge(account, total)", 0, false},
		{"no quote", "db/pay.go", 3, "", 0, false},
		{"a letter, found anywhere", "db/pay.go", 400, "a", 0, false},
		{"only an ellipsis", "db/pay.go", 3, "...", 0, false},
	} {
		r := &report{Finding: Finding{File: tt.file, Line: tt.line, Quote: tt.quote}}
		if !newLineIndex(changeOf(t, diff, now)).anchorShown(r) {
			r.Line = 0
		}
		if r.Line != tt.want || r.Removed != tt.removed {
			t.Errorf("%s: line %d, removed %v; want %d, %v", tt.name, r.Line, r.Removed, tt.want, tt.removed)
		}
	}
}

func TestAPartOfTheStatedLineOutranksAWholeLineElsewhere(t *testing.T) {
	const quote = "closeEverything(handle)"
	text := quote + "\n" + strings.Repeat("other()\n", 20) + quote + " // again\n"
	lines := newLineIndex(adding(t, files{"a.go": text}, nil))
	for stated, want := range map[int]int{22: 22, 21: 22, 2: 1, 14: 1, 0: 1} {
		r := &report{Finding: Finding{File: "a.go", Line: stated, Quote: quote}}
		expect(t, fmt.Sprint("anchored from line ", stated), lines.anchor(r, new(Finding)), true)
		expect(t, fmt.Sprint("the line for ", stated), r.Line, want)
	}
}
