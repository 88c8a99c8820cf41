package model

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/lensreview/lensreview/internal/base/phrase"
)

// rejection is the error for a request whose parameters the server does not accept. Its text may name the one at fault.
type rejection struct {
	error
	text string
	// noSuchAPI says that the server does not speak the protocol that it was asked in.
	noSuchAPI bool
}

// errorResponse is a failure as a server or an agent program reported it.
type errorResponse struct {
	// from names the server or the program.
	from   string
	status int
	header http.Header
	body   string
	// hasFallback says that the request was in a protocol which a gateway may lack.
	hasFallback bool
	// The remedies differ between an endpoint and a program.
	keyRemedy, contextRemedy string
}

// classify turns the response into one of our error types. Providers use different codes for the same failures, so it
// also looks at the message.
func (c errorResponse) classify() error {
	message, code := parseErrorBody([]byte(c.body))
	err := fmt.Errorf("%s answered %d: %q", c.from, c.status, excerpt(message))
	if c.status < 300 {
		err = fmt.Errorf("%s reported an error: %q", c.from, excerpt(message))
	}
	text := strings.ToLower(c.body)
	says := func(words ...string) bool { return containsAny(text, words...) }
	isMissing := c.status == http.StatusNotFound || c.status == http.StatusMethodNotAllowed ||
		says("unexpected endpoint")
	switch {
	case says("json_validate_failed", "tool_use_failed", "content_filter", "moderation", "flagged"):
		// These messages quote the model or the prompt, so their text must not be matched against the cases below.
		return err
	case says("request too large", "request_too_large") || c.status == http.StatusRequestEntityTooLarge:
		return c.tooLarge(err, text, "choose a model or a plan with a higher limit")
	case says(overflowPhrases()...):
		return c.tooLarge(err, text, c.contextRemedy)
	case c.status == http.StatusBadRequest && says("too long", "too many tokens", "per request"):
		// Whatever else this says of a model or a limit, a smaller request will tell.
		return &rejection{error: err, text: text}
	case c.status < 500 && says(usageLimitPhrases()...) && !says("not your usage limit"):
		return c.usedUp(err)
	case c.status == http.StatusPaymentRequired || code == http.StatusPaymentRequired ||
		says("insufficient_quota", "credit balance", "insufficient balance", "insufficient credits"):
		return fatal(err, "add credit to the account, or choose another provider")
	case c.status == http.StatusUnauthorized || c.status == http.StatusForbidden || code == http.StatusUnauthorized ||
		c.status < 500 && says(badKeyPhrases()...):
		return fatal(err, c.keyRemedy)
	case c.hasFallback && isMissing && !says("model"):
		return &rejection{error: err, noSuchAPI: true}
	case c.status == http.StatusNotFound && says("/responses", "support tool"):
		return &rejection{error: err, text: text}
	case says("model_not_found", "deploymentnotfound", "model not exist", "not a valid model", "invalid model",
		"unknown model", "model_decommissioned") ||
		c.status < 500 && says("model") && (c.status == http.StatusNotFound || says("not found", "does not exist")):
		return fatal(err, "check the model's name; lensreview setup lists the models on offer")
	case isMissing:
		return fatal(err, baseURLRemedy)
	case c.status < 300 && says("overloaded"):
		return &transient{error: err, cause: "overloaded"}
	case c.status == http.StatusTooManyRequests || c.status < 300 && (code == 429 || says("rate_limit")):
		return c.rateLimited(err)
	case c.status == http.StatusBadRequest || c.status == http.StatusUnprocessableEntity ||
		c.status < 300 && (code == http.StatusBadRequest || says("invalid_request_error")) ||
		c.status >= 500 && says("--jinja", "with tools", "unsupported param"):
		return &rejection{error: err, text: text}
	case c.status >= 500 || c.status == http.StatusRequestTimeout || c.status == http.StatusConflict:
		return c.transient(&transient{
			error: err, cause: fmt.Sprintf("server error %d", c.status), busy: says("loading model"),
		})
	}
	return err
}

const baseURLRemedy = "check the base URL; most end in /v1"

