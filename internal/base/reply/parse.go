package reply

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/lensreview/lensreview/internal/base/lazy"
)

// deepest is how far lists and objects may nest.
const deepest = 32

// parser reads JSON, and forgives what leaves its structure clear: comments, commas too many or too few, keys and
// words without quotes, other quotation marks, and raw control characters, bad escapes and quotation marks in strings.
// It never closes a value that the text ends in.
type parser struct {
	// rest is what has not been read yet.
	rest  string
	depth int
}

// parse reads the value that text starts with. With an error, the value holds what came before the fault.
func parse(text string) (Value, error) { return (&parser{rest: text}).value(List) }

// value reads one value, which is inside a list or an object.
func (p *parser) value(inside Kind) (v Value, err error) {
	from := p.rest
	first, _ := utf8.DecodeRuneInString(p.rest)
	switch {
	case first == '{':
		v, err = p.items(Object, "}")
	case first == '[':
		v, err = p.items(List, "]")
	case closers[first] != 0:
		v, err = p.quoted(inside)
	default:
		v, err = p.bare()
	}
	v.Raw = from[:len(from)-len(p.rest)]
	return v, err
}

func (p *parser) items(kind Kind, closer string) (Value, error) {
	v := Value{Kind: kind, Broken: true}
	if p.depth == deepest {
		return v, errors.New("it is nested too deeply")
	}
	p.depth++
	defer func() { p.depth-- }()
	p.rest = p.rest[1:]
	for {
		p.rest = afterSpace(p.rest)
		switch {
		case strings.HasPrefix(p.rest, ","):
			p.rest = p.rest[1:]
			continue
		case strings.HasPrefix(p.rest, closer):
			p.rest = p.rest[1:]
			v.Broken = false
			return v, nil
		case p.depth == 2 && len(v.Items) > 0 && isLastBrace(p.rest):
			v.Broken = false // the model forgot the bracket, but it did end its answer
			return v, nil
		}
		item, err := p.item(kind)
		if err == nil || item.Nests() {
			v.Items = append(v.Items, item)
		}
		if err != nil {
			return v, err
		}
	}
}

func isLastBrace(text string) bool {
	after, ok := strings.CutPrefix(text, "}")
	return ok && strings.TrimLeft(after, " \r\n`") == ""
}

// item reads an element of a list, or a member of an object with its key.
func (p *parser) item(inside Kind) (Value, error) {
	if inside == List {
		return p.value(List)
	}
	key, err := p.key()
	if err != nil {
		return Value{}, err
	}
	p.rest = afterSpace(p.rest)
	if !strings.HasPrefix(p.rest, ":") {
		return Value{}, p.unexpected()
	}
	p.rest = afterSpace(p.rest[1:])
	v, err := p.value(Object)
	v.Key = key
	return v, err
}

func (p *parser) key() (string, error) {
	if first, _ := utf8.DecodeRuneInString(p.rest); closers[first] != 0 && first != '`' {
		v, err := p.quoted(Null)
		return v.Text, err
	}
	rest := strings.TrimLeftFunc(p.rest, func(r rune) bool { return unicode.IsLetter(r) || r == '_' })
	key := p.rest[:len(p.rest)-len(rest)]
	if key == "" {
		return "", p.unexpected()
	}
	p.rest = rest
	return key, nil
}

// bare reads a number, or any other text without quotes, such as HIGH or 7-8.
func (p *parser) bare() (Value, error) {
	end := strings.IndexAny(p.rest, ",{}[]\"\n")
	if end < 0 {
		p.rest = ""
		return Value{}, ErrCutOff
	}
	text := p.rest[:end]
	for _, comment := range []string{" //", " /*", " #"} {
		text, _, _ = strings.Cut(text, comment)
	}
	if text == "" {
		return Value{}, p.unexpected()
	}
	p.rest = p.rest[len(text):]
	text = strings.TrimSpace(text)
	if slices.Contains([]string{"null", "None", "nil", "undefined"}, text) {
		return Value{}, nil
	}
	return Value{Kind: Bare, Text: string([]rune(text))}, nil
}

// closers maps each mark that opens a string to the one that closes it.
var closers = map[rune]rune{'"': '"', '\'': '\'', '`': '`', '“': '”'}

