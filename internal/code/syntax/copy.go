//go:build cgo

package syntax

/*
#include <stdbool.h>
#include <stdint.h>

// These are from tree_sitter/api.h, which is in the binding's module and cannot be included from here.
typedef struct { uint32_t context[4]; const void *id, *tree; } TSNode;
typedef struct TSTreeCursor TSTreeCursor;
extern TSNode ts_tree_cursor_current_node(const TSTreeCursor *);
extern uint16_t ts_tree_cursor_current_field_id(const TSTreeCursor *);
extern bool ts_tree_cursor_goto_first_child(TSTreeCursor *);
extern bool ts_tree_cursor_goto_next_sibling(TSTreeCursor *);
extern bool ts_tree_cursor_goto_parent(TSTreeCursor *);
extern uint32_t ts_node_start_byte(TSNode);
extern uint32_t ts_node_end_byte(TSNode);
extern uint16_t ts_node_symbol(TSNode);

typedef struct { uint32_t start, end, parent, children; uint16_t kind, field; } flat_node;

// flatten writes the nodes in the order of the source, as far as there is room, and returns their number.
static uint32_t flatten(TSTreeCursor *cursor, flat_node *nodes, uint32_t room) {
	uint32_t count = 0, parent = 0;
	while (count < room) {
		TSNode node = ts_tree_cursor_current_node(cursor);
		nodes[count] = (flat_node){
			ts_node_start_byte(node), ts_node_end_byte(node), parent, 0,
			ts_node_symbol(node), ts_tree_cursor_current_field_id(cursor),
		};
		if (count++ > 0) nodes[parent].children++;
		if (ts_tree_cursor_goto_first_child(cursor)) {
			parent = count - 1;
			continue;
		}
		while (!ts_tree_cursor_goto_next_sibling(cursor)) {
			if (!ts_tree_cursor_goto_parent(cursor)) return count;
			parent = nodes[parent].parent;
		}
	}
	return count;
}
*/
import "C"

import (
	"strings"
	"unsafe"

	sitter "github.com/tree-sitter/go-tree-sitter"
)

// This fails to compile if a new version of the binding changes the size of a node.
var _ [unsafe.Sizeof(sitter.Node{})]byte = [C.sizeof_TSNode]byte{}

// flatten lists a native tree's nodes in one call into C. The binding takes eight calls for each node, which together
// cost more than the parse.
func flatten(tree *sitter.Tree) []C.flat_node {
	for room := tree.RootNode().DescendantCount() + 1; ; room *= 2 {
		nodes, cursor := make([]C.flat_node, room), tree.Walk()
		count := uint(C.flatten((*C.TSTreeCursor)(unsafe.Pointer(cursor)), &nodes[0], C.uint32_t(room)))
		cursor.Close()
		if count < room {
			return nodes[:count]
		}
	}
}

// copyNodes copies a native tree into Nodes, which can then be read with no call into C. It returns the root.
func (g *grammar) copyNodes(t *Tree) *Node {
	flat := flatten(t.native)
	nodes, children := make([]Node, len(flat)), make([]*Node, len(flat))
	offset, line := 0, 1
	for i, from := range flat {
		n := &nodes[i]
		n.Kind, n.Named, n.Field, n.tree = "ERROR", true, g.fields[from.field], t
		if id := int(from.kind); id < len(g.kinds) {
			n.Kind, n.Named = g.kinds[id], g.named[id]
		}
		n.Start, n.End = int(from.start), int(from.end)
		line += linesBetween(t.text, offset, n.Start)
		n.Line, offset = line, n.Start
		if from.children > 0 {
			n.Children, children = children[:0:from.children], children[from.children:]
		}
		if i > 0 {
			n.Parent = &nodes[from.parent]
			n.Parent.Children = append(n.Parent.Children, n)
		}
	}
	// A node's end is counted from that of its last child, so that no text is read once for each level.
	for i := len(nodes) - 1; i >= 0; i-- {
		n := &nodes[i]
		offset, line := n.Start, n.Line
		if len(n.Children) > 0 {
			last := n.Children[len(n.Children)-1]
			offset, line = last.lastByte(), last.EndLine
		}
		n.EndLine = line + linesBetween(t.text, offset, n.lastByte())
	}
	return &nodes[0]
}

func (n *Node) lastByte() int { return max(n.Start, n.End-1) }

// linesBetween returns how many lines an offset is below another. It is negative for one above.
func linesBetween(text string, from, to int) int {
	if to < from {
		return -strings.Count(text[to:from], "\n")
	}
	return strings.Count(text[from:to], "\n")
}
