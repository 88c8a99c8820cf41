package graph

import (
	"strings"
	"testing"
)

func TestAnExcerptKeepsWholeDeclarationsOnTheirLines(t *testing.T) {
	const head, wanted = "package a\n\nimport \"b\"\n", "\n// f is wanted.\nfunc (t T) f() {\n}\n"
	for _, tt := range []struct {
		name, other string
		isKept      bool
	}{
		{"a function that calls it", "func g() {\n\tf()\n} // done\n", false},
		{"braces and declarations in strings", "func g() { h(`\n}\nfunc f() {\n`, \"{\", '{') }\n", false},
		{"Windows line endings", "func g() {\r\n} // done\r\n", false},
		{"an interface that has it", "type I interface {\n\tf()\n}\n", true},
		{"two declarations on a line", "func g() {}; func h() {}\n", true},
		{"a comment that goes on below", "func g() {} /* one\ntwo */\nfunc h() {}\n", true},
		{"a brace that is not closed", "func g() {\n", true},
		{"a brace too many", "func g() {}\n}\n", true},
		{"a conflict marker", "<<<<<<< ours\nfunc g() {}\n", true},
	} {
		text := head + tt.other + wanted
		want := text
		if !tt.isKept {
			want = head + strings.Repeat("\n", strings.Count(tt.other, "\n")) + wanted
		}
		if got := excerpt(splitGo(text), func(d declaration) bool { return d.mayDeclare("f") }); got != want {
			t.Errorf("%s:\n got %q\nwant %q", tt.name, got, want)
		}
	}
}
