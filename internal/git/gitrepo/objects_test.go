package gitrepo

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/lensreview/lensreview/internal/git/gittest"
)

func TestObjectsAreReadSideBySide(t *testing.T) {
	r := gittest.New(t)
	texts := map[string]string{}
	for commit := range 3 {
		for i := range 8 {
			name := fmt.Sprint(commit, "-", i)
			text := strings.Repeat("alike, so that most are stored as deltas\n", 500) + name
			r.Write(name, text)
			texts[strings.TrimSpace(r.Git("hash-object", name))] = text
		}
		r.Commit("More")
		if commit < 2 { // two packs, and some loose objects
			r.Git("repack", "-dq")
		}
	}
	repo, err := Open(r.Dir)
	if err != nil {
		t.Fatal(err)
	}
	var reading sync.WaitGroup
	for range 4 {
		reading.Go(func() {
			for blob, want := range texts {
				if got, err := repo.Content("a.txt", blob); err != nil || got.Text != want {
					t.Errorf("blob %s has %d bytes that are not its own: %v", blob, len(got.Text), err)
				}
			}
		})
	}
	reading.Wait()
}
