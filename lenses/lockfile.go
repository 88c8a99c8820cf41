package lenses

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/lensreview/lensreview/diffparse"
	"github.com/lensreview/lensreview/internal/base/lazy"
	"github.com/lensreview/lensreview/internal/base/prompt"
)

// knownLocks are the lock files whose noise is known. Any other file is listed in full, whatever its name ends in.
var knownLocks = strings.Fields(`package-lock.json npm-shrinkwrap.json yarn.lock pnpm-lock.yaml bun.lock deno.lock
	cargo.lock go.sum poetry.lock uv.lock pdm.lock pipfile.lock composer.lock gemfile.lock packages.lock.json
	pubspec.lock podfile.lock`)

// checksum is a digest in hex or base64, with the name of its algorithm where a format gives that.
const checksum = `(?:(?:sha\d+[-:]|\w{1,4}/)?[0-9a-f]{32,128}|sha\d+-[A-Za-z0-9+/]+={0,2}|[A-Za-z0-9+/]{86}==)`

// Each pattern for what is left out matches a whole line, so that nothing can hide beside it.
var (
	lockNoise = lazy.Regexp(`^[\s{}\[\],]*$|^\s*"?(?:(?:dev|optional|devOptional|peer)"?\s*[:=] ?(?:true|false)|` +
		`license": "[\w.+-]{1,30}"|content-hash"?\s*[:=] "[0-9a-f]{32,64}"),?\s*$`)
	lockChecksum = lazy.Regexp(`^\s*(?:"?(?:checksum|integrity|sha\d*|shasum|contentHash)"?\s*[:= ]\s*"?` +
		checksum + `"?|` +
		`"sha256:[0-9a-f]{64}"|resolution: \{integrity: ` + checksum + `\}|` +
		`\{file = "[\w.+!-]+", hash = "` + checksum + `"\}),?\s*$`)
	// lockDownload is one of a Python release's files, which an index keeps by its digest.
	// It captures the index, the name and the version.
	lockDownload = lazy.Regexp(`^\s*(?:sdist = )?\{ url = "(https://[\w.-]+)/packages/[0-9a-f/]{66}/` +
		`([\w.]+)-([\w.!+]+?)` +
		`(?:-[\w.-]+\.whl|` +
		`\.tar\.gz)", hash = "sha256:[0-9a-f]{64}"(?:, size = \d+)?(?:, upload[-_]time = "[\dTZ:.-]+")? \},?\s*$`)
	goSumLine = lazy.Regexp(`^(\S+ v\S+) h1:[A-Za-z0-9+/]+=*$`)
	// lockName is the line that opens a package's entry, and lockVersion the one that gives its version.
	lockName    = lazy.Regexp(`^\s*(?:"?name"?\s*[=:]\s*"([^"]+)"|"([^"]+)": \{$)|^ {0,2}(\S.*):$`)
	lockVersion = lazy.Regexp(`^\s*"?version"?[ :=]+"?([^"\s,]+)`)
)

const lockNote = "(lock file: flags are left out, and so are the checksums and further downloads " +
	"of packages that come, go or change version)"

// writeLock lists the changed lines of a lock file, but for those that are wholly noise.
func (s Subject) writeLock(b *strings.Builder, f *diffparse.File) {
	name := strings.ToLower(path.Base(f.Path()))
	if !slices.Contains(knownLocks, name) {
		s.writeFile(b, f)
		return
	}
	fmt.Fprintf(b, "\n=== %s%s %s\n", prompt.Path(f.Path()), fileNote(f)+modeNote(f), lockNote)
	if name == "go.sum" {
		writeGoSum(b, f.Changed())
		return
	}
	before, after := lockSideOf(f, diffparse.Removed), lockSideOf(f, diffparse.Added)
	releases := map[string]bool{} // those of which a download has been shown
	for _, h := range f.Hunks {
		var heading *diffparse.Line // an unchanged line that names the package, until it is shown
		for i, l := range h.Lines {
			line := &h.Lines[i]
			release := ""
			if m := lockDownload().FindStringSubmatch(l.Text); m != nil && l.Kind == diffparse.Added {
				release = strings.Join(m[1:], " ")
			}
			switch {
			case release != "" && !releases[release]:
				releases[release] = true
				writeLine(b, l)
			case l.Kind == diffparse.Context && lockName().MatchString(l.Text):
				heading = line
			case l.Kind == diffparse.Context, lockNoise().MatchString(l.Text):
			case after.checksums[line].isNew(before), before.checksums[line].isGone(after):
			default:
				if heading != nil && !lockName().MatchString(l.Text) {
					writeLine(b, *heading)
				}
				heading = nil
				writeLine(b, l)
			}
		}
	}
}

