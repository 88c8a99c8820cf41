package model

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lensreview/lensreview/internal/model/modeltest"
	"github.com/lensreview/lensreview/review"
)

// chatStream has the habits of several servers: comments, CRLF, calls in pieces or with no index, and usage twice.
const chatStream = ": PROCESSING\r\n\r\n" + `data: {"choices":[]}

data: {"choices":[{"delta":{"reasoning_content":"let me "}}],"usage":{"prompt_tokens":100}}
data:{"choices":[{"delta":{"reasoning_content":"see","reasoning_details":[{"type":"reasoning.text","text":"a"}]}}]}

data: {"choices":[{"delta":{"reasoning_details":[{"type":"reasoning.text","text":"b","signature":"s"}]}}]}

data: {"choices":[{"delta":{"tool_calls":[{"index":0,"id":"c1","function":{"name":"read","arguments":"{\"pa"}}]}}]}

data: {"choices":[{"delta":{"tool_calls":[{"index":0,"function":{"arguments":"th\":\"a\"}"}}]}}]}

data: {"choices":[{"delta":{"tool_calls":[{"id":"c2","function":{"name":"read","arguments":"{}"},"extra_content":7}]}}]}

data: {"choices":[{"delta":{},"finish_reason":"stop"}],"usage":{"completion_tokens":5,"total_tokens":125}}

data: {"choices":[],"usage":{"prompt_tokens":100,"prompt_tokens_details":{"cached_tokens":80}}}`

const messageStream = `event: message_start
data: {"type":"message_start","message":{"usage":{"input_tokens":5,"cache_read_input_tokens":80}}}

data: {"type":"content_block_start","index":0,"content_block":{"type":"thinking","thinking":""}}

data: {"type":"ping"}

data: {"type":"of_a_later_version","message":"text"}

data: {"type":"content_block_delta","index":0,"delta":{"type":"signature_delta","signature":"signed"}}

data: {"type":"content_block_start","index":1,"content_block":{"type":"text","text":""}}

data: {"type":"content_block_start","index":2,"content_block":{"type":"tool_use","id":"c1","name":"read","input":{}}}

data: {"type":"content_block_delta","index":2,"delta":{"type":"input_json_delta","partial_json":"{\"path\":"}}

data: {"type":"content_block_delta","index":2,"delta":{"type":"input_json_delta","partial_json":"\"a\"}"}}

data: {"type":"message_delta","delta":{"stop_reason":"tool_use"},"usage":{"cache_creation_input_tokens":15,` +
	`"output_tokens":25,"output_tokens_details":{"thinking_tokens":20}}}

data: {"type":"message_stop"}
`

func TestAStreamedTurnGoesBackWhole(t *testing.T) {
	for _, tt := range []struct {
		provider, stream string
		usage            review.Usage
		sentBack         []string
	}{
		{"custom", chatStream,
			review.Usage{InputTokens: 100, CachedTokens: 80, OutputTokens: 25, ReasoningTokens: 20, CostUSD: 158},
			[]string{
				`"reasoning_content":"let me see"`, `"text":"ab","signature":"s"`, `"extra_content":7`,
				`!"index":0,"id"`,
				`"content":"found {\"path\":\"a\"}","tool_call_id":"c1"`, `"content":"found {}","tool_call_id":"c2"`,
			}},
		{"anthropic", messageStream,
			review.Usage{
				InputTokens: 100, CachedTokens: 80, CacheWriteTokens: 15, OutputTokens: 25, ReasoningTokens: 20,
				CostUSD: 165.5,
			},
			[]string{
				`[{"type":"thinking","thinking":"","signature":"signed"},` +
					`{"type":"tool_use","id":"c1","name":"read","input":{"path":"a"}}]`,
				`"tool_use_id":"c1","content":"found {\"path\":\"a\"}","cache_control"`,
			}},
	} {
		server := modeltest.New(t, modeltest.Script(raw(200, tt.stream), clean))
		c := newClient(t, Config{
			Provider: tt.provider, BaseURL: server.URL,
			Prices: map[string]Price{"m": {Input: 2e6, CachedInput: 0.225e6, Output: 4e6}},
		})
		var bills []review.Usage
		req := withTool(question(), "found")
		req.OnUsage = func(u review.Usage) { bills = append(bills, u) }
		mustAnswer(t, c, req)
		tt.usage.Requests = 1
		if bills[0] != tt.usage {
			t.Errorf("%s: usage = %+v, want %+v", tt.provider, bills[0], tt.usage)
		}
		wantAll(t, server.Requests()[1].Body, tt.sentBack...)
	}
}

