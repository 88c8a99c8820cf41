package model

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/lensreview/lensreview/internal/base/hint"
	"github.com/lensreview/lensreview/internal/base/reply"
	"github.com/lensreview/lensreview/internal/model/modeltest"
	"github.com/lensreview/lensreview/internal/secret"
)

func TestFailures(t *testing.T) {
	fail := modeltest.Fail
	choice := func(fields string) modeltest.Response { return raw(200, `{"choices":[{`+fields+`}]}`) }
	limited := func(message string, headers ...string) modeltest.Response {
		r := fail(429, message)
		r.Header = http.Header{}
		for pair := range slices.Chunk(headers, 2) {
			r.Header.Set(pair[0], pair[1])
		}
		return r
	}
	for _, tt := range []struct {
		name     string
		response modeltest.Response
		want     string
		requests int
		says     string
	}{
		{"bad key", fail(401, "Incorrect key"), "fatal", 1, "LENSREVIEW_API_KEY"},
		{"Gemini's bad key",
			raw(400, `[{"error":{"code":400,"message":"API key not valid.","status":"INVALID_ARGUMENT"}}]`), "fatal",
			1, `"API key not valid."`},
		{"no credit", fail(402, "Insufficient Balance"), "fatal", 1, "add credit"},
		{"no quota", raw(429, `{"error":{"message":"Check your plan.","code":"insufficient_quota"}}`), "fatal",
			1, "add credit"},
		{"unknown model", fail(404, `model "m" not found, try pulling it first`), "fatal", 1, "model's name"},
		{"unknown model as a 400", fail(400, "m is not a valid model ID"), "fatal", 1, "model's name"},
		{"wrong path", raw(404, "404 page not found"), "fatal", 1, "/v1"},
		{"LM Studio without /v1", raw(200, `{"error":"Unexpected endpoint or method. (POST /chat/completions)"}`),
			"fatal", 1, "/v1"},
		{"moderation", fail(403, "input was flagged"), "failed", 1, "flagged"},
		{"a model's words are not the server's",
			raw(400,
				`{"error":{"message":"Bad JSON","code":"json_validate_failed",`+
					`"failed_generation":"invalid api key"}}`), "failed", 1, "Bad JSON"},
		{"a 400 that names nothing", fail(400, "no"), "failed", 2, "400"},
		{"a gateway's page is not a bad key", raw(502, `<a href="/login">`), "failed", failingTries, "502"},
		{"lasting overload", fail(529, "Overloaded"), "failed", failingTries, "tried 5 times"},
		{"lasting rate limit", fail(429, "slow down"), "failed", busyTries, "slow down"},
		{"lasting drops", modeltest.Drop(), "failed", failingTries, "lost the connection"},
		{"a wait longer than an attempt",
			modeltest.Response{Status: 503, Header: http.Header{"Retry-After": {"3600"}}}, "failed", 1, "1h0m0s"},
		{"a rate limit longer than an attempt",
			modeltest.Response{Status: 429, Header: http.Header{"Retry-After": {"3600"}}}, "fatal", 1,
			"a usage limit was reached, which resets at 1970-01-01 01:00 UTC"},
		{"a subscription's limit",
			raw(429, `{"error":{"type":"usage_limit_reached","message":"No more.","resets_at":1800000000}}`), "fatal",
			1,
			"resets at 2027-01-15 08:00 UTC"},
		{"Anthropic's spending limit",
			fail(400, "You have reached your specified API usage limits. You will regain access on 2027-01-01."),
			"fatal", 1, "regain access on 2027-01-01"},
		{"Gemini's daily quota",
			raw(429, `[{"error":{"message":"Quota.","details":[{"quotaId":"RequestsPerDay","retryDelay":"9s"}]}}]`),
			"fatal", 1, "a usage limit was reached: "},
		{"a limit that gives its end in seconds",
			raw(429, `{"error":{"type":"usage_limit_reached","message":"No more.","resets_in_seconds":7200}}`), "fatal",
			1, "resets at 1970-01-01 02:00 UTC"},
		{"a limit that gives its end in words", fail(429, "Tokens per day (TPD). Please try again in 2h3m4.5s."),
			"fatal", 1, "resets at 1970-01-01 02:03 UTC"},
		{"a long wait in words", fail(429, "Please retry after 86400 seconds."), "fatal", 1, "1970-01-02 00:00 UTC"},
		{"OpenAI's daily limit", limited("requests per day", "X-Ratelimit-Remaining-Requests", "0",
			"X-Ratelimit-Reset-Requests", "6h0m0s", "X-Ratelimit-Reset-Tokens", "9h"), "fatal", 1, "01 06:00 UTC"},
		{"Anthropic's headers", limited("weekly limit", "Anthropic-Ratelimit-Tokens-Remaining", "0",
			"Anthropic-Ratelimit-Tokens-Reset", "2027-01-02T03:04:05Z"), "fatal", 1, "2027-01-02 03:04 UTC"},
		{"a short wait that mentions a day", limited("30 per minute, 1000 per day", "Retry-After", "1"), "failed",
			busyTries, "tried 20 times"},
		{"a monthly quota", fail(429, "You have exceeded your monthly quota"), "fatal", 1, "usage limit"},
		{"a gateway's budget", fail(400, "Budget has been exceeded!"), "fatal", 1, "usage limit"},
		{"a key's limit is no bad key", fail(403, "Key limit exceeded"), "fatal", 1, "usage limit"},
		{"a limit in mid-answer", choice(`"finish_reason":"error","error":{"message":"usage limit"}`), "fatal", 1,
			"was reached"},
		{"an answer that the server gave up", choice(`"message":{"content":"{}"},"finish_reason":"abort"`), "failed", 1,
			"broke off"},
		{"length by another name", choice(`"message":{"content":"{}"},"finish_reason":"MAX_TOKENS"`), "too large", 2,
			"out of room"},
		{"a byte order mark, and a ping", raw(200, "\ufeffevent: ping\ndata: 12:00\n\n"+
			`data: {"choices":[{"delta":{"content":"{}"},"finish_reason":"stop"}]}`), "ok", 1, ""},
		{"an error in a stream, after a comment",
			raw(200, ": wait\n\ndata: {\"id\":\"1\",\"error\":{\"message\":\"it broke\"}}\n\n"), "failed", 1,
			"it broke"},
		{"overload in a stream", raw(200, `data: {"type":"error","error":{"type":"overloaded_error"}}`), "failed",
			failingTries, "overloaded"},
		{"a stream that stops inside an event", raw(200, `data: {"choices":[{"delta":{"con`), "failed", failingTries,
			"stopped before the end"},
		{"a stream of something else", raw(200, "data: hello\n\n"), "failed", 1, "hello"},
		{"200 with an error", raw(200, `{"error":{"code":502,"message":"model is down"}}`), "failed", 1,
			"model is down"},
		{"200 with no choices", raw(200, `{"choices":[]}`), "failed", 1, "no choices"},
		{"200 with a page", raw(200, `<html>Sign in</html>`), "failed", 1, "Sign in"},
		{"a stream with no finish reason", raw(200, "data: {\"choices\":[{\"delta\":{\"content\":\"{\"}}]}\n\n"),
			"failed", failingTries, "stopped before the end"},
		{"reasoning and no content",
			choice(`"message":{"content":"","reasoning_content":"hm"},"finish_reason":"stop"`), "failed", 1, "empty"},
		{"a refusal", choice(`"message":{"refusal":"I cannot"}`), "failed", 1, "I cannot"},
		{"a filtered answer", choice(`"message":{"content":"{}"},"finish_reason":"content_filter"`), "failed", 1,
			"filter"},
		{"an error in mid-answer",
			choice(`"message":{"content":"{}"},"finish_reason":"error","error":{"message":"upstream"}`), "failed", 1,
			"upstream"},
		{"an answer over the limit", modeltest.Answer(strings.Repeat("x", reply.Limit+1)), "failed", 1, "4 MB"},
		{"length, with more room too", modeltest.Response{Content: "{", FinishReason: "length"}, "too large", 2,
			"out of room"},
		{"content in parts", choice(`"message":{"content":[{"type":"text","text":"{}"}]}`), "ok", 1, ""},
		{"blank lines first", raw(200, "\n\n"+`{"choices":[{"message":{"content":"{}"}}],"error":null}`), "ok", 1, ""},
	} {
		t.Run(tt.name, func(t *testing.T) {
			c, server := scripted(t, tt.response)
			reply, err := c.Ask(t.Context(), question())
			if got := outcome(err); got != tt.want || len(server.Requests()) != tt.requests ||
				reply.Usage.Requests != tt.requests {
				t.Errorf("%s (%v) after %d requests, %d counted; want %s after %d", got, err, len(server.Requests()),
					reply.Usage.Requests, tt.want, tt.requests)
			}
			wantAll(t, fmt.Sprint(err, hint.Of(err)), tt.says)
		})
	}
}

