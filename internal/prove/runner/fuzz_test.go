package runner

import (
	"bytes"
	"testing"
)

// FuzzReport gives every reader whatever a runner may print. A test counts as passed only if the runner exited with 0,
// as failed only if it did not, and as either only if the report names it.
func FuzzReport(f *testing.F) {
	for _, report := range []string{
		`{"Action":"run","Package":"p","Test":"x"}` + "\n" + `{"Action":"fail","Package":"p","Test":"x"}` + "\npanic",
		`<?xml version="1.1"?><testsuites><testsuite name="s"><testcase classname="c" name="x[1]"><failure/>` +
			`</testcase><testcase name="y"><skipped/></testcase></testsuite></testsuites>`,
		`{"testResults":[{"assertionResults":[{"fullName":"a x","title":"x","status":"passed"}]}]}`,
		"test a::x ... ok\ntest b::x - should panic ... FAILED\n",
	} {
		f.Add([]byte(report), true)
		f.Add([]byte(report), false)
	}
	kinds := table()
	f.Fuzz(func(t *testing.T, data []byte, exitsWell bool) {
		for _, k := range kinds {
			if k.text != nil {
				k.text(data)
			}
			r := Report{Cases: k.read(data), Exit: 1}
			if exitsWell {
				r.Exit = 0
			}
			passes, err := r.Passes("x")
			if err == nil && (passes != exitsWell || !bytes.ContainsAny(data, `x\&`)) || len(r.Lost(r)) > 0 {
				t.Errorf("%s: %+v passes: %t", k.name, r, passes)
			}
		}
	})
}
