package model

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	openai "github.com/sashabaranov/go-openai"
)

// chatChunk is a whole reply of the Chat Completions API, or one event of a stream.
type chatChunk struct {
	Choices []struct {
		Message, Delta *chatDelta
		FinishReason   openai.FinishReason `json:"finish_reason"`
		Error          json.RawMessage
	}
	Usage json.RawMessage
	// Groq puts the usage of a stream here.
	Groq        struct{ Usage json.RawMessage } `json:"x_groq"`
	Fingerprint string                          `json:"system_fingerprint"`
}

// chatDelta is a model's message, or a piece of it.
type chatDelta struct {
	Content   chatContent
	Refusal   string
	ToolCalls []toolCall `json:"tool_calls"`
	// Servers have three names for reasoning.
	Reasoning        json.RawMessage
	ReasoningContent *string           `json:"reasoning_content"`
	ReasoningDetails []reasoningDetail `json:"reasoning_details"`
}

// chatContent is written as a string, or as a list of parts.
type chatContent string

func (c *chatContent) UnmarshalJSON(data []byte) error {
	var parts []struct{ Text string }
	if json.Unmarshal(data, &parts) != nil {
		return json.Unmarshal(data, (*string)(c))
	}
	for _, part := range parts {
		*c += chatContent(part.Text)
	}
	return nil
}

type toolCall struct {
	Index    *int   `json:"index,omitempty"`
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name      string `json:"name"`
		Arguments string `json:"arguments"`
	} `json:"function"`
	// Extra holds Gemini's signature.
	Extra json.RawMessage `json:"extra_content,omitempty"`
}

// reasoningDetail is OpenRouter's form of a model's reasoning.
type reasoningDetail struct {
	Type      string `json:"type"`
	Index     int    `json:"index"`
	ID        string `json:"id,omitempty"`
	Format    string `json:"format,omitempty"`
	Text      string `json:"text,omitempty"`
	Summary   string `json:"summary,omitempty"`
	Data      string `json:"data,omitempty"`
	Signature string `json:"signature,omitempty"`
}

// echoedMessage is an assistant's turn in the form in which providers need it sent back. Gemini checks a signature
// inside each tool call, DeepSeek checks its reasoning, and OpenRouter passes on either.
type echoedMessage struct {
	Role             string            `json:"role"`
	Content          *string           `json:"content"`
	ToolCalls        []toolCall        `json:"tool_calls,omitempty"`
	ReasoningContent *string           `json:"reasoning_content,omitempty"`
	ReasoningDetails []reasoningDetail `json:"reasoning_details,omitempty"`
}

// chatReader is the [replyReader] of the Chat Completions API.
type chatReader struct {
	*draft
	hasChoice, byOllama bool
	finish              openai.FinishReason
	failure             json.RawMessage
	refusal             string
	calls               []toolCall
	reasoning           *strings.Builder
	details             []reasoningDetail
	usage               chatUsage
}

func (r *chatReader) whole(body []byte) error { return r.event(body) }
func (r *chatReader) ended() bool             { return r.finish != "" }

func (r *chatReader) event(data []byte) error {
	chunk, err := decode[chatChunk](data)
	if err != nil {
		return err
	}
	r.byOllama = r.byOllama || chunk.Fingerprint == "fp_ollama"
	// Some servers repeat the usage in every event, so a later one replaces it. A field of an unexpected type is
	// skipped.
	_ = json.Unmarshal(chunk.Groq.Usage, &r.usage)
	_ = json.Unmarshal(chunk.Usage, &r.usage)
	if len(chunk.Choices) == 0 {
		return nil
	}
	choice := chunk.Choices[0]
	r.hasChoice = true
	r.finish = cmp.Or(choice.FinishReason, r.finish)
	if isSet(choice.Error) {
		r.failure = choice.Error
	}
	if delta := cmp.Or(choice.Delta, choice.Message); delta != nil {
		return r.add(delta)
	}
	return nil
}

