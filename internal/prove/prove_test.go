package prove

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/lensreview/lensreview/internal/checks/consent"
	"github.com/lensreview/lensreview/internal/code/edit"
	"github.com/lensreview/lensreview/internal/git/gittest"
	"github.com/lensreview/lensreview/internal/workspace/testbed"
	"github.com/lensreview/lensreview/review"
)

const awsKey = "AKIA" + "Q7W2E5R4T6Y3U2I7"

var halfTest = review.ProofTest{
	Path: "shop/half_test.go", Name: "TestHalf", Content: "package shop\n\nfunc TestHalf(t *testing.T) {}\n",
}

// playedBed answers as go test would. Each string has a letter for each run on that version, and its last letter
// repeats: p passes, f fails, s is skipped, b does not build, n runs nothing, and x is said to pass with exit code 1.
type playedBed struct {
	change, base, patched string
	runs                  int
}

func (b *playedBed) Close() error { return nil }

func (b *playedBed) Run(_ context.Context, job testbed.Job) (r testbed.Result, _ error) {
	b.runs++
	letters := &b.change
	if job.AtBase {
		letters = &b.base
	} else if len(job.Files) > 1 {
		letters = &b.patched
	}
	letter := (*letters)[0]
	if len(*letters) > 1 {
		*letters = (*letters)[1:]
	}
	if action := map[byte]string{'p': "pass", 'f': "fail", 's': "skip", 'x': "pass"}[letter]; action != "" {
		r.Stdout = fmt.Appendf(nil,
			"{\"Action\":\"run\",\"Test\":\"TestHalf\"}\n{\"Action\":%q,\"Test\":\"TestHalf\"}\n", action)
	}
	if r.Stderr = []byte("it said " + awsKey); strings.IndexByte("fbx", letter) >= 0 {
		r.Exit = 1
	}
	return r, nil
}

func (b *playedBed) options() Options {
	return Options{RunChecks: true, Open: func() (Bed, error) { return b, nil }}
}

func goShop(t *testing.T) *gittest.Repo {
	repo := gittest.New(t)
	repo.Write("go.mod", "module example.com/shop\n")
	repo.Write(".gitignore", "build/\n")
	repo.Write("shop/shop.go", "package shop\n\nfunc Half(n int) int { return n / 2 }\n")
	repo.Write("shop/shop_test.go", "package shop\n\n// the neighbour\n")
	repo.Symlink("linked", "shop")
	repo.Commit("Start")
	repo.Write("shop/shop.go", "package shop\n\nfunc Half(n int) int { return n / 3 }\n")
	return repo
}

func TestOnlyATestThatTellsTheVersionsApartIsProved(t *testing.T) {
	repo := goShop(t)
	for _, tt := range []struct {
		name    string
		bed     playedBed
		verdict string
		want    review.ProofOutcome
		reason  string
	}{
		{"it passes on the base", playedBed{change: "f", base: "p"}, agrees, review.Proved, "passes on the base"},
		{"new code", playedBed{change: "f", base: "b", patched: "p"}, agrees, review.Proved, "the fixer's patch"},
		{"it always fails", playedBed{change: "f", base: "f", patched: "f"}, agrees, review.Reproduced, "also fails"},
		{"a new symbol", playedBed{change: "f", base: "b", patched: "f"}, agrees, review.Reproduced, "does not build"},
		{"skipped on the base", playedBed{change: "f", base: "s", patched: "n"}, agrees, review.Reproduced, "skipped"},
		{"a forged pass", playedBed{change: "f", base: "x", patched: "x"}, agrees, review.Reproduced, "exit code is 1"},
		{"it passes", playedBed{change: "p"}, agrees, review.NotReproduced, "it passes"},
		{"it does not build", playedBed{change: "b"}, agrees, review.CouldNotRun, "does not build"},
		{"no such test", playedBed{change: "n"}, agrees, review.CouldNotRun, `no test named "TestHalf" ran`},
		{"it fails once", playedBed{change: "fp"}, agrees, review.CouldNotRun, "flaky"},
		{"it fails only twice", playedBed{change: "ffp", base: "p"}, agrees, review.CouldNotRun, "flaky"},
		{"it passes only once", playedBed{change: "f", base: "pf"}, agrees, review.CouldNotRun, "flaky"},
		{
			"it pins the old behaviour", playedBed{change: "f", base: "p"},
			`{"results": [{"id": "f-1", "outcome": "refuted", "reason": "It is meant."}]}`,
			review.Reproduced, "does not accept it: It is meant.",
		},
		{
			"the verifier says both", playedBed{change: "f", base: "p"},
			`{"results": [{"id": "f-1", "outcome": "confirmed"}, {"id": "f-1", "outcome": "unsure", "reason": "Hm."}]}`,
			review.Reproduced, "does not accept it: Hm.",
		},
		{
			"the verifier only lowers it", playedBed{change: "f", base: "p"},
			`{"results": [{"id": "f-1", "outcome": "downgraded", "reason": "It is meant."}]}`,
			review.Reproduced, "does not accept it: It is meant.",
		},
		{"the verifier rambles", playedBed{change: "f", base: "p"}, "Yes, true.", review.Reproduced, "is missing"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			s := writes(halfTest)
			s.verdict = tt.verdict
			p := proverOf(labOf(t, repo, tt.bed.options()), s)
			p.Fix = func(context.Context, review.Finding) (edit.Plan, error) {
				return edit.Plan{{NewPath: "a.go"}}, nil
			}
			proof := p.Prove(t.Context(), findingIn("shop/shop.go"))
			if expect(t, proof, tt.want, tt.reason); proof.Test != halfTest {
				t.Errorf("the test is %+v", proof.Test)
			}
		})
	}
}

