package store

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/lensreview/lensreview/internal/base/filename"
	"github.com/lensreview/lensreview/internal/base/hint"
	"github.com/lensreview/lensreview/internal/secret"
	"github.com/lensreview/lensreview/review"
)

// A shard is one file of the ledger. It has a line of JSON for each version of an entry, and the last one counts.
// Lines are only appended, so a process that is killed can leave no more than an unfinished last line, which is
// ignored.

// entryLine is one line of a shard. Its id and its keys come first, so they can be read without decoding it.
type entryLine []byte

const idStart, keysStart = `{"id":"`, `","keys":`

func (line entryLine) id() string {
	id, _, _ := bytes.Cut(bytes.TrimPrefix(line, []byte(idStart)), []byte(keysStart))
	return string(id)
}

func (line entryLine) hasKey(wanted map[string]bool) bool {
	_, rest, _ := bytes.Cut(line, []byte(keysStart))
	keys, _, _ := bytes.Cut(rest, []byte("]"))
	for key := range bytes.SplitSeq(keys, []byte(`"`)) {
		if wanted[string(key)] {
			return true
		}
	}
	return false
}

func (line entryLine) isDecided() bool {
	return bytes.Contains(line, []byte(`"decisions":[`)) || bytes.Contains(line, []byte(`"withdrawn":true`))
}

// shard is the content of such a file.
type shard struct {
	name string
	// current holds the last line of each entry, by id.
	current map[string]entryLine
	// size is that of the file. isTorn says that its last line is unfinished.
	size   int
	isTorn bool
}

func readShard(name string) (shard, error) {
	data, err := os.ReadFile(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
		return shard{}, err
	}
	s := shard{name: name, current: map[string]entryLine{}, size: len(data)}
	for line := range bytes.Lines(data) {
		switch {
		case !bytes.HasSuffix(line, []byte("\n")):
			s.isTorn = true
		case !bytes.HasPrefix(line, []byte(idStart)) || !bytes.HasSuffix(line, []byte("}\n")):
			return shard{}, damaged(name, errors.New("a line of it is not an entry"))
		default:
			s.current[entryLine(line).id()] = line
		}
	}
	return s, nil
}

func damaged(name string, cause error) error {
	return hint.With(fmt.Errorf("the findings and decisions in %s cannot be read: %w", name, cause),
		"the file is left as it is; repair it, or move it away to do without what it holds")
}

func (s *shard) decode(line entryLine) (e review.LedgerEntry, err error) {
	if err := filename.Unmarshal(line, &e); err != nil {
		return e, damaged(s.name, err)
	}
	// To pass over a damaged part would lose a finding or a decision in silence.
	if sound := e.Merge(review.LedgerEntry{}); len(sound.Sightings) < len(e.Sightings) ||
		len(sound.Decisions) < len(e.Decisions) {
		return e, damaged(s.name, fmt.Errorf("the entry %q is not whole", e.ID))
	}
	return e, nil
}

// readEntries returns the entries of a shard whose lines pass a test, in the order of their ids.
func readEntries(name string, wanted func(entryLine) bool) (entries []review.LedgerEntry, err error) {
	s, err := readShard(name)
	if err != nil {
		return nil, err
	}
	for _, line := range s.current {
		if !wanted(line) {
			continue
		}
		e, err := s.decode(line)
		if err != nil {
			return nil, err
		}
		entries = append(entries, e)
	}
	slices.SortFunc(entries, func(a, b review.LedgerEntry) int { return strings.Compare(a.ID, b.ID) })
	return entries, nil
}

// mergeInto adds updates to a shard, and returns their entries. It waits for the disk if one holds a decision.
func mergeInto(name string, updates []review.LedgerEntry, masker *secret.Masker) ([]review.LedgerEntry, error) {
	s, err := readShard(name)
	if err != nil {
		return nil, err
	}
	var entries []review.LedgerEntry
	var added []byte
	hasDecision := false
	for _, u := range updates {
		var e review.LedgerEntry
		if line, ok := s.current[u.ID]; ok {
			if e, err = s.decode(line); err != nil {
				return nil, err
			}
		}
		e = e.Merge(u)
		data, err := filename.Marshal(e)
		if err != nil {
			return nil, err
		}
		line := append(masker.RecordJSON(data), '\n')
		if !bytes.Equal(line, s.current[u.ID]) {
			s.current[u.ID] = line
			added = append(added, line...)
		}
		hasDecision = hasDecision || len(u.Decisions) > 0 || u.Withdrawn
		entries = append(entries, e)
	}
	if len(added) == 0 {
		return entries, nil
	}
	return entries, s.write(added, hasDecision)
}

// write appends lines. It writes the file anew if it is torn, or if most of it is lines that no longer count.
func (s *shard) write(added []byte, sync bool) error {
	const slack = 16 << 10
	live := 0
	for _, line := range s.current {
		live += len(line)
	}
	if !s.isTorn && s.size+len(added) <= 2*live+slack {
		return appendTo(s.name, added, sync)
	}
	data := make([]byte, 0, live)
	for _, id := range slices.Sorted(maps.Keys(s.current)) {
		data = append(data, s.current[id]...)
	}
	return WriteFile(s.name, data)
}

func appendTo(name string, data []byte, sync bool) (err error) {
	defer func() { err = cannotWrite(name, err) }()
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	f, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	if err == nil && sync {
		err = f.Sync()
	}
	return cmp.Or(err, f.Close())
}
