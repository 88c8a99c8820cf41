package slowcheck

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/lensreview/lensreview/internal/config"
	"github.com/lensreview/lensreview/internal/proc"
	"github.com/lensreview/lensreview/internal/workspace"
	"github.com/lensreview/lensreview/review"
)

// scanner is a row of the table of scanners.
//
// It runs in a folder that holds nothing but the changed files that it reads, so
// no configuration or ignore file of the change is there to be found.
type scanner struct {
	name, install string
	// reads holds lower-case globs.
	reads string
	// command is its arguments. CONFIG stands for the trusted configuration, EMPTY for an empty file, and FILES for the files.
	command string
	// configs are the default branch's files, the first of which is its configuration. With none, that is blank.
	configs, blank string
	// unconfigured replaces command where there is no configuration, and whenOnline is added to it where the network may be used.
	unconfigured, whenOnline string
	// online says that it needs the network, and optIn that the policy must turn it on.
	online, optIn bool
	// wholeTree says that it needs every file, and reads no configuration among them.
	wholeTree bool
	// finds is its exit code when it found something, and floor the least severity that it reports by default.
	finds int
	floor review.Severity
	parse func([]byte) ([]remark, error)
}

const (
	dockerfiles = "**/dockerfile **/dockerfile.* **/*.dockerfile **/containerfile"
	lockFiles   = "**/{package-lock.json,pnpm-lock.yaml,yarn.lock,go.mod,cargo.lock,gemfile.lock,composer.lock,poetry.lock,uv.lock,pipfile.lock,requirements.txt,pom.xml}"
	sources     = "**/*.{go,js,jsx,ts,tsx,py,rb,rs,java,kt,c,cpp,cs,php,scala,swift,tf}"
)

func scannerTable() []scanner {
	const semgrep = "scan --json --disable-version-check --disable-nosem --no-git-ignore --x-ignore-semgrepignore-files"
	return []scanner{
		{name: "shellcheck", install: "brew install shellcheck, or apt install shellcheck", reads: "**/*.{sh,bash,ksh}", configs: ".shellcheckrc",
			command: "--rcfile CONFIG -e SC1091 -f json1 FILES", unconfigured: "--norc -e SC1091 -f json1 FILES", finds: 1, parse: parseShellcheck},
		{name: "actionlint", install: "go install github.com/rhysd/actionlint/cmd/actionlint@latest", reads: ".github/workflows/*.{yml,yaml}",
			configs: ".github/actionlint.yaml .github/actionlint.yml", command: "-format {{json(.)}} -config-file CONFIG FILES", finds: 1, parse: parseActionlint},
		{name: "hadolint", install: "brew install hadolint", reads: dockerfiles, configs: ".hadolint.yaml .hadolint.yml", blank: "ignored: []\n",
			command: "-f json --no-fail --disable-ignore-pragma --config CONFIG FILES", parse: parseHadolint},
		{name: "semgrep", install: "pipx install semgrep", reads: sources, configs: ".semgrep.yml .semgrep.yaml", online: true,
			command: semgrep + " --metrics off --config CONFIG FILES", unconfigured: semgrep + " --metrics off --config p/default FILES", parse: parseSemgrep},
		{name: "opengrep", install: "see github.com/opengrep/opengrep", reads: sources, configs: ".opengrep.yml .semgrep.yml .semgrep.yaml", online: true,
			command: semgrep + " --config CONFIG FILES", unconfigured: semgrep + " --config p/default FILES", parse: parseSemgrep},
		{name: "osv-scanner", install: "go install github.com/google/osv-scanner/v2/cmd/osv-scanner@latest", reads: lockFiles, configs: "osv-scanner.toml", online: true,
			command: "scan source --format json --config CONFIG --no-resolve --no-ignore --recursive .", finds: 1, parse: parseOSV},
		{name: "govulncheck", install: "go install golang.org/x/vuln/cmd/govulncheck@latest", reads: "**/*.go go.mod", online: true, wholeTree: true,
			command: "-format json ./...", parse: parseGovulncheck},
		{name: "trivy", install: "brew install trivy", reads: "**", configs: "trivy.yaml", optIn: true, floor: review.High, parse: parseTrivy, whenOnline: "--scanners vuln",
			command: "fs -q -f json --config CONFIG --ignorefile EMPTY --secret-config= --skip-check-update --skip-version-check --disable-telemetry " +
				"--offline-scan --scanners misconfig,secret,license ."},
	}
}

