package engine

import (
	"context"
	"strings"
	"testing"

	"github.com/lensreview/lensreview/internal/config"
	"github.com/lensreview/lensreview/internal/model/modeltest"
	"github.com/lensreview/lensreview/internal/store"
	"github.com/lensreview/lensreview/internal/workspace"
	"github.com/lensreview/lensreview/review"
)

func TestSavingAPreviewedLensRunsItAloneAgain(t *testing.T) {
	const skill, header = ".lensreview/lenses/money/SKILL.md", "---\ndescription: Money.\n---\n"
	repo := shop(t)
	repo.Write(".lensreview/lenses.yml", "lenses: {money: .lensreview/lenses/money}\n")
	repo.Write(skill, header+"Mind the loops.\n")
	server := modeltest.New(t, func(r modeltest.Request) modeltest.Response {
		switch {
		case r.Lens != "money":
			return sound(r)
		case strings.Contains(r.Prompt, "Mind the loops."):
			return modeltest.Answer(offByOne)
		}
		return modeltest.Answer(`{"status":"ok","findings":[{"file":"tax.go","line":3,"quote":"const tax = 20",
			"severity":"LOW","title":"The rate is fixed"}]}`)
	})
	opts := options(t, repo, server.URL)
	onMain := opts.Workspace
	opts.Reload = func(context.Context) (*workspace.Workspace, error) {
		w := onMain.ForPreview()
		team, err := config.LoadWorkingTeam(w.Repo)
		w.Team = team
		return w, err
	}
	var err error
	opts.Workspace, err = opts.Reload(t.Context())
	must(t, err)
	opts.Attended = true
	s := begin(t, opts)
	first, asked := until(t, s, done), len(server.Requests())

	_, err = s.Decide(Decision{IDs: []string{first.Record.Findings[0].ID}, State: review.Accepted})
	expectError(t, "a decision", err, store.ErrPreview)
	_, err = s.Export()
	expectError(t, "an export", err, store.ErrPreview)

	repo.Write(skill, header+"Mind the rates, and nothing else.\n")
	p := until(t, s, func(s State) bool { return done(s) && s.Preview.Compared }).Preview
	expect(t, "asked again", askedOf(server, asked), "money")
	expect(t, "findings that came and went", len(p.Came)+len(p.Went), 2)
	expect(t, "came", p.Came[0].Title, "The rate is fixed")
	expect(t, "went", p.Went[0].Title, "The loop runs past the end")

	stored, err := onMain.Store.Latest()
	must(t, err)
	expect(t, "the stored record", stored, nil)
}
