package config

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lensreview/lensreview/internal/config/folder"
	"github.com/lensreview/lensreview/internal/config/skill"
	"github.com/lensreview/lensreview/internal/git/capture"
	"github.com/lensreview/lensreview/lenses"
	"github.com/lensreview/lensreview/review"
)

const (
	ownDir      = ".lensreview"
	shepherdDir = ".shepherd"
	// PolicyPath is where a repository keeps its policy.
	PolicyPath = ownDir + "/" + configFile
)

// Team is a repository's policy, lenses and house rules.
type Team struct {
	// Branch is the default branch. It is zero when there is none.
	Branch capture.Branch
	// Root is the trusted version of the repository: the default branch's commit, or the working tree in a preview.
	Root folder.Folder
	// Draft is set if Root is the working tree.
	Draft bool
	// Folders lists the policy folder of each pack, and last the repository's own. Later folders override earlier ones.
	Folders []folder.Folder
	// Dir is the name of the repository's policy folder.
	Dir string

	Policy review.Policy
	// Lenses lists the built-in lenses, followed by the lens of each entry in Custom.
	Lenses []lenses.Lens
	Custom []Custom
	Depth  review.Depth
	FailOn review.Severity
	// Rungs pins a lens, the router or the verifier to a rung of the user's ladder.
	Rungs map[string]int
	// Exclude holds globs for files that no lens reads, and WarmFiles for those that a language server opens first.
	Exclude, WarmFiles []string
	Checks             []CheckCommand
	// TestCommands holds the commands that replace ours for running a proof's test, by the runner's name.
	TestCommands map[string]string
	// Scanners has an entry for each scanner that the policy mentions.
	Scanners map[string]Scanner
	// If Signers is not empty, only records signed by one of them pass verification.
	Signers []string

	// PerBranch says that each branch exports its record to a file of its own.
	PerBranch bool
	Notes     []lenses.Note

	Settings Settings
	// Warnings name what was ignored.
	Warnings []string
	// Broken is the error that kept the policy from being read. The other fields then hold the defaults.
	Broken error

	finder skill.Finder
}

// DefaultTeam returns the settings of a repository that has no policy.
func DefaultTeam() Team {
	t := Team{
		Dir: ownDir, Policy: review.DefaultPolicy(), Lenses: review.LensesAt(review.DepthStandard),
		Depth:  review.DepthStandard,
		FailOn: review.High, Rungs: map[string]int{}, Scanners: map[string]Scanner{},
		TestCommands: map[string]string{},
	}
	for _, s := range [][2]string{
		{"depth", string(t.Depth)}, {"fail_on", string(t.FailOn)},
		{"min_confidence", fmt.Sprint(t.Policy.MinConfidence)},
		{"always_block", "[" + strings.Join(t.Policy.AlwaysBlock, ", ") + "]"},
		{"never_block", "[]"}, {"required", "[]"},
		{"checks_only", "false"}, {"exclude", "[]"}, {"warm_files", "[]"}, {"signers", "[]"},
		{"per_branch", "false"},
	} {
		t.Settings.Set(s[0], s[1], "default")
	}
	return t
}

// LoadTeam reads the policy and its lenses from the default branch's commit, and never from the
// working tree.
func LoadTeam(repo *capture.Repo) (Team, error) {
	branch, err := repo.DefaultBranch()
	if errors.Is(err, capture.ErrNoDefaultBranch) {
		return load(repo, branch, folder.Folder{}, nil)
	}
	if err != nil {
		return DefaultTeam(), err
	}
	return LoadTeamAt(repo, branch)
}

// LoadTeamAt is [LoadTeam] for any commit. If the policy itself is faulty, the error is also stored in [Team.Broken].
func LoadTeamAt(repo *capture.Repo, at capture.Branch) (Team, error) {
	tree, err := repo.Tree(at.Commit)
	if err != nil {
		return DefaultTeam(), err
	}
	return load(repo, at, folder.InCommit(tree, at.Name), nil)
}

// LoadWorkingTeam reads what the team would be if the working tree were merged.
func LoadWorkingTeam(repo *capture.Repo) (Team, error) {
	if repo.Root == "" {
		return DefaultTeam(), errors.New("the repository is bare, so there is no working tree to read lenses from")
	}
	branch, _ := repo.DefaultBranch() // a working tree can be read without one
	t, err := load(repo, branch, folder.WorkingTree(repo.Root), repo.Ignores)
	t.Draft = true
	clear(t.TestCommands) // what runs a model's test never comes from the change
	return t, err
}

func load(repo *capture.Repo, branch capture.Branch, root folder.Folder, ignores func(string) bool) (Team, error) {
	blank := func() Team {
		t := DefaultTeam()
		t.Branch = branch
		t.Root = root
		t.finder = skill.Finder{Repository: root, Checkouts: []string{repo.Root}, Ignores: ignores}
		if filepath.Base(repo.CommonDir) == ".git" {
			t.finder.Checkouts = append(t.finder.Checkouts, filepath.Dir(repo.CommonDir))
		}
		return t
	}
	t := blank()
	if err := t.readRepository(); err != nil {
		defaults := blank()
		defaults.Dir = t.Dir
		defaults.Folders = nil
		defaults.Broken = err
		return defaults, err
	}
	return t, nil
}

// Paths returns the folders of the repository that hold the policy and its lenses.
func (t Team) Paths() []string {
	dirs := []string{ownDir, shepherdDir}
	if own, err := t.Root.Sub(t.Dir); err == nil && own.Path(".") != "." {
		dirs = append(dirs, own.Path("."))
	}
	for _, c := range t.Custom {
		if dir := c.Folder.Path("."); c.InRepository && dir != "." {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// Unread returns the globs of the files that no lens reads. A preview adds the folders of the policy and its lenses, so
// that saving one lens does not run every other again.
func (t Team) Unread() []string {
	if t.Draft {
		return slices.Concat(t.Exclude, t.Paths())
	}
	return t.Exclude
}

// IsPolicyFile reports whether a file is part of the policy or of one of its lenses.
func (t Team) IsPolicyFile(file string) bool {
	return slices.ContainsFunc(t.Paths(), func(dir string) bool { return strings.HasPrefix(file+"/", dir+"/") })
}

// IsReadFromDefaultBranch reports whether a review takes a file from the default branch, whatever the change does
// to it.
func (t Team) IsReadFromDefaultBranch(file string) bool {
	return t.IsPolicyFile(file) || isHouseRuleFile(file) || path.Base(file) == ".gitattributes"
}

// DiffersFrom reports whether the policy, or the text of one of its lenses, is different in another version of the
// repository.
func (t Team) DiffersFrom(other folder.Folder) bool {
	names := []string{t.Dir + "/" + configFile, t.LensesPath()}
	for _, c := range t.Custom {
		if c.InRepository {
			names = append(names, c.Folder.Path(skill.File))
		}
	}
	return t.Branch.Commit != "" && slices.ContainsFunc(names, func(name string) bool {
		ours, _ := t.Root.Read(name) // an unreadable file is compared as empty
		theirs, _ := other.Read(name)
		return folder.Text(ours) != folder.Text(theirs)
	})
}
