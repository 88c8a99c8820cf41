// Package syntax parses source files with tree-sitter, and reads symbols, imports and uses of names from them.
//
// It is the only package that needs cgo. In a build without it, [Available] is
// false and [Parse] and [Compile] return [ErrUnavailable].
package syntax

import (
	"errors"
	"iter"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/lensreview/lensreview/internal/base/hint"
	"github.com/lensreview/lensreview/internal/base/lists"
)

// budget limits the processor time of one parse. It is not wall time, so that a busy machine gives the same results.
const budget = 200 * time.Millisecond

// The reasons that a file has no tree.
var (
	ErrUnavailable = hint.With(errors.New("structural features are unavailable: this build has no parsers"),
		"build lensreview with a C compiler and CGO_ENABLED=1")
	ErrNoGrammar  = errors.New("there is no parser for its language")
	ErrOverBudget = errors.New("parsing it takes more than 200 ms")
)

// Tree is a parsed file. It is safe for concurrent use, and needs no closing.
type Tree struct {
	Language Language
	Root     *Node
	// Broken says that the file has a syntax error. The rest of it is parsed all the same.
	Broken bool

	text    string
	native  native
	cleanup runtime.Cleanup
	// isShared says that the tree is from [Trees], and may have other readers.
	isShared bool
}

// Parse parses a file in the language that its name stands for.
func Parse(path, text string) (*Tree, error) {
	language, ok := LanguageOf(path)
	if !ok {
		return nil, ErrNoGrammar
	}
	return language.Parse(text)
}

// Node is a construct or a token. The methods that look something up accept a nil Node, so that they can be chained.
type Node struct {
	// Kind is the grammar's name for it, and Field its role in its parent, if it has one.
	Kind, Field string
	// Named is false for keywords and punctuation.
	Named bool
	// Start and End are byte offsets. Line and EndLine count from 1, and are both included.
	Start, End    int
	Line, EndLine int
	Parent        *Node
	Children      []*Node

	tree *Tree
}

// Text returns the node's source.
func (n *Node) Text() string {
	if n == nil {
		return ""
	}
	return n.tree.text[n.Start:n.End]
}

// Is reports whether the node is of one of the kinds.
func (n *Node) Is(kinds ...string) bool { return n != nil && slices.Contains(kinds, n.Kind) }

// Child returns the first child in a field, or nil.
func (n *Node) Child(field string) *Node {
	return n.first(func(c *Node) bool { return c.Field == field })
}

// ChildOfKind returns the first child of one of the kinds, or nil.
func (n *Node) ChildOfKind(kinds ...string) *Node {
	return n.first(func(c *Node) bool { return c.Is(kinds...) })
}

func (n *Node) first(test func(*Node) bool) *Node {
	if n != nil {
		if i := slices.IndexFunc(n.Children, test); i >= 0 {
			return n.Children[i]
		}
	}
	return nil
}

// Parts returns the named children, without comments.
func (n *Node) Parts() []*Node {
	if n == nil {
		return nil
	}
	return lists.Without(n.Children, func(c *Node) bool { return !c.Named || c.IsComment() })
}

// IsComment reports whether the node is a comment, in any of the grammars.
func (n *Node) IsComment() bool { return n.Is("comment", "line_comment", "block_comment") }

// All yields the node and everything below it, in the order of the source.
func (n *Node) All() iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		if n != nil {
			n.visit(yield)
		}
	}
}

func (n *Node) visit(yield func(*Node) bool) bool {
	return yield(n) && !slices.ContainsFunc(n.Children, func(c *Node) bool { return !c.visit(yield) })
}

// find returns the first node of one of the kinds at or below n, or nil.
func (n *Node) find(kinds ...string) *Node {
	for d := range n.All() {
		if d.Is(kinds...) {
			return d
		}
	}
	return nil
}

func (n *Node) up() *Node {
	if n == nil {
		return nil
	}
	return n.Parent
}

// previous returns the sibling before n, or nil.
func (n *Node) previous() *Node {
	if n.Parent == nil {
		return nil
	}
	siblings := n.Parent.Children
	if i := firstFrom(siblings, n.Start); i > 0 {
		return siblings[i-1]
	}
	return nil
}

// firstFrom returns the index of the first node that starts at or after an offset.
func firstFrom(nodes []*Node, offset int) int {
	i, _ := slices.BinarySearchFunc(nodes, offset, func(n *Node, offset int) int { return n.Start - offset })
	return i
}

// startsLine reports whether only white space is before the node on its line.
func (n *Node) startsLine() bool {
	before := strings.TrimRight(n.tree.text[:n.Start], " \t\ufeff")
	return before == "" || strings.HasSuffix(before, "\n")
}

// Match is one match of a [Query]: the nodes that each of its captures took.
type Match map[string][]*Node
