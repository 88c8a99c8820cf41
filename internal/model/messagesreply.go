package model

import (
	"cmp"
	"encoding/json"
	"errors"
	"strings"

	"github.com/lensreview/lensreview/review"
)

// messageReply is a whole reply of the Messages API.
type messageReply struct {
	Content    []block
	StopReason string `json:"stop_reason"`
	Usage      messageUsage
}

// block is a part of a reply. One that holds thinking must be sent back as it came, even if its text is empty.
type block struct {
	Type      string          `json:"type"`
	Text      string          `json:"text,omitempty"`
	Thinking  *string         `json:"thinking,omitempty"`
	Signature string          `json:"signature,omitempty"`
	Data      string          `json:"data,omitempty"`
	ID        string          `json:"id,omitempty"`
	Name      string          `json:"name,omitempty"`
	Input     json.RawMessage `json:"input,omitempty"`
	// pieces gathers the block's text, thinking or input, as a stream brings it.
	pieces []byte
}

type messageUsage struct {
	// Input leaves out the tokens that were read from the cache or written to it.
	Input   int `json:"input_tokens"`
	Cached  int `json:"cache_read_input_tokens"`
	Written int `json:"cache_creation_input_tokens"`
	Output  int `json:"output_tokens"`
	Details struct {
		Thinking int `json:"thinking_tokens"`
	} `json:"output_tokens_details"`
}

func (u messageUsage) total() review.Usage {
	return review.Usage{
		InputTokens: u.Input + u.Cached + u.Written, CachedTokens: u.Cached, CacheWriteTokens: u.Written,
		OutputTokens: u.Output, ReasoningTokens: u.Details.Thinking,
	}
}

// messageEvent is one event of a stream.
type messageEvent struct {
	Type    string
	Message messageReply
	Index   int
	Block   block `json:"content_block"`
	Delta   struct {
		Text, Thinking, Signature string
		Input                     string `json:"partial_json"`
		StopReason                string `json:"stop_reason"`
	}
	Usage json.RawMessage
}

// messageReader is the [replyReader] of the Messages API.
type messageReader struct {
	*draft
	message messageReply
}

func (r *messageReader) ended() bool { return r.message.StopReason != "" }

func (r *messageReader) whole(body []byte) (err error) {
	r.message, err = decode[messageReply](body)
	return err
}

func (r *messageReader) event(data []byte) error {
	event, err := decode[messageEvent](data)
	switch event.Type {
	case "message_start":
		r.message = event.Message
		return r.add("", "")
	case "content_block_start":
		r.message.Content = append(r.message.Content, event.Block)
	case "content_block_delta":
		if event.Index < 0 || event.Index >= len(r.message.Content) {
			return errUnreadable
		}
		b, delta := &r.message.Content[event.Index], event.Delta
		b.pieces = append(b.pieces, delta.Text+delta.Thinking+delta.Input...)
		b.Signature += delta.Signature
		return r.add(delta.Text, delta.Thinking)
	case "message_delta":
		r.message.StopReason = event.Delta.StopReason
		_ = json.Unmarshal(event.Usage, &r.message.Usage) // it holds only the counts that have changed, if any
	case "message_stop":
		return errLastEvent
	case "":
	default:
		return nil // Anthropic adds kinds of events without notice
	}
	return err
}

func (r *messageReader) turn(x *exchange) (turn, error) {
	t := turn{usage: r.message.Usage.total()}
	switch r.message.StopReason {
	case "":
		return t, x.incompatible()
	case "refusal":
		return t, errors.New("the model refused to answer")
	case "pause_turn":
		return t, errBrokenOff(x, r.message.StopReason)
	case "max_tokens", "model_context_window_exceeded":
		t.cutOff = true
	}
	for _, b := range r.message.Content {
		switch b.Type {
		case "text":
			b.Text += string(b.pieces)
			t.content += b.Text
			if strings.TrimSpace(b.Text) == "" {
				continue // the API refuses a blank text
			}
		case "thinking":
			b.Thinking = new(*cmp.Or(b.Thinking, new("")) + string(b.pieces))
		case "tool_use":
			if json.Valid(b.pieces) {
				b.Input = b.pieces
			}
			t.calls = append(t.calls, call{id: b.ID, name: b.Name, arguments: b.Input})
		}
		t.echo = append(t.echo, encode(b))
	}
	return t, nil
}