// quoted reads a string that is inside a list or an object. For a key, inside is Null.
func (p *parser) quoted(inside Kind) (Value, error) {
	from := p.rest
	opener := p.next()
	var text strings.Builder
	v := Value{Kind: Quoted}
	inPair := false // of quotation marks that are part of the text
	for p.rest != "" {
		r := p.next()
		switch {
		case r == '\\':
			v.Guessed = !p.escape(&text) || v.Guessed
		case r != closers[opener]:
			text.WriteRune(r)
		case inside == Null || endsString(p.rest, inside, inPair):
			v.Text = text.String()
			return v, nil
		case strings.HasPrefix(afterSpace(p.rest), ":"):
			// The string has run into a key. Reading on could swallow a whole object, so step back to before it.
			if brace := strings.LastIndexByte(from[:len(from)-len(p.rest)], '{'); brace >= 0 {
				p.rest = from[brace:]
			}
			return Value{}, errors.New("a string has no clear end")
		default:
			text.WriteRune(r)
			v.Guessed = true
			inPair = !inPair
		}
	}
	return Value{}, ErrCutOff
}

func (p *parser) next() rune {
	r, size := utf8.DecodeRuneInString(p.rest)
	p.rest = p.rest[size:]
	return r
}

var startsMember = lazy.Regexp(`^("(\\.|[^"\\])*"|'[^'\n]*'|“[^“”\n]*”|[\pL_]+)\s*:`)

// endsString reports whether a quotation mark closes its string, by what comes after it.
func endsString(after string, inside Kind, inPair bool) bool {
	rest, comma := strings.CutPrefix(afterSpace(after), ",")
	rest = afterSpace(rest)
	newLine := strings.Contains(after[:len(after)-len(rest)], "\n")
	switch {
	case rest == "":
		return true
	case inside == List:
		return comma && !inPair || newLine || rest[0] == ']'
	case rest[0] == '}':
		return !inPair || newLine
	}
	return (comma || len(rest) < len(after)) && startsMember().MatchString(rest)
}

// escape reads what follows a backslash, and reports whether JSON allows it. Most others keep their backslash,
// as \d does in code that was copied as it stands.
func (p *parser) escape(text *strings.Builder) bool {
	if p.rest == "" {
		return false
	}
	if i := strings.IndexByte(`"\/bfnrt'`, p.rest[0]); i >= 0 {
		text.WriteByte("\"\\/\b\f\n\r\t'"[i])
		return p.next() != '\''
	}
	r, ok := codeUnit(p.rest)
	if !ok {
		text.WriteByte('\\')
		return false
	}
	p.rest = p.rest[len("u0000"):]
	if rest, escaped := strings.CutPrefix(p.rest, `\`); escaped {
		low, _ := codeUnit(rest)
		if pair := utf16.DecodeRune(r, low); pair != unicode.ReplacementChar {
			r = pair
			p.rest = rest[len("u0000"):]
		}
	}
	text.WriteRune(r)
	return true
}

// codeUnit reads the "u00e9" that a text starts with.
func codeUnit(text string) (rune, bool) {
	if len(text) < len("u0000") || text[0] != 'u' {
		return 0, false
	}
	n, err := strconv.ParseUint(text[1:len("u0000")], 16, 16)
	return rune(n), err == nil
}

// afterSpace returns a text without the white space and the comments at its start.
func afterSpace(text string) string {
	const longestComment = 1000 // so that looking ahead from each quotation mark of a string takes linear time
	for {
		text = strings.TrimLeftFunc(text, unicode.IsSpace)
		closer := "\n"
		switch {
		case strings.HasPrefix(text, "/*"):
			closer = "*/"
		case !strings.HasPrefix(text, "//") && !strings.HasPrefix(text, "# "):
			return text
		}
		end := strings.Index(text[:min(len(text), longestComment)], closer)
		if end < 0 || strings.Contains(text[:end], `":`) {
			return text // a comment that holds a key may be part of the answer
		}
		text = text[end+len(closer):]
	}
}

func (p *parser) unexpected() error {
	if p.rest == "" {
		return ErrCutOff
	}
	first, _ := utf8.DecodeRuneInString(p.rest)
	return fmt.Errorf("unexpected %q", first)
}
