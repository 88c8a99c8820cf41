package review

import (
	"strings"
	"testing"

	"github.com/lensreview/lensreview/lenses"
)

func TestRequestsShareAStartOnlyWhereItIsCached(t *testing.T) {
	caches := func(model string) bool { return model == "m" }
	noReports := func(_ string, p lenses.Prompt) bool { return !strings.Contains(p.Own, "=== report") }
	for _, tt := range []struct {
		name string
		opts Options
		want string
	}{
		{"no cache", Options{}, "general correctness security tests"},
		{"a cache", Options{CachesStart: caches}, "general correctness security concurrency tests editor verifier"},
		{"a verifier on another model", Options{CachesStart: caches, Pins: map[string]Pin{Verifier: {Model: "other"}}},
			"general correctness security concurrency tests editor"},
		{"no room for the start and the reports", Options{CachesStart: caches, Fits: noReports},
			"general correctness security concurrency tests verifier"},
	} {
		tt.opts.Depth = DepthStandard
		change := adding(t, files{
			"db/user.go": userGo, "db/README.md": "Errors are returned.\n",
			"db/name.go": "package db\n\nvar name = 1\n",
		}, nil)
		r := start(t, change, tt.opts)
		tasks := cast{
			lenses.General: always(finds(wrongDoc, injection)), Editor: edits(shows(wrongDoc), shows(injection)),
		}.play(r)
		var sharing []Task
		for _, task := range tasks {
			first := tasks[0].Prompt
			if task.Prompt.Shared == first.Shared && string(task.Prompt.Schema) == string(first.Schema) {
				sharing = append(sharing, task)
			}
			if task.Lens == Editor {
				expect(t, tt.name+": listings of the page", strings.Count(task.Prompt.String(), "+ Errors are"), 1)
			}
		}
		expect(t, tt.name, names(sharing), tt.want)
		expect(t, tt.name+": findings", outline(r.Record()), "HIGH×1 LOW×1")
		expect(t, tt.name+": outcome", r.Record().Findings[0].outcome(), Confirmed)
	}
}

func TestAnAnswerInTheCommonSchemaIsReadByEachRole(t *testing.T) {
	const unused = `"reason":null,"redelegate":null,"overview":null,`
	filled := func(others string, answer func(Task) string) func(Task) string {
		return func(task Task) string { return "{" + unused + others + "," + answer(task)[1:] }
	}
	r := start(t, userChange(t), Options{Depth: DepthStandard, CachesStart: func(string) bool { return true }})
	cast{
		lenses.General: filled(`"problems":[],"results":[]`, always(finds(naming, injection))),
		Editor:         filled(`"status":"ok","findings":[],"results":[]`, edits(folds(naming), shows(injection))),
		Verifier:       filled(`"status":"ok","findings":[],"problems":[]`, rules("downgraded", "MEDIUM", queryLine)),
	}.play(r)
	expect(t, "findings", outline(r.Record()), "MEDIUM×1 folded")
}
