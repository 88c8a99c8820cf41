package locate

import (
	"strings"
	"testing"

	"github.com/lensreview/lensreview/internal/forge"
	"github.com/lensreview/lensreview/internal/forge/gitlab"
)

// FuzzAddress holds that only an address which names a server is taken to be on it, since that server gets a token.
func FuzzAddress(f *testing.F) {
	for _, text := range []string{
		"https://ann:secret@Lab.test:443/a/b/c/-/merge_requests/7/diffs", "git@lab.test:a/b.git", "#7",
		"ssh://git@lab.test:22/a/b", "https://other.test/lab.test/b/pull/7", "http://[::1]:3000/a/../pulls/1",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		arg, err := parseArgument(text)
		if err == nil && arg.number < 1 && strings.TrimSpace(text) != "" {
			t.Errorf("the number is %d", arg.number)
		}
		remote, _ := parseAddress(text)
		for _, a := range []address{remote, arg.repository} {
			name, ok := a.repositoryOn(forge.Server{Kind: gitlab.Kind, URL: "https://lab.test"})
			if ok && (a.hostname != "lab.test" || strings.Contains("/"+name+"/", "/../")) {
				t.Errorf("%+v is taken for %q on the server", a, name)
			}
		}
	})
}
