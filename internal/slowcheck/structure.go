package slowcheck

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"

	"github.com/lensreview/lensreview/diffparse"
	"github.com/lensreview/lensreview/internal/code"
	"github.com/lensreview/lensreview/internal/code/astgrep"
	"github.com/lensreview/lensreview/internal/code/syntax"
	"github.com/lensreview/lensreview/internal/folder"
	"github.com/lensreview/lensreview/internal/proc"
	"github.com/lensreview/lensreview/internal/workspace"
	"github.com/lensreview/lensreview/review"
)

const astGrep = "ast-grep"

// astGrepRules runs the default branch's ast-grep rules. Of its sgconfig.yml only the rules' folders are read, never its custom languages.
func astGrepRules(s *Subject) []Check {
	team := s.Workspace.Team
	setting, mentioned := team.Scanners[astGrep]
	var sgconfig struct {
		RuleDirs []string `yaml:"ruleDirs"`
	}
	if data, err := team.Root.Read(cmp.Or(setting.Config, "sgconfig.yml")); err == nil {
		if err := yaml.Unmarshal([]byte(folder.Text(data)), &sgconfig); err != nil {
			return []Check{{Tool: astGrep, Status: review.CheckFailed, Reason: "the default branch's sgconfig.yml: " + yaml.FormatError(err, false, false)}}
		}
	}
	texts := ruleTexts(team.Root, append(sgconfig.RuleDirs, "rules/ast-grep-rules")...)
	for _, f := range team.Folders {
		texts = append(texts, ruleTexts(f, "rules/ast-grep-rules")...)
	}
	texts = slices.Compact(slices.Sorted(slices.Values(texts)))
	files := s.changed(func(string) bool { return true })
	switch _, missing := proc.Find(astGrep); {
	case mentioned && !setting.On, len(texts) == 0 && !mentioned:
		return nil
	case len(texts) == 0 || len(files) == 0:
		return []Check{{Tool: astGrep, Status: review.CheckRan, Reason: "there is no rule, or no file"}}
	case missing != nil:
		return []Check{{Tool: astGrep, Status: review.CheckUnavailable, Reason: "it is not installed; " + astgrep.Install}}
	}
	return []Check{{Tool: astGrep, Run: func(ctx context.Context, _ *workspace.Site) (review.CheckResult, error) {
		remarks, err := s.scanWithRules(ctx, texts, files)
		return s.judge(astGrep, remarks), err
	}}}
}

func ruleTexts(root folder.Folder, dirs ...string) (texts []string) {
	for _, dir := range dirs {
		sub, err := root.Sub(path.Clean(dir))
		if err != nil {
			continue
		}
		entries, _ := sub.List()
		for _, e := range entries {
			if data, err := sub.Read(e.Path); err == nil && matchesAny("**/*.{yml,yaml}", e.Path) {
				texts = append(texts, strings.TrimPrefix(folder.Text(data), "---\n"))
			}
		}
	}
	return texts
}

func (s *Subject) scanWithRules(ctx context.Context, texts, files []string) (all []remark, err error) {
	scratch, err := s.isolate(files)
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	rules := filepath.Join(scratch, "rules.yml")
	if err := os.WriteFile(rules, []byte(strings.Join(texts, "\n---\n")), 0o600); err != nil {
		return nil, err
	}
	matches, err := astgrep.Run(ctx, filepath.Join(scratch, "files"), "scan", []string{"--rule", rules}, files)
	for _, m := range matches {
		start, end := m.Range.Start, m.Range.End
		r := remark{file: within(scratch, m.File), line: start.Line + 1, rule: m.RuleID, message: cmp.Or(m.Message, m.RuleID), fix: m.Note, severity: grade(m.Severity)}
		if m.Replacement != nil {
			r.edits = []textEdit{{start.Line + 1, start.Column + 1, end.Line + 1, end.Column + 1, *m.Replacement}}
		}
		all = append(all, r)
	}
	return all, err
}

// importCycles looks for the cycles that an added import closes. It needs the graph, and does not wait for a cold one.
func importCycles(s *Subject) []Check {
	const tool = "imports"
	importing := map[string]bool{}
	for _, f := range s.Snapshot.Readable() {
		if language, _ := syntax.LanguageOf(f.NewPath); language != syntax.Python && language.Family() != syntax.JavaScript.Family() {
			continue // the other languages either forbid cycles or do not mind them
		}
		for _, l := range f.Added() {
			if (strings.HasPrefix(l.Text, "import ") || strings.HasPrefix(l.Text, "from ")) && !strings.HasPrefix(l.Text, "import type ") {
				importing[f.NewPath] = true
			}
		}
	}
	if len(importing) == 0 || !syntax.Available {
		return nil
	}
	return []Check{{Tool: tool, Run: func(ctx context.Context, _ *workspace.Site) (review.CheckResult, error) {
		x, err := cmp.Or(s.Project, code.New(s.Workspace, s.Snapshot)).WarmGraph(ctx)
		if err != nil {
			return review.CheckResult{Status: review.CheckSkipped, Reason: err.Error()}, ctx.Err()
		}
		var all []remark
		for _, f := range s.Snapshot.Readable() {
			for _, target := range x.Imports(f.NewPath) {
				line := addedImport(&f, target)
				if line == 0 || !importing[f.NewPath] || target == f.NewPath {
					continue
				}
				if way := route(x.Imports, target, f.NewPath); way != nil {
					all = append(all, remark{file: f.NewPath, line: line, rule: "import-cycle", severity: review.Low, fix: "Move what both need into a module of its own.",
						message: fmt.Sprintf("This import closes a cycle\n%s → %s", f.NewPath, strings.Join(way, " → "))})
				}
			}
		}
		return s.judge(tool, all), nil
	}}}
}

// addedImport returns the added line that imports a file, unless the old side imported it too.
func addedImport(f *diffparse.File, target string) (line int) {
	stem := strings.TrimSuffix(path.Base(target), path.Ext(target))
	for _, l := range f.Changed() {
		words := strings.FieldsFunc(l.Text, func(r rune) bool { return strings.ContainsRune(` ,./'";{}`, r) })
		if len(words) < 2 || words[0] != "import" && words[0] != "from" || words[1] == "type" || l.Text[0] == ' ' || !slices.Contains(words, stem) {
			continue
		}
		if l.Kind == diffparse.Removed {
			return 0
		}
		line = l.New
	}
	return line
}

// route returns a shortest chain of imports from one file to another, or nil.
func route(imports func(string) []string, from, to string) []string {
	seen := map[string]bool{from: true}
	for queue := [][]string{{from}}; len(queue) > 0; queue = queue[1:] {
		way := queue[0]
		if way[len(way)-1] == to {
			return way
		}
		for _, next := range imports(way[len(way)-1]) {
			if !seen[next] {
				seen[next], queue = true, append(queue, append(slices.Clip(way), next))
			}
		}
	}
	return nil
}
