package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/lensreview/lensreview/internal/capture"
	"github.com/lensreview/lensreview/internal/hint"
	"github.com/lensreview/lensreview/lenses"
	"github.com/lensreview/lensreview/review"
)

// PolicyPath is where a repository keeps its policy.
const PolicyPath = ".lensreview/config.yml"

// Team is what the default branch says about reviews.
type Team struct {
	// Branch is where it came from. It is zero when there is no default branch.
	Branch capture.Branch
	Policy review.Policy
	Lenses []lenses.Lens
	Depth  review.Depth
	FailOn review.Severity
	// Rungs pins a lens, the router or the verifier to a rung of the user's ladder.
	Rungs map[string]int
	// Exclude holds globs for files that no lens reads.
	Exclude    []string
	HouseRules []lenses.Document
}

// DefaultTeam returns what holds with no policy.
func DefaultTeam() Team {
	return Team{Policy: review.DefaultPolicy(), Lenses: lenses.Builtin(), Depth: review.Full, FailOn: review.High}
}

type policyFile struct {
	Required      Names          `yaml:"required"`
	Models        map[string]int `yaml:"models"`
	Depth         string         `yaml:"depth"`
	ChecksOnly    bool           `yaml:"checks_only"`
	Exclude       []string       `yaml:"exclude"`
	MinConfidence *float64       `yaml:"min_confidence"`
	AlwaysBlock   *Names         `yaml:"always_block"`
	NeverBlock    Names          `yaml:"never_block"`
	FailOn        string         `yaml:"fail_on"`
}

// LoadTeam reads the policy and the house rules from the default branch's commit, and never from the working tree.
func LoadTeam(repo *capture.Repo) (Team, error) {
	team := DefaultTeam()
	branch, err := repo.DefaultBranch()
	if errors.Is(err, capture.ErrNoDefaultBranch) {
		return team, nil
	}
	if err != nil {
		return team, err
	}
	tree, err := repo.Tree(branch.Commit)
	if err != nil {
		return team, err
	}
	team.Branch, team.HouseRules = branch, houseRules(tree)
	version, err := tree.Stat(PolicyPath)
	if errors.Is(err, fs.ErrNotExist) {
		return team, nil
	}
	name := branch.Name + ":" + PolicyPath
	data, err := tree.Read(PolicyPath)
	if err != nil {
		return team, fmt.Errorf("%s: %w", name, err)
	}
	var file policyFile
	if err := decode(name, data, &file); err != nil {
		return team, err
	}
	if err := team.apply(file); err != nil {
		return team, hint.With(fmt.Errorf("%s: %w", name, err), "correct the file on "+branch.Name)
	}
	team.Policy.Blob = version.Blob
	return team, nil
}

func (t *Team) apply(file policyFile) (err error) {
	t.Policy.Required, t.Policy.ChecksOnly, t.Policy.NeverBlock = file.Required, file.ChecksOnly, file.NeverBlock
	t.Rungs, t.Exclude = file.Models, file.Exclude
	if file.AlwaysBlock != nil {
		t.Policy.AlwaysBlock = *file.AlwaysBlock
	}
	if file.MinConfidence != nil {
		if t.Policy.MinConfidence = *file.MinConfidence; t.Policy.MinConfidence < 0 || t.Policy.MinConfidence > 1 {
			return fmt.Errorf("min_confidence %v is not between 0 and 1", t.Policy.MinConfidence)
		}
	}
	for _, glob := range file.Exclude {
		if !doublestar.ValidatePattern(glob) {
			return fmt.Errorf("exclude: %q is not a glob", glob)
		}
	}
	if t.Depth, err = ParseDepth(cmp.Or(file.Depth, string(t.Depth))); err != nil {
		return err
	}
	t.FailOn, err = review.ParseSeverity(cmp.Or(file.FailOn, string(t.FailOn)))
	return err
}

func houseRules(tree *capture.Tree) (docs []lenses.Document) {
	const longest = 16 << 10
	for _, name := range []string{"AGENTS.md", "CLAUDE.md", "CONTRIBUTING.md"} {
		data, err := tree.Read(name)
		if err != nil {
			continue
		}
		text := string(data)
		if len(text) > longest {
			text = text[:longest] + "\n[the rest of this file is left out]"
		}
		docs = append(docs, lenses.Document{Name: name, Text: text})
	}
	return docs
}
