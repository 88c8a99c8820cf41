package slowcheck

import (
	"fmt"
	"strings"
	"testing"
)

func TestNoScannerTakesRubbishForClean(t *testing.T) {
	for _, sc := range scannerTable() {
		for _, rubbish := range []string{"", "null", "{}", "<html>", `{"error": "no"}`} {
			if _, err := sc.parse([]byte(rubbish)); err == nil {
				t.Errorf("%s takes %q for a clean result", sc.name, rubbish)
			}
		}
	}
}

func TestVulnerabilitiesAreRead(t *testing.T) {
	for _, c := range []struct {
		parse      func([]byte) ([]remark, error)
		text, want string
	}{
		{parseOSV, `{"results": [{"source": {"path": "go.mod"}, "packages": [{"package": {"name": "x", "version": "1.0"}, "groups": [{"ids": ["GO-1"], "max_severity": "7.5"}]}]}]}`,
			"go.mod:0 HIGH x 1.0 has GO-1;"},
		{parseGovulncheck, `{"config": {}} {"finding": {"osv": "GO-1", "trace": [{"module": "unreached"}]}}
			{"finding": {"osv": "GO-2", "trace": [{"module": "x", "version": "v1", "function": "F"}, {"position": {"filename": "a.go", "line": 3}}]}}`,
			"a.go:3 HIGH x v1 has GO-2;go.mod:0 HIGH x v1 has GO-2;"},
	} {
		remarks, err := c.parse([]byte(c.text))
		var got strings.Builder
		for _, r := range remarks {
			fmt.Fprintf(&got, "%s:%d %s %s;", r.file, r.line, r.severity, r.message)
		}
		if err != nil || got.String() != c.want {
			t.Errorf("got %q, %v; want %q", &got, err, c.want)
		}
	}
}

// FuzzEdits holds a program's fix, whatever its positions, to lines that exist.
func FuzzEdits(f *testing.F) {
	f.Add("one\ntwo\n", 1, 1, 1, 2, 1, "")
	f.Add("é\n", 1, 1, 2, 1, 9, "x")
	f.Fuzz(func(t *testing.T, text string, at, line, column, endLine, endColumn int, with string) {
		lines := splitLines(text)
		found := remark{line: at, edits: []textEdit{{line, column, endLine, endColumn, with}}}.finding(lines)
		if found.Replacement != "" && (found.Line < 1 || max(found.Line, found.EndLine) > len(lines)) {
			t.Errorf("a replacement for lines %d to %d of %d", found.Line, found.EndLine, len(lines))
		}
	})
}