func badKeyPhrases() []string {
	return []string{
		"api key not valid", "api_key_invalid", "invalid api key", "invalid_api_key", "incorrect api key",
		"api key expired", "not logged in", "/login", "401 unauthorized", "set an auth method",
	}
}

func overflowPhrases() []string {
	return []string{
		"context_length_exceeded", "exceeds the context window", "prompt is too long", "input token count",
		"maximum context length", "reduce the length of the messages", "exceed_context_size",
		"exceeds the available context size", "context size has been exceeded", "than the context length",
		"exceeds the context length", "exceed context limit", "maximum model length",
		"ran out of room in the model's context", "input is too long",
	}
}

func (c errorResponse) tooLarge(err error, text, remedy string) error {
	return &TooLargeError{
		Err:    err,
		remedy: remedy,
		ContextTokens: number(text, `"n_ctx": ?(\d+)`,
			`(?:context (?:length|size|window)|model length|tokens allowed|limit)(?: is| of| only|:)* \(?(\d+)`,
			`(\d+) maximum`),
		promptTokens: number(text, `"n_prompt_tokens": ?(\d+)`,
			`(\d+) (?:in the messages|input tokens|of text input)`,
			`(?:resulted in|too long:|token count|request) \(?(\d+)`),
		countsAnswer: containsAny(text, "in the completion", "in the output", "max_tokens", "per min"),
	}
}

// number returns what the first pattern that matches text captures, or 0.
func number(text string, patterns ...string) int {
	for _, pattern := range patterns {
		if m := regexp.MustCompile(pattern).FindStringSubmatch(text); m != nil {
			n, _ := strconv.Atoi(m[1])
			return n
		}
	}
	return 0
}

// transient adds the wait that the server asks for, in any of the ways that servers do.
func (c errorResponse) transient(t *transient) *transient {
	after := c.header.Get("Retry-After")
	t.until, _ = http.ParseTime(after)
	exact, _ := time.ParseDuration(c.header.Get("Retry-After-Ms") + "ms")
	rounded, _ := time.ParseDuration(after + "s")
	t.after = cmp.Or(exact, rounded, waitIn(c.body))
	return t
}

// waitIn returns the wait that an error's body asks for, or 0.
func waitIn(body string) time.Duration {
	inUnits := regexp.MustCompile(`(?i)(?:try again|retry) in ((?:[\d.]+(?:h|ms?|s))+)\b`)
	if m := inUnits.FindStringSubmatch(body); m != nil {
		wait, _ := time.ParseDuration(m[1])
		return wait
	}
	return time.Second * time.Duration(number(body, `"retryDelay": ?"(\d{1,6})`, `"resets_in_seconds": ?(\d{1,8})`,
		`(?i)(?:try again|retry) (?:in|after) (\d{1,6}) second`))
}

// parseErrorBody reads the shapes that errors come in: an object under "error",
// a string there, a flat object, or an array of these. Anything else is its own message.
func parseErrorBody(body []byte) (message string, code int) {
	const deepest = 4
	for range deepest {
		var list []json.RawMessage
		if json.Unmarshal(body, &list) == nil && len(list) > 0 {
			body = list[0]
		}
		var object struct {
			Error, Code    json.RawMessage
			Message, Param string
		}
		switch {
		case json.Unmarshal(body, &message) == nil:
			return message, 0
		case json.Unmarshal(body, &object) != nil || object.Message == "" && !isSet(object.Error):
			return string(body), 0
		case object.Message == "":
			body = object.Error
			continue
		case object.Param != "" && !strings.Contains(object.Message, object.Param):
			object.Message += " (" + object.Param + ")"
		}
		code, _ = strconv.Atoi(string(object.Code))
		return object.Message, code
	}
	return string(body), 0
}

func isSet(value json.RawMessage) bool { return len(value) > 0 && string(value) != "null" }

// excerpt shortens a server's text for an error message. It cuts between words, since half a secret would escape
// masking.
func excerpt(text string) string {
	const most = 300
	text = strings.Join(strings.Fields(phrase.Cut(text, 10*most)), " ")
	if len(text) <= most {
		return text
	}
	return text[:strings.LastIndexAny(text[:most], ` ,"`)+1] + "…"
}