func (r *chatReader) add(delta *chatDelta) error {
	thought, _ := decode[string](delta.Reasoning)
	if delta.ReasoningContent != nil {
		thought = *delta.ReasoningContent
		r.reasoning = cmp.Or(r.reasoning, &strings.Builder{})
		r.reasoning.WriteString(thought)
	}
	r.refusal += delta.Refusal
	for _, piece := range delta.ToolCalls {
		r.addCall(piece)
	}
	for _, piece := range delta.ReasoningDetails {
		r.addDetail(piece)
	}
	if delta.Content == "" && thought == "" && len(delta.ToolCalls)+len(delta.ReasoningDetails) == 0 {
		return nil // a stream opens with an empty event, which may come before the prompt is read
	}
	return r.draft.add(string(delta.Content), thought)
}

// addCall adds a piece to its call. Servers leave the index out, or repeat it, so a new id always starts a new call.
func (r *chatReader) addCall(piece toolCall) {
	for i := len(r.calls) - 1; i >= 0; i-- {
		c := &r.calls[i]
		if piece.Index != nil && c.Index != nil && *piece.Index != *c.Index {
			continue
		}
		if piece.ID != "" && piece.ID != c.ID || piece.Function.Name != "" && json.Valid([]byte(c.Function.Arguments)) {
			break
		}
		c.Function.Name = cmp.Or(c.Function.Name, piece.Function.Name)
		c.Function.Arguments += piece.Function.Arguments
		if isSet(piece.Extra) {
			c.Extra = piece.Extra
		}
		return
	}
	piece.Type = string(openai.ToolTypeFunction)
	r.calls = append(r.calls, piece)
}

func (r *chatReader) addDetail(piece reasoningDetail) {
	n := len(r.details)
	if n == 0 || piece.Data != "" || r.details[n-1].Type != piece.Type || r.details[n-1].Index != piece.Index {
		r.details = append(r.details, piece)
		return
	}
	last := &r.details[n-1]
	last.Text += piece.Text
	last.Summary += piece.Summary
	last.Signature = cmp.Or(piece.Signature, last.Signature)
}

func (r *chatReader) turn(x *exchange) (turn, error) {
	t := turn{usage: r.usage.total(), byOllama: r.byOllama}
	finish := strings.ToLower(string(r.finish))
	switch {
	case !r.hasChoice:
		return t, fmt.Errorf("%s answered with no choices", x.base.Host)
	case isSet(r.failure):
		return t, x.failure(&http.Response{StatusCode: http.StatusOK}, r.failure)
	case containsAny(finish, "error", "abort", "insufficient_system_resource"):
		return t, errBrokenOff(x, finish)
	case containsAny(finish, "content_filter", "safety"):
		return t, errFiltered
	case r.refusal != "":
		return t, errRefused(r.refusal)
	}
	t.content = r.text.String()
	t.cutOff = containsAny(finish, "length", "max_tokens")
	echo := echoedMessage{Role: Assistant, ReasoningDetails: r.details}
	if t.content != "" {
		echo.Content = &t.content
	}
	if r.reasoning != nil {
		echo.ReasoningContent = new(r.reasoning.String())
	}
	for _, tc := range r.calls {
		tc.Index = nil
		echo.ToolCalls = append(echo.ToolCalls, tc)
		t.calls = append(t.calls,
			call{id: tc.ID, name: tc.Function.Name, arguments: json.RawMessage(tc.Function.Arguments)})
	}
	t.echo = []json.RawMessage{encode(echo)}
	return t, nil
}

var errFiltered = errors.New("the provider's content filter stopped the answer")

func errBrokenOff(x *exchange, reason string) error {
	return fmt.Errorf("%s broke off in the middle of its answer: %q", x.base.Host, excerpt(x.scrub(reason)))
}

func errRefused(reason string) error { return fmt.Errorf("the model refused: %q", excerpt(reason)) }
