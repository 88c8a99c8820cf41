package model

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	openai "github.com/sashabaranov/go-openai"

	"github.com/lensreview/lensreview/review"
)

// respond makes one request of the Responses API, which is the only way to give tools to some models. The provider is
// asked to store nothing, so the model's reasoning is sent back with each request.
func (x *exchange) respond(ctx context.Context, c *conversation, d dialect) (turn, error) {
	req := openai.CreateResponseRequest{
		Model: c.Model, Input: responseInput(c, d), Store: new(false),
		Include: []openai.ResponseInclude{"reasoning.encrypted_content"},
	}
	if d.limitField != noLimit {
		req.MaxOutputTokens = d.outputTokens()
	}
	if effort := d.effortSent(); effort != "" {
		req.Reasoning = &openai.ResponseReasoning{Effort: string(effort)}
	}
	if c.Schema != nil && d.format == jsonSchema {
		req.Text = &openai.ResponseTextConfig{
			Format: &openai.ResponseTextFormat{Type: "json_schema", Name: "answer", Schema: c.schema(d), Strict: true},
		}
	}
	if c.offersTools(d) {
		for _, t := range c.Tools {
			req.Tools = append(req.Tools, openai.NewResponseFunctionTool(*t.definition()))
		}
	}
	r := &responseReader{draft: c.newDraft(d)}
	x.reader = r
	x.extras = encode(struct {
		Stream bool `json:"stream,omitempty"`
		cacheHints
	}{!d.noStream, c.cacheHints(d)})
	if _, err := x.client().CreateResponse(ctx, req); err != nil {
		return turn{}, x.explain(err)
	}
	return r.turn(x)
}

func responseInput(c *conversation, d dialect) (input []json.RawMessage) {
	for i, e := range c.entries(d) {
		if e.toolRound != nil {
			input = append(input, e.toolRound.echo...)
			for _, call := range e.toolRound.calls {
				input = append(input, encode(openai.ResponseFunctionCallOutput{
					Type: "function_call_output", CallID: call.id, Output: call.result,
				}))
			}
			continue
		}
		message := openai.ResponseInputMessage{Role: e.From, Content: e.Text}
		if i == 0 {
			if parts := c.markedParts(e.Text, "input_text", d); parts != nil {
				message.Content = parts
			}
		}
		input = append(input, encode(message))
	}
	return input
}

// response is a whole reply of the Responses API. Its items are kept as they came, to be sent back.
type response struct {
	Status     string
	Incomplete struct{ Reason string } `json:"incomplete_details"`
	Error      json.RawMessage
	Output     []json.RawMessage
	Usage      openai.ResponseUsage
}

// responseReader is the [replyReader] of the Responses API. The last event of a stream holds the whole response.
type responseReader struct {
	*draft
	response response
	// items are those that the stream announced, for a gateway that leaves them out of the last event.
	items []json.RawMessage
}

func (r *responseReader) ended() bool { return r.response.Status != "" }

func (r *responseReader) whole(body []byte) (err error) {
	r.response, err = decode[response](body)
	return err
}

func (r *responseReader) event(data []byte) error {
	event, err := decode[struct {
		Type           openai.ResponseStreamEventType
		Delta          string
		Item, Response json.RawMessage
	}](data)
	switch event.Type {
	case openai.ResponseStreamEventOutputTextDelta:
		return r.add(event.Delta, "")
	case openai.ResponseStreamEventReasoningTextDelta, openai.ResponseStreamEventReasoningSummaryTextDelta:
		return r.add("", event.Delta)
	case openai.ResponseStreamEventOutputItemAdded:
		return r.add("", "")
	case openai.ResponseStreamEventOutputItemDone:
		r.items = append(r.items, event.Item)
	case openai.ResponseStreamEventCompleted, openai.ResponseStreamEventIncomplete, openai.ResponseStreamEventFailed:
		return cmp.Or(r.whole(event.Response), errLastEvent)
	}
	return err
}

func (r *responseReader) turn(x *exchange) (turn, error) {
	resp := r.response
	t := turn{usage: responseUsage(resp.Usage), echo: resp.Output}
	switch {
	case isSet(resp.Error):
		return t, x.failure(&http.Response{StatusCode: http.StatusOK}, resp.Error)
	case resp.Incomplete.Reason == "content_filter":
		return t, errFiltered
	case resp.Status == "incomplete":
		t.cutOff = true
	case resp.Status != "completed":
		return t, fmt.Errorf("%s left its answer in the state %q", x.base.Host, excerpt(resp.Status))
	}
	if len(t.echo) == 0 {
		t.echo = r.items
	}
	for _, data := range t.echo {
		item, err := decode[openai.ResponseOutputItem](data)
		if err != nil {
			return t, x.incompatible()
		}
		if item.Type == "function_call" {
			t.calls = append(t.calls,
				call{id: item.CallID, name: item.Name, arguments: json.RawMessage(item.Arguments)})
		}
		for _, part := range item.Content {
			switch part.Type {
			case "refusal":
				return t, errRefused(part.Refusal)
			case "output_text":
				t.content += part.Text
			}
		}
	}
	return t, nil
}

func responseUsage(u openai.ResponseUsage) review.Usage {
	total := review.Usage{InputTokens: u.InputTokens, OutputTokens: u.OutputTokens}
	if in := u.InputTokensDetails; in != nil {
		total.CachedTokens = in.CachedTokens
		total.CacheWriteTokens = in.CacheWriteTokens
	}
	if out := u.OutputTokensDetails; out != nil {
		total.ReasoningTokens = out.ReasoningTokens
	}
	return total
}
