package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/charmbracelet/x/term"

	"github.com/lensreview/lensreview/internal/base/filename"
	"github.com/lensreview/lensreview/internal/engine"
	"github.com/lensreview/lensreview/internal/report"
	"github.com/lensreview/lensreview/internal/secret"
	"github.com/lensreview/lensreview/internal/store"
	"github.com/lensreview/lensreview/internal/workspace"
	"github.com/lensreview/lensreview/review"
)

// console is the program's three streams, and its exit code.
type console struct {
	stdin          *os.File
	stdout, stderr stream
	// exit is the code of a command that returns no error.
	exit report.Exit
	// unprinted says why some of the result did not reach stdout.
	unprinted error
}

// stream is stdout or stderr. All that is written to it is masked.
type stream struct {
	secret.Writer
	// file is for asking whether it is a terminal, and for the few writers that mask for themselves.
	file *os.File
}

// warn writes one line to stderr.
func (c *console) warn(line string) { fmt.Fprintln(c.stderr, "lensreview:", report.Line(line)) }

// say writes lines to stdout.
func (c *console) say(lines ...string) {
	for _, line := range lines {
		c.print(report.Line(line) + "\n")
	}
}

// sayUnless returns an error if there is one, and otherwise says some lines.
func (c *console) sayUnless(err error, lines ...string) error {
	if err == nil {
		c.say(lines...)
	}
	return err
}

// print writes text to stdout. If it cannot, the command goes on, and fails when it ends.
func (c *console) print(text string) { c.printTo(c.stdout, text) }

func (c *console) printTo(out io.Writer, text string) {
	if _, err := io.WriteString(out, text); err != nil {
		c.unprinted = fmt.Errorf("cannot print the result: %w", err)
	}
}

// exitIf sets the exit code if a condition holds.
func (c *console) exitIf(condition bool, code report.Exit) {
	if condition {
		c.exit = code
	}
}

// printJSON prints the result of a use case, or else returns its error.
func printJSON[T any](c *call, value T, err error) error {
	if err != nil {
		return err
	}
	data, err := filename.MarshalIndent(value)
	c.printTo(c.stdout.JSON(), string(data))
	return err
}

// printResult prints a result as text or JSON, as --format says.
func printResult(c *call, result fmt.Stringer) error {
	if c.json {
		return printJSON(c, result, nil)
	}
	c.print(result.String())
	return nil
}

// floor returns the least severity that fails the gate.
func (c *call) floor(w *workspace.Workspace) review.Severity {
	return cmp.Or(review.Severity(c.failOn), w.Team.FailOn)
}

// printRecord prints a record, and makes its gate the exit code.
func (c *call) printRecord(w *workspace.Workspace, record *review.Record) {
	gate := report.Judge(record, c.floor(w))
	c.exit = gate.Exit
	format, out := report.Format(c.format), c.stdout.Writer
	if format.IsJSON() {
		out = out.JSON()
	}
	c.printTo(out, format.Render(w.Masker(), record, gate))
	if !c.format.isText() {
		c.warn(report.VerdictLine(record, gate))
	}
}

// tell prints a line that belongs with a report. Beside a format that is for programs, it goes to stderr.
func (c *call) tell(line string) {
	if c.format.isText() {
		c.say(line)
	} else {
		c.warn(line)
	}
}

// showProgress keeps one live line on stderr, if that is a terminal. A review that has ended clears it.
func (c *console) showProgress(s engine.State) {
	var line string
	switch s.Phase {
	case engine.Capturing:
		line = "capturing the change"
	case engine.Checking:
		line = "running the checks"
	case engine.Reviewing:
		ended := 0
		for _, e := range s.Record.Lenses {
			if e.Status != review.LensQueued && e.Status != review.LensRunning {
				ended++
			}
		}
		u := s.Record.Usage
		line = fmt.Sprintf("lenses %d/%d, findings %d, tokens %d", ended, len(s.Record.Lenses), len(s.Record.Findings),
			u.InputTokens+u.OutputTokens)
		if p := s.Prover; p != nil && len(p.Open) > 0 {
			line = fmt.Sprintf("proof %d of %d: %s", p.Done+1, p.Done+len(p.Open), p.Step)
		}
		if len(s.Waits) > 0 {
			line += ", waiting on the provider"
		}
	}
	if isTerminal(c.stderr.file) {
		fmt.Fprint(c.stderr, clearLine+line)
	}
}

const clearLine = "\r\x1b[K"

var errTooLarge = errors.New("the input is too large")

// readInput reads a file, or stdin for "-", of at most limit bytes.
func (c *console) readInput(name string, limit int64) (data []byte, err error) {
	if name == "-" {
		data, err = io.ReadAll(io.LimitReader(c.stdin, limit+1))
	} else if info, _ := os.Stat(name); info != nil && info.Size() > limit {
		return nil, errTooLarge
	} else {
		data, err = store.ReadLimited(name, limit)
	}
	if int64(len(data)) > limit {
		return nil, errTooLarge
	}
	return data, err
}

// isTerminal reports whether a stream is a terminal that can be drawn on.
func isTerminal(f *os.File) bool { return term.IsTerminal(f.Fd()) && os.Getenv("TERM") != "dumb" }

func isDevice(f *os.File) bool {
	info, err := f.Stat()
	return err != nil || info.Mode()&os.ModeCharDevice != 0
}
