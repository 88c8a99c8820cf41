package engine

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/lensreview/lensreview/diffparse"
	"github.com/lensreview/lensreview/internal/base/classify"
	"github.com/lensreview/lensreview/internal/git/gittest"
	"github.com/lensreview/lensreview/internal/model/modeltest"
	"github.com/lensreview/lensreview/review"
)

// BenchmarkRounds reviews a commit, then the same after a rebase, and then after each of ten edits of one line.
// It reports the input of those later rounds against the first's. The model reports findings in the first round,
// and goes on confirming them.
func BenchmarkRounds(b *testing.B) {
	for b.Loop() {
		repo := thousandLines(b)
		repo.Git("switch", "-qc", "work")
		repo.Git("branch", "-f", "main", "HEAD^")
		diff, err := diffparse.Parse(repo.Git("diff", "main") + "\n")
		must(b, err)
		var isLater atomic.Bool
		busy := busyModel(diff, false)
		url := modeltest.New(b, func(r modeltest.Request) modeltest.Response {
			if isLater.Load() && r.Role == string(review.RoleLens) {
				return modeltest.Answer(modeltest.Clean)
			}
			return busy(r)
		}).URL
		input := func() float64 {
			opts := options(b, repo, url)
			opts.Depth = review.DepthStandard
			return float64(reviewed(b, opts).Record.Usage.InputTokens)
		}
		first := input()
		isLater.Store(true)
		b.ReportMetric(first, "tokens-first")

		repo.Git("switch", "-q", "main")
		repo.Write("elsewhere.txt", "Someone else's work.\n")
		repo.Commit("Elsewhere")
		repo.Git("rebase", "-q", "main", "work")
		b.ReportMetric(100*input()/first, "%-after-rebase")

		var shares []float64
		places := addedCode(diff)
		store, kept := repo.Path(".git/lensreview"), b.TempDir()
		must(b, os.CopyFS(kept, os.DirFS(store)))
		for n := range 10 {
			repo.Git("checkout", "-q", ".")
			must(b, os.RemoveAll(store))
			must(b, os.CopyFS(store, os.DirFS(kept)))
			places[n*len(places)/10].edit(b, repo)
			shares = append(shares, 100*input()/first)
		}
		slices.Sort(shares)
		b.ReportMetric((shares[4]+shares[5])/2, "%-median-edit")
		b.ReportMetric(shares[9], "%-worst-edit")
	}
}

type codeLine struct {
	path   string
	number int
}

var longName = regexp.MustCompile(`[a-zA-Z]{5,}`)

// addedCode returns the indented lines with a name in them that a diff adds to code other than tests.
func addedCode(diff *diffparse.Diff) (all []codeLine) {
	for _, f := range diff.Files {
		for _, l := range f.Added() {
			if classify.IsSource(f.Path()) && !classify.IsTest(f.Path()) && longName.MatchString(l.Text) &&
				strings.IndexAny(l.Text, " \t") == 0 {
				all = append(all, codeLine{f.Path(), l.New})
			}
		}
	}
	return all
}

// edit alters the line's last long name.
func (c codeLine) edit(t testing.TB, repo *gittest.Repo) {
	text, err := os.ReadFile(repo.Path(c.path))
	must(t, err)
	lines := strings.Split(string(text), "\n")
	line := lines[c.number-1]
	names := longName.FindAllStringIndex(line, -1)
	end := names[len(names)-1][1]
	lines[c.number-1] = line[:end] + "2" + line[end:]
	repo.Write(c.path, strings.Join(lines, "\n"))
}
