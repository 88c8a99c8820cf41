package syntax

import (
	"iter"
	"strings"

	"github.com/lensreview/lensreview/internal/base/lazy"
)

// Use is one mention of a name that is declared elsewhere.
type Use struct {
	Name string
	// Through is the qualifier a in a.Name. It is empty for a bare name, and [Expression] if a is not a plain name.
	Through string
	Line    int
	Call    bool
	// Receiver is set for the call of a member.
	Receiver Receiver
}

// Expression is the [Use.Through] of a member of a local variable, or of a value that has no name.
const Expression = "?"

// Uses yields the names that the file mentions, except for local variables and the names that the outline declares.
func (t *Tree) Uses(outline Outline) iter.Seq[Use] {
	return func(yield func(Use) bool) {
		r := useReader{dialect: dialects()[t.Language], declared: map[*Node]bool{}, receivers: newReceivers(t)}
		for s := range outline.All() {
			r.declared[s.name] = true
		}
		r.read(t.Root, nil, yield)
	}
}

type useReader struct {
	dialect
	declared  map[*Node]bool
	receivers *receivers
	// last is the token before the one being read, and beforeLast the one before that.
	last, beforeLast *Node
}

// read goes through a node's tokens. locals holds the variables met so far in the outermost function, and is nil
// outside one.
func (r *useReader) read(n *Node, locals map[string]bool, yield func(Use) bool) bool {
	if len(n.Children) == 0 {
		if n.IsComment() {
			return true
		}
		use, ok := r.use(n, locals)
		r.last, r.beforeLast = n, r.last
		return !ok || yield(use)
	}
	if locals == nil && r.isFunction(n) {
		locals = map[string]bool{}
		if n.tree.Language == Go {
			defer r.receivers.enterFunction()()
		}
	}
	for _, c := range n.Children {
		if !r.read(c, locals, yield) {
			return false
		}
	}
	return true
}

func (r *useReader) use(n *Node, locals map[string]bool) (Use, bool) {
	if !n.isName() {
		return Use{}, false
	}
	binds := bindsLocal(n)
	if binds {
		r.receivers.bind(n)
	}
	if r.declared[n] || n.Parent.Is("variable_name", "package_clause") {
		return Use{}, false
	}
	use := Use{Name: n.Text(), Line: n.Line, Call: isCalled(n)}
	switch {
	case r.last.Is(".", "::", "->", "?.", "?->", "&.", "optional_chain"):
		use.Through = qualifier(r.beforeLast, locals)
		if value := n.Parent.Children[0]; use.Call && value != n && value.Named {
			use.Receiver = r.receivers.of(value)
		}
		return use, true
	case n.Is("field_identifier", "property_identifier"), n.Field == "name" && n.Parent.Is("keyword_argument"):
		return use, false
	case locals != nil && binds:
		locals[use.Name] = true
	}
	// In Java and Kotlin a variable cannot hide a function, so a call is a use even if a local has the same name.
	return use, !locals[use.Name] || use.Call && n.tree.Language.Family() == Java
}

// qualifier returns the [Use.Through] for a name that follows a token and a dot. A field never counts as a qualifier,
// because it may share its name with a package.
func qualifier(token *Node, locals map[string]bool) string {
	if name := token.Text(); name == "self" || token.Is("this") ||
		token.isName() && !token.Is("field_identifier") && !locals[name] {
		return name
	}
	return Expression
}

func isCalled(name *Node) bool {
	for n, depth := name.Parent, 0; n != nil && depth < 3; n, depth = n.Parent, depth+1 {
		if callee := n.Callee(); callee != nil {
			return callee.End == name.End
		}
	}
	return false
}

func bindsLocal(n *Node) bool {
	switch p := n.Parent; p.Kind {
	case "parameters", "formal_parameters", "method_parameters", "lambda_parameters", "block_parameters",
		"closure_parameters", "typed_parameter":
		return true
	case "parameter_declaration", "variadic_parameter_declaration", "var_spec", "const_spec", "default_parameter",
		"typed_default_parameter", "formal_parameter", "required_parameter", "optional_parameter", "parameter",
		"let_declaration", "init_declarator", "assignment", "for_statement", "for_in_statement":
		return n.Field == "name" || n.Field == "pattern" || n.Field == "declarator" || n.Field == "left"
	case "variable_declarator":
		return n.Field == "name" && requiredPath(p.Child("value")) == ""
	case "expression_list":
		return p.Field == "left" && p.Parent.Is("short_var_declaration", "range_clause")
	}
	return false
}

var mention = lazy.Regexp(`(?:([\pL_][\pL\d_]*)?(\.|::|->))?([\pL_][\pL\d_]*)(\(?)`)

// GuessUses is [Tree.Uses] for a file with no tree. It takes the words of comments and strings for names too.
func GuessUses(text string) iter.Seq[Use] {
	return func(yield func(Use) bool) {
		n := 0
		for line := range strings.Lines(text) {
			n++
			for _, m := range mention().FindAllStringSubmatch(line, -1) {
				if m[1] == "" && m[2] != "" {
					m[1] = Expression
				}
				if !yield(Use{Name: m[3], Through: m[1], Line: n, Call: m[4] != ""}) {
					return
				}
			}
		}
	}
}
