package classify

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/lensreview/lensreview/internal/base/lazy"
)

// The names of credentials files, in lower case.
var (
	credentialNames = strings.Fields(`.envrc .netrc _netrc .pgpass .pypirc .git-credentials .htpasswd
		id_rsa id_dsa id_ecdsa id_ecdsa_sk id_ed25519 id_ed25519_sk`)
	credentialExtensions = strings.Fields(".env .pem .key .p8 .p12 .pfx .ppk .jks .keystore")
	exampleWords         = strings.Fields("example examples sample samples template tmpl tpl dist")
)

// IsCredentials reports whether a path names a file of keys or passwords, whose text no model may see.
// That includes examples such as .env.example and programs such as .env.py, since people put real values in both.
func IsCredentials(file string) bool {
	file = strings.ToLower(file)
	name := path.Base(file)
	return slices.Contains(credentialNames, name) || slices.Contains(credentialExtensions, path.Ext(name)) ||
		strings.HasPrefix(name, ".env.") || name == "credentials" && path.Base(path.Dir(file)) == ".aws"
}

// IsExample reports whether a file is named as an example to copy and fill in, as .env.example is.
func IsExample(file string) bool {
	isSeparator := func(r rune) bool { return strings.ContainsRune(".-_", r) }
	parts := strings.FieldsFunc(strings.ToLower(path.Base(file)), isSeparator)
	return slices.ContainsFunc(parts, func(part string) bool { return slices.Contains(exampleWords, part) })
}

var (
	// inertPart matches one part of a credentials file that runs nothing, with the end of its line.
	inertPart = sync.OnceValue(func() *regexp.Regexp {
		const value = `(?:'[^']*'|"(?:[^"\\]|\\.)*"|[^\s'"]*)`
		return regexp.MustCompile(`(?m)^[ \t]*(?:` + strings.Join([]string{
			`(?:export[ \t]+)?[\w.-]+[ \t]*=[ \t]*` + value,
			`[\w.-]+:[^\s;|&<>]*(?:[ \t][\w ,.+/=@'"()-]*)?`, // a key's header, or a line of .htpasswd or .pgpass
			`[\w.*-]+(?::\S*){4}`,                            // .pgpass
			`-----[A-Z0-9 ]+-----|[\w+/=.-]+|\[[\w .-]+\]`,   // key material, a bare name, or a section
			`(?:(?:machine|login|password|account)[ \t]+\S+[ \t]*|default[ \t]*)+`,
			``,
		}, "|") + `)[ \t]*(?:#.*)?$`)
	})
	// runsCode matches a command substitution, and a variable that makes other programs load code.
	runsCode = lazy.Regexp(`(?m)\A#!|^[^#'\n]*(?:\$\(|[<>]\(|` + "`" + `)|^[^#'"\n]*[;|&]\s|` +
		`^\s*(?:export\s+)?(?:PATH|LD_\w+|DYLD_\w+|BASH_ENV|PROMPT_COMMAND|PYTHONSTARTUP|RUBYOPT|PERL5OPT|` +
		`GIT_SSH\w*)=|` +
		`^\s*(?:export\s+)?(?:NODE_OPTIONS|JAVA_TOOL_OPTIONS)=.*(?:require|import|loader|agent|-r )`)
	// wordsAsValue matches a setting whose value is several bare words, as in NAME=My App or KEY=<your key>.
	// A shell would run the second word, so only an example may have one.
	wordsAsValue = lazy.Regexp(
		`(?m)^(?:export )?\w+=(?:<[\w .-]+>|[\w*/,.:]+(?: [\w*,.:!'][\w*/,.:!'-]*)+)[ \t]*(?:#.*)?$`)
	anyLine = lazy.Regexp(`.*`)
	// plainExport matches the only lines of a shell script that are known to run nothing.
	plainExport = lazy.Regexp(`(?m)^[ \t]*(?:(?:export[ \t]+)?\w+=(?:'[^']*'|"[^"` + "`" +
		`(]*"|[\w@%+=:,./${}-]*))?` +
		`(?:[ \t]*$|[ \t]+#.*$)|^[ \t]*#.*$`)
)

// OnlySettings reports whether a credentials file holds nothing but settings, comments and key material.
// Such a file may pass unread. Any other can run, as an .envrc with a command does, and no lens may read it.
func OnlySettings(file, text string) bool {
	text = strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n")
	inert := inertPart()
	if strings.EqualFold(path.Base(file), ".envrc") || IsSource(file) {
		inert = plainExport()
	} else if IsExample(file) {
		text = wordsAsValue().ReplaceAllString(text, "")
	}
	if hasExtension(file, []string{".pem", ".key"}) && strings.Contains(text, "-----BEGIN ") {
		inert = anyLine() // tools write titles and attributes around the keys
	}
	return !runsCode().MatchString(text) && strings.TrimSpace(inert.ReplaceAllString(text, "")) == ""
}
