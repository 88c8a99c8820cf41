package config

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/lensreview/lensreview/internal/base/blob"
	"github.com/lensreview/lensreview/internal/base/hint"
	"github.com/lensreview/lensreview/internal/config/folder"
	"github.com/lensreview/lensreview/internal/config/skill"
	"github.com/lensreview/lensreview/internal/config/yamlfile"
	"github.com/lensreview/lensreview/lenses"
	"github.com/lensreview/lensreview/review"
)

// layer is one source of policy: the repository, or a pack.
type layer struct {
	root, dir folder.Folder
	files     []*yamlfile.File
	// blobs holds the git blob id of each file, by its name.
	blobs map[string]string
}

// policyDir returns the name of the folder that holds a repository's policy. A folder that holds only exported records
// does not count.
func policyDir(root folder.Folder) string {
	for _, name := range []string{ownDir, shepherdDir} {
		dir, err := root.Sub(name)
		if errors.Is(err, fs.ErrNotExist) {
			break
		}
		files, _ := dir.List() // an unreadable folder gives its error later, when it is read
		if err != nil || slices.ContainsFunc(files, func(f folder.Entry) bool {
			return !strings.HasSuffix(f.Path, "-record.json")
		}) {
			return name
		}
	}
	return ownDir
}

func (t *Team) readRepository() error {
	if t.Root == (folder.Folder{}) {
		return nil
	}
	t.Dir = policyDir(t.Root)
	own, err := t.openLayer(t.Root, t.Dir)
	if err != nil {
		return err
	}
	var layers []layer
	for _, ref := range own.extends() {
		pack, err := t.openPack(ref)
		if err != nil {
			return fmt.Errorf("%s: %w", ref.Place(), err)
		}
		layers = append(layers, pack)
	}
	for _, l := range append(layers, own) {
		if err := t.apply(l); err != nil {
			return err
		}
	}
	t.Policy.Blob = own.blobs[configFile]
	t.Policy.LensesBlob = own.blobs[lensesFile]
	for _, c := range t.Checks {
		t.Policy.Checks = append(t.Policy.Checks, c.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(t.Scanners)) {
		if t.Scanners[name].On {
			t.Policy.Checks = append(t.Policy.Checks, name)
		}
	}
	t.resolve(0)
	t.warnOfUnknownLenses()
	return nil
}

// warnOfUnknownLenses warns of settings that have no effect, because they name a lens that does not exist.
func (t *Team) warnOfUnknownLenses() {
	warn := func(key, name string) {
		_, custom := t.Lens(name)
		if builtIn := isTaken(name) && name == strings.ToLower(name) || name == lenses.General; !custom && !builtIn &&
			!strings.HasPrefix(name, "checks/") {
			t.Warnings = append(t.Warnings,
				fmt.Sprintf("%s: no lens is named %q, so it is ignored here", t.Settings.Source(key), name))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(t.Rungs)) {
		if !slices.Contains([]string{review.Editor, "chat", "prover"}, name) {
			warn("models."+name, name)
		}
	}
	for _, name := range t.Policy.NeverBlock {
		warn("never_block", name)
	}
}

func (t *Team) openLayer(root folder.Folder, dir string) (l layer, err error) {
	l = layer{root: root, blobs: map[string]string{}}
	l.dir, err = root.Sub(dir)
	if err != nil {
		return l, err
	}
	for _, name := range []string{configFile, lensesFile} {
		data, err := root.Read(l.dir.Path(name))
		if errors.Is(err, fs.ErrNotExist) {
			misnamed := strings.Replace(name, ".yml", ".yaml", 1)
			if _, err := l.dir.Read(misnamed); err == nil {
				t.Warnings = append(t.Warnings, l.dir.Name(misnamed)+" is not read; rename it to "+name)
			}
			continue
		} else if err != nil {
			return l, err
		}
		file := yamlfile.Parse(l.dir.Name(name), folder.Text(data))
		file.Lenient = t.Dir == shepherdDir
		l.files = append(l.files, file)
		l.blobs[name] = blob.ID(data)
	}
	return l, nil
}

func (l layer) extends() (refs []yamlfile.Value) {
	for _, file := range l.files {
		for _, entry := range file.Root.Entries() {
			if strings.EqualFold(entry.Key, "extends") {
				refs = append(refs, entry.Items()...)
			}
		}
	}
	return refs
}

func (t *Team) openPack(ref yamlfile.Value) (layer, error) {
	pin, err := folder.ParsePin(ref.String())
	if err != nil {
		return layer{}, err
	}
	root, dir, err := pin.Open()
	if err != nil {
		return layer{}, err
	}
	if files, _ := dir.List(); len(files) == 0 {
		return layer{}, hint.With(fmt.Errorf("%s: there is no such folder", dir.Name(".")), "correct the pack's path")
	}
	pack, err := t.openLayer(root, dir.Path("."))
	if err != nil {
		return pack, err
	}
	if rules, _ := dir.Sub("rules"); len(pack.files) == 0 {
		if files, _ := rules.List(); len(files) == 0 {
			return pack, hint.With(fmt.Errorf("%s has no %s, %s or rules", dir.Name("."), configFile, lensesFile),
				"name the folder that holds them")
		}
	}
	for _, nested := range pack.extends() {
		nested.Fail("list both packs in the repository's own extends", "a pack cannot extend another")
	}
	return pack, nil
}

func (t *Team) apply(l layer) error {
	find := func(ref string) (skill.Skill, error) {
		if l.root != t.Root {
			return t.finder.Team(ref, l.dir, l.root)
		}
		return t.finder.Team(ref, l.root, l.dir)
	}
	for _, file := range l.files {
		read := file.Root.Read(t.policyFields(func(v yamlfile.Value) {
			for _, c := range readCustom(v, find, file.Lenient) {
				t.Custom = append(slices.DeleteFunc(t.Custom, func(old Custom) bool { return old.Name == c.Name }), c)
			}
		}))
		if file.Err() != nil {
			return file.Err()
		}
		t.Settings.record(read)
		t.Warnings = append(t.Warnings, file.Warnings...)
	}
	t.readNotes(l.dir)
	t.Folders = append(t.Folders, l.dir)
	return nil
}
