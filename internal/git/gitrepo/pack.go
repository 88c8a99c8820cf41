package gitrepo

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"io"
	"math"
	"os"
	"slices"
	"sort"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
)

// The layout of a pack's index, version 2.
const (
	idSize         = 20
	packIndexMagic = "\xfftOc\x00\x00\x00\x02"
	packIndexHead  = int64(len(packIndexMagic) + 256*4)
	// idsAtOnce is how many ids a search reads in one piece.
	idsAtOnce = 128
)

// pack is a pack file, whose index is searched on disk. The garbage collector closes its files.
type pack struct {
	name   string
	index  *os.File
	starts [257]int64 // where the ids with each first byte begin
	// scanners holds a *packfile.Scanner for each read that is under way.
	scanners sync.Pool
	bases    *baseCache
}

func openPack(name string, bases *baseCache) (*pack, error) {
	index, err := os.Open(name + ".idx")
	if err != nil {
		return nil, err
	}
	data, err := os.Open(name + ".pack")
	if err != nil {
		return nil, errors.Join(err, index.Close())
	}
	p := &pack{name: name, index: index, bases: bases}
	p.scanners.New = func() any { return packfile.NewScanner(io.NewSectionReader(data, 0, math.MaxInt64)) }
	head, err := p.indexBytes(0, packIndexHead)
	if err != nil {
		return nil, err
	}
	counts, ok := bytes.CutPrefix(head, []byte(packIndexMagic))
	if !ok {
		return nil, unsupported("a pack index that is not of version 2")
	}
	for i := range 256 {
		p.starts[i+1] = max(p.starts[i], int64(binary.BigEndian.Uint32(counts[4*i:])))
	}
	return p, nil
}

func (p *pack) indexBytes(offset, size int64) ([]byte, error) {
	data := make([]byte, size)
	_, err := p.index.ReadAt(data, offset)
	return data, err
}

// offsetOf returns where an object is in the pack, or 0.
func (p *pack) offsetOf(id plumbing.Hash) (int64, error) {
	low, high := p.starts[id[0]], p.starts[int(id[0])+1]
	for high-low > idsAtOnce {
		middle := (low + high) / 2
		found, err := p.indexBytes(packIndexHead+middle*idSize, idSize)
		if err != nil {
			return 0, err
		}
		if bytes.Compare(id[:], found) < 0 {
			high = middle
		} else {
			low = middle
		}
	}
	ids, err := p.indexBytes(packIndexHead+low*idSize, (high-low)*idSize)
	at, found := sort.Find(int(high-low), func(i int) int { return bytes.Compare(id[:], ids[i*idSize:][:idSize]) })
	if err != nil || !found {
		return 0, err
	}
	// After the ids come their checksums, their offsets, and the offsets past 2 GB.
	const isLarge = 1 << 31
	count := p.starts[256]
	offsets := packIndexHead + count*(idSize+4)
	field, err := p.indexBytes(offsets+(low+int64(at))*4, 4)
	offset := int64(binary.BigEndian.Uint32(field))
	if err != nil || offset < isLarge {
		return offset, err
	}
	field, err = p.indexBytes(offsets+count*4+(offset-isLarge)*8, 8)
	return int64(binary.BigEndian.Uint64(field)), err
}

func (p *pack) startingWith(first byte) ([]string, error) {
	low, high := p.starts[first], p.starts[int(first)+1]
	raw, err := io.ReadAll(io.NewSectionReader(p.index, packIndexHead+low*idSize, (high-low)*idSize))
	var ids []string
	for id := range slices.Chunk(raw, idSize) {
		ids = append(ids, hex.EncodeToString(id))
	}
	return ids, err
}

// read returns the object at offset, which is depth links into a chain of deltas.
func (p *pack) read(offset, limit int64, depth int) (object, error) {
	const maxDepth = 10_000
	if o, ok := p.bases.get(packed{p, offset}); ok && int64(len(o.data)) <= limit {
		return o, nil
	}
	if depth > maxDepth {
		return object{}, errors.New("deltas form a circle")
	}
	header, o, err := p.inflate(offset, limit)
	if err != nil {
		return o, err
	}
	if header.Type.IsDelta() {
		o, err = p.applyDelta(header, o.data, depth)
		if err != nil {
			return object{}, err
		}
		if int64(len(o.data)) > limit {
			return object{data: startOf(bytes.NewReader(o.data))}, ErrTooLarge
		}
	}
	if depth > 0 {
		p.bases.add(packed{p, offset}, o)
	}
	return o, nil
}

// inflate returns what is stored at offset: an object, or a delta.
func (p *pack) inflate(offset, limit int64) (*packfile.ObjectHeader, object, error) {
	scanner := p.scanners.Get().(*packfile.Scanner)
	defer p.scanners.Put(scanner)
	header, err := scanner.SeekObjectHeader(offset)
	if err != nil {
		return nil, object{}, err
	}
	if header.Length > limit && !header.Type.IsDelta() {
		var first prefixWriter
		_, _, _ = scanner.NextObject(&first) // first returns an error once it has enough
		return nil, object{data: first}, ErrTooLarge
	}
	data := bytes.NewBuffer(make([]byte, 0, min(header.Length, MaxFileSize)))
	if _, _, err := scanner.NextObject(data); err != nil {
		return nil, object{}, err
	}
	return header, object{header.Type.String(), data.Bytes()}, nil
}

func (p *pack) applyDelta(header *packfile.ObjectHeader, delta []byte, depth int) (o object, err error) {
	_, n := binary.Uvarint(delta) // the base's size, and then the result's
	if size, _ := binary.Uvarint(delta[max(n, 0):]); size > maxObjectSize {
		return o, ErrTooLarge
	}
	offset := header.OffsetReference
	if header.Type == plumbing.REFDeltaObject {
		offset, err = p.offsetOf(header.Reference)
		if err != nil {
			return o, err
		}
	}
	o, err = p.read(offset, maxObjectSize, depth+1)
	if err == nil {
		o.data, err = packfile.PatchDelta(o.data, delta)
	}
	return o, err
}

type packed struct {
	pack   *pack
	offset int64
}

// baseCache keeps the objects that deltas were applied to, because nearby objects often share a base.
type baseCache struct {
	mu      sync.Mutex
	objects map[packed]object
	size    int
}

func (c *baseCache) get(at packed) (object, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	o, ok := c.objects[at]
	return o, ok
}

func (c *baseCache) add(at packed, o object) {
	const capacity = 32 << 20
	c.mu.Lock()
	defer c.mu.Unlock()
	c.size += len(o.data)
	if c.objects == nil || c.size > capacity {
		c.objects, c.size = map[packed]object{}, len(o.data)
	}
	c.objects[at] = o
}
