package secret

import (
	"slices"
	"strings"

	"github.com/lensreview/lensreview/internal/base/lazy"
	"github.com/lensreview/lensreview/internal/base/words"
)

// follows lists, for each letter from a to z, the letters that often come after it in English words and in names.
var follows = [26]string{
	"bcdgiklmnprstuvxy", "aeiloruy", "acehiklortu", "adeiorsu", "acdeflmnpqrstvwxy", "aefilortu", "aehinorsu", "aeiot",
	"abcdefglmnoprstvxz", "aeos", "aeis", "adeilostuy", "abeimopu", "acdefginostuv", "abcdfgiklmnoprstuvw",
	"aehiloprtu",
	"u", "acdegikmnorstuvy", "acehiopstuwy", "aehioprstuy", "abceilmnprst", "aeio", "aehinor", "ept", "eps", "e",
}

var hexValue = lazy.Regexp(`^(?:[0-9a-f-]{16,}|[0-9A-F-]{16,})$`)

// looksRandom reports whether a value reads like the output of a key generator, and not like words,
// a name or a row of the keyboard.
func looksRandom(value string) bool {
	const shortest, leastEntropy = 10, 2.8
	var pairs, odd, steps int
	for i := 1; i < len(value); i++ {
		if a, b := value[i-1], value[i]; isAlphanumeric(a) && isAlphanumeric(b) {
			pairs++
			if isOddPair(a, b, value[i+1:]) {
				odd++
			}
			if b == a || b == a+1 || i > 1 && b == value[i-2]+1 {
				steps++
			}
		}
	}
	switch {
	case len(value) < shortest || pairs == 0 || entropy(value) < leastEntropy || 2*steps > pairs:
		return false
	case hexValue().MatchString(value):
		return strings.Trim(value, "0123456789-") != ""
	}
	return 100*odd >= 45*pairs
}

// isOddPair reports whether a word or a name would seldom have b after a. rest is the text after b.
func isOddPair(a, b byte, rest string) bool {
	isUpper := func(c byte) bool { return 'A' <= c && c <= 'Z' }
	isUsual := func(a, b byte) bool { return strings.IndexByte(follows[a|0x20-'a'], b|0x20) >= 0 }
	switch {
	case !isLetter(a) && !isLetter(b):
		return false
	case isUpper(b) && !isUpper(a): // the start of a word, if a word follows
		return len(rest) < 2 || !isLetter(rest[0]) || isUpper(rest[0]) || !isLetter(rest[1]) || isUpper(rest[1]) ||
			!isUsual(b, rest[0])
	case !isLetter(a) || !isLetter(b):
		return true
	}
	return !isUsual(a, b)
}

func isAlphanumeric(b byte) bool { return isLetter(b) || '0' <= b && b <= '9' }

var (
	// reference matches a value that stands for another: a variable, a template's field, a format verb or a blank
	// to fill.
	reference = lazy.Regexp(`^\$(?:[A-Z_][A-Z0-9_]*|[a-z_]+|\d)$|\$\{|\$\(|#\{|\{\{|^\{[^{}]*\}$|^<.*>$|^\[.*\]$|` +
		`^%[\w.()]{0,30}[sv%]$|` +
		`^[:@][a-z_]+$|^[*xX.…?]+$`)
	placeholderWords = strings.Fields(`a admin api app auth bar baz change changeit changeme changethis database db
		default dev development dummy empty enter example fake false fill foo goes here in insecure insert it key
		local me my none not null optional pass passwd password placeholder please put pw pwd real redacted replace
		required root sample secret set some super test testing the this to todo token true undefined user value with
		your yourpassword mypassword`)
)

// isPlaceholder reports whether a value only marks the place of a secret, as ${PASSWORD} and "your-key-here" do.
func isPlaceholder(value string) bool {
	isOther := func(word string) bool { return !slices.Contains(placeholderWords, word) }
	return IsMasked(value) || reference().MatchString(value) ||
		!strings.ContainsAny(value, "0123456789") && !slices.ContainsFunc(words.Split(value), isOther)
}

// isDistinctive reports whether a password is unlike the words that code is made of, so that it can be masked
// everywhere.
func isDistinctive(password string) bool {
	const letters = "abcdefghijklmnopqrstuvwxyz"
	switch {
	case strings.Trim(password, letters) == "":
		return len(password) >= 2*shortestValue || looksRandom(password)
	case len(password) < shortestValue:
		return strings.Trim(password, "0123456789") != "" &&
			strings.Trim(strings.ToLower(password), letters+"_.-") != ""
	}
	return true
}
