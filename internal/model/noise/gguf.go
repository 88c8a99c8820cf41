package noise

import (
	"bytes"
	"encoding/binary"
)

// The types of a GGUF value, as the format numbers them.
const (
	typeUint32  uint32 = 4
	typeInt32   uint32 = 5
	typeFloat32 uint32 = 6
	typeString  uint32 = 8
	typeArray   uint32 = 9
)

// gguf builds a model file, in version 3 of the format, whose tensors are all float32.
type gguf struct {
	settings, directory, weights section
	settingCount, tensorCount    uint64
}

type section struct{ bytes.Buffer }

// put writes numbers, or slices of them.
func (s *section) put(values ...any) {
	for _, v := range values {
		if err := binary.Write(s, binary.LittleEndian, v); err != nil {
			panic(err)
		}
	}
}

func (s *section) text(text string) { s.put(uint64(len(text)), []byte(text)) }

func (s *section) align() { s.put(make([]byte, -s.Len()&31)) }

// setting starts a named value, and returns where to write it.
func (g *gguf) setting(name string, kind uint32) *section {
	g.settingCount++
	g.settings.text(name)
	g.settings.put(kind)
	return &g.settings
}

// tensor adds a matrix with the given rows, or a vector if there is one.
func (g *gguf) tensor(name string, rows ...[]float32) {
	shape := []uint64{uint64(len(rows[0]))}
	if len(rows) > 1 {
		shape = append(shape, uint64(len(rows)))
	}
	const float32Tensor = uint32(0)
	g.tensorCount++
	g.directory.text(name + ".weight")
	g.directory.put(uint32(len(shape)), shape, float32Tensor, uint64(g.weights.Len()))
	for _, row := range rows {
		g.weights.put(row)
	}
	g.weights.align()
}

func (g *gguf) bytes() []byte {
	var file section
	file.put([]byte("GGUF"), uint32(3), g.tensorCount, g.settingCount, g.settings.Bytes(), g.directory.Bytes())
	file.align()
	file.put(g.weights.Bytes())
	return file.Bytes()
}