func TestOverflowGivesTheLimit(t *testing.T) {
	for _, tt := range []struct {
		status        int
		message       string
		context, fits int
	}{
		{400, "Your input exceeds the context window of this model.", 0, 0},
		{400, "This model's maximum context length is 8000 tokens. However, your messages resulted in 20000 tokens.",
			8000, 3000},
		{400, "prompt is too long: 20000 tokens > 8000 maximum", 8000, 3000},
		{400, "The input token count (20000) exceeds the maximum number of tokens allowed (8000).", 8000, 3000},
		{400, "Please reduce the length of the messages or completion.", 0, 0},
		{500, "request (20000 tokens) exceeds the available context size (8000 tokens)", 8000, 3000},
		{200, "The number of tokens to keep is greater than the context length", 0, 0},
		{500, "Input is too long for requested model.", 0, 0},
		{400, "the prompt is longer than the context length", 0, 0},
		{413, "Request too large for model m on tokens per minute (TPM): Limit 8000, Requested 18192", 8000, 6000},
		{429, "Request too large for m on tokens per min (TPM): Limit 8000, Requested 18192.", 8000, 6000},
	} {
		c, _ := scripted(t, modeltest.Fail(tt.status, tt.message))
		_, err := c.Ask(t.Context(), Request{Masker: secret.RulesOnly(), Prefix: strings.Repeat("word", 10000)})
		var large *TooLargeError
		if !errors.As(err, &large) || large.ContextTokens != tt.context || large.Fits != tt.fits {
			t.Errorf("%s: got %#v, want a limit of %d where %d fits", tt.message, err, tt.context, tt.fits)
		}
	}
}

