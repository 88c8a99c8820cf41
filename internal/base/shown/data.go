package shown

import (
	"encoding/base64"
	"encoding/hex"
	"strings"

	"github.com/lensreview/lensreview/internal/base/lazy"
)

const (
	// longRun is the length, in bytes, from which a run of data is shortened, and kept is how much stays at each end.
	longRun, kept = 1000, 60
	// longText is the length from which a run is shortened though it encodes text, which may be a script.
	longText = 8000
)

const (
	digits      = "0123456789"
	hexDigits   = digits + "abcdefABCDEF"
	upper       = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	lower       = "abcdefghijklmnopqrstuvwxyz"
	base64Chars = upper + lower + digits + "+/_-"
	// listChars stand between the numbers of a list. None of them can call, assign or name anything.
	listChars = " \t,;[]{}"
)

// shorten replaces the middle of each long run of data by a note.
func shorten(text string) string {
	if len(text) < longRun {
		return text
	}
	text = shortenRuns(text, runOfNumbers, func(string) string { return "numbers" })
	text = shortenRuns(text, runOfEscapes, encodedKind)
	return shortenRuns(text, runOfBase64, encodedKind)
}

// shortenRuns shortens the long runs of one sort of data. length measures the run that a text starts with.
// kind returns the name to give a run in its note, or "" to keep the run whole.
func shortenRuns(text string, length func(string) int, kind func(run string) string) string {
	var b strings.Builder
	written := 0
	for at := 0; at < len(text); {
		n := length(text[at:])
		if n >= longRun {
			if name := kind(text[at : at+n]); name != "" {
				b.WriteString(text[written:at+kept] + Note(n-2*kept, "characters", name))
				written = at + n - kept
			}
		}
		// A run starts where a word does.
		at += max(n, prefixLength(text[at:], &wordSet), 1)
	}
	return b.String() + text[written:]
}

type byteSet [256]bool

func setOf(chars string) (set byteSet) {
	for i := range len(chars) {
		set[chars[i]] = true
	}
	return set
}

var (
	wordSet   = setOf(upper + lower + digits + "_")
	base64Set = setOf(base64Chars)
	listSet   = setOf(listChars)
	tokenSet  = setOf(upper + lower + digits + "_.+-")
)

func prefixLength(text string, set *byteSet) (n int) {
	for n < len(text) && set[text[n]] {
		n++
	}
	return n
}

// runOfBase64 measures one unbroken word, which hex is too. The word may be wrapped by a string's escaped line ends.
func runOfBase64(text string) (n int) {
	const wrapped = 60
	for {
		line := prefixLength(text[n:], &base64Set)
		n += line
		rest, broken := strings.CutPrefix(text[n:], `\n`)
		if !broken || line < wrapped || !isEncodedLine(rest[:prefixLength(rest, &base64Set)]) {
			return n
		}
		n += len(`\n`)
	}
}

// runOfEscapes measures bytes that are written as \xNN.
func runOfEscapes(text string) (n int) {
	for len(text) >= n+4 && text[n:n+2] == `\x` && strings.Trim(text[n+2:n+4], hexDigits) == "" {
		n += 4
	}
	return n
}

var number = lazy.Regexp(`^[-+]?(0[xX][0-9a-fA-F]{1,64}|(\d{1,64}\.?\d{0,64}|` +
	`\.\d{1,64})([eE][-+]?\d+)?)[uUlLf]{0,3}$`)

// runOfNumbers measures a list of numbers, up to the end of its last.
func runOfNumbers(text string) (n int) {
	for at := 0; ; at = n + prefixLength(text[n:], &listSet) {
		if at == len(text) || strings.IndexByte(digits+"+-.", text[at]) < 0 {
			return n
		}
		// No number is longer, and a long word is not measured again from each of its signs.
		token := text[at:min(at+200, len(text))]
		token = token[:prefixLength(token, &tokenSet)]
		if !number().MatchString(token) {
			return n
		}
		n = at + len(token)
	}
}

// encodedKind names a run of base64 or hex. It returns "" for a short one that encodes text, which a model can read,
// and for one with so many signs that it may be names in an expression: base64 has one in thirty.
func encodedKind(run string) string {
	if signs := strings.Count(run, "+") + strings.Count(run, "-") + strings.Count(run, "_"); signs*14 > len(run) {
		return ""
	}
	sample := strings.NewReplacer(`\x`, "", `\n`, "", "-", "+", "_", "/").Replace(run[:min(len(run), longText)])
	sample = strings.TrimPrefix(sample, "0x")
	kind, decode := "base64", base64.StdEncoding.DecodeString
	if strings.Trim(sample, hexDigits) == "" {
		kind, decode = "hex", hex.DecodeString
	}
	data, _ := decode(sample[:len(sample)/4*4]) // what it could decode is enough to judge by
	switch {
	case !isText(data):
		return kind
	case len(run) < longText:
		return ""
	}
	return kind + " that encodes text"
}

// isText reports whether data is varied and nearly all printable, in UTF-8 or in the UTF-16 that PowerShell takes.
func isText(data []byte) bool {
	const fewestKinds = 10
	var seen byteSet
	odd, kinds := 0, 0
	for _, b := range data {
		if b > '~' || b < '\t' && b != 0 {
			odd++
		} else if !seen[b] {
			seen[b] = true
			kinds++
		}
	}
	return kinds >= fewestKinds && odd*10 <= len(data)
}

// isEncodedLine reports whether a word is a full line of wrapped base64 or hex.
// A shorter or plainer word could be a command.
func isEncodedLine(word string) bool {
	const shortest = 60
	if len(word) < shortest || prefixLength(word, &base64Set) < len(word) {
		return false
	}
	mixed := strings.ContainsAny(word, upper) && strings.ContainsAny(word, lower) && !strings.Contains(word, "_")
	return mixed || strings.Trim(word, hexDigits) == ""
}

// Block returns the number of lines at the start of some that hold only data of one kind, and names that kind.
// The name is "" if they are to be shown all the same, as when they are few.
func Block(count int, line func(i int) string) (n int, kind string) {
	const fewestLines, fewestBytes = 50, 4000
	bare := func(i int) string { return strings.Trim(line(i), listChars+`"'`) }
	isNumbers := func(i int) bool { return runOfNumbers(bare(i)) == len(bare(i)) && bare(i) != "" }
	isData := isNumbers
	if !isNumbers(0) {
		isData = func(i int) bool { return isEncodedLine(bare(i)) }
	}
	var run strings.Builder
	for ; n < count && isData(n); n++ {
		run.WriteString(bare(n))
	}
	switch {
	case n < fewestLines || run.Len() < fewestBytes:
		return n, ""
	case isNumbers(0):
		return n, "numbers"
	}
	return n, encodedKind(run.String())
}