func TestTextIsShownBeforeTheAnswerEnds(t *testing.T) {
	for _, protocol := range []api{chatAPI, responsesAPI, messagesAPI} {
		pause := make(chan struct{})
		c, server := scripted(t, modeltest.Call("read", "{}"), modeltest.Response{Content: "It is fine", Pause: pause})
		c.provider.dialect.api = protocol
		req := withTool(question(), "found")
		req.Schema = nil
		req.History = []Message{{Assistant, "A leak."}, {User, "Why?"}}
		var last Progress
		req.OnProgress = func(p Progress) {
			if p.Text == "It is" && last.Text == "" {
				close(pause)
			}
			last = p
		}
		reply, err := c.Ask(t.Context(), req)
		if want := (Progress{Text: "It is fine", Tokens: 3, Lookups: 1}); err != nil || reply.Content != want.Text ||
			last != want {
			t.Errorf("API %d: Ask = %q, %v after %+v", protocol, reply.Content, err, last)
		}
		wantAll(t, server.Requests()[1].Text(), "\nA leak.\nWhy?\n", "found {}", "!JSON")
	}
}

func TestPlainTextHidesThinkingAndLookups(t *testing.T) {
	letterByLetter := func(text string) modeltest.Response {
		var stream strings.Builder
		for _, letter := range text {
			stream.WriteString(`data: {"choices":[{"delta":{"content":` + string(encode(string(letter))) + "}}]}\n")
		}
		return raw(200, stream.String()+"data: [DONE]\n")
	}
	const answer = "Use `f`:\n```go\nif x {\n}\n```"
	server := modeltest.New(t, modeltest.Script(
		letterByLetter("<think>hm</think>\nOne moment.\n```json\n{ \"lookups\": "+
			"[{\"tool\":\"read\",\"arguments\":\"{}\"}]}```"),
		letterByLetter(answer)))
	req := withTool(question(), "found")
	req.Schema = nil
	var shown []string
	req.OnProgress = func(p Progress) { shown = append(shown, p.Text) }
	reply, err := newClient(t, Config{Provider: "vllm", BaseURL: server.URL}).Ask(t.Context(), req)
	if err != nil || reply.Content != answer || shown[len(shown)-1] != answer ||
		!slices.Contains(shown, "One moment.") {
		t.Fatalf("Ask = %q, %v after %q", reply.Content, err, shown)
	}
	for _, text := range shown {
		starts := func(whole string) bool { return strings.HasPrefix(whole, text) }
		if !starts("One moment.") && !starts(answer) {
			t.Errorf("%q was shown", text)
		}
	}
	wantAll(t, server.Requests()[1].Text(), "final answer as plain text", "found {}", "!in JSON")
}

func TestAServerThatIgnoresStream(t *testing.T) {
	for protocol, body := range map[api]string{
		chatAPI:      `{"choices":[{"message":{"content":"whole"}}]}`,
		responsesAPI: `{"status":"completed","output":[{"content":[{"type":"output_text","text":"whole"}]}]}`,
		messagesAPI:  `{"content":[{"type":"text","text":"whole"}],"stop_reason":"end_turn"}`,
	} {
		c, _ := scripted(t, raw(200, body))
		c.provider.dialect.api = protocol
		req, shown := question(), ""
		req.OnProgress = func(p Progress) { shown = p.Text }
		if reply, err := c.Ask(t.Context(), req); err != nil || reply.Content != "whole" || shown != "whole" {
			t.Errorf("API %d: Ask = %q, %v after showing %q", protocol, reply.Content, err, shown)
		}
	}
}

func TestAStreamThatStaysOpenAfterItsLastEvent(t *testing.T) {
	for protocol, stream := range map[api]string{
		responsesAPI: `data: {"type":"response.completed","response":{"status":"completed",` +
			`"output":[{"content":[{"type":"output_text","text":"whole"}]}]}}`,
		messagesAPI: `data: {"type":"content_block_start","content_block":{"type":"text","text":"whole"}}` + "\n" +
			`data: {"type":"message_delta","delta":{"stop_reason":"end_turn"}}` + "\n" +
			`data: {"type":"message_stop"}`,
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprint(w, stream, "\n\n")
			_ = http.NewResponseController(w).Flush()
			<-t.Context().Done()
		}))
		t.Cleanup(server.Close)
		c := newClient(t, Config{BaseURL: server.URL})
		c.provider.dialect.api = protocol
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
		if reply, err := c.Ask(ctx, question()); err != nil || ctx.Err() != nil || reply.Content != "whole" {
			t.Errorf("API %d: Ask = %q, %v, %v", protocol, reply.Content, err, ctx.Err())
		}
		cancel()
	}
}

func TestUsageInOtherSpellings(t *testing.T) {
	want := review.Usage{Requests: 1, InputTokens: 50, CachedTokens: 40, OutputTokens: 9}
	for _, usage := range []string{
		`"prompt_tokens":50.0,"completion_tokens":9.0,"cached_tokens":40`,
		`"input_tokens":10,"output_tokens":9,"cache_read_input_tokens":40`,
	} {
		c, _ := scripted(t, raw(200, `{"choices":[{"message":{"content":"{}"}}],"usage":{`+usage+`}}`))
		if reply, err := c.Ask(t.Context(), question()); err != nil || reply.Usage != want {
			t.Errorf("%s: %+v, %v", usage, reply.Usage, err)
		}
	}
}