func TestTheProverHasThreeTriesWithTheMaskedOutput(t *testing.T) {
	bed, s := &playedBed{change: "b"}, writes(halfTest, halfTest, halfTest, halfTest)
	p := proverOf(labOf(t, goShop(t), bed.options()), s).Prove(t.Context(), findingIn("shop/shop.go"))
	if len(s.requests) != 3 {
		t.Fatalf("%d requests, want 3", len(s.requests))
	}
	first, told := s.requests[0], s.requests[2].History[3].Text
	for _, want := range []string{
		"A half is a third", "n / 3", "// the neighbour", `{"test": {"path"`, "runner is go",
	} {
		if !strings.Contains(first.Tail, want) {
			t.Errorf("the prompt lacks %q", want)
		}
	}
	if first.Role != "prover" || len(first.Tools) == 0 {
		t.Errorf("the role is %q, with %d look-ups", first.Role, len(first.Tools))
	}
	if !strings.Contains(told, "it said") || strings.Contains(told+p.Output, awsKey) {
		t.Errorf("the output is missing, or is not masked: %s", told)
	}
}

func TestASecretOfAnUnchangedFileIsMaskedInTheOutput(t *testing.T) {
	const password = "Zq8vLm3X" + "w9Rt2Kp7"
	repo := goShop(t)
	repo.Write("shop/settings.go", "package shop\n\nconst dbPassword = \""+password+"\"\n")
	repo.Commit("Add settings")
	repo.Write("shop/shop.go", "package shop\n")
	if got := labOf(t, repo, Options{}).shown("got " + password); strings.Contains(got, password) {
		t.Errorf("the output is %q", got)
	}
}

func TestATestIsReadInWhateverShapeItComes(t *testing.T) {
	const parts = `"path": "a_test.go", "name": "TestA", "content": "package a"`
	for said, want := range map[string]string{
		`{` + parts + `, "reason": "It shows it."}`:             "TestA",
		`{"tests": [{` + parts + `}]}`:                          "TestA",
		`{"test": [{` + parts + `}]}`:                           "TestA",
		`{"test": {` + parts + `}} {"reason": "It shows it."}`:  "TestA",
		`{"test": {` + parts + `}} No, wait: {"test": null}`:    "",
		`{"test": {"path": "", "content": ""}, "reason": "No"}`: "",
	} {
		if got, _, err := readTest(said); err != nil || got.Name != want {
			t.Errorf("%s gives %q and %v, want %q", said, got.Name, err, want)
		}
	}
}

func TestATrialSaysWhenThePatchEditsTheTests(t *testing.T) {
	bed, f := &playedBed{change: "f", base: "p", patched: "p"}, findingIn("shop/shop.go")
	lab := labOf(t, goShop(t), bed.options())
	f.Proof = new(proverOf(lab, writes(halfTest)).Prove(t.Context(), f))
	bed.change = "p"
	got, err := lab.Try(t.Context(), &f, edit.Plan{{Path: "shop/shop_test.go", NewPath: "shop/shop_test.go"}})
	if want := "but the patch itself edits shop/shop_test.go"; err != nil || !strings.HasSuffix(got, want) {
		t.Errorf("the trial gives %q and %v, want %q", got, err, want)
	}
}

