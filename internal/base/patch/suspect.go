package patch

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/lensreview/lensreview/internal/base/lazy"
	"github.com/lensreview/lensreview/internal/base/shown"
)

var (
	fenced = lazy.Regexp("(?s)^\\s*```[^\n`]*\n(.*?)\n\\s*```\\s*$")
	// elision stands for code that is left out: an ellipsis alone on its line, opening a comment or as an argument,
	// or a comment such as "rest unchanged".
	elision = lazy.Regexp(`(?m)^\s*(\.\.\.|…)(\s|$)|(//|#|/\*|<!--|--)\s*[\[(]?(\.\.\.|…)|` +
		`[(\[{,]\s*(\.\.\.|…)\s*[)\]},]|` +
		`(?i:^\s*(//|#|/\*|<!--|--).{0,30}\b(unchanged|rest of|existing code|as before|remaining code|omitted)\b)`)
	numbered = lazy.Regexp(`^\s*L?(\d+)(\s*[:|]|\s\s|\t| [+-]\s| \pL)`)
	// sentence is advice, such as "Quote the variable first.", and not code.
	sentence = lazy.Regexp(`^\s*\p{Lu}\p{Ll}+( [^\s=;{}]+){2,}\.$`)
	// statementHead is the start of a line that gives a value to something.
	statementHead = lazy.Regexp(`^(return\b|[\w.$@\[\]"' ,:<>*&?-]*[\w\]>"']\s*[-+*/|:?]?=[^=>~])`)
	// The forms of line that a mere value or argument does not have.
	listItem = lazy.Regexp(`^- `)
	keyed    = lazy.Regexp(`^(- )?["']?[\w.-]+["']?:(\s|$)`)
	command  = lazy.Regexp(`^[A-Za-z_./][\w./-]*\s+[^\s=:(+*/%<>?&|!]`)
	call     = lazy.Regexp(`^[A-Za-z_$@][\w.$:>!-]*\s*\(`)
	// statement is the start of a line that cannot be a mere value.
	statement = lazy.Regexp(`^(//|#|/\*|(raise|throw|panic|if|for|while|with|del|delete|defer|assert|yield)\b)`)
)

// bare returns a model's text without a fence or blank lines around it. Code is what it quoted, from that line on.
func bare(text, code string, line int) (string, error) {
	text = LF(text)
	if m := fenced().FindStringSubmatch(text); m != nil && !strings.Contains(code, "```") {
		text = m[1]
	}
	text = strings.TrimRightFunc(text, isBlank)
	blank := len(text) - len(strings.TrimLeftFunc(text, isBlank))
	text = strings.TrimPrefix(text[strings.LastIndexByte(text[:blank], '\n')+1:], bom)

	number := numbered().FindStringSubmatch(text)
	switch {
	case len(elision().FindAllString(text, -1)) > len(elision().FindAllString(code, -1)),
		number != nil && number[1] == strconv.Itoa(line) && !numbered().MatchString(code),
		shown.Unmarked(text) != text && shown.Unmarked(code) == code,
		sentence().MatchString(text) && !strings.HasSuffix(code, "."),
		isDiff(text, code):
		return "", ErrNotCode
	}
	return text, nil
}

// isDiff reports whether text shows lines of the code as removed, or all of its own lines as added.
func isDiff(text, code string) bool {
	old := strings.Split(code, "\n")
	for i := range old {
		old[i] = strings.TrimSpace(old[i])
	}
	added, removed, lines := 0, 0, strings.Split(text, "\n")
	for _, line := range lines {
		if rest, ok := strings.CutPrefix(line, "-"); ok && slices.Contains(old, strings.TrimSpace(rest)) {
			removed++
		} else if strings.HasPrefix(line, "+") && !strings.HasPrefix(line, "++") {
			added++
		}
	}
	return added > 0 && removed > 0 || added == len(lines) && !strings.Contains(code, "+")
}

