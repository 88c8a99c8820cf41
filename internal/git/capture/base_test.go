package capture

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/lensreview/lensreview/internal/base/hint"
	"github.com/lensreview/lensreview/internal/git/gittest"
)

// commitFile commits a new file whose text and message are its name.
func commitFile(r *gittest.Repo, name string) string {
	r.Write(name, name+"\n")
	return r.Commit(name)
}

// aheadOn detaches HEAD at a new commit, which only a remote's main has.
func aheadOn(r *gittest.Repo, remote string) {
	if remote != "origin" {
		r.Git("remote", "add", remote, "../"+remote)
	}
	r.Git("switch", "-q", "--detach")
	r.Git("update-ref", "refs/remotes/"+remote+"/main", commitFile(r, "theirs"))
}

func TestADoubtfulBaseIsNamed(t *testing.T) {
	for _, tt := range []struct{ name, remote, base, want string }{
		{"a stale local branch", "origin", "main", "main is behind origin/main, so the change holds 1 commit that"},
		{"a stale fork", "upstream", "origin/main", "origin/main is behind upstream/main"},
		{"a remote that nothing tracks", "hub", "", "origin/main is behind hub/main"},
		{"a base that is right", "upstream", "", ""},
	} {
		origin := gittest.New(t)
		commitFile(origin, "first")
		r := origin.Clone()
		aheadOn(r, tt.remote)
		commitFile(r, "mine")
		got := strings.Join(take(t, r, Request{Base: tt.base}).Notices, "")
		if !strings.HasPrefix(got, tt.want) || tt.want == "" && got != "" {
			t.Errorf("%s: notices = %q, want %q", tt.name, got, tt.want)
		}
	}
}

func TestAMainLineOfAnotherNameIsNamed(t *testing.T) {
	for _, tt := range []struct{ ref, branch, want string }{
		{"upstream/trunk", "feature", "origin/main is behind upstream/trunk"},
		{"origin/develop", "feature", "origin/main is behind origin/develop"},
		{"origin/develop", "develop", ""},
	} {
		origin := gittest.New(t)
		commitFile(origin, "first")
		r := origin.Clone()
		r.Git("remote", "add", "upstream", "../upstream")
		r.Git("switch", "-qc", tt.branch)
		r.Git("update-ref", "refs/remotes/"+tt.ref, commitFile(r, "theirs"))
		commitFile(r, "mine")
		if got, _, _ := strings.Cut(strings.Join(take(t, r, Request{}).Notices, ""), ","); got != tt.want {
			t.Errorf("%s on %s: notices = %q, want %q", tt.ref, tt.branch, got, tt.want)
		}
	}
}

func TestWorkThatIsPushedToAForksDefaultBranchIsNamed(t *testing.T) {
	upstream := gittest.New(t)
	commitFile(upstream, "first")
	fork := upstream.Clone()
	commitFile(fork, "mine")
	r := fork.Clone()
	r.Git("remote", "add", "-f", "upstream", upstream.Dir)
	wantList(t, "notices", take(t, r, Request{}).Notices,
		"the change leaves out 1 commit that origin/main has and upstream/main lacks; "+
			"--base upstream/main covers that too")
}

