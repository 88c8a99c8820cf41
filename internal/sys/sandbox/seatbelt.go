package sandbox

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// seatbeltStart denies all that is not listed. That includes the network, since on macOS the loopback interface is the
// whole machine's.
const seatbeltStart = `(version 1)
(deny default)
(allow process-exec process-fork sysctl-read file-read-metadata ipc-posix-sem)
(allow signal process-info* (target same-sandbox))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow file-read* (literal "/") (literal "/dev/random") (literal "/dev/urandom") (literal "/dev/zero"))
(allow file-read* file-write-data (literal "/dev/null") (subpath "/dev/fd"))
`

const macPaths = `/usr /bin /sbin /System/Library /System/Cryptexes /System/Volumes/Preboot/Cryptexes /Library/Apple
	/Library/Developer /Library/Frameworks /Library/Java /Applications/Xcode.app /opt/homebrew/Cellar /opt/homebrew/bin
	/opt/homebrew/lib /opt/homebrew/opt /nix/store /private/var/db/timezone /private/var/select /private/etc/hosts
	/private/etc/localtime /private/etc/ssl`

// seatbeltArguments returns those of sandbox-exec. A later rule overrides an earlier one. The paths are parameters, so
// that no name can be read as a rule.
func seatbeltArguments(c *Command) (args []string) {
	profile := seatbeltStart
	rule := func(what string, paths ...string) {
		for _, path := range paths {
			name := fmt.Sprint("P", len(args)/2)
			args = append(args, "-D", name+"="+RealPath(path))
			profile += fmt.Sprintf("(%s (subpath (param %q)))\n", what, name)
		}
	}
	rule("allow file-read*", strings.Fields(macPaths)...)
	rule("deny file-read-data", append([]string{c.Original}, c.Hidden...)...)
	rule("allow file-read* file-read-data", c.Readable...)
	for _, name := range c.Borrowed {
		rule("allow file-read* file-read-data", filepath.Join(c.Original, name))
	}
	rule("allow file-read* file-read-data file-write*", slices.Concat([]string{c.Copy}, c.Writable)...)
	return append(args, "-p", profile)
}

// linkBorrowed puts links to the borrowed folders into the copy, where there are no mounts.
func linkBorrowed(c *Command) error {
	root, err := os.OpenRoot(c.Copy)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, name := range c.Borrowed {
		err = cmp.Or(err, root.MkdirAll(filepath.Dir(name), 0o777), root.Symlink(filepath.Join(c.Original, name), name))
	}
	return err
}
