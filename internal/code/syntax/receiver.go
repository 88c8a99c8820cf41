package syntax

import (
	"cmp"
	"strings"
)

// Receiver is what the source shows about the value x in a call x.Method().
type Receiver struct {
	// Type is the value's declared type, as "T" or "package.T". If no type is visible, Name is the name of the
	// variable, or of the function that returned the value.
	Type, Name string
}

// receivers works out the [Receiver] of an expression from the declarations in one file.
type receivers struct {
	// fields holds the type of each Go struct field, by name. A name that is declared with two types gets the zero
	// Receiver.
	fields map[string]Receiver
	// variables holds the latest binding of each name, whatever its scope. In a Go function, it has only that
	// function's, and outer has those of the package.
	variables, outer map[string]Receiver
}

func newReceivers(t *Tree) *receivers {
	r := &receivers{fields: map[string]Receiver{}, variables: map[string]Receiver{}}
	for _, declaration := range t.Root.Children {
		if t.Language != Go || !declaration.Is("type_declaration") {
			continue
		}
		for n := range declaration.All() {
			if n.Field != "name" || !n.Parent.Is("field_declaration") {
				continue
			}
			typed := Receiver{Type: typeName(n.Parent.Child("type"))}
			if known, ok := r.fields[n.Text()]; ok && known != typed {
				typed = Receiver{}
			}
			r.fields[n.Text()] = typed
		}
	}
	return r
}

// enterFunction starts a scope, and returns the function that ends it.
func (r *receivers) enterFunction() (leave func()) {
	r.variables, r.outer = map[string]Receiver{}, r.variables
	return func() { r.variables, r.outer = r.outer, nil }
}

// bind notes what a name that is being declared or assigned stands for.
func (r *receivers) bind(name *Node) {
	declaration := name.Parent
	value := cmp.Or(name.Parent.Child("value"), name.Parent.Child("right"))
	if declaration.Is("expression_list") {
		if declaration.Children[0] == name && !declaration.Parent.Is("range_clause") {
			value = declaration.Parent.Child("right")
		}
	} else if strings.HasPrefix(declaration.Kind, "for_") {
		value = nil
	}
	if value.Is("expression_list") {
		value = value.Children[0]
	}
	bound := Receiver{Type: typeName(declaration.Child("type"))}
	if bound.Type == "" && value != nil {
		bound = r.of(value)
	}
	r.variables[name.Text()] = bound
}

// of returns the [Receiver] for an expression. For a chain of calls it uses the first, which usually creates the value.
func (r *receivers) of(n *Node) Receiver {
	switch callee := n.Callee(); {
	case n == nil:
		return Receiver{}
	case n.isName():
		bound, ok := r.variables[n.Text()]
		if !ok {
			bound = r.outer[n.Text()]
		}
		return cmp.Or(bound, Receiver{Name: n.Text()})
	case n.Is("composite_literal", "object_creation_expression", "new_expression"):
		return Receiver{Type: typeName(cmp.Or(n.Child("type"), n.Child("constructor")))}
	case n.Is("unary_expression", "parenthesized_expression", "await_expression"):
		return r.of(n.Children[min(1, len(n.Children)-1)])
	case callee != nil && len(callee.Children) > 0 && callee.Children[0].Callee() != nil:
		return Receiver{Name: r.of(callee.Children[0]).Name}
	case callee != nil:
		return Receiver{Name: callee.lastName().Text()}
	}
	name := n.lastName().Text()
	return cmp.Or(r.fields[name], Receiver{Name: name})
}

// typeName returns the name of a type, without its pointer and its arguments. It is "" for a list, a union and the
// like.
func typeName(n *Node) string {
	for n.Is("pointer_type", "reference_type", "generic_type", "type_annotation", "type") && len(n.Parts()) > 0 {
		n = cmp.Or(n.Child("type"), n.Parts()[0])
	}
	if n.isName() || n.Is("qualified_type", "nested_type_identifier", "attribute", "member_expression") {
		return strings.Join(strings.Fields(n.Text()), "")
	}
	return ""
}

// Embedded returns the types that a Go struct or interface embeds, as "T" or "package.T".
func (s *Symbol) Embedded() (types []string) {
	body := s.Node.Child("type")
	for _, member := range cmp.Or(body.ChildOfKind("field_declaration_list"), body).Parts() {
		switch {
		case member.Is("field_declaration") && member.Child("name") == nil:
			types = append(types, typeName(member.Child("type")))
		case member.Is("type_elem") && len(member.Parts()) == 1:
			types = append(types, typeName(member.Parts()[0]))
		}
	}
	return types
}
