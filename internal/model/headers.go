package model

import (
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/lensreview/lensreview/internal/base/hint"
)

// setHeaders checks the user's headers, and fills in the variables that their values name.
func (e *endpoint) setHeaders(headers map[string]string, environ []string) error {
	e.headers = map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		value, err := e.expand(name, headers[name], environ)
		canonical := http.CanonicalHeaderKey(name)
		switch {
		case err != nil:
			return err
		case !regexp.MustCompile(`^[A-Za-z0-9][\w.-]*$`).MatchString(name):
			return hint.With(fmt.Errorf("headers: %q is not the name of a header", name),
				"write it like this: X-Team: blue")
		case slices.Contains([]string{
			"Host", "Connection", "Content-Length", "Content-Type", "Transfer-Encoding", "Accept-Encoding",
		}, canonical):
			return hint.With(fmt.Errorf("headers: %s cannot be set", name), "take it out of your file")
		case value == "" || !fitsHeader(value):
			return hint.With(fmt.Errorf("headers: the value of %s is empty, or is not one line of ASCII", name),
				"correct it in your file, or in the variable that it names")
		}
		e.headers[canonical] = value
		if containsAny(strings.ToLower(name), "auth", "key", "token", "secret", "cookie") {
			withoutScheme := value[strings.LastIndexByte(value, ' ')+1:]
			e.secrets = append(e.secrets, withoutScheme)
			e.key.missing = false
			e.key.remedy = strings.TrimSuffix(e.key.remedy, orHeaders) + orHeaders
		}
	}
	return nil
}

const orHeaders = ", or check the headers in your file"

// expand replaces ${NAME} and $NAME by a variable's value, and $$ by a dollar sign.
func (e *endpoint) expand(header, value string, environ []string) (_ string, err error) {
	reference := regexp.MustCompile(`\$\$|\$\{[^}]*\}?|\$[A-Za-z_]\w*`)
	value = reference.ReplaceAllStringFunc(value, func(ref string) string {
		if ref == "$$" {
			return "$"
		}
		if !regexp.MustCompile(`^\$(\w+|\{\w+\})$`).MatchString(ref) {
			err = hint.With(fmt.Errorf("headers: %s has a ${ that does not hold just a variable's name", header),
				"write ${NAME}, or $$ for a dollar sign")
			return ref
		}
		name := strings.Trim(ref, "${}")
		found := strings.TrimSpace(getenv(environ, name))
		if found == "" {
			err = hint.With(fmt.Errorf("headers: %s needs the variable %s, which is not set", header, name),
				"set it, or write $$ for a dollar sign")
		}
		e.secrets = append(e.secrets, found)
		return found
	})
	return strings.TrimSpace(value), err
}
