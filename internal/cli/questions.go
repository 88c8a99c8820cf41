package cli

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/lensreview/lensreview/internal/base/visible"
	"github.com/lensreview/lensreview/internal/checks/consent"
)

// questions are asked on stderr and answered on stdin.
type questions struct {
	*call
	in *bufio.Reader
}

func (c *call) canAsk() bool { return isTerminal(c.stdin) && isTerminal(c.stderr.file) }

// askConsent asks on the terminal. With no terminal, or no clear yes or no, the question is not answered.
func (c *call) askConsent(q *consent.Question) (yes, answered bool) {
	if !c.canAsk() {
		return false, false
	}
	fmt.Fprint(c.stderr, clearLine)
	for _, line := range q.Lines() {
		fmt.Fprintln(c.stderr, visible.Line(line))
	}
	const question = "\nRun them in this repository? (yes, no, or enter for not now)"
	answer, _ := questions{c, bufio.NewReader(c.stdin)}.ask(question, "")
	answer = strings.ToLower(answer)
	yes = answer == "y" || answer == "yes"
	return yes, yes || answer == "n" || answer == "no"
}

// option is one item of a menu. Its title may be empty.
type option struct{ name, title string }

// pick takes a number from the list, or any name.
func (q questions) pick(what string, list []option) (string, error) {
	for i, o := range list {
		fmt.Fprintln(q.stderr, strings.TrimRight(fmt.Sprintf("%3d  %-11s %s", i+1, visible.Line(o.name), o.title), " "))
	}
	if len(list) > 0 {
		what += " (number or name)"
	}
	for {
		answer, err := q.ask(what, "")
		if n, notNumber := strconv.Atoi(answer); notNumber == nil && n >= 1 && n <= len(list) {
			return list[n-1].name, nil
		}
		if answer != "" || err != nil {
			return answer, err
		}
	}
}

func (q questions) ask(question, usual string) (string, error) {
	if usual != "" {
		question += " [" + usual + "]"
	}
	fmt.Fprint(q.stderr, question+": ")
	answers := make(chan string, 1)
	go func() {
		defer close(answers)
		if line, err := q.in.ReadString('\n'); err == nil {
			answers <- strings.TrimSpace(line)
		}
	}()
	select {
	case answer, ok := <-answers:
		if ok {
			return cmp.Or(answer, usual), nil
		}
	case <-q.ctx.Done():
	}
	fmt.Fprintln(q.stderr)
	return "", errors.New("stopped, and nothing was saved")
}
