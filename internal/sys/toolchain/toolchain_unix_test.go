//go:build unix

package toolchain

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

func TestOnlyTheRealToolchainIsShownOfTheHomeFolder(t *testing.T) {
	home, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	newerGo := "go/pkg/mod/golang.org/toolchain@v0.0.1-go1.99.0." + runtime.GOOS + "-" + runtime.GOARCH
	// The shims stand in for version managers. The project has programs of its own, which must not be run.
	for name, text := range map[string]string{
		"shims/go":                 "echo $HOME/sdk; echo $HOME/go/pkg/mod; echo go1.22.0",
		"shims/python":             "echo $HOME/.pyenv/versions/$PYENV_VERSION/bin/python; echo $HOME/site",
		"shims/node":               "echo $HOME/.local/bin/node",
		"shims/rustc":              "echo $HOME/.rustup/toolchains/stable-x",
		"shop/bin/node":            "echo /planted/bin/node",
		"shop/.python-version":     "3.12.1\n",
		"shop/svc/go.mod":          "module svc\ngo 1.99\n",
		"shop/rust-toolchain.toml": "[toolchain]\nchannel = \"1.80\"\n",
		newerGo + "/VERSION":       "", ".rustup/toolchains/1.80-x/bin/cargo": "",
	} {
		if strings.HasPrefix(text, "echo") {
			text = "#!/bin/sh\n" + text
		}
		name = filepath.Join(home, name)
		if os.MkdirAll(filepath.Dir(name), 0o777) != nil || os.WriteFile(name, []byte(text), 0o700) != nil {
			t.Fatal("cannot write", name)
		}
	}
	t.Setenv("HOME", home)
	t.Setenv("PATH", home+"/shop/bin:"+home+"/shims")
	for _, name := range []string{"PYENV_VERSION", "VIRTUAL_ENV", "CARGO_HOME"} {
		t.Setenv(name, "")
	}
	for _, tt := range []struct {
		language      Language
		shown, unseen string
	}{
		{Go, newerGo, "sdk"},
		{Python, ".pyenv/versions/3.12.1/lib", ".pyenv"},
		{Node, ".local/bin/node", ".local/bin"},
		{Rust, ".rustup/toolchains/1.80-x/bin", ".cargo"},
	} {
		found, err := Find(t.Context(), tt.language, Project{Root: filepath.Join(home, "shop"), Dir: "svc"})
		if err != nil || !slices.Contains(found.Readable, filepath.Join(home, tt.shown)) ||
			slices.Contains(found.Readable, filepath.Join(home, tt.unseen)) {
			t.Errorf("%s: want %s and not %s, of %v: %v", tt.language, tt.shown, tt.unseen, found.Readable, err)
		}
	}
}
