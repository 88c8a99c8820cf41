package prove

import (
	"path"
	"path/filepath"
	"strings"
	"testing"
)

// FuzzProverAnswer holds that a path which is taken as plain is inside the repository and hidden from nobody, and that
// only the word true is a yes.
func FuzzProverAnswer(f *testing.F) {
	f.Add(`{"test":{"path":"./pay/a_test.go","name":"TestA","content":"package pay\n"},"reason":null}`)
	f.Add("```json\n{\"test\": \"{\\\"file\\\": \\\"../a.py\\\", \\\"content\\\": \\\"x\\\"}\"}\n```")
	f.Add(`{"reason":"it needs a server"} {wanted: True, reason: 'so'}`)
	f.Fuzz(func(t *testing.T, said string) {
		test, reason, err := readTest(said)
		if test.Content != "" && (err != nil || reason != "") {
			t.Errorf("a test comes with %q, %v", reason, err)
		}
		if name := test.Path; plainPath().MatchString(name) &&
			(!filepath.IsLocal(name) || path.Clean(name) != name || strings.Contains("/"+name, "/.")) {
			t.Errorf("%q is taken as plain", name)
		}
		isWanted, _, err := readJudgement(said)
		maySayTrue := strings.Contains(strings.ToLower(said), "true") || strings.Contains(said, `\`)
		if isWanted && (err != nil || !maySayTrue) {
			t.Errorf("it is taken as a yes: %v", err)
		}
	})
}
