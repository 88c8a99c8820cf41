package fix

import (
	"context"
	"os"
	"strings"
	"testing"

	"github.com/lensreview/lensreview/internal/code/edit"
	"github.com/lensreview/lensreview/internal/git/gittest"
	"github.com/lensreview/lensreview/internal/model"
	"github.com/lensreview/lensreview/internal/workspace"
	"github.com/lensreview/lensreview/review"
)

// parrot is a model that always says the same.
type parrot string

func (p parrot) Ask(context.Context, model.Request) (model.Reply, error) {
	return model.Reply{Content: string(p)}, nil
}

// FuzzFixerAnswer holds that whatever a model writes, the plan starts from the files as they are, and stays inside
// the working tree.
func FuzzFixerAnswer(f *testing.F) {
	const sound = `{"edits":[{"path":"a.txt","old":"b = 1","new":"b = 2\nc = 3"},{"path":"d/new.txt","new":"x"}]}`
	f.Add(sound)
	f.Add("```json\n{\"replacement\": \"b = 2\", \"reason\": \"so\"}\n```")
	f.Add(`{"edits":"[{\"file\":\"../a.txt\",\"search\":\"a\",\"replace\":null}]"}`)
	f.Add(`{"edits":[{"path":"a.ipynb","old":"x = 1","new":"x = \"2\""},{"path":".git/x","new":"y"}]}`)
	r := gittest.New(f)
	r.Commit("Start")
	r.Write("a.txt", "\ufeffif a:\r\n\tb = 1\r\ncaf\xe9")
	r.Write("a.ipynb", `{"nbformat":4,"cells":[{"cell_type":"code","source":["x = 1\n"]}]}`)
	w, err := workspace.Open(r.Dir, workspace.Target{})
	if err != nil {
		f.Fatal(err)
	}
	now, err := w.Capture(f.Context(), workspace.Target{})
	if err != nil {
		f.Fatal(err)
	}
	record := &review.Record{BaseSHA: now.BaseSHA, Files: now.Files}
	propose := func(said string) (Proposal, error) {
		if err := os.RemoveAll(w.Store.Dir()); err != nil { // or the last answer would be used again
			return Proposal{}, err
		}
		pr := &proposer{Fixer: &Fixer{Workspace: w, Asker: parrot(said)}, record: record, now: now}
		return pr.propose(context.Background(), []review.Finding{stored(2, 2, "")}, 1)
	}
	if p, err := propose(sound); len(p.Plan) != 2 {
		f.Fatalf("a sound answer gives %+v, %v", p, err)
	}
	f.Fuzz(func(t *testing.T, said string) {
		p, err := propose(said)
		must(t, err)
		if len(p.Fixes)+len(p.Left) != 1 || len(p.Left) > 0 && len(p.Plan) > 0 {
			t.Fatalf("the proposal is %+v", p)
		}
		for _, change := range p.Plan {
			onDisk, _ := os.ReadFile(r.Path(change.NewPath))
			if change.Before != string(onDisk) || !edit.IsPlain(r.Dir, change.NewPath) ||
				strings.HasPrefix(change.NewPath, ".git/") {
				t.Errorf("the plan has %+v", change)
			}
		}
	})
}
