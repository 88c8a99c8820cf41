package order

import (
	"reflect"
	"testing"

	"github.com/lensreview/lensreview/diffparse"
)

func TestAnExcludedFileComesLast(t *testing.T) {
	files := []diffparse.File{{NewPath: "README.md"}, {NewPath: "api.go"}, {NewPath: "main.go"}}
	want := []Group{
		{"Code", []string{"main.go"}}, {"Documents", []string{"README.md"}},
		{"Generated and locked", []string{"api.go"}},
	}
	if got := Plain(files, []string{"api.go"}); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
