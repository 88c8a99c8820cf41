package ui

import (
	"errors"
	"testing"

	"github.com/lensreview/lensreview/internal/engine"
)

func TestPostingTakesAYes(t *testing.T) {
	posts := 0
	var refusal error
	b := newBench(t, finished(), 100, 24, func(o *Options) {
		o.Poster = &Poster{To: "acme/shop#7", Post: func(engine.State) (string, error) { posts++; return "posted round 1", refusal }}
	})
	b.hit("p").shows("Post to acme/shop#7?").hit("enter").shows("Nothing was posted")
	b.hit("p", "y", "esc")
	if posts != 0 {
		t.Fatal("it posted with no yes")
	}
	b.hit("p", "y", "enter").shows("posted round 1")
	refusal = errors.New("HTTP 403")
	b.hit("p", "y", "enter").shows("not posted: HTTP 403")
	newBench(t, finished(), 100, 24).hit("p").shows("only the review of a pull request")
}
