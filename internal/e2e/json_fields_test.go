package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// The functions here describe JSON as one line for each field: its path, and its kind.

// fieldsOfValue describes a decoded value.
func fieldsOfValue(path string, value any) (lines []string) {
	switch value := value.(type) {
	case map[string]any:
		for name, member := range value {
			lines = append(lines, fieldsOfValue(path+"."+name, member)...)
		}
		return append(lines, path+" object")
	case []any:
		for _, item := range value {
			lines = append(lines, fieldsOfValue(path+"[]", item)...)
		}
		return append(lines, path+" array")
	case nil:
		return []string{path + " null"}
	}
	return fieldsOfType(path, reflect.TypeOf(value), nil)
}

// fieldsOfType describes all that a Go type can be encoded as. It does not follow a type into itself.
func fieldsOfType(path string, t reflect.Type, within []reflect.Type) (lines []string) {
	switch kind := t.Kind(); {
	case kind == reflect.Pointer:
		return fieldsOfType(path, t.Elem(), within)
	case t.Implements(reflect.TypeFor[json.Marshaler]()), kind == reflect.Interface:
		return []string{path}
	case kind == reflect.Slice:
		return append(fieldsOfType(path+"[]", t.Elem(), within), path+" array")
	case kind == reflect.Map:
		return append(fieldsOfType(path+".*", t.Elem(), within), path+" object")
	case kind == reflect.String, kind == reflect.Bool:
		return []string{path + " " + kind.String()}
	case kind != reflect.Struct:
		return []string{path + " number"}
	case slices.Contains(within, t):
		return []string{path + " object"}
	}
	for f := range t.Fields() {
		switch name, _, _ := strings.Cut(f.Tag.Get("json"), ","); {
		case name == "" && f.Anonymous:
			lines = append(lines, fieldsOfType(path, f.Type, within)...)
		case name != "-" && f.IsExported():
			lines = append(lines, fieldsOfType(path+"."+name, f.Type, append(within, t))...)
		}
	}
	return append(lines, path+" object")
}

// jsonSchema is the part of a JSON Schema that says which fields there are.
type jsonSchema struct {
	Ref                 string `json:"$ref"`
	Type                any
	Enum                []any
	Required            []string
	Properties          map[string]*jsonSchema
	Items               *jsonSchema
	AllOf, AnyOf, OneOf []*jsonSchema
	Definitions         map[string]*jsonSchema
}

// fields describes what a schema allows, with the values of its enumerations, and says of each field whether it may
// be left out. It does not follow a definition into itself. within starts with the whole schema.
func (s *jsonSchema) fields(path string, within ...*jsonSchema) (lines []string) {
	if s == nil || slices.Contains(within, s) {
		return nil
	}
	within = append(slices.Clip(within), s)
	name := s.Ref[strings.LastIndex(s.Ref, "/")+1:]
	referred := cmp.Or(within[0].Definitions[name], within[0].Properties[name])
	for _, other := range slices.Concat(s.AllOf, s.AnyOf, s.OneOf, []*jsonSchema{referred}) {
		lines = append(lines, other.fields(path, within...)...)
	}
	kinds, isList := s.Type.([]any)
	if !isList && s.Type != nil {
		kinds = []any{s.Type}
	}
	for _, kind := range kinds {
		lines = append(lines, fmt.Sprint(path, " ", kind))
	}
	for _, value := range s.Enum {
		lines = append(lines, fmt.Sprintf("%s = %#v", path, value))
	}
	for name, member := range s.Properties {
		lines = append(lines, member.fields(path+"."+name, within...)...)
		if !slices.Contains(s.Required, name) {
			lines = append(lines, path+"."+name+" is optional")
		}
	}
	return append(lines, s.Items.fields(path+"[]", within...)...)
}
