package sandbox

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/lensreview/lensreview/internal/base/hint"
)

func TestWithNoWorkingSandboxItSaysWhatToInstall(t *testing.T) {
	if runtime.GOOS != "linux" {
		return // only there is the sandbox found on PATH
	}
	programs := t.TempDir()
	t.Setenv("PATH", programs)
	for _, want := range []string{"bwrap is not on PATH", "No permissions to create new namespace"} {
		_, err := Find(t.Context())
		if !errors.Is(err, ErrUnavailable) || !strings.Contains(err.Error(), want) ||
			!strings.Contains(hint.Of(err), "install bubblewrap") {
			t.Errorf("Find = %v, with the hint %q; want %q", err, hint.Of(err), want)
		}
		script := "#!/bin/sh\necho 'No permissions to create new namespace' >&2\nexit 1\n"
		if err := os.WriteFile(filepath.Join(programs, "bwrap"), []byte(script), 0o700); err != nil {
			t.Fatal(err)
		}
	}
}

func TestTheMacProfileTakesPathsAsParameters(t *testing.T) {
	const odd = `/srv/a")(allow network*)`
	args := seatbeltArguments(&Command{Copy: "/copy", Original: odd, Borrowed: []string{"node_modules"}})
	profile := args[len(args)-1]
	if !strings.Contains(profile, "(deny default)") || strings.Contains(profile, "network") {
		t.Errorf("the profile does not deny the network:\n%s", profile)
	}
	ruleFor := func(path string) int {
		i := slices.IndexFunc(args, func(arg string) bool { return strings.HasSuffix(arg, "="+path) })
		name, _, _ := strings.Cut(args[i], "=")
		return slices.IndexFunc(strings.Split(profile, "\n"), func(rule string) bool {
			return strings.Contains(rule, `"`+name+`"`)
		})
	}
	rules := strings.Split(profile, "\n")
	original, borrowed, copied := ruleFor(odd), ruleFor(filepath.Join(odd, "node_modules")), ruleFor("/copy")
	if !strings.HasPrefix(rules[original], "(deny") || borrowed < original ||
		strings.Contains(rules[borrowed], "write") || !strings.Contains(rules[copied], "file-write*") {
		t.Errorf("the rules are wrong, or out of order:\n%s", profile)
	}
}

func TestAFamilyIsAllOfAProcesssDescendants(t *testing.T) {
	all := []process{{1, 0, 1}, {10, 1, 2}, {11, 10, 4}, {12, 11, 8}, {13, 10, 16}, {20, 1, 32}}
	if count, memory := family(all, 10); count != 3 || memory != 28 {
		t.Errorf("family = %d processes and %d bytes, want 3 and 28", count, memory)
	}
}
