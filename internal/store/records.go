package store

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/lensreview/lensreview/internal/hint"
	"github.com/lensreview/lensreview/review"
)

// RecordFile returns the name of the file that holds a change's record.
func (s *Store) RecordFile(fingerprint string) string {
	return filepath.Join(s.dir, "records", filepath.Base(fingerprint)+".json")
}

func (s *Store) latestFile() string { return filepath.Join(s.dir, "local-record.json") }

func (s *Store) seriesFile(series string) string {
	return filepath.Join(s.dir, "rounds", fmt.Sprintf("%.16x", sha256.Sum256([]byte(series))))
}

// Save keeps a record under its fingerprint, with the decisions as they are now, and makes it the worktree's latest.
// It also becomes the latest round of its series.
func (s *Store) Save(record review.Record, series string) error {
	return locked(s.dir, "records.lock", func() error {
		decisions, err := s.Decisions()
		if err != nil {
			return err
		}
		record.Apply(decisions)
		data := record.Encode()
		if err := errors.Join(WriteFile(s.RecordFile(record.Fingerprint), data), WriteFile(s.latestFile(), data)); err != nil {
			return err
		}
		if named, _ := os.ReadFile(s.seriesFile(series)); string(named) == record.Fingerprint {
			return nil
		}
		return WriteFile(s.seriesFile(series), []byte(record.Fingerprint))
	})
}

// Record returns the record of a change, or nil if there is none.
func (s *Store) Record(fingerprint string) (*review.Record, error) {
	return s.own(s.RecordFile(fingerprint))
}

// Latest returns the record that was saved last, or nil if there is none.
func (s *Store) Latest() (*review.Record, error) { return s.own(s.latestFile()) }

// LastRound returns the record that was saved last in a series, or nil if there is none.
func (s *Store) LastRound(series string) (*review.Record, error) {
	fingerprint, err := os.ReadFile(s.seriesFile(series))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return s.Record(string(fingerprint))
}

// own reads one of the store's records, with the decisions made since it was written.
func (s *Store) own(name string) (*review.Record, error) {
	record, err := ReadRecord(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	decisions, err := s.Decisions()
	record.Apply(decisions)
	return record, err
}

// ReadRecord reads a record from any file.
func ReadRecord(name string) (*review.Record, error) {
	data, err := ReadLimited(name)
	if err != nil {
		return nil, err
	}
	return DecodeRecord(name, data)
}

// ReadLimited reads a file, but no more of it than shows that it is too large for a record.
func ReadLimited(name string) ([]byte, error) {
	f, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, review.MaxRecord+1))
}

// DecodeRecord reads a record that came from the named place.
func DecodeRecord(name string, data []byte) (*review.Record, error) {
	record, err := review.DecodeRecord(data)
	if err != nil {
		return nil, InvalidRecord(name, err)
	}
	return record, nil
}

// InvalidRecord is the error for a record that cannot be believed.
func InvalidRecord(name string, cause error) error {
	return hint.With(fmt.Errorf("the record %s is invalid: %w", name, cause),
		"run lensreview, and then lensreview export, to write it again; decisions and finished lenses are kept")
}

// Rewrite brings a stored record, and the latest if that is the same one, up to date with the decisions.
func (s *Store) Rewrite(fingerprint string) error {
	return locked(s.dir, "records.lock", func() error {
		for _, name := range []string{s.RecordFile(fingerprint), s.latestFile()} {
			// A file that cannot be read is left for the next review to replace.
			if record, _ := s.own(name); record != nil && record.Fingerprint == fingerprint {
				if err := WriteFile(name, record.Encode()); err != nil {
					return err
				}
			}
		}
		return nil
	})
}