func TestSilentTruncation(t *testing.T) {
	code := strings.Repeat("\tif err := f(x); err != nil {\n", 1000)
	indented := strings.Repeat(strings.Repeat(" ", 40)+"}\n", 1000)
	for _, tt := range []struct {
		prompt string
		read   int
		want   string
	}{
		{code, 2050, "too large"}, {code, 4096, "too large"}, {code, 9000, "ok"}, {code, 6000, "ok"},
		{indented, 2001, "ok"}, {code + code[:12000], 8191, "too large"}, {code, 8191, "ok"},
		// Code can take many more tokens than estimated, so a prompt that seems to fit may not have.
		{code[:14000], 4096, "too large"},
	} {
		c, _ := scripted(t, modeltest.Response{Content: modeltest.Clean, PromptTokens: tt.read})
		reply, err := c.Ask(t.Context(), Request{Masker: secret.RulesOnly(), Prefix: tt.prompt})
		if outcome(err) != tt.want || reply.Usage.InputTokens != tt.read {
			t.Errorf("%d tokens read of %d bytes: %v, %+v; want %s", tt.read, len(tt.prompt), err, reply.Usage, tt.want)
		}
		if err != nil {
			wantAll(t, hint.Of(err), "OLLAMA_CONTEXT_LENGTH")
		}
	}
}

