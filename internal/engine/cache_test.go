package engine

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/lensreview/lensreview/diffparse"
	"github.com/lensreview/lensreview/internal/git/gittest"
	"github.com/lensreview/lensreview/internal/model"
	"github.com/lensreview/lensreview/internal/model/modeltest"
	"github.com/lensreview/lensreview/review"
)

var realChange = flag.String("change", "", "DIR@COMMIT, a commit to review in place of 1,000 lines of this package")

// thousandLines returns a repository whose last commit has about 1,000 changed lines.
func thousandLines(t testing.TB) *gittest.Repo {
	repo := gittest.New(t)
	if dir, commit, ok := strings.Cut(*realChange, "@"); ok {
		repo.Git("fetch", "-q", "--update-shallow", dir, "HEAD")
		repo.Git("reset", "-q", "--hard", commit)
		return repo
	}
	repo.Commit("Start")
	files, err := os.ReadDir(".")
	must(t, err)
	for lines := 0; lines < 1000; files = files[1:] {
		if name := files[0].Name(); strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go") {
			text, err := os.ReadFile(name)
			must(t, err)
			repo.Write(name, string(text))
			lines += strings.Count(string(text), "\n")
		}
	}
	repo.Commit("Add an engine")
	return repo
}

// busyModel has each lens report two findings spread over a diff, every fourth of them HIGH, and confirms them all.
// With looksUp, each lens first searches once.
func busyModel(diff *diffparse.Diff, looksUp bool) func(modeltest.Request) modeltest.Response {
	var places []string
	for _, f := range diff.Files {
		for _, h := range f.Hunks {
			for _, l := range h.Lines {
				if l.Kind == diffparse.Added && len(l.Text) > 40 && !strings.Contains(f.Path(), "test") {
					places = append(places, fmt.Sprintf(`"file":%q,"line":%d,"quote":%q`, f.Path(), l.New, l.Text))
				}
			}
		}
	}
	var reports atomic.Int32
	report := func() string {
		n := int(reports.Add(1))
		return fmt.Sprintf(`{%s,"severity":%q,"confidence":0.9,"title":"Fault %d","body":%q}`,
			places[n*len(places)/15%len(places)], []string{"HIGH", "MEDIUM", "MEDIUM", "LOW"}[n%4], n,
			strings.Repeat(fmt.Sprint("Cause", n, " "), 50))
	}
	return func(r modeltest.Request) modeltest.Response {
		if r.Role == string(review.RoleLens) {
			if looksUp && len(r.Later) == 0 {
				return modeltest.Call("search", `{"query":"return"}`)
			}
			return modeltest.Answer(`{"status":"ok","findings":[` + report() + "," + report() + `]}`)
		}
		var items []string
		for _, m := range regexp.MustCompile(`=== (?:report|finding) (\S+)`).FindAllStringSubmatch(r.Prompt, -1) {
			items = append(items, fmt.Sprintf(`{"id":%q,"outcome":"confirmed","reports":[%[1]q],"show":true}`, m[1]))
		}
		key := map[string]string{review.Editor: "problems", review.Verifier: "results"}[r.Role]
		return modeltest.Answer(fmt.Sprintf(`{%q:[%s]}`, key, strings.Join(items, ",")))
	}
}

func TestWhatAReviewIsBilled(t *testing.T) {
	repo := thousandLines(t)
	diff, err := diffparse.Parse(repo.Git("show", "--format=") + "\n")
	must(t, err)
	for _, p := range []struct {
		provider, model string
		rules           modeltest.CacheRules
	}{
		{"anthropic", "claude-opus-5", modeltest.Anthropic},
		{"openai", "gpt-6-astra", modeltest.OpenAI},
		{"openai", "gpt-5.1", modeltest.OlderOpenAI},
		{"gemini", "gemini-3-pro", modeltest.Gemini},
		{"deepseek", "deepseek-v4", modeltest.DeepSeek},
	} {
		for _, tt := range []struct {
			depth   review.Depth
			looksUp bool
		}{
			{review.DepthStandard, false},
			{review.DepthStandard, true},
			{review.DepthFull, false},
		} {
			repo.Remove(".git/lensreview")
			cache := &modeltest.Cache{Rules: p.rules}
			server := modeltest.New(t, cache.Bill(busyModel(diff, tt.looksUp)))
			client, err := model.New(model.Config{Provider: p.provider, BaseURL: server.URL})
			must(t, err)
			opts := options(t, repo, server.URL)
			opts.Target.Commit = "HEAD"
			opts.Depth = tt.depth
			opts.Models = func() (Models, error) {
				return Models{Asker: client, Ladder: []string{p.model}, CachesStart: client.CachesStart}, nil
			}
			s := reviewed(t, opts)
			t.Logf("%s, depth %s, look-ups %v: billed %.2f of %d tokens", p.model, tt.depth, tt.looksUp, cache.Share(),
				s.Record.Usage.InputTokens)
			if cache.Share() > 0.5 || s.Verifier == nil || s.Record.Usage.CachedTokens == 0 {
				t.Errorf("%s: want at most half, cached tokens and a verifier: %+v", p.model, s.Record.Usage)
			}
		}
	}
}

func TestAVerifiedFindingComesWithoutItsCodeAfterAnEditElsewhere(t *testing.T) {
	repo := shop(t)
	var last atomic.Pointer[string]
	server := modeltest.New(t, func(r modeltest.Request) modeltest.Response {
		switch {
		case r.Role == review.Verifier:
			last.Store(&r.Prompt)
		case last.Load() == nil:
			return findsBug(r)
		}
		return sound(r)
	})
	reviewed(t, options(t, repo, server.URL))
	expect(t, "its code at first", strings.Contains(*last.Load(), "=== sum.go"), true)
	repo.Write("tax.go", "package shop\n\nconst tax = 21\n")
	reviewed(t, options(t, repo, server.URL))
	expect(t, "the edit", strings.Contains(*last.Load(), "tax = 21"), true)
	expect(t, "its code again", strings.Contains(*last.Load(), "=== sum.go"), false)
}
