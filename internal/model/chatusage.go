package model

import (
	"cmp"

	"github.com/lensreview/lensreview/review"
)

// chatUsage holds the counts of every server that has been seen to name them differently. Some write 5000 as 5000.0.
type chatUsage struct {
	Prompt     float64 `json:"prompt_tokens"`
	Completion float64 `json:"completion_tokens"`
	Total      float64 `json:"total_tokens"`
	Cost       float64
	Input      struct {
		Cached  float64 `json:"cached_tokens"`
		Written float64 `json:"cache_write_tokens"`
	} `json:"prompt_tokens_details"`
	Output struct {
		Reasoning float64 `json:"reasoning_tokens"`
	} `json:"completion_tokens_details"`
	DeepSeekCached   float64 `json:"prompt_cache_hit_tokens"`
	MoonshotCached   float64 `json:"cached_tokens"`
	AnthropicInput   float64 `json:"input_tokens"`
	AnthropicOutput  float64 `json:"output_tokens"`
	AnthropicCached  float64 `json:"cache_read_input_tokens"`
	AnthropicWritten float64 `json:"cache_creation_input_tokens"`
}

func (u chatUsage) total() review.Usage {
	count := func(spellings ...float64) int { return int(plausible(cmp.Or(spellings...))) }
	t := review.Usage{
		InputTokens: count(u.Prompt, u.AnthropicInput), OutputTokens: count(u.Completion, u.AnthropicOutput),
		CostUSD: u.Cost, ReasoningTokens: count(u.Output.Reasoning),
		CachedTokens:     count(u.Input.Cached, u.DeepSeekCached, u.MoonshotCached, u.AnthropicCached),
		CacheWriteTokens: count(u.Input.Written, u.AnthropicWritten),
	}
	if apart := t.CachedTokens + t.CacheWriteTokens; apart > t.InputTokens {
		t.InputTokens += apart // some gateways count these apart from the prompt
	}
	if hidden := count(u.Total) - t.InputTokens - t.OutputTokens; hidden > 0 && u.Prompt > 0 {
		// Gemini bills its reasoning as output, and counts it only in the total.
		t.OutputTokens += hidden
		t.ReasoningTokens = max(t.ReasoningTokens, hidden)
	}
	return t
}
