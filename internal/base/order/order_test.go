package order

import (
	"reflect"
	"testing"

	"github.com/lensreview/lensreview/diffparse"
)

func TestAnExcludedFileComesLast(t *testing.T) {
	files := []diffparse.File{{NewPath: "tool.wasm"}, {NewPath: "README.md"}, {NewPath: "api.go"}, {NewPath: "main.go"}}
	want := []Group{
		{"Code", []string{"main.go"}}, {"Documents", []string{"README.md"}},
		{"Generated and locked", []string{"api.go"}}, {"Binary and excluded", []string{"tool.wasm"}},
	}
	excluded := []Exclusion{{"api.go", "generated"}, {"tool.wasm", "binary"}}
	if got := Plain(files, excluded); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