func TestNothingListeningIsFatal(t *testing.T) {
	server := httptest.NewServer(nil)
	server.Close()
	reply, err := newClient(t, Config{BaseURL: server.URL}).Ask(t.Context(), question())
	if outcome(err) != "fatal" || reply.Usage.Requests != 1 {
		t.Errorf("Ask = %+v, %v; want one try, then a fatal error", reply, err)
	}
}

func TestCancellingEndsAHungRequest(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	server := modeltest.New(t, func(modeltest.Request) modeltest.Response {
		cancel()
		return modeltest.Hang()
	})
	if _, err := newClient(t, Config{BaseURL: server.URL}).Ask(ctx, question()); !errors.Is(err, context.Canceled) {
		t.Errorf("Ask = %v, want the context's error", err)
	}
}

func TestASmallerRequestTellsWhatARefusalMeans(t *testing.T) {
	isLong := func(r modeltest.Request) bool { return len(r.Prompt) > 20000 }
	streams := func(r modeltest.Request) bool { return strings.Contains(r.Body, `"stream":true`) }
	for _, tt := range []struct {
		name     string
		refuses  func(modeltest.Request) bool
		want     string
		requests int
	}{
		{"length", isLong, "too large", 2},
		{"a parameter", streams, "ok", 3},
		{"both", func(r modeltest.Request) bool { return isLong(r) || streams(r) }, "too large", 4},
		{"everything", func(modeltest.Request) bool { return true }, "failed", 4},
	} {
		server := modeltest.New(t, func(r modeltest.Request) modeltest.Response {
			if tt.refuses(r) {
				return modeltest.Fail(400, "输入有误")
			}
			return clean
		})
		reply, err := newClient(t, Config{BaseURL: server.URL}).Ask(t.Context(), largeQuestion("m"))
		if outcome(err) != tt.want || reply.Usage.Requests != tt.requests {
			t.Errorf("%s: %v after %d requests; want %s after %d", tt.name, err, reply.Usage.Requests, tt.want,
				tt.requests)
		}
	}
}

func TestARefusalForLengthMayMentionAModelOrALimit(t *testing.T) {
	for _, words := range []string{"Invalid model input: too many tokens", "Over the usage limit of 6000 per request"} {
		c, _ := scripted(t, modeltest.Fail(400, words), clean)
		if _, err := c.Ask(t.Context(), largeQuestion("m")); outcome(err) != "too large" {
			t.Errorf("%s: %v", words, err)
		}
	}
}

func TestOllamaIsAskedForItsContext(t *testing.T) {
	for _, tt := range []struct {
		read, written int
		want          string
	}{{5000, 9, "too large"}, {2502, 9, "too large"}, {4900, 200, "too large"}, {4096, 9, "ok"}} {
		routes := http.NewServeMux()
		routes.HandleFunc("GET /api/ps", func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprint(w,
				`{"models":[{"name":"n:latest","context_length":9},{"name":"m:latest","context_length":5000}]}`)
		})
		routes.HandleFunc("POST /v1/chat/completions", func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprintf(w, `{"system_fingerprint":"fp_ollama","choices":[{"message":{"content":"{}"}}],`+
				`"usage":{"prompt_tokens":%d,"completion_tokens":%d}}`, tt.read, tt.written)
		})
		server := httptest.NewServer(routes)
		t.Cleanup(server.Close)
		req := question()
		req.Prefix = strings.Repeat("x := f(y)\n", 1400)
		if _, err := newClient(t, Config{BaseURL: server.URL + "/v1"}).Ask(t.Context(), req); outcome(err) != tt.want {
			t.Errorf("%+v: %v", tt, err)
		}
	}
}
