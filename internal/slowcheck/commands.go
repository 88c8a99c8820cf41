package slowcheck

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/lensreview/lensreview/internal/proc"
	"github.com/lensreview/lensreview/internal/workspace"
	"github.com/lensreview/lensreview/review"
)

// command is one of the repository's own.
type command struct {
	name, shown string
	words       []string
	// tests says that its locations are those of failing tests, and not of faults.
	tests bool
}

// commands returns the policy's checks exactly, or with none those that are detected.
func commands(s *Subject) (all []Check) {
	shell := []string{"sh", "-c"}
	if runtime.GOOS == "windows" {
		shell = []string{"cmd", "/c"}
	}
	var list []command
	for _, c := range s.Workspace.Team.Checks {
		list = append(list, command{name: c.Name, shown: c.Command, words: append(slices.Clip(shell), c.Command)})
	}
	if len(list) == 0 {
		list = s.detect()
	}
	for _, c := range list {
		program, err := proc.Find(c.words[0], filepath.Join(s.Workspace.Root(), ".venv", "bin"))
		if err != nil {
			all = append(all, Check{Tool: c.name, Status: review.CheckUnavailable, Reason: c.words[0] + " is not installed"})
			continue
		}
		c.words[0] = program
		all = append(all, Check{Tool: c.name, Commands: []string{c.shown}, Deadline: 10 * time.Minute, Run: func(ctx context.Context, site *workspace.Site) (review.CheckResult, error) {
			return c.check(ctx, s, site)
		}})
	}
	return all
}

// outcome is how a command ended in one folder.
type outcome struct {
	exit    int
	remarks []remark
	// tail is the end of what it printed.
	tail string
	// failures counts the lines, of all that it printed, that name a failure.
	failures map[string]int
}

var located = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^\s*(?:vet: )?([^\s:(][^:(\n]*?)(?::(\d+)(?::\d+)?|\((\d+),\d+\)):? +(\S.*?)\r?$`)
})

func (c command) run(ctx context.Context, dir string, exists func(string) bool) (outcome, error) {
	result, err := proc.Run(ctx, proc.Command{Path: c.words[0], Args: c.words[1:], Dir: dir})
	if err != nil {
		return outcome{}, err
	}
	said := strings.ReplaceAll(string(result.Stdout)+string(result.Stderr), dir+string(filepath.Separator), "")
	lines := splitLines(strings.TrimSpace(said))
	o := outcome{exit: result.Exit, tail: strings.Join(lines[max(len(lines)-30, 0):], "\n"), failures: map[string]int{}}
	for _, line := range lines {
		if upper := strings.ToUpper(line); strings.Contains(upper, "FAIL") || strings.Contains(upper, "ERROR") {
			o.failures[withoutNumbers(line)]++
		}
	}
	var isSARIF bool
	if o.remarks, isSARIF = parseSARIF(result.Stdout); !isSARIF && !c.tests {
		for _, m := range located().FindAllStringSubmatch(said, -1) {
			line, _ := strconv.Atoi(m[2] + m[3])
			r := remark{file: m[1], line: line, message: m[4], severity: review.Medium}
			if strings.HasPrefix(m[4], "warning") || strings.HasPrefix(m[4], "note") {
				r.severity = review.Low
			}
			o.remarks = append(o.remarks, r)
		}
	}
	for i := range o.remarks {
		o.remarks[i].file = within(dir, o.remarks[i].file)
	}
	o.remarks = slices.DeleteFunc(o.remarks, func(r remark) bool { return !exists(r.file) })
	return o, nil
}

func (c command) check(ctx context.Context, s *Subject, site *workspace.Site) (review.CheckResult, error) {
	exists := func(file string) bool { _, ok := s.Snapshot.Read(path.Clean(file)); return ok }
	now, err := c.run(ctx, site.Dir, exists)
	const notFound = 127
	switch {
	case err != nil:
		return review.CheckResult{}, err
	case now.exit == notFound:
		return review.CheckResult{Status: review.CheckUnavailable, Reason: now.tail}, nil
	case now.exit < 0:
		return review.CheckResult{}, fmt.Errorf("a signal ended it: %s", now.tail)
	}
	unplaced := now.exit != 0 && len(now.remarks) == 0
	if !unplaced && (s.All || !slices.ContainsFunc(now.remarks, func(r remark) bool { return !s.onChange(r.file, r.line, r.line) })) {
		return s.judge(c.name, now.remarks), nil
	}
	// Only the base can tell whether the change caused what is not on its lines.
	before, err := c.atBase(ctx, s, exists)
	if err != nil {
		return review.CheckResult{}, err
	}
	counts := map[string]int{}
	for _, r := range before.remarks {
		counts[r.file+withoutNumbers(r.message)]++
	}
	for i, r := range now.remarks {
		if !s.onChange(r.file, r.line, r.line) {
			counts[r.file+withoutNumbers(r.message)]--
			now.remarks[i].isNew = counts[r.file+withoutNumbers(r.message)] < 0
		}
	}
	result := s.judge(c.name, now.remarks)
	// Old remarks do not explain a failure that is new.
	if unplaced || now.exit != 0 && before.exit == 0 && len(result.Findings) == 0 {
		f := remark{rule: "failed", severity: review.High, message: c.shown + " fails\n" + now.tail}.finding(nil)
		if before.exit != 0 && now.failsAs(before) {
			f.Severity, f.Rule, f.Title = review.Low, "already-failing", c.shown+" fails, and was already failing on the base"
		}
		result.Findings = append(result.Findings, f)
	}
	return result, nil
}

// failsAs reports whether each line that names a failure now did so before, so that an old failure cannot excuse a new one.
func (o outcome) failsAs(before outcome) bool {
	for line, n := range o.failures {
		if n > before.failures[line] {
			return false
		}
	}
	return true
}

func withoutNumbers(s string) string {
	return strings.Join(strings.FieldsFunc(s, func(r rune) bool { return '0' <= r && r <= '9' }), "")
}

func (c command) atBase(ctx context.Context, s *Subject, exists func(string) bool) (outcome, error) {
	if s.Snapshot.BaseSHA == s.Workspace.Repo.EmptyTree() {
		return outcome{}, nil
	}
	var base workspace.Target
	base.Base, base.Head = s.Snapshot.BaseSHA, s.Snapshot.BaseSHA
	snapshot, err := s.Workspace.Capture(ctx, base)
	if err != nil {
		return outcome{}, err
	}
	site, err := s.Workspace.OpenSite(ctx, base, snapshot)
	if err != nil {
		return outcome{}, err
	}
	defer func() { _, _ = site.Close(ctx) }() // a copy, which leaves nothing to report
	return c.run(ctx, site.Dir, exists)
}
