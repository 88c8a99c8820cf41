package patch

import (
	"slices"
	"strings"

	"github.com/lensreview/lensreview/internal/base/lazy"
)

var (
	stringLiteral = lazy.Regexp(`"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'`)
	lineComment   = lazy.Regexp(`//|(^|\s)(#|--\s)`)
	// bareCondition is the end of a line, or of the start of one, that governs only the one statement after it.
	bareCondition = lazy.Regexp(`\b(if|elif|for|while)\b.*[:)]$|\belse:?$|(&&|\|\||=>)$`)
	// longLiteral is the start of a here-document or of a string that may span lines.
	longLiteral = lazy.Regexp("<<[-~]?\\s*['\"]?[A-Z_]|\"\"\"|'''|(?:^|[^`])`(?:[^`]|$)")
)

// hasSideEffect reports whether putting a model's text at a place would alter code that the text does not hold,
// or would alter the text's own strings. placed is the result of [place.indent], and quote is the model's.
func (p place) hasSideEffect(quote, text, placed string) bool {
	return p.commentsOutTheRest(text) || p.escapesItsCondition(text) || p.flattens(quote, text) ||
		p.respacesAString(quote, text) || indentsALiteral(text, placed, p.code)
}

func hasComment(line string) bool {
	return lineComment().MatchString(stringLiteral().ReplaceAllString(line, `""`))
}

func lastLine(text string) string { return text[strings.LastIndexByte(text, '\n')+1:] }

// commentsOutTheRest reports whether the text ends in a new comment, and code follows the place on its line.
func (p place) commentsOutTheRest(text string) bool {
	rest := strings.TrimSpace(p.after)
	isComment := strings.HasPrefix(rest, "//") || strings.HasPrefix(rest, "#")
	return rest != "" && !isComment && hasComment(lastLine(text)) && !hasComment(lastLine(p.before+p.code))
}

// escapesItsCondition reports whether several statements would replace the body of a condition that has no
// braces. Only the first of them would then be conditional.
func (p place) escapesItsCondition(text string) bool {
	head := strings.TrimSpace(p.before)
	if above := strings.TrimSpace(p.above); head == "" && !strings.HasSuffix(above, ":") && !hasComment(above) {
		head = above
	}
	first, rest, several := strings.Cut(text, "\n")
	next, _, _ := strings.Cut(rest, "\n")
	return several && !strings.Contains(p.code, "\n") && bareCondition().MatchString(head) && !continues(first, next)
}

// flattens reports whether the model left out the indentation of lines that stand at different depths.
// Its text then does not say where its own lines belong.
func (p place) flattens(quote, text string) bool {
	isFlat := func(text string) bool {
		lines := strings.Split(strings.TrimSpace(text), "\n")
		return len(lines) > 1 && !slices.ContainsFunc(lines, func(line string) bool { return indentOf(line) != "" })
	}
	atOtherDepth := func(line string) bool {
		return strings.TrimSpace(line) != "" && indentOf(line) != indentOf(p.before)
	}
	return isFlat(quote) && isFlat(text) && slices.ContainsFunc(strings.Split(p.code, "\n")[1:], atOtherDepth)
}

// respacesAString reports whether the model misquoted the white space in a string, and its text repeats that mistake.
func (p place) respacesAString(quote, text string) bool {
	inFile := stringLiteral().FindAllString(p.code, -1)
	return slices.ContainsFunc(stringLiteral().FindAllString(text, -1), func(written string) bool {
		isAlike := func(s string) bool { return slices.Equal(wordsOf(s), wordsOf(written)) }
		return strings.Contains(quote, written) && !slices.Contains(inFile, written) &&
			slices.ContainsFunc(inFile, isAlike)
	})
}

// indentsALiteral reports whether indenting the text has moved lines that may be inside a new string.
func indentsALiteral(text, placed, code string) bool {
	written, moved := strings.Split(text, "\n"), strings.Split(placed, "\n")
	for i, line := range written[:len(written)-1] {
		opens := len(longLiteral().FindAllString(line, -1))%2 == 1
		if opens && moved[i+1] != written[i+1] && !strings.Contains(code, "\n"+moved[i+1]) {
			return true
		}
	}
	return false
}
