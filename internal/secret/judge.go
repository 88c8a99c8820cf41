package secret

import (
	"net/url"
	"slices"
	"strings"

	"github.com/lensreview/lensreview/internal/base/classify"
	"github.com/lensreview/lensreview/internal/base/lazy"
)

// candidate is what a rule's pattern matched.
type candidate struct {
	path, line string
	// whole is all of the match, value the secret in it, and lead what comes before that.
	whole, lead, value string
}

// judge reports whether a candidate is a secret, and notes in m how sure that is.
func (s *ruleSet) judge(r *rule, c candidate, m *Match) bool {
	switch {
	case r.shape:
		return true
	case r.ID == urlUserRule:
		m.Doubtful, m.generic = true, true // it may as well be a public id, as in the address of an error tracker
		return looksRandom(c.value)
	case r.password:
		m.Doubtful, m.onlyHere = !looksRandom(c.value), !isDistinctive(c.value)
		return isPassword(c.value)
	case IsMasked(c.value):
		return false
	}
	m.generic = r.ID == genericRule
	excuses := func(a *allowlist) bool { return a.excuses(c.path, c.line) }
	m.Excused = slices.ContainsFunc(r.Allowlists, excuses) || m.generic && excuses(&s.Allowlist)
	if m.generic {
		name := strings.TrimRight(c.lead, "\"'` \t=:>")
		before, _, _ := strings.Cut(c.line, c.value)
		m.Doubtful = !looksRandom(c.value) || publicKeyName().MatchString(before)
		m.onlyHere = m.Doubtful && !passwordName().MatchString(name)
		if m.Doubtful && c.isNameInCode() {
			return false
		}
		// gitleaks passes over a random value that happens to hold a word, or to have no digit.
		if !m.Doubtful && !c.isNameInCode() && len(c.value) >= shortestToken && secretName().MatchString(name) {
			return true
		}
	}
	harmless := func(a *allowlist) bool { return a.harmless(c.value, c.whole) }
	return entropy(c.value) > r.Entropy && !slices.ContainsFunc(r.Allowlists, harmless) && !harmless(&s.Allowlist)
}

// shortestToken is the length from which a random value is a token, and no short id.
const shortestToken = 16

var (
	// secretName matches a name that is seldom given to anything but a secret.
	secretName    = lazy.Regexp(`(?i)(?:passw(?:or)?d|secret|token|(?:api|access|secret|private)[_-]?key)$`)
	publicKeyName = lazy.Regexp(`(?i)pub(?:lic)?[ _-]?key\W*$`)
	dottedName    = lazy.Regexp(`^[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)*$`)
	// shellAssignment matches the start of a line such as DB_PASSWORD=value, where a bare word is a value.
	shellAssignment = lazy.Regexp(`[A-Z0-9]=$`)
	// bracedPassword matches a password in ODBC's braces. A template's field, such as {db.pass1}, has no capital or
	// sign.
	bracedPassword = lazy.Regexp(`^\{([^{}.(\[]*(?:[a-z][^{}.(\[]*[A-Z]|[A-Z][^{}.(\[]*[a-z]|[@#$%^&*;])[^{}.(\[]*)\}$`)
	// expression matches code that gives a password, as in password=cfg.pass.
	expression = lazy.Regexp(`^[a-z_][\w.]*[(\[]|^[a-z_]+(?:\.[a-zA-Z_]+)+[,)]*$|^\w+[,)]+$`)
)

// isNameInCode reports whether what the catch-all rule took for a value is a name, as in key := curve25519.Basepoint.
// A text with no path is taken for code, since a prompt quotes code.
func (c candidate) isNameInCode() bool {
	isBare := !strings.ContainsAny(c.lead[len(c.lead)-1:], "\"'`")
	return (c.path == "" || classify.IsSource(c.path)) && isBare &&
		dottedName().MatchString(c.value) && !shellAssignment().MatchString(c.lead)
}

// isPassword reports whether what stands in the place of a connection's password is one.
func isPassword(value string) bool {
	const shortest = 4
	if m := bracedPassword().FindStringSubmatch(value); m != nil && strings.ContainsAny(m[1], "0123456789") {
		value = m[1]
	}
	decoded, err := url.PathUnescape(value)
	return len(value) >= shortest && !isPlaceholder(value) && (err != nil || !isPlaceholder(decoded)) &&
		(looksRandom(value) || !expression().MatchString(value))
}
