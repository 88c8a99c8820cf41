package sandbox

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

const privateHome = "/tmp/.home"

// systemPaths are the globs of what any program needs. The rest of /etc has keys and passwords in it.
const systemPaths = `/usr /bin /sbin /lib /lib32 /lib64 /nix/store /etc/alternatives /etc/ld.so.* /etc/passwd /etc/group
	/etc/hosts /etc/nsswitch.conf /etc/localtime /etc/mime.types /etc/protocols /etc/services /etc/os-release
	/etc/ssl/certs /etc/ssl/openssl.cnf /etc/pki/tls/certs /etc/pki/ca-trust /etc/crypto-policies /etc/java*
	/etc/python3* /etc/maven/m2.conf /etc/maven/logging /etc/m2.conf`

// bwrapArguments builds a file system from nothing. Its mounts are in order: a later one covers an earlier one.
func (s *Sandbox) bwrapArguments(c *Command) []string {
	args := strings.Fields("--unshare-all --unshare-user --die-with-parent --new-session --cap-drop ALL --proc /proc " +
		"--dev /dev")
	add := func(more ...string) { args = append(args, more...) }
	if strings.Contains(s.options, "--disable-userns") {
		add("--disable-userns")
	}
	for _, dir := range []string{"/tmp", "/dev/shm"} {
		if strings.Contains(s.options, "--size") {
			add("--size", strconv.FormatInt(c.Limits.Memory/2, 10))
		}
		add("--tmpfs", dir)
	}
	add("--dir", privateHome)
	var mounted []string
	for glob := range strings.FieldsSeq(systemPaths) {
		paths, _ := filepath.Glob(glob)
		for _, path := range paths {
			add("--ro-bind-try", path, path)
			mounted = append(mounted, path)
		}
	}
	sealed := []string{"/dev", "/"}
	isMounted := func(path string) bool {
		return slices.ContainsFunc(mounted, func(dir string) bool { return Holds(dir, path) })
	}
	isSealed := func(path string) bool {
		return slices.ContainsFunc(sealed[2:], func(dir string) bool { return Holds(dir, path) })
	}
	for _, dir := range slices.Sorted(slices.Values(c.Hidden)) {
		if isMounted(dir) && !isSealed(dir) && !Holds(c.Original, dir) {
			add("--tmpfs", dir)
			sealed = append(sealed, dir)
		}
	}
	for _, path := range c.Readable {
		if !isMounted(path) || isSealed(path) {
			add("--ro-bind", path, path)
			mounted = append(mounted, path)
		}
	}
	add("--bind", c.Copy, c.Original)
	for _, name := range c.Borrowed {
		add("--ro-bind", filepath.Join(c.Original, name), filepath.Join(c.Original, name))
	}
	for _, dir := range c.Writable {
		add("--bind", dir, dir)
	}
	for _, dir := range sealed {
		add("--remount-ro", dir)
	}
	return append(args, "--chdir", filepath.Join(c.Original, c.Dir), "--")
}

// makeMountPoints makes the copy's folders for what is borrowed. A link in the copy cannot lead that elsewhere.
func makeMountPoints(c *Command) error {
	root, err := os.OpenRoot(c.Copy)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, name := range c.Borrowed {
		err = cmp.Or(err, root.MkdirAll(name, 0o777))
	}
	return err
}