// writeGoSum leaves out a module's checksum, unless the same version had another.
func writeGoSum(b *strings.Builder, changed []diffparse.Line) {
	times := map[string]int{}
	for _, l := range changed {
		if m := goSumLine().FindStringSubmatch(l.Text); m != nil {
			times[m[1]]++
		}
	}
	for _, l := range changed {
		if m := goSumLine().FindStringSubmatch(l.Text); m != nil && times[m[1]] == 1 {
			if strings.HasSuffix(m[1], "/go.mod") {
				continue
			}
			l.Text = m[1]
		}
		writeLine(b, l)
	}
}

// lockEntry is a package on one side of a lock file's change, as far as a hunk shows it.
type lockEntry struct {
	name, version string
	// changed says that the line with its name or version is not on the other side.
	changed     bool
	hasChecksum bool
}

// lockSide is the entries on one side of a change.
type lockSide struct {
	byName map[string][]*lockEntry
	// checksums gives the entry of each changed line that is a bare checksum.
	checksums map[*diffparse.Line]*lockEntry
}

func lockSideOf(f *diffparse.File, kind diffparse.Kind) lockSide {
	side := lockSide{map[string][]*lockEntry{}, map[*diffparse.Line]*lockEntry{}}
	open := func(name, version string, changed bool) *lockEntry {
		entry := &lockEntry{name: name, version: version, changed: changed}
		side.byName[name] = append(side.byName[name], entry)
		return entry
	}
	for n, h := range f.Hunks {
		entry := open(fmt.Sprint("the entry that is open at hunk ", n), "", false)
		for i, l := range h.Lines {
			if l.Kind != kind && l.Kind != diffparse.Context {
				continue
			}
			changed := l.Kind == kind
			if lockChecksum().MatchString(l.Text) {
				entry.hasChecksum = true
				if changed {
					side.checksums[&h.Lines[i]] = entry
				}
			} else if m := lockDownload().FindStringSubmatch(l.Text); m != nil {
				download := open(m[1]+" "+m[2], m[3], changed)
				download.hasChecksum = true
				side.checksums[&h.Lines[i]] = download
			} else if m := lockVersion().FindStringSubmatch(l.Text); m != nil {
				entry.version, entry.changed = m[1], entry.changed || changed
			} else if m := lockName().FindStringSubmatch(l.Text); m != nil {
				name, version := cutVersion(strings.Trim(m[1]+m[2]+m[3], `"'`))
				entry = open(name, version, changed)
			}
		}
	}
	return side
}

// cutVersion splits a key such as "@scope/name@1.0.0".
func cutVersion(key string) (name, version string) {
	for i := 1; i < len(key); i++ {
		if key[i] == '@' && key[i-1] != '/' {
			return key[:i], key[i+1:]
		}
	}
	return key, ""
}

// isNew reports whether the entry is of a package, or a version of one, that the other side lacks.
func (e *lockEntry) isNew(other lockSide) bool {
	return e != nil && e.changed && !slices.ContainsFunc(other.byName[e.name], func(o *lockEntry) bool {
		return o.version == e.version
	})
}

// isGone reports whether the entry's version is gone, and whatever took its place has a checksum too.
func (e *lockEntry) isGone(after lockSide) bool {
	if !e.isNew(after) {
		return false
	}
	successors := after.byName[e.name]
	hasChecksum := func(o *lockEntry) bool { return o.hasChecksum }
	return slices.ContainsFunc(successors, hasChecksum) ||
		!slices.ContainsFunc(successors, func(o *lockEntry) bool { return o.changed })
}
