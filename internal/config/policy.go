package config

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/lensreview/lensreview/internal/config/yamlfile"
	"github.com/lensreview/lensreview/review"
)

// CheckCommand is a command that the policy lists under "checks".
type CheckCommand struct {
	Name string
	// Command is a line for the shell.
	Command string
}

// Scanner holds the policy's settings for one scanner.
type Scanner struct {
	// On is false only when the policy turns the scanner off.
	On bool
	// MinSeverity is empty for the scanner's own default.
	MinSeverity review.Severity
	// Config is the path of the scanner's configuration in [Team.Root], or empty.
	Config string
}

// policyFields returns the reader for each key of a policy file. There is deliberately no key for an endpoint, an API
// key or a header.
func (t *Team) policyFields(lenses func(yamlfile.Value)) yamlfile.Fields {
	return yamlfile.Fields{
		"extends":  func(yamlfile.Value) {}, // read before the rest
		"lenses":   lenses,
		"required": func(v yamlfile.Value) { t.Policy.Required = names(v) },
		"models":   t.readRungs,
		"depth": func(v yamlfile.Value) {
			t.Depth = review.Depth(v.Choice(string(review.DepthStandard), string(review.DepthFull),
				string(review.DepthQuick)))
		},
		"checks":      t.readChecks,
		"per_branch":  func(v yamlfile.Value) { t.PerBranch = v.Bool() },
		"checks_only": func(v yamlfile.Value) { t.Policy.ChecksOnly = v.Bool() },
		"scanners":    t.readScanners,
		"warm_files":  func(v yamlfile.Value) { t.WarmFiles = globs(v) },
		"exclude":     func(v yamlfile.Value) { t.Exclude = globs(v) },
		"min_confidence": func(v yamlfile.Value) {
			t.Policy.MinConfidence, t.Policy.FirmConfidence = v.Number(1), true
		},
		"always_block":  func(v yamlfile.Value) { t.Policy.AlwaysBlock = names(v) },
		"never_block":   func(v yamlfile.Value) { t.Policy.NeverBlock = names(v) },
		"fail_on":       func(v yamlfile.Value) { t.FailOn = severity(v) },
		"test_commands": t.readTestCommands,
		"signers":       func(v yamlfile.Value) { t.Signers = v.Texts() },
	}
}

func (t *Team) readRungs(v yamlfile.Value) {
	for _, entry := range v.Entries() {
		if rung, err := strconv.Atoi(entry.String()); err == nil && rung > 0 {
			t.Rungs[entry.Key] = rung
		} else {
			entry.Unused("write a number from 1 up; only the user's own file can name a model",
				"models."+entry.Key+" is not a rung")
		}
	}
}

func (t *Team) readChecks(v yamlfile.Value) {
	for _, entry := range v.Entries() {
		check := CheckCommand{Name: entry.Key}
		command := func(v yamlfile.Value) { check.Command = v.Text() }
		if entry.IsMapping() {
			entry.Read(yamlfile.Fields{"command": command})
		} else {
			command(entry)
		}
		if slices.Contains(BuiltinChecks, check.Name) {
			entry.Fail("give it another name", "%s is the name of a built-in check", check.Name)
		}
		if check.Command == "" {
			entry.Unused("write it like this: "+entry.Key+": {command: make lint}",
				"the check "+entry.Key+" has no command")
			continue
		}
		t.Checks = append(slices.DeleteFunc(t.Checks, func(c CheckCommand) bool { return c.Name == check.Name }), check)
	}
}

// TestRunners names the runners whose command a policy can replace.
var TestRunners = []string{"go", "pytest", "unittest", "vitest", "jest", "node", "cargo", "maven"}

func (t *Team) readTestCommands(v yamlfile.Value) {
	fields := yamlfile.Fields{}
	for _, name := range TestRunners {
		fields[name] = func(v yamlfile.Value) { t.TestCommands[name] = strings.TrimSpace(v.Text()) }
	}
	v.Read(fields)
}

// scannerNames lists the scanners that a policy can configure.
const scannerNames = "actionlint ast-grep govulncheck hadolint opengrep osv-scanner semgrep shellcheck trivy"

func (t *Team) readScanners(v yamlfile.Value) {
	fields := yamlfile.Fields{}
	for _, name := range strings.Fields(scannerNames) {
		fields[name] = func(v yamlfile.Value) { t.Scanners[name] = readScanner(v) }
	}
	v.Read(fields)
}

func readScanner(v yamlfile.Value) Scanner {
	if !v.IsMapping() {
		return Scanner{On: v.Bool()}
	}
	s := Scanner{On: true}
	v.Read(yamlfile.Fields{
		"enabled":      func(v yamlfile.Value) { s.On = v.Bool() },
		"min_severity": func(v yamlfile.Value) { s.MinSeverity = severity(v) },
		"config": func(v yamlfile.Value) {
			s.Config = v.Text()
			if !filepath.IsLocal(s.Config) {
				v.Fail("give its path from the repository's root", "config: %q is not a file of the repository",
					s.Config)
			}
		},
	})
	return s
}

// BuiltinChecks names the checks that always run. A command in the policy cannot use these names.
var BuiltinChecks = []string{"secrets", "conflict-marker", "unicode", "suppression", "scanner-config", "rules"}
