package recordsize

import (
	"strings"
	"testing"
)

func TestCheck(t *testing.T) {
	list := func(n int) string { return "[" + strings.Repeat("{},", n-1) + "{}]" }
	for _, tt := range []struct{ name, text, want string }{
		{"the longest list", list(longestList), ""},
		{"one more", list(longestList + 1), "entries"},
		{"many long lists", "[" + strings.Repeat(list(longestList)+",", 4) + "[]]", "entries"},
		{"commas and brackets in a string", `["\"` + strings.Repeat("[,", mostEntries) + `\\"]`, ""},
		{"a list after an escaped backslash", `["\\",` + list(longestList+1) + "]", "entries"},
		{"nesting", strings.Repeat("[", 65), "nested"},
		{"stray brackets", "]]},", ""},
		{"bytes", strings.Repeat(" ", Max+1), "64 MB"},
	} {
		err := Check([]byte(tt.text))
		if (err == nil) != (tt.want == "") || err != nil && !strings.Contains(err.Error(), tt.want) {
			t.Errorf("%s: got %v, want %q", tt.name, err, tt.want)
		}
	}
}
