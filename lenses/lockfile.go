package lenses

import (
	"fmt"
	"strings"

	"github.com/lensreview/lensreview/diffparse"
	"github.com/lensreview/lensreview/internal/base/prompt"
)

var (
	// lockNoise is a line that says nothing about which package comes from where.
	lockNoise = lazyPattern(`(?i)^\W*$|/go\.mod h1:|^\W*(checksum|integrity|hash|sha\d*|shasum|content-hash|license|funding|engines|description|dev|optional|peer)\b["']?\s*[:= ]|\bhash = "sha|^\W*sha256:`)
	// lockName is the line that opens a package's entry, in formats that put its version on another line.
	lockName = lazyPattern(`^\s*("?name"?\s*[=:]|"[^"]*node_modules/[^"]+": \{|"[^"]+": \{$)|^ {0,2}\S.*:$`)
	// lockVersion is a line that holds nothing but a version or a source.
	lockVersion = lazyPattern(`^\s*"?(version|resolved|resolution|source)"?[ :=]`)
	goSumHash   = lazyPattern(` h1:\S+$`)
)

// writePackages shows a lock file as the packages that it adds or bumps: their names, versions and sources.
func writePackages(b *strings.Builder, f *diffparse.File) {
	fmt.Fprintf(b, "\n=== %s (lock file: only the packages added or bumped)\n", prompt.Path(f.Path()))
	for _, h := range f.Hunks {
		var name *diffparse.Line
		for i, l := range h.Lines {
			switch {
			case l.Kind == diffparse.Context && lockName().MatchString(l.Text):
				name = &h.Lines[i]
			case l.Kind == diffparse.Added && !lockNoise().MatchString(l.Text):
				if name != nil && lockVersion().MatchString(l.Text) {
					writeLine(b, *name)
				}
				name, l.Text = nil, goSumHash().ReplaceAllString(l.Text, "")
				writeLine(b, l)
			}
		}
	}
}
