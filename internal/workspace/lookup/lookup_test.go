package lookup

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lensreview/lensreview/internal/git/gittest"
	"github.com/lensreview/lensreview/internal/workspace"
)

func snapshotOf(t *testing.T, repo *gittest.Repo) *workspace.Snapshot {
	t.Helper()
	w, err := workspace.Open(repo.Dir, workspace.Target{})
	if err != nil {
		t.Fatal(err)
	}
	s, err := w.Capture(t.Context(), workspace.Target{})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// jailed returns the snapshot of a repository in which only src/a.txt may be read, and names that may not.
// Every file holds "needle".
func jailed(t *testing.T) (_ *workspace.Snapshot, forbidden []string) {
	repo := gittest.New(t)
	outside := repo.At(gittest.TempDir(t))
	outside.Write("file.txt", "needle\n")
	repo.Write(".gitignore", "ignored.txt\n")
	repo.Commit("Start")
	for _, name := range []string{"src/a.txt", "ignored.txt", ".git/note.txt", ".env"} {
		repo.Write(name, "needle\n")
	}
	repo.Symlink("out.txt", outside.Path("file.txt"))
	repo.Symlink("in.txt", "ignored.txt")
	repo.Symlink("folder", outside.Dir)
	relative, err := filepath.Rel(repo.Dir, outside.Path("file.txt"))
	if err != nil {
		t.Fatal(err)
	}
	relative = filepath.ToSlash(relative)
	s := snapshotOf(t, repo)
	return s, []string{
		relative, "src/../" + relative, outside.Path("file.txt"), repo.Path("ignored.txt"),
		"ignored.txt", ".git/note.txt", ".env", "src/../.env", "folder/file.txt",
	}
}

func TestOnlyTheSnapshotsOwnFilesAreRead(t *testing.T) {
	s, forbidden := jailed(t)
	for _, name := range []string{"src/a.txt", "./src/../src/a.txt"} {
		if text, err := ReadRange(s, name, 1, 1); err != nil || text != "    1   needle\n" {
			t.Errorf("%s: %q, %v; want its first line", name, text, err)
		}
	}
	for _, name := range forbidden {
		text, err := ReadRange(s, name, 1, 1)
		if text != "" || !strings.Contains(fmt.Sprint(err), "is not a text file of the repository that may be read") {
			t.Errorf("%s: %q, %v; want a refusal", name, text, err)
		}
	}
	// A link reads as git stores it: as the path that it points to.
	for link, target := range map[string]string{"in.txt": "ignored.txt\n", "out.txt": "file.txt\n"} {
		if text, err := ReadRange(s, link, 1, 1); err != nil || !strings.HasSuffix(text, target) {
			t.Errorf("%s: %q, %v; want the path of its target", link, text, err)
		}
	}
}

func TestOnlyTheSnapshotsOwnFilesAreSearched(t *testing.T) {
	s, _ := jailed(t)
	for glob, want := range map[string]string{
		"": "src/a.txt:1: needle\n", "src": "src/a.txt:1: needle\n", "../**": "no match\n", "folder": "no match\n",
	} {
		if got, err := Search(t.Context(), s, "needle", glob); err != nil || got != want {
			t.Errorf("in %q: %q, %v; want %q", glob, got, err, want)
		}
	}
}

func TestTheBaseIsReadMasked(t *testing.T) {
	key := "ghp_" + strings.Repeat("aB3dE5gH7", 4)
	body := strings.Repeat("a line that stays\n", 20)
	repo := gittest.New(t)
	repo.Write("old.txt", "token = "+key+"\n"+body)
	repo.Write(".env", "A=needle\n")
	repo.Write("settings.txt", "B=needle\n")
	repo.Commit("Start")
	repo.Git("mv", "old.txt", "new.txt")
	repo.Git("mv", "settings.txt", ".env.local")
	repo.Write("new.txt", "no token\n"+body)
	repo.Write("added.txt", "needle\n")
	s := snapshotOf(t, repo)
	for _, name := range []string{"old.txt", "new.txt"} {
		if text, err := ReadBaseRange(s, name, 1, 1); err != nil ||
			!strings.HasPrefix(text, "    1   token = [REDACTED") {
			t.Errorf("%s: %q, %v; want the old first line, masked", name, text, err)
		}
	}
	for _, name := range []string{".env", "x/../.env", "settings.txt", ".env.local", "added.txt", "../old.txt"} {
		if text, err := ReadBaseRange(s, name, 1, 1); !strings.Contains(fmt.Sprint(err),
			"is not a text file of the base") {
			t.Errorf("%s: %q, %v; want a refusal", name, text, err)
		}
	}
}

func TestASearchGivesSourceFilesFirst(t *testing.T) {
	repo := gittest.New(t)
	repo.Commit("Start")
	repo.Write("locales/de.txt", strings.Repeat("needle\n", 2*mostMatches))
	repo.Write("server/a.js", "needle()\n")
	s := snapshotOf(t, repo)
	got, err := Search(t.Context(), s, "needle", "")
	if err != nil || !strings.HasPrefix(got, "server/a.js:1:") || strings.Count(got, "needle") != mostMatches ||
		!strings.HasSuffix(got, "narrow the search)\n") {
		t.Errorf("got %q, %v; want the source file, then as many others as fit, then a note", got, err)
	}
}