func matchesAny(globs, name string) bool {
	return slices.ContainsFunc(strings.Fields(globs), func(glob string) bool { return doublestar.MatchUnvalidated(glob, strings.ToLower(name)) })
}

// changed returns the changed files that are still there and pass a test.
func (s *Subject) changed(test func(path string) bool) (paths []string) {
	for _, f := range s.Snapshot.Readable() {
		if mode := s.modeOf(f.NewPath); mode != "" && mode != "120000" && test(f.NewPath) {
			paths = append(paths, f.NewPath)
		}
	}
	return paths
}

func (s *Subject) modeOf(path string) string {
	if i, ok := slices.BinarySearchFunc(s.Snapshot.Files, path, func(f review.File, path string) int { return strings.Compare(f.Path, path) }); ok {
		return s.Snapshot.Files[i].NewMode
	}
	return ""
}

func scanners(s *Subject) (all []Check) {
	user, _ := config.LoadUser() // a faulty file allows nothing, and is reported by whoever needs the rest of it
	online := s.Online || user.Online
	for _, sc := range scannerTable() {
		setting, mentioned := s.Workspace.Team.Scanners[sc.name]
		files := s.changed(func(path string) bool { return matchesAny(sc.reads, path) })
		program, missing := proc.Find(sc.name)
		check := Check{Tool: sc.name}
		switch {
		case mentioned && !setting.On, sc.optIn && !mentioned, len(files) == 0 && !mentioned:
			continue
		case len(files) == 0:
			check.Status, check.Reason = review.CheckRan, "no file that it reads has changed"
		case missing != nil && !mentioned && sc.online:
			continue // few have these, and naming them in every review would be noise
		case missing != nil:
			check.Status, check.Reason = review.CheckUnavailable, "it is not installed: "+sc.install
		default:
			check = sc.check(s, scan{program, files, setting, online})
		}
		// opengrep stands in for semgrep.
		if sc.name != "opengrep" || mentioned || !slices.ContainsFunc(all, func(c Check) bool { return c.Tool == "semgrep" }) {
			all = append(all, check)
		}
	}
	return all
}

// scan is one run of a scanner.
type scan struct {
	program string
	files   []string
	setting config.Scanner
	online  bool
}

func (sc scanner) check(s *Subject, run scan) Check {
	trusted, configured, err := sc.configuration(s.Workspace.Team, run.setting)
	command := sc.command
	if !configured {
		command = cmp.Or(sc.unconfigured, command)
	}
	if run.online {
		command += " " + sc.whenOnline
	}
	switch needsNetwork := sc.online && (!configured || sc.unconfigured == ""); {
	case err != nil:
		return Check{Tool: sc.name, Status: review.CheckFailed, Reason: err.Error()}
	case needsNetwork && !run.online:
		return Check{Tool: sc.name, Status: review.CheckSkipped, Reason: "it uses the network; pass --online, or set online in your config"}
	}
	check := Check{Tool: sc.name, Run: func(ctx context.Context, site *workspace.Site) (review.CheckResult, error) {
		remarks, err := sc.run(ctx, s, site, run, command, trusted)
		floor := cmp.Or(run.setting.MinSeverity, review.Nit)
		remarks = slices.DeleteFunc(remarks, func(r remark) bool {
			return !r.severity.AtLeast(floor) || r.category == vulnerability && run.setting.MinSeverity == "" && !r.severity.AtLeast(cmp.Or(sc.floor, review.Nit))
		})
		return s.judge(sc.name, remarks), err
	}}
	if sc.wholeTree {
		check.Commands = []string{sc.name + " " + sc.command} // it builds the code
	}
	return check
}

