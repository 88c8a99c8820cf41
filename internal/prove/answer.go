package prove

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lensreview/lensreview/internal/base/answer"
	"github.com/lensreview/lensreview/internal/base/lazy"
	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/base/phrase"
	"github.com/lensreview/lensreview/internal/base/reply"
	"github.com/lensreview/lensreview/internal/code/edit"
	"github.com/lensreview/lensreview/internal/prove/runner"
	"github.com/lensreview/lensreview/internal/secret"
	"github.com/lensreview/lensreview/review"
)

const longestTest, longestReason = 16 << 10, 1000

// readTest reads the prover's answer. The test is zero if it has given a reason in place of one.
func readTest(said string) (t review.ProofTest, reason string, err error) {
	found, err := reply.Find(said, func(v reply.Value) bool {
		return len(testsIn(v)) > 0 || slices.ContainsFunc(v.Items, func(member reply.Value) bool {
			return member.Name() == "test" || member.Name() == "reason"
		})
	}, "test")
	if err != nil {
		return t, "", err
	}
	tests := testsIn(reply.Value{Kind: reply.List, Items: found})
	last := found[len(found)-1]
	isWithdrawn := len(testsIn(last)) == 0 &&
		slices.ContainsFunc(last.Items, func(member reply.Value) bool { return member.Name() == "test" })
	if len(tests) == 0 || isWithdrawn {
		return t, phrase.Clip(last.Get("reason").String(), longestReason), nil
	}
	test := tests[len(tests)-1]
	content, isExact := test.Get("content").Exact()
	if !isExact {
		return t, "", errors.New("its content is not a well-formed JSON string")
	}
	return review.ProofTest{
		Path: strings.TrimPrefix(test.Get("path", "file").String(), "./"), Name: test.Get("name").String(),
		Content: content,
	}, "", nil
}

// testsIn returns the objects that stand for a test in a value, at any depth.
func testsIn(v reply.Value) (tests []reply.Value) {
	v = v.Unquoted()
	hasParts := !v.Get("content").IsBlank() && !v.Get("path", "file").IsBlank()
	if v.Kind == reply.Object && (hasParts || v.Name() == "test" && !v.IsBlank()) {
		return []reply.Value{v}
	}
	for _, item := range v.Items {
		tests = append(tests, testsIn(item)...)
	}
	return tests
}

// readJudgement reads the verifier's answer, in which every result must confirm the test.
func readJudgement(said string) (isWanted bool, reason string, err error) {
	results, err := answer.Results(said)
	if len(results) == 0 {
		return false, "", cmp.Or(err, errors.New("it gave no result"))
	}
	against, isDisputed := lists.Find(results, func(r answer.Result) bool {
		return r.Outcome != string(review.Confirmed)
	})
	reason = cmp.Or(against, results[0]).Reason
	return !isDisputed, cmp.Or(phrase.Clip(reason, longestReason), "it gave no reason"), nil
}

// plainPath matches a path that no runner or disk reads as a flag, a pattern, a hidden folder or another name.
var plainPath = lazy.Regexp(`\A([\w@][\w@+-]*(\.[\w@+-]+)*/)*\w[\w+-]*(\.[\w+-]+)+\z`)

// check returns the project that a test is in, or says why the test may not be run.
func (q *inquiry) check(t review.ProofTest) (p runner.Project, err error) {
	encoded, _ := json.Marshal(t) // it holds only strings
	switch {
	case len(t.Path) > 300 || !plainPath().MatchString(t.Path) || !edit.IsPlain(q.workspace.Root(), t.Path):
		return p, fmt.Errorf("%q is not a plain path inside the repository", phrase.Clip(t.Path, 300))
	case q.isTaken(t.Path):
		return p, fmt.Errorf("%q is not a new file", t.Path)
	case slices.Contains(strings.Split(t.Path, "/"), "node_modules") || q.workspace.Repo.Ignores(t.Path):
		return p, fmt.Errorf("%q is ignored by git, or is among installed packages", t.Path)
	case len(t.Content) > longestTest:
		return p, errors.New("the test is over the limit of 16 KB")
	case secret.IsMasked(t.Content) || !slices.Equal(q.snapshot.Masker.RecordJSON(encoded), encoded):
		// What is shown and kept is masked, and must be the very test that ran.
		return p, errors.New("the test holds a mask, the home folder, or something that looks like a secret")
	}
	if p, err = runner.For(q.snapshot, t.Path); err != nil {
		return p, err
	}
	if p.Command() != q.project.Command() {
		p = q.project // the runner is not the model's to choose
	}
	return p, p.Check(t.Path, t.Name, t.Content)
}

// isTaken reports whether a file exists, in the change or in the working tree, or would be inside another file or a
// link. Some disks ignore letter case.
func (q *inquiry) isTaken(name string) bool {
	if _, err := os.Lstat(filepath.Join(q.workspace.Root(), name)); err == nil {
		return true
	}
	name = strings.ToLower(name)
	return slices.ContainsFunc(q.snapshot.Paths(), func(known string) bool {
		known = strings.ToLower(known)
		return known == name || strings.HasPrefix(path.Dir(name)+"/", known+"/")
	})
}