// isFragment reports whether text that is to replace whole lines looks like new text for only a part of them.
func isFragment(text, code string) bool {
	text = strings.TrimSpace(text)
	words, old := wordsOf(text), wordsOf(code)
	oneLine := !strings.Contains(text, "\n") && !strings.Contains(code, "\n")
	switch {
	case rewritesSomeLines(text, code):
		return true
	case words[0] == old[0]:
		return oneLine && stopsEarly(words, old)
	case statement().MatchString(text):
		return false
	case oneLine && losesItsForm(text, code), listItem().MatchString(code) && !listItem().MatchString(text):
		return true
	}
	first, _, _ := strings.Cut(text, "\n")
	oldFirst, _, _ := strings.Cut(code, "\n")
	return startsLate(wordsOf(first), wordsOf(oldFirst), oneLine)
}

// losesItsForm reports whether a line is of a form, such as an assignment or a command, that its replacement lacks.
func losesItsForm(text, code string) bool {
	for _, form := range []func() *regexp.Regexp{keyed, statementHead, command} {
		if form().MatchString(code) {
			return !form().MatchString(text)
		}
	}
	isStatement := call().MatchString(text) || statementHead().MatchString(text) || command().MatchString(text)
	return call().MatchString(code) && !isStatement
}

// startsLate reports whether a line is more like a later part of the old line than like all of it.
// alone says that both are single lines. Only then may the part start with another token than the line does.
func startsLate(words, old []string, alone bool) bool {
	const farthest = 200
	whole := distance(old, words)
	for i := 1; i < min(len(old), farthest); i++ {
		part := old[i:min(i+len(words), len(old))]
		alike := alone && strings.ContainsAny(old[i-1], "([{,:=") && depth(part) == depth(words) &&
			2*shared(part, words) >= len(words)
		if (alike || (alone || i > 1) && old[i] == words[0]) && distance(part, words) < whole {
			return true
		}
	}
	return false
}

// stopsEarly reports whether a line is shorter than the old one, and lacks the mark that ended it.
func stopsEarly(words, old []string) bool {
	ends := func(line []string) bool { return strings.ContainsAny(line[len(line)-1], ";:,{}") }
	return len(words) < len(old)-1 && ends(old) && !ends(words)
}

// rewritesSomeLines reports whether text is a changed copy of some of the code's lines, with the others left out.
func rewritesSomeLines(text, code string) bool {
	const leastAlike = 3
	words, lines, n := wordsOf(text), strings.Split(code, "\n"), strings.Count(text, "\n")+1
	all := wordsOf(code)
	if n >= len(lines) || shared(all, words) == len(words) {
		return false // it only takes code out
	}
	for i := range len(lines) - n + 1 {
		part := wordsOf(strings.Join(lines[i:i+n], "\n"))
		alike := shared(part, words)
		if alike >= leastAlike && 3*alike >= 2*len(part) && distance(part, words) < distance(all, words) {
			return true
		}
	}
	return false
}

// Stored returns the edit for a model's text from a record that holds no edit. The text is said to be for whole lines,
// but may be a fragment of them or repeat a part. So it must start and end as they do, and keep most of them.
func (s Source) Stored(l Lines, text string) (Edit, error) {
	if !s.Has(l) {
		return Edit{}, ErrNoLines
	}
	old, words := wordsOf(s.Text(l)), wordsOf(text)
	head, tail := common(old, words, func(a, b string) bool { return a == b })
	endsAlike := tail > 0 || len(old) == len(words) && head >= len(old)-1 || head == len(old)
	if head == 0 || !endsAlike || 3*(head+tail) < 2*len(old) || repeatsAPair(old, words) {
		return Edit{}, ErrUnclear
	}
	return s.Rewritten(l, text)
}

// repeatsAPair reports whether words has some two tokens in a row that old has too, and more often.
func repeatsAPair(old, words []string) bool {
	left := map[[2]string]int{}
	for i := 1; i < len(old); i++ {
		left[[2]string(old[i-1:])]++
	}
	for i := 1; i < len(words); i++ {
		pair := [2]string(words[i-1:])
		if n, ok := left[pair]; ok && n == 0 {
			return true
		} else if ok {
			left[pair]--
		}
	}
	return false
}
