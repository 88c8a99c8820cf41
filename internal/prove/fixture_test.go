package prove

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"github.com/lensreview/lensreview/internal/git/gittest"
	"github.com/lensreview/lensreview/internal/model"
	"github.com/lensreview/lensreview/internal/workspace"
	"github.com/lensreview/lensreview/review"
)

const agrees = `{"results": [{"id": "f-1", "reason": "Its callers need that.", "outcome": "confirmed"}]}`

// script is a model that gives the prover's answers in turn, and then no test.
type script struct {
	answers  []string
	verdict  string
	requests []model.Request
}

func (s *script) Ask(_ context.Context, req model.Request) (model.Reply, error) {
	s.requests = append(s.requests, req)
	switch {
	case req.Role == review.Verifier:
		return model.Reply{Content: s.verdict}, nil
	case len(s.answers) == 0:
		return model.Reply{Content: `{"test": null, "reason": "That is all."}`}, nil
	}
	said := s.answers[0]
	s.answers = s.answers[1:]
	return model.Reply{Content: said}, nil
}

func writes(tests ...review.ProofTest) *script {
	s := &script{verdict: agrees}
	for _, test := range tests {
		data, _ := json.Marshal(test)
		s.answers = append(s.answers, `{"test": `+string(data)+`}`)
	}
	return s
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// labOf returns a lab for a repository's working tree.
func labOf(t *testing.T, repo *gittest.Repo, opts Options) *Lab {
	t.Helper()
	w, err := workspace.Open(repo.Dir, workspace.Target{})
	must(t, err)
	snapshot, err := w.Capture(t.Context(), workspace.Target{})
	must(t, err)
	lab := New(w, snapshot, opts)
	t.Cleanup(func() { must(t, lab.Close()) })
	return lab
}

func proverOf(lab *Lab, s *script) *Prover { return &Prover{Lab: lab, Asker: s, Observe: func(Try) {}} }

func findingIn(file string) review.Finding {
	return review.Finding{ID: "f-1", File: file, Line: 1, Severity: review.High, Title: "A half is a third"}
}

func expect(t *testing.T, p review.Proof, outcome review.ProofOutcome, reason string) {
	t.Helper()
	if p.Outcome != outcome || !strings.Contains(p.Reason, reason) {
		t.Errorf("the proof is %s: %s\nwant %s: %s\n%s\n%s", p.Outcome, p.Reason, outcome, reason,
			p.Test.Content, p.Output)
	}
}
