package gitrepo

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/lensreview/lensreview/internal/capture/pattern"
	"github.com/lensreview/lensreview/internal/hint"
)

// read returns a path on disk as git add would store it.
func (w *worktree) read(s suspect) (v Version, content *Content, err error) {
	v.Mode = s.mode
	switch s.mode {
	case "", ModeSubmodule:
		return Version{s.mode, s.commit}, nil, nil
	case ModeSymlink:
		v.Blob, content, err = w.readSymlink(s.path)
	default:
		v.Blob, content, err = w.readFile(s)
	}
	if errors.Is(err, fs.ErrNotExist) { // since it was listed
		return Version{}, nil, nil
	} else if err != nil {
		err = hint.With(fmt.Errorf("read %q: %w", s.path, err), "make the file readable, or add it to .gitignore")
	}
	return v, content, err
}

func (w *worktree) readSymlink(path string) (string, *Content, error) {
	target, err := os.Readlink(w.onDisk(path))
	if err != nil && !w.hasSymlinks { // a plain file stands in for it
		data, err := os.ReadFile(w.onDisk(path))
		return storeBytes(data, err)
	}
	return storeBytes([]byte(filepath.ToSlash(target)), err)
}

func (w *worktree) readFile(s suspect) (string, *Content, error) {
	endings, err := w.endingsOf(s.path)
	if err != nil {
		return "", nil, err
	}
	file, err := openFile(w.onDisk(s.path))
	if err != nil {
		return "", nil, err
	}
	defer file.Close()
	var source io.Reader = file
	if s.size > MaxFileSize {
		buffered := bufio.NewReaderSize(file, 64<<10)
		if head, _ := buffered.Peek(binaryProbe); endings == keepEndings || endings == convertIfText && startsBinary(head) {
			id, err := blobID(buffered, s.size)
			return id, &Content{TooLarge: true}, err
		}
		source = buffered
	}
	buffer := bytes.NewBuffer(make([]byte, 0, s.size+bytes.MinRead))
	if _, err := buffer.ReadFrom(source); err != nil {
		return "", nil, err
	}
	data := buffer.Bytes()
	if endings == convertIfText && isCRLFText(data) {
		// A file that was committed with CRLF keeps it.
		var staged object
		if v := s.entry.version(); v.HasBlob() {
			staged, err = w.repo.object(v.Blob, maxObjectSize)
		}
		if !isCRLFText(staged.data) {
			endings = convertEndings
		}
	}
	if endings == convertEndings {
		data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
	}
	return storeBytes(data, err)
}

func storeBytes(data []byte, readErr error) (string, *Content, error) {
	id, hashErr := blobID(bytes.NewReader(data), int64(len(data)))
	content, err := contentOf(object{data: data}, nil)
	return id, content.kept(), cmp.Or(readErr, hashErr, err)
}

func blobID(r io.Reader, size int64) (string, error) {
	sum := sha1.New()
	fmt.Fprintf(sum, "blob %d\x00", size)
	n, err := io.Copy(sum, r)
	if err == nil && n != size {
		err = errors.New("the file changed while it was read")
	}
	return hex.EncodeToString(sum.Sum(nil)), err
}

// endings says what git add does with CRLF.
type endings int

const (
	keepEndings endings = iota
	convertEndings
	convertIfText
)

// endingsOf reads a file's attributes. Any conversion but that of line endings is left to git.
func (w *worktree) endingsOf(path string) (endings, error) {
	attributes := w.attributes.Of(path)
	driver, text := "filter."+attributes["filter"], cmp.Or(attributes["text"], attributes["crlf"])
	switch encoding := attributes["working-tree-encoding"]; {
	case w.repo.Config(driver+".clean") != "" || w.repo.Config(driver+".process") != "":
		return 0, unsupported(fmt.Sprintf("%q through the clean filter %q", path, attributes["filter"]))
	case encoding != "" && encoding != pattern.Unset:
		return 0, unsupported(fmt.Sprintf("%q with a working-tree-encoding", path))
	case attributes["ident"] == pattern.Set:
		return 0, unsupported(fmt.Sprintf("%q with the ident attribute", path))
	case text == pattern.Unset:
		return keepEndings, nil
	case text == "auto":
		return convertIfText, nil
	case text == pattern.Set, text == "input", attributes["eol"] == "lf", attributes["eol"] == "crlf":
		return convertEndings, nil
	case w.repo.config.flag("core.autocrlf", false):
		return convertIfText, nil
	}
	return keepEndings, nil
}

// isCRLFText reports whether data has a CRLF and passes git's test for text:
// no NUL, no lone CR, and few control characters.
func isCRLFText(data []byte) bool {
	pairs := bytes.Count(data, []byte("\r\n"))
	if pairs == 0 || pairs != bytes.Count(data, []byte("\r")) || bytes.IndexByte(data, 0) >= 0 {
		return false
	}
	printable, control := 0, 0
	for _, c := range bytes.TrimSuffix(data, []byte("\x1a")) { // DOS's end of file
		switch {
		case c == '\r' || c == '\n':
		case c == 0x7f || c < ' ' && c != '\b' && c != '\t' && c != '\f' && c != 0x1b:
			control++
		default:
			printable++
		}
	}
	return control <= printable/128
}