func (sc scanner) configuration(team config.Team, setting config.Scanner) (data []byte, found bool, err error) {
	if setting.Config != "" {
		data, err = team.Root.Read(setting.Config)
		return data, true, err
	}
	for name := range strings.FieldsSeq(sc.configs) {
		if data, err := team.Root.Read(name); err == nil {
			return data, true, nil
		}
	}
	return []byte(sc.blank), false, nil
}

func (sc scanner) run(ctx context.Context, s *Subject, site *workspace.Site, run scan, command string, trusted []byte) ([]remark, error) {
	scratch, err := s.isolate(run.files)
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	dir, configFile, empty := filepath.Join(scratch, "files"), filepath.Join(scratch, "config"+filepath.Ext(sc.configs)), filepath.Join(scratch, "empty")
	if err := cmp.Or(os.WriteFile(configFile, trusted, 0o600), os.WriteFile(empty, nil, 0o600)); err != nil {
		return nil, err
	}
	if sc.wholeTree {
		dir = site.Dir
	}
	var args []string
	for word := range strings.FieldsSeq(command) {
		if word != "FILES" {
			args = append(args, strings.NewReplacer("CONFIG", configFile, "EMPTY", empty, "json(.)", "json .").Replace(word))
			continue
		}
		for _, file := range run.files {
			args = append(args, "./"+file) // so that no name can pass for a flag
		}
	}
	result, err := proc.Run(ctx, proc.Command{Path: run.program, Args: args, Dir: dir, Env: append(os.Environ(), "GOTOOLCHAIN=local")})
	if err != nil {
		return nil, err
	}
	if result.Exit != 0 && result.Exit != sc.finds {
		return nil, fmt.Errorf("it ended with %s", strings.ReplaceAll(result.Complaint(), scratch, ""))
	}
	remarks, err := sc.parse(result.Stdout)
	if err == nil && result.Exit != 0 && len(remarks) == 0 {
		err = fmt.Errorf("it names no finding, and ended with %s", strings.ReplaceAll(result.Complaint(), scratch, ""))
	}
	if err != nil {
		return nil, fmt.Errorf("its output cannot be read: %w", err)
	}
	for i := range remarks {
		remarks[i].file = within(dir, remarks[i].file)
	}
	return remarks, nil
}

// isolate writes some files of the snapshot under "files" in a new folder, but none that a scanner would take for its own.
func (s *Subject) isolate(files []string) (scratch string, err error) {
	if scratch, err = os.MkdirTemp("", "lensreview-scan-"); err != nil {
		return "", err
	}
	if resolved, err := filepath.EvalSymlinks(scratch); err == nil {
		scratch = resolved
	}
	err = os.Mkdir(filepath.Join(scratch, "files"), 0o700)
	for _, file := range files {
		if text, ok := s.Snapshot.Unmasked(file); ok && !matchesAny("**/{.trivyignore*,trivy*.yaml}", file) {
			name := filepath.Join(scratch, "files", filepath.FromSlash(file))
			err = cmp.Or(err, os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(text), 0o600))
		}
	}
	if err != nil {
		_ = os.RemoveAll(scratch)
	}
	return scratch, err
}

// Program is an outside program that the files call for.
type Program struct {
	Kind, Name string
	Installed  bool
	Install    string
}

// Programs lists the scanners and formatters that would read some of the files under root. It runs none.
func Programs(root string, files []string) (all []Program) {
	for _, sc := range scannerTable() {
		if slices.ContainsFunc(files, func(file string) bool { return matchesAny(sc.reads, file) }) {
			_, err := proc.Find(sc.name)
			all = append(all, Program{"scanner", sc.name, err == nil, sc.install})
		}
	}
	for _, use := range assignFormatters(root, files, false) {
		all = append(all, Program{"formatter", use.name, use.program != "", "put " + strings.Fields(use.command)[0] + " on PATH"})
	}
	return all
}
