package toolchain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"go/version"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/lensreview/lensreview/internal/sys/sandbox"
)

var errUnclear = errors.New("it does not say where it is installed")

// findGo takes a newer toolchain from the module cache if the project asks for one, as the go command does.
func findGo(ctx context.Context, p Project) (t Toolchain, err error) {
	program, err := p.program("go")
	if err != nil {
		return t, err
	}
	said, err := ask(ctx, program, []string{"GOTOOLCHAIN=local"}, "env", "GOROOT", "GOMODCACHE", "GOVERSION")
	if err != nil || len(said) != 3 {
		return t, cmp.Or(err, errUnclear)
	}
	root, modules, have := said[0], said[1], said[2]
	for _, file := range []string{"go.mod", "go.work"} {
		for _, line := range []string{`(?m)^go (\d[\w.]*)`, `(?m)^toolchain go(\d[\w.]*)`} {
			want := "go" + p.setting(file, line)
			if version.Lang(want) == want {
				want += ".0"
			}
			name := fmt.Sprintf("toolchain@v0.0.1-%s.%s-%s", want, runtime.GOOS, runtime.GOARCH)
			if dir := filepath.Join(modules, "golang.org", name); version.Compare(want, have) > 0 && exists(dir) {
				root, have = dir, want
			}
		}
	}
	readable := []string{root, sandbox.RealPath(root), modules}
	return Toolchain{Path: under(root, "bin"), Readable: readable, Env: []string{
		"GOMODCACHE=" + modules, "GOCACHE=" + filepath.Join(p.Cache, "go"), "GOTOOLCHAIN=local", "GOPROXY=off",
		"GOFLAGS=-buildvcs=false",
	}}, nil
}

// findPython takes the nearest virtual environment of the working tree, or else the active one, or else PATH's Python.
func findPython(ctx context.Context, p Project) (t Toolchain, err error) {
	venv := cmp.Or(p.virtualEnvironment(), os.Getenv("VIRTUAL_ENV"))
	base := settingIn(filepath.Join(venv, "pyvenv.cfg"), `(?m)^home *= *(.*\S)`)
	if filepath.IsAbs(venv) && base != "" {
		python := filepath.Join(venv, "bin", "python")
		t = Toolchain{Path: under(venv, "bin"), Readable: slices.Concat(installation(python),
			installation(sandbox.RealPath(python)), installation(filepath.Join(base, "python3")))}
	} else if t, err = pythonOnPath(ctx, p); err != nil {
		return t, err
	}
	t.Env = []string{"PYTHONDONTWRITEBYTECODE=1"}
	for _, dir := range slices.Concat(t.Imports, sitePackages(filepath.Dir(t.Path[0]))) {
		if exists(filepath.Join(dir, "pytest_cov")) { // one test never reaches a project's threshold of coverage
			t.Env = append(t.Env, "PYTEST_ADDOPTS=--no-cov")
		}
	}
	return t, nil
}

func sitePackages(prefix string) []string {
	dirs, _ := filepath.Glob(filepath.Join(prefix, "lib", "python*", "*-packages"))
	return dirs
}

func (p Project) virtualEnvironment() string {
	active := sandbox.RealPath(os.Getenv("VIRTUAL_ENV"))
	for _, dir := range p.upwards() {
		var found []string
		for _, name := range p.Installed {
			venv := filepath.Join(p.Root, name)
			if filepath.Dir(name) == dir && exists(filepath.Join(venv, "pyvenv.cfg")) {
				found = append(found, venv)
			}
		}
		if slices.Contains(found, active) {
			return active
		} else if len(found) > 0 {
			return found[0]
		}
	}
	return ""
}

