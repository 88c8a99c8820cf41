//go:build !cgo

package syntax

// Available says whether this build has the parsers.
const Available = false

type native struct{}

// Parse returns [ErrUnavailable].
func (Language) Parse(string) (*Tree, error) { return nil, ErrUnavailable }

// Release does nothing.
func (*Tree) Release() {}

// Query is a compiled tree-sitter query, of which this build has none.
type Query struct{}

// Compile returns [ErrUnavailable].
func Compile(Language, string) (*Query, error) { return nil, ErrUnavailable }

// Matches returns nothing.
func (*Tree) Matches(*Query) []Match { return nil }
