package locate

import (
	"errors"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/lensreview/lensreview/internal/forge"
	"github.com/lensreview/lensreview/internal/forge/gitea"
	"github.com/lensreview/lensreview/internal/forge/github"
	"github.com/lensreview/lensreview/internal/forge/gitlab"
)

// twoReplies gives one reply and another in turn, with no network. It ends a listing that never would.
type twoReplies struct {
	bodies [2]string
	sent   atomic.Int32
}

func (r *twoReplies) RoundTrip(req *http.Request) (*http.Response, error) {
	n := r.sent.Add(1)
	if n > 20 {
		return nil, errors.New("too many requests")
	}
	body := io.NopCloser(strings.NewReader(r.bodies[(n-1)%2]))
	return &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Body: body, Request: req}, nil
}

// FuzzForgeReply gives each forge's reader whatever a server may send. None panics, or returns nothing with no error.
func FuzzForgeReply(f *testing.F) {
	const pull = `{"id":1,"sha":"b","diff_refs":{"head_sha":"b"},"base":{"repo":{"id":1}},"head":{"sha":"b"},` +
		`"head_pipeline":{"status":"failed"},"check_runs":[{"conclusion":"failure"}],"data":{"repository":` +
		`{"pullRequest":{"reviewThreads":{"nodes":[{"comments":{"nodes":[{"body":"x"}]}}]}}}}}`
	const list = `[{"id":1,"number":7,"status":"failed","state":"REQUEST_CHANGES","comments_count":1,` +
		`"new_path":"a","old_path":"a","diff":"@@ -1 +1 @@\n-a\n+b\n"}]`
	const notes = `[{"id":"d","notes":[{"id":1,"position":{"new_line":1}},null]},{"notes":[null]}]`
	for _, first := range []string{pull, list, notes, "null", "[null]", "{}"} {
		for _, second := range []string{pull, list, "[null]"} {
			f.Add(first, second)
		}
	}
	f.Fuzz(func(t *testing.T, first, second string) {
		for _, kind := range []*forge.Kind{github.Kind, gitlab.Kind, gitea.Kind} {
			replies := &twoReplies{bodies: [2]string{first, second}}
			connected, err := kind.Connect(forge.Access{API: "https://forge.invalid/api", Token: "t"}, "a/b", replies)
			if err != nil {
				t.Fatal(err)
			}
			wire := func() forge.Wire {
				replies.sent.Store(0)
				return connected
			}
			ctx, pull := t.Context(), &forge.Details{Number: 7, Head: "b"}
			if details, err := wire().Details(ctx, 7); err == nil && details.Number != 7 {
				t.Errorf("%s: the details are %+v", kind.Name, details)
			}
			_, _, _ = wire().Viewer(ctx)
			_, _ = wire().Find(ctx, "a/b", "work")
			_, _ = wire().Diff(ctx, pull)
			_, _ = wire().Issue(ctx, 1)
			_, _ = wire().Objections(ctx, pull)
			_, _ = wire().Discussion(ctx, pull)
			_, _ = wire().Comment(ctx, pull, "text")
			_ = wire().OpenThreads(ctx, pull, "", []forge.NewThread{{Path: "a"}})
		}
	})
}
