package secret

import (
	"encoding/base64"
	"encoding/json"
	"html"
	"net/url"
	"path"
	"strings"

	"github.com/lensreview/lensreview/internal/base/classify"
	"github.com/lensreview/lensreview/internal/base/lazy"
)

var (
	// setting matches a name and its value, which is in single quotes, in double quotes or bare.
	setting = lazy.Regexp(`^[\s#;/-]*(?:export\s+|set\s+|const\s+)?["'$]?([\w.:/-]*\w)["']?\s*(?:=>?|:\s|:["'])\s*` +
		`(?:'([^']*)'|"((?:[^"\\]|\\.)*)"|(.*?)(?:\s+#.*)?\s*$)`)
	// jsonMember matches a name and its text inside a value that is JSON.
	jsonMember = lazy.Regexp(`"(\w+)\\?":\s*\\?"([^"\\]+)`)
	// netrcPassword and lastField match the passwords of .netrc, and of .pgpass and .htpasswd.
	netrcPassword = lazy.Regexp(`(?:^|\s)password\s+"?([^\s"]+)`)
	lastField     = lazy.Regexp(`^(?:[^:\s]+:){4}(.+)$|^[^:\s]+:([^:\s]+)$`)

	// passwordName matches a name whose value is a secret however it looks, and keyName one whose value may be.
	passwordName = lazy.Regexp(`(?i)(?:pass(?:word|wd|phrase)?|pwd?|secret|secret_?key(?:_base)?)\d*$`)
	keyName      = lazy.Regexp(`(?i)pass|pwd|secret|key|token|auth|credential|salt|private|signature|webhook`)
	// notSecretName matches a name that says what else its value is.
	notSecretName = lazy.Regexp(`(?i)[_.-](?:file|path|dir|name|user(?:name)?|host|port|ttl|timeout|expir\w+|algo\w*|` +
		`type|backend|` +
		`header|prefix|length|enabled|url|uri|domain|region|version)$`)
	// notSecretValue matches a call, a path and an address.
	notSecretValue = lazy.Regexp(
		`^[a-z_][\w.]*\.\w+\(.*\)$|^\w+\(\)$|^(?:\.{0,2}/|~/|[A-Z]:\\)[\w./\\-]*$|^[\w+.-]+://`)
	shellSign   = lazy.Regexp(`[$&!#;|*?()<> ]`)
	nameOfWords = lazy.Regexp(`^[A-Za-z_.:/ -]+$`)
)

// addCredentials notes the values of a credentials file that look like secrets. An example file has none.
func (v values) addCredentials(f File) {
	if classify.IsExample(f.Path) {
		return
	}
	for _, h := range ruleHits(f.Path, f.Text, values{}) {
		// The catch-all rule is left to the test by name below, which knows more.
		if value := f.Text[h.start:h.end]; looksRandom(value) || h.mask == Placeholder && isDistinctive(value) {
			v.addSpellings(value)
		}
	}
	for line := range strings.Lines(strings.TrimPrefix(f.Text, "\ufeff")) {
		for _, value := range secretsOfLine(f.Path, strings.TrimSpace(line)) {
			v.addSpellings(value)
		}
	}
}

// secretsOfLine returns the secret values in one line of a credentials file.
func secretsOfLine(file, line string) (found []string) {
	keep := func(name, value string) {
		if isSecretSetting(name, value) {
			found = append(found, value)
		}
	}
	switch name := strings.ToLower(path.Base(file)); {
	case strings.HasSuffix(name, "netrc"):
		for _, m := range netrcPassword().FindAllStringSubmatch(line, -1) {
			keep("password", m[1])
		}
	case name == ".pgpass" || name == ".htpasswd":
		if m := lastField().FindStringSubmatch(line); m != nil {
			keep("password", m[1]+m[2])
			keep("password", unescape(m[1]).text)
		}
	default:
		if m := setting().FindStringSubmatch(line); m != nil {
			keep(m[1], m[2]+m[3]+strings.TrimRight(m[4], ",;"))
			keep(m[1], unescape(m[3]).text)
			found = append(found, randomPartsOfAddress(m[2]+m[3]+m[4])...)
		}
		for _, m := range jsonMember().FindAllStringSubmatch(line, -1) {
			keep(m[1], m[2])
		}
		keep("", line) // a file such as master.key is one bare value
	}
	return found
}

// isSecretSetting judges a value of a credentials file, by its name and by how it looks.
func isSecretSetting(name, value string) bool {
	switch {
	case isPlaceholder(value) || notSecretValue().MatchString(value) && !looksRandom(path.Base(value)):
		return false
	case passwordName().MatchString(name):
		return isDistinctive(value)
	case strings.Contains(value, "://") || strings.Contains(value, " "):
		return false
	case keyName().MatchString(name) && !notSecretName().MatchString(name):
		isNumber := strings.Trim(value, "0123456789.") == "" && len(value) < shortestToken
		return looksRandom(value) || len(value) >= shortestValue && !isNumber && !nameOfWords().MatchString(value)
	}
	return len(value) >= shortestToken && looksRandom(value) && !strings.Contains(strings.TrimRight(value, "="), "=")
}

// randomPartsOfAddress returns the tokens in an address, such as a webhook's or the user of a DSN.
func randomPartsOfAddress(value string) (parts []string) {
	if _, rest, ok := strings.Cut(value, "://"); ok {
		for part := range strings.FieldsFuncSeq(rest, func(r rune) bool { return strings.ContainsRune("/:@?&=", r) }) {
			if len(part) >= shortestToken && looksRandom(part) && !strings.Contains(part, ".") {
				parts = append(parts, part)
			}
		}
	}
	return parts
}

// addSpellings notes a value as it stands, and as a URL, JSON, XML, a shell, a Makefile or a Kubernetes Secret
// would hold it.
// None gets a hash in its mask, which could help to guess a weak password.
func (v values) addSpellings(value string) {
	if len(value) < prefixLength {
		return
	}
	quoted, _ := json.Marshal(value) // any string can be encoded
	spellings := []string{
		value, url.QueryEscape(value), url.PathEscape(value), string(quoted[1 : len(quoted)-1]),
		strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(value), base64.RawStdEncoding.EncodeToString([]byte(value)),
	}
	spellings = append(spellings, html.EscapeString(value), strings.ReplaceAll(value, "&", "&amp;"),
		strings.ReplaceAll(value, "$", "$$"), strings.ReplaceAll(value, "$", `\$`), shellSign().ReplaceAllString(value,
			`\$0`))
	if decoded, err := url.PathUnescape(value); err == nil && isDistinctive(decoded) {
		spellings = append(spellings, decoded)
	}
	for _, spelling := range spellings {
		v.add(spelling, Placeholder)
	}
}