func pythonOnPath(ctx context.Context, p Project) (t Toolchain, err error) {
	program, err := p.program("python", "python3")
	if err != nil {
		return t, err
	}
	where := []string{"-I", "-c", "import site, sys; print(sys.executable); print(site.getusersitepackages())"}
	pinned := cmp.Or(os.Getenv("PYENV_VERSION"), p.setting(".python-version", `\A(\w[\w.-]*)\s`))
	said, err := ask(ctx, program, []string{"PYENV_VERSION=" + pinned}, where...)
	if err != nil {
		said, err = ask(ctx, program, nil, where...)
	}
	if err != nil || len(said) != 2 {
		return t, cmp.Or(err, errUnclear)
	}
	return Toolchain{
		Path: []string{filepath.Dir(said[0])}, Imports: said[1:],
		Readable: slices.Concat(installation(said[0]), installation(sandbox.RealPath(said[0])), said[1:]),
	}, nil
}

func findNode(ctx context.Context, p Project) (t Toolchain, err error) {
	program, err := p.program("node")
	if err != nil {
		return t, err
	}
	said, err := ask(ctx, program, []string{"NODE_OPTIONS="}, "-p", "process.execPath")
	for _, dir := range p.upwards() {
		t.Path = append(t.Path, filepath.Join(p.Root, dir, "node_modules", ".bin"))
	}
	t.Path, t.Readable = append(t.Path, filepath.Dir(said[0])), installation(said[0])
	return t, err
}

// findRust takes the toolchain that the project pins, if rustup has installed it.
func findRust(ctx context.Context, p Project) (t Toolchain, err error) {
	rustc, err := p.program("rustc")
	if err != nil {
		return t, err
	}
	said, err := ask(ctx, rustc, []string{"RUSTUP_AUTO_INSTALL=0"}, "--print", "sysroot")
	root := said[0]
	channel := cmp.Or(p.setting("rust-toolchain.toml", `(?m)^channel *= *"(\w[\w.-]*)"`),
		p.setting("rust-toolchain", `\A(\w[\w.-]*)\s*\z`))
	if pinned, _ := filepath.Glob(filepath.Join(filepath.Dir(root), channel+"-*", "bin", "cargo")); channel != "" &&
		len(pinned) > 0 {
		root = filepath.Dir(filepath.Dir(pinned[0]))
	}
	cargoHome := cmp.Or(os.Getenv("CARGO_HOME"), home(".cargo"))
	return Toolchain{
		Path: under(root, "bin"),
		Readable: slices.Concat(installation(filepath.Join(root, "bin", "cargo")),
			under(cargoHome, "registry", "git")),
		Env: []string{
			"CARGO_HOME=" + cargoHome, "CARGO_TARGET_DIR=" + filepath.Join(p.Cache, "cargo"), "CARGO_NET_OFFLINE=true",
		},
	}, err
}

// findMaven leaves out settings.xml, which has passwords. Maven is therefore told to forget which server each artifact
// came from, since it would refuse those of a mirror that it no longer knows.
func findMaven(ctx context.Context, p Project) (t Toolchain, err error) {
	program, err := p.program("mvn")
	if err != nil {
		return t, err
	}
	said, err := ask(ctx, program, nil, "--batch-mode", "--version")
	var maven, java string
	for _, line := range said {
		if dir, ok := strings.CutPrefix(line, "Maven home: "); ok {
			maven = dir
		} else if _, dir, ok := strings.Cut(line, ", runtime: "); ok {
			java = strings.TrimSuffix(dir, "/jre")
		}
	}
	if err != nil || maven == "" || java == "" {
		return t, cmp.Or(err, errUnclear)
	}
	artifacts := cmp.Or(settingIn(home(".m2", "settings.xml"), `<localRepository>\s*(/[^<$]*?)\s*</`),
		home(".m2", "repository"))
	return Toolchain{
		Path:     []string{filepath.Join(maven, "bin"), filepath.Join(java, "bin")},
		Readable: append(under(maven, "bin", "boot", "lib", "conf/logging"), java, artifacts),
		Env: []string{"JAVA_HOME=" + java, "MAVEN_OPTS=-XX:TieredStopAtLevel=1 -Dmaven.repo.local=" + artifacts +
			" -Daether.enhancedLocalRepository.trackingFilename=_untracked"},
	}, nil
}
