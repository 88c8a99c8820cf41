package github

import (
	"bytes"
	"compress/flate"
	"encoding/base64"
	"encoding/json"
	"io"
	"maps"
	"strings"
	"sync"

	"github.com/lensreview/lensreview/review"
)

// Each comment of ours ends with a hidden marker, which says what kind it is and what it remembers.
const (
	summaryMarker = "summary"
	threadMarker  = "finding"
	reviewMarker  = "review"
)

// threadMemo is what the first comment of a thread remembers.
type threadMemo struct {
	Finding review.Finding `json:"finding"`
	Closed  bool           `json:"closed,omitempty"`
}

// summaryMemo is what the summary remembers.
type summaryMemo struct {
	Round       int    `json:"round"`
	Head        string `json:"head"`
	Fingerprint string `json:"fingerprint"`
	// Rounds has a line for each round, this one last.
	Rounds []string `json:"rounds"`
	// Readings are the lenses' answers for each file, by their keys in the cache.
	Readings map[string]json.RawMessage `json:"readings,omitempty"`
}

func markerStart(kind string) string { return "<!-- lensreview:" + kind + " " }

const markerEnd = " -->"

func marker[T any](kind string, memo T) string {
	var packed bytes.Buffer
	w, _ := flate.NewWriter(&packed, flate.BestCompression) // the level is valid
	if err := json.NewEncoder(w).Encode(memo); err != nil || w.Close() != nil {
		panic(err) // a memo holds nothing that JSON cannot
	}
	return markerStart(kind) + base64.StdEncoding.EncodeToString(packed.Bytes()) + markerEnd
}

// cutMarker parts a body from its last line. No other can be a marker, so none that is quoted passes for one.
func cutMarker(body string) (text, last string) {
	body = strings.TrimSpace(body)
	at := strings.LastIndexByte(body, '\n') + 1
	return strings.TrimSpace(body[:at]), body[at:]
}

// readMarker reports whether a body ends with a marker of a kind. The memo of a damaged one is zero.
func readMarker[T any](body, kind string) (memo T, ok bool) {
	const largest = 8 << 20
	_, last := cutMarker(body)
	packed, ok := strings.CutPrefix(last, markerStart(kind))
	unpacked := flate.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(strings.TrimSuffix(packed, markerEnd))))
	if !ok || json.NewDecoder(io.LimitReader(unpacked, largest)).Decode(&memo) != nil {
		return *new(T), ok
	}
	return memo, true
}

// memory lays the summary's readings under a cache, and notes those that a review uses, for the next summary.
// With them, a clone that has never seen the pull request reads only the files that have changed.
type memory struct {
	recalled map[string]json.RawMessage

	mu   sync.Mutex
	used map[string]json.RawMessage
}

type remembering struct {
	*memory
	local review.Cache
}

func (m *memory) over(local review.Cache) review.Cache { return remembering{m, local} }

func (r remembering) Get(key string) (value []byte, ok bool) {
	if value, ok = r.local.Get(key); !ok {
		value, ok = r.recalled[key]
	}
	if ok {
		r.note(key, value)
	}
	return value, ok
}

func (r remembering) Put(key string, value []byte) {
	r.local.Put(key, value)
	r.note(key, value)
}

func (m *memory) note(key string, value []byte) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.used == nil {
		m.used = map[string]json.RawMessage{}
	}
	m.used[key] = value
}

// readings returns the readings that were used, and that hold nothing but what the record may post.
func (m *memory) readings(record *review.Record) map[string]json.RawMessage {
	m.mu.Lock()
	defer m.mu.Unlock()
	public, shareable := maps.Clone(m.used), record.Shareable()
	maps.DeleteFunc(public, func(_ string, value json.RawMessage) bool { return !shareable(value) })
	return public
}