func TestChoiceOfBase(t *testing.T) {
	branch := func(r *gittest.Repo, name string) {
		r.Git("switch", "-qc", name)
		commitFile(r, name+".txt")
	}
	for _, tt := range []struct {
		name  string
		build func(t *testing.T, r *gittest.Repo) // r is a clone, on main
		base  string
		files []string // besides the uncommitted one
	}{
		{"on the default branch, the remote's copy", func(_ *testing.T, r *gittest.Repo) {
			commitFile(r, "local")
		}, "origin/main", []string{"local"}},
		{"on the default branch with no remote, HEAD", func(_ *testing.T, r *gittest.Repo) {
			r.Git("remote", "remove", "origin")
			r.Git("branch", "develop")
			commitFile(r, "local")
		}, "HEAD", nil},
		{"a remote of another name", func(_ *testing.T, r *gittest.Repo) {
			r.Git("remote", "rename", "origin", "hub")
			commitFile(r, "local")
		}, "hub/main", []string{"local"}},
		{"pushing does not empty the change", func(_ *testing.T, r *gittest.Repo) {
			branch(r, "master")
			r.Git("push", "-qu", "origin", "master")
		}, "origin/main", []string{"master.txt"}},
		{"the nearest merge base", func(_ *testing.T, r *gittest.Repo) {
			branch(r, "develop")
			branch(r, "feature")
		}, "develop", []string{"feature.txt"}},
		{"the base moving on adds nothing", func(_ *testing.T, r *gittest.Repo) {
			branch(r, "feature")
			r.Git("switch", "-q", "main")
			commitFile(r, "later")
			r.Git("switch", "-q", "feature")
		}, "origin/main", []string{"feature.txt"}},
		{"a pull request's base", func(t *testing.T, r *gittest.Repo) {
			branch(r, "release")
			r.Git("push", "-q", "origin", "release")
			branch(r, "fix")
			t.Setenv("GITHUB_BASE_REF", "release")
		}, "origin/release", []string{"fix.txt"}},
		{"a fork whose copy is behind", func(_ *testing.T, r *gittest.Repo) {
			aheadOn(r, "upstream")
			branch(r, "feature")
		}, "upstream/main", []string{"feature.txt"}},
		{"the remote that the default branch tracks", func(_ *testing.T, r *gittest.Repo) {
			aheadOn(r, "hub")
			r.Git("branch", "-qu", "hub/main", "main")
			branch(r, "feature")
		}, "hub/main", []string{"feature.txt"}},
		{"the remote that the work tracks", func(_ *testing.T, r *gittest.Repo) {
			aheadOn(r, "hub")
			branch(r, "feature")
			r.Git("branch", "-qu", "hub/main")
		}, "hub/main", []string{"feature.txt"}},
		{"deploying does not empty the change", func(_ *testing.T, r *gittest.Repo) {
			branch(r, "feature")
			aheadOn(r, "deploy")
		}, "origin/main", []string{"feature.txt", "theirs"}},
		{"an orphan branch", func(_ *testing.T, r *gittest.Repo) {
			r.Git("switch", "-q", "--orphan", "pages")
			commitFile(r, "index.html")
		}, "empty tree", []string{"index.html"}},
	} {
		t.Run(tt.name, func(t *testing.T) {
			origin := gittest.New(t)
			commitFile(origin, "first")
			r := origin.Clone()
			tt.build(t, r)
			r.Write("~work", "x")
			c := take(t, r, Request{})
			if c.BaseRef != tt.base {
				t.Errorf("base = %q, want %q", c.BaseRef, tt.base)
			}
			wantList(t, "files", paths(c.Files), append(tt.files, "~work")...)
		})
	}
}

func TestBeforeAndAtTheFirstCommit(t *testing.T) {
	r := gittest.New(t)
	r.Write("a", "x\n")
	before := checkParity(t, r, "")
	head := r.Commit("first")
	for _, req := range []Request{{Base: before.BaseSHA}, {Commit: head}} {
		if c := take(t, r, req); c.Fingerprint != before.Fingerprint || c.BaseRef != "empty tree" {
			t.Errorf("%+v: files %v against %q", req, c.Files, c.BaseRef)
		}
	}
	if c := take(t, r, Request{}); len(c.Files) != 0 || c.BaseSHA != head {
		t.Errorf("with nothing changed: files %v against %q", c.Files, c.BaseSHA)
	}
}

func TestNoDefaultBranch(t *testing.T) {
	r := gittest.New(t, "-b", "odd")
	commitFile(r, "first")
	if _, err := open(t, r.Dir).DefaultBranch(); !errors.Is(err, ErrNoDefaultBranch) ||
		!strings.Contains(hint.Of(err), "git fetch") {
		t.Errorf("error = %v", err)
	}
	if c := take(t, r, Request{}); c.BaseRef != "HEAD" || len(c.Notices) != 1 {
		t.Errorf("base %q, notices %q", c.BaseRef, c.Notices)
	}
}