func TestOnlyANewTestFileWithAPlainNameIsRun(t *testing.T) {
	bed := &playedBed{change: "f"}
	lab := labOf(t, goShop(t), bed.options())
	for _, tt := range []struct{ path, name, more, why string }{
		{"../half_test.go", "TestHalf", "", "not a plain path"},
		{"/tmp/half_test.go", "TestHalf", "", "not a plain path"},
		{".git/half_test.go", "TestHalf", "", "not a plain path"},
		{"-exec/half_test.go", "TestHalf", "", "not a plain path"},
		{"linked/half_test.go", "TestHalf", "", "not a plain path"},
		{"shop/shop_test.go", "TestHalf", "", "not a new file"},
		{"shop/SHOP_test.go", "TestHalf", "", "not a new file"},
		{"build/half_test.go", "TestHalf", "", "ignored"},
		{"shop/half.go", "TestHalf", "", "not the path of a test file"},
		{"shop/test_half.py", "test_half", "", "not the path of a test file for go"},
		{halfTest.Path, "TestHalf|.", "", "not a plain test name"},
		{halfTest.Path, "TestOld", "", "declares no test"},
		{halfTest.Path, "TestHalf", "// " + awsKey, "looks like a secret"},
	} {
		test := review.ProofTest{Path: tt.path, Name: tt.name, Content: halfTest.Content + tt.more}
		p := proverOf(lab, writes(test, test, test)).Prove(t.Context(), findingIn("shop/shop.go"))
		if expect(t, p, review.CouldNotRun, tt.why); bed.runs > 0 {
			t.Fatalf("%+v was run", tt)
		}
	}
}

func TestNoModelIsAskedUnlessATestCouldRun(t *testing.T) {
	repo, bed := goShop(t), &playedBed{change: "p"}
	unagreed := bed.options()
	unagreed.RunChecks = false
	for _, tt := range []struct {
		file   string
		opts   Options
		reason string
	}{
		{"shop/shop.rb", bed.options(), "no test runner"},
		{"shop/shop.go", unagreed, "--run-checks"},
		{"shop/shop.go", Options{Open: func() (Bed, error) { return nil, errors.New("no sandbox") }}, "no sandbox"},
	} {
		s := writes(halfTest)
		p := proverOf(labOf(t, repo, tt.opts), s).Prove(t.Context(), findingIn(tt.file))
		if expect(t, p, review.CouldNotRun, tt.reason); len(s.requests)+bed.runs > 0 {
			t.Errorf("%s: a model was asked, or a test was run", tt.reason)
		}
	}
	var asked []string
	unagreed.Ask = func(q *consent.Question) bool {
		asked = append(asked, q.Commands...)
		return q.Answer(true) == nil
	}
	for range 2 {
		p := proverOf(labOf(t, repo, unagreed), writes(halfTest)).Prove(t.Context(), findingIn("shop/shop.go"))
		expect(t, p, review.NotReproduced, "it passes")
	}
	if !slices.Equal(asked, []string{"go test (tests that a model writes, in a sandbox)"}) {
		t.Errorf("the user was asked about %q", asked)
	}
}

func TestOnlyATestThatWasProvedInThisCloneIsRunAgain(t *testing.T) {
	repo, bed := goShop(t), &playedBed{change: "f", base: "p"}
	lab := labOf(t, repo, bed.options())
	proved := proverOf(lab, writes(halfTest)).Prove(t.Context(), findingIn("shop/shop.go"))
	rerun := func() review.Proof {
		r := lab.Rerun(t.Context(), proved).Rerun
		return review.Proof{Outcome: r.Outcome, Reason: r.Reason}
	}
	for letters, want := range map[string]review.ProofOutcome{
		"p": review.NotReproduced, "f": review.Reproduced, "pf": review.CouldNotRun, "s": review.CouldNotRun,
	} {
		bed.change = letters
		expect(t, rerun(), want, "")
	}
	bed.runs = 0
	proved.Test.Content += "// from a receipt\n"
	if expect(t, rerun(), review.CouldNotRun, "not made in this clone"); bed.runs > 0 {
		t.Error("it was run")
	}
}
