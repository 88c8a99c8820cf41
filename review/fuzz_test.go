package review

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/lensreview/lensreview/internal/base/schematest"
)

var validateRecord = schematest.MustCompile(RecordSchema())

// expectSound holds a record that we wrote to the schema, to being read again unchanged, and to its own audit.
func expectSound(t *testing.T, rec *Record, c *Change) {
	t.Helper()
	data := rec.Encode()
	if err := validateRecord(data); err != nil {
		t.Fatalf("against the schema: %v\n%s", err, data)
	}
	read, err := DecodeRecord(data)
	expect(t, "the error of reading it again", err, nil)
	expect(t, "it reads the same", bytes.Equal(read.Encode(), data), true)
	_, _, err = Audit(read, c, Options{})
	expect(t, "the audit's error", err, nil)
}

func FuzzAnswer(f *testing.F) {
	for _, seed := range []string{
		finds(injection, dropped), "<think>x</think>```json\n" + clean + "```", skipped,
		`{"danger":"low","findings":[],"plan":[{"lens":"api","rung":2,"scope":["db/user.go:1-2"]}]}`,
		`{"danger":"HIGH","redelegate":{"lens":"tests"},"findings":[{"file":"b/db/user.go","line":"4",` +
			`"end_line":7,"quote":"4 + mu.Lock() ... defer",` +
			`"severity":"critical","confidence":80,"body":"Held. Too long.","replacement":"x","since_round":1}],` +
			`"results":[{"id":"$ID","outcome":"downgraded","severity":"LOW","quote":"mu.Lock()"}]}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, answer string) {
		c := userChange(t)
		r := start(t, c, Options{Depth: DepthQuick, Attempts: 1})
		verify := func(Task) string { return strings.ReplaceAll(answer, "$ID", r.merged().pending()[0].ID) }
		cast{Router: always(answer), "concurrency": always(answer), Verifier: verify}.play(r)
		rec := r.Record()
		expect(t, "done", r.Done(), true)
		expectSound(t, &rec, c)
		expect(t, "complete with no JSON object", rec.Status == StatusComplete && !strings.Contains(answer, "{"), false)
		var ids []string
		for _, found := range rec.Findings {
			expect(t, "an id twice", slices.Contains(ids, found.ID), false)
			ids = append(ids, found.ID)
			if text, _ := c.Read(found.File); found.File != "" {
				from := strings.Join(strings.Split(text, "\n")[found.Line-1:], "\n")
				expect(t, "the quote "+found.Quote+" is on its line",
					strings.HasPrefix(strings.TrimSpace(from), found.Quote), true)
			}
		}
	})
}

func FuzzDecodeRecord(f *testing.F) {
	rec := reviewed(f, cast{"security": always(finds(injection, dropped)), "correctness": always(finds(injection))},
		Options{})
	f.Add(encode(rec))
	f.Add([]byte(shortRecord(userChange(f))))
	f.Fuzz(func(t *testing.T, data []byte) {
		c := userChange(t)
		if finished, _ := Finish(data, c, Options{}); finished != nil {
			expectSound(t, finished, c)
		}
		rec, err := DecodeRecord(data)
		if err != nil {
			return
		}
		if _, err := DecodeRecord(rec.Encode()); err != nil {
			t.Fatalf("a record that was read does not read again: %v", err)
		}
		if audited, _, err := Audit(rec, c, Options{}); err == nil && audited.Status == StatusComplete {
			read := slices.ContainsFunc(audited.Lenses, func(e LensEntry) bool { return e.Status == LensOK })
			expect(t, "a lens read what is called complete", read, true)
		}
		r := start(t, c, Options{Previous: rec, Decisions: rec.Findings})
		cast{}.play(r)
		if _, err := DecodeRecord(new(r.Record()).Encode()); err != nil {
			t.Fatalf("the next round's record does not read: %v", err)
		}
	})
}

// FuzzEditorAndVerifier holds that no answer of theirs makes a serious report vanish from the record. $1, $2 and so on
// stand for the ids that the prompt lists.
func FuzzEditorAndVerifier(f *testing.F) {
	f.Add(`{"problems":[{"reports":["$1","$2"],"show":true,"severity":"LOW","title":"One","reason":"real"},`+
		`{"reports":["$3"],"show":false,"reason":"taste"}]}`,
		`{"results":[{"id":"$1","outcome":"refuted","quote":"var id = onlyDigits(param)","reason":"digits"}]}`)
	f.Add("```json\n{problems: [{reports: ['$2', '$2', '$9'], show: 'no'},]}\n```",
		`{"results":[{"id":"$1","outcome":"downgraded","severity":"NIT","quote":"mu.Lock()","file":"db/user.go"}]}`)
	f.Add(`{"problems":[{"reports":["$1","$2","$3"],"show":false}]}`, `[{"id":"$1","outcome":"fixed"}]`)
	listed := regexp.MustCompile(`=== (?:report|finding) (\S+)`)
	withIDs := func(answer string) func(Task) string {
		return func(task Task) string {
			var pairs []string
			for i, m := range listed.FindAllStringSubmatch(task.Prompt.String(), -1) {
				pairs = append(pairs, fmt.Sprint("$", i+1), m[1])
			}
			return strings.NewReplacer(pairs...).Replace(answer)
		}
	}
	f.Fuzz(func(t *testing.T, edited, verified string) {
		c := userChange(t)
		r := start(t, c, Options{Depth: DepthStandard, Attempts: 1})
		cast{
			"correctness": always(finds(injection, dropped, naming)),
			Editor:        withIDs(edited), Verifier: withIDs(verified),
		}.play(r)
		rec := r.Record()
		expect(t, "done", r.Done(), true)
		expectSound(t, &rec, c)
		expect(t, "the serious report is in the record", bytes.Contains(rec.Encode(), []byte("SELECT name")), true)
	})
}