func TestShallowClone(t *testing.T) {
	origin := gittest.New(t)
	commitFile(origin, "first")
	origin.Git("switch", "-qc", "work")
	commitFile(origin, "second")
	origin.Git("switch", "-q", "main")
	repo := open(t, origin.Clone("--depth=1", "--no-single-branch", "-b", "work").Dir)
	for _, req := range []Request{{}, {Commit: "HEAD"}, {Base: "HEAD~1"}} {
		if _, err := repo.Capture(t.Context(), req); !errors.Is(err, ErrShallow) ||
			!strings.Contains(hint.Of(err), "--unshallow") {
			t.Errorf("%+v: error = %v", req, err)
		}
	}
}

func TestResolve(t *testing.T) {
	r := gittest.New(t)
	first := commitFile(r, "first")
	r.Git("tag", "-am", "v1", "v1")
	r.Git("switch", "-qc", "feature/x")
	commitFile(r, "second")
	r.Git("switch", "-q", "main")
	commitFile(r, "third")
	r.Git("merge", "-qm", "merge", "feature/x")
	for range 2 {
		repo := open(t, r.Dir)
		for _, rev := range []string{
			"@", "HEAD^", "HEAD^2", "HEAD^2~", "main~2", "HEAD^0", "v1", "heads/main", "feature/x", "ORIG_HEAD", first,
			first[:7], "main@{1}", ":/second",
		} {
			if got, err := repo.Resolve(rev); err != nil || got != r.Git("log", "-1", "--format=%H", rev, "--") {
				t.Errorf("Resolve(%q) = %q, %v", rev, got, err)
			}
		}
		for _, rev := range []string{
			"", "feature", "main/x", "config", "../config", "HEAD~9", "HEAD^3", "--all", "^main", "HEAD^{tree}",
			"abcdef", "a b",
		} {
			if got, err := repo.Resolve(rev); !errors.Is(err, ErrUnknownRevision) {
				t.Errorf("Resolve(%q) = %q, %v", rev, got, err)
			}
		}
		r.Git("gc", "-q")
	}
}

// TestHistoryAgreesWithGit uses a tangle of merges in which many commits share a date.
func TestHistoryAgreesWithGit(t *testing.T) {
	const commits = 60
	r, random := gittest.New(t), rand.New(rand.NewPCG(1, 2))
	var script strings.Builder
	for i := range commits {
		fmt.Fprintf(&script, "commit refs/heads/c%d\ncommitter T <t@example.com> %d +0000\ndata <<E\n%d\nE\n", i,
			1e9+i/8, i)
		for _, verb := range []string{"from", "merge"}[:min(i, 1+random.IntN(2))] {
			fmt.Fprintf(&script, "%s refs/heads/c%d\n", verb, i-1-random.IntN(min(i, 7)))
		}
	}
	r.Pipe(script.String(), "fast-import", "--quiet")
	repo := open(t, r.Dir)
	ids := strings.Fields(r.Git("rev-list", "--all"))
	for range 50 {
		a := ids[random.IntN(commits)]
		b := ids[random.IntN(commits)]
		want := strings.Fields(r.Git("merge-base", "--all", a, b))
		if got, _, err := repo.MergeBase(t.Context(), a, b); err != nil || !slices.Contains(want, got) {
			t.Errorf("merge base = %s, %v; want one of %s", got, err, want)
		}
		if got, err := repo.IsAncestor(t.Context(), a, b); err != nil || got != (want[0] == a) {
			t.Errorf("IsAncestor = %v, %v", got, err)
		}
		between, err := repo.CommitsBetween(t.Context(), a, b)
		if want := r.Git("rev-list", "--count", a+".."+b); err != nil || fmt.Sprint(len(between)) != want {
			t.Errorf("%d commits between, %v; want %s", len(between), err, want)
		}
	}
}
