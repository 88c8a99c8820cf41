package runner

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"slices"
	"strings"

	"github.com/lensreview/lensreview/internal/base/lazy"
)

// goEvent is a line of go test -json.
type goEvent struct{ Action, Package, Test, Output string }

func goEvents(data []byte) (events []goEvent) {
	for line := range bytes.Lines(data) {
		var e goEvent
		if json.Unmarshal(line, &e) != nil {
			e = goEvent{Output: string(line)}
		}
		events = append(events, e)
	}
	return events
}

func goText(stdout []byte) string {
	var text strings.Builder
	for _, e := range goEvents(stdout) {
		if !strings.HasPrefix(e.Output, "=== ") {
			text.WriteString(e.Output)
		}
	}
	return text.String()
}

// readGo counts a test that began and never ended as failed, since a crash leaves it so. A skipped subtest counts
// against its test.
func readGo(data []byte) (cases []Case) {
	statuses := map[string]Status{"pass": Passed, "fail": Failed, "skip": Skipped}
	running := map[string]int{}
	for _, e := range goEvents(data) {
		c := Case{ID: e.Package + "." + e.Test, Status: Failed}
		c.Name, _, _ = strings.Cut(e.Test, "/")
		status, isEnd := statuses[e.Action]
		switch at, hasBegun := running[c.ID]; {
		case e.Test == "":
		case e.Action == "run":
			running[c.ID] = len(cases)
			cases = append(cases, c)
		case isEnd && hasBegun:
			cases[at].Status = status
			delete(running, c.ID)
		case isEnd:
			c.Status = Broken
			cases = append(cases, c)
		}
	}
	return cases
}

type junitSuite struct {
	Name   string       `xml:"name,attr"`
	Suites []junitSuite `xml:"testsuite"`
	Cases  []struct {
		Name    string     `xml:"name,attr"`
		Class   string     `xml:"classname,attr"`
		Failure []struct{} `xml:"failure"`
		Error   []struct{} `xml:"error"`
		Skipped []struct{} `xml:"skipped"`
	} `xml:"testcase"`
}

// parameters matches what pytest and JUnit add to the name of a test that has several cases.
var parameters = lazy.Regexp(`(?s)^(\w+)(?:[({].*[)}])?(?:\[.*\])?$`)

// junit returns the reader of JUnit's XML. An error is an exception in the test for some runners, and one in its set-up
// for others.
func junit(ofError Status) func([]byte) []Case {
	return func(data []byte) []Case {
		cases := readSuites(data).cases("", ofError)
		for i, c := range cases {
			cases[i].Name = parameters().ReplaceAllString(c.Name, "$1")
		}
		return cases
	}
}

// readNode reads the XML of node's runner, where brackets are a part of a test's title.
func readNode(data []byte) []Case { return readSuites(data).cases("", Failed) }

func readSuites(data []byte) (all junitSuite) {
	// Runners copy a test's control characters into the report, and XML allows none.
	data = bytes.Map(func(r rune) rune { return max(r, ' ') }, data)
	data = bytes.Replace(data, []byte(`version="1.1"`), []byte(`version="1.0"`), 1)
	if xml.Unmarshal(data, &all) != nil {
		return junitSuite{}
	}
	return all
}

func (s junitSuite) cases(within string, ofError Status) (cases []Case) {
	for _, c := range s.Cases {
		status := Passed
		switch {
		case len(c.Skipped) > 0:
			status = Skipped
		case len(c.Error) > 0:
			status = ofError
		case len(c.Failure) > 0:
			status = Failed
		}
		cases = append(cases, Case{within + c.Class + "." + c.Name, c.Name, status})
	}
	for _, inner := range s.Suites {
		cases = append(cases, inner.cases(within+inner.Name+" ", ofError)...)
	}
	return cases
}

// readJest reads the JSON that jest and vitest write.
func readJest(data []byte) (cases []Case) {
	var report struct {
		TestResults []struct {
			AssertionResults []struct{ FullName, Title, Status string }
		}
	}
	if json.Unmarshal(data, &report) != nil {
		return nil
	}
	// Each project of a workspace may run the same file, so a name is counted by the runs that have it.
	runs := map[string]int{}
	for _, file := range report.TestResults {
		seen := map[string]bool{}
		for _, test := range file.AssertionResults {
			if !seen[test.FullName] {
				seen[test.FullName] = true
				runs[test.FullName]++
			}
			c := Case{test.FullName, test.Title, Skipped}
			if n := runs[test.FullName]; n > 1 {
				c.ID += fmt.Sprintf(" (run %d)", n)
			}
			if i := slices.Index([]string{"failed", "passed"}, test.Status); i >= 0 {
				c.Status = []Status{Failed, Passed}[i]
			}
			cases = append(cases, c)
		}
	}
	return cases
}

var cargoResult = lazy.Regexp(`(?m)^test (\S+)(?: - should panic)? \.\.\. (ok|FAILED|ignored)\b`)

// readCargo reads text, since stable Rust has no other report. A line that a test prints can add a result, and cannot
// take the real one away.
func readCargo(data []byte) (cases []Case) {
	statuses := map[string]Status{"ok": Passed, "FAILED": Failed, "ignored": Skipped}
	for _, m := range cargoResult().FindAllStringSubmatch(string(data), -1) {
		cases = append(cases, Case{m[1], m[1][strings.LastIndex(m[1], ":")+1:], statuses[m[2]]})
	}
	return cases
}
