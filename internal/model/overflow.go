package model

import (
	"context"
	"errors"
	"fmt"
	"math/bits"
)

// checkSize takes the outcome of an exchange, and adds a [TooLargeError] if the prompt or the answer was cut. It also
// returns another output limit if one is worth a try, and otherwise 0.
func (a *session) checkSize(t turn, err error, d dialect) (outputLimit int, _ error) {
	if large, ok := errors.AsType[*TooLargeError](err); ok {
		if smaller := large.ContextTokens / 4; large.countsAnswer && smaller < d.outputTokens() {
			outputLimit = smaller
		}
		return outputLimit, a.withFits(large, d)
	}
	if err != nil {
		return 0, err
	}
	if cut := a.cutPrompt(t, d); cut != nil {
		return 0, a.withFits(cut, d)
	}
	if !t.cutOff {
		return 0, nil
	}
	if d.limitField != noLimit && d.outputTokens() < maxOutputLimit {
		outputLimit = maxOutputLimit
	}
	return outputLimit, &TooLargeError{
		Err:    errors.New("the model ran out of room before it finished its answer"),
		remedy: a.provider.contextRemedy(), Unfinished: true,
	}
}

// refusedForLength finds out whether a rejection in words that we do not know is about the prompt's length, by sending
// a tiny prompt in the same form. It returns nil if that is rejected too.
func (a *session) refusedForLength(ctx context.Context, rejected *rejection, d dialect) error {
	const smallPrompt = 1000 // in tokens; no model's context is smaller
	if EstimateTokens(a.transcript(d)) < smallPrompt {
		return nil
	}
	tiny := conversation{Request: Request{
		Role: a.Role, Lens: a.Lens, Model: a.Model, Schema: a.Schema, Tools: a.Tools, MaxToolCalls: a.MaxToolCalls,
		Tail: "This only tests the connection, and there is nothing to examine. Give the shortest answer that you can.",
	}}
	_, err := a.sendWithRetries(ctx, &tiny, d)
	if _, ok := errors.AsType[*rejection](err); ok {
		return nil
	}
	if err != nil {
		return err
	}
	a.dialects.learn(a.Model, d, false)
	return &TooLargeError{
		Err: fmt.Errorf("%w, and accepted a short prompt", rejected.error), remedy: a.provider.contextRemedy(),
	}
}

// cutPrompt returns an error if the server's count of tokens shows that it silently dropped some of the prompt.
func (a *session) cutPrompt(t turn, d dialect) *TooLargeError {
	text, read := a.transcript(d), t.usage.InputTokens
	cut := &TooLargeError{
		Err:           fmt.Errorf("the server read only %d tokens of the prompt, and cut the rest", read),
		ContextTokens: max(t.context, read), remedy: a.provider.contextRemedy(),
	}
	switch {
	case a.provider.agent != nil || a.provider.neverCuts:
		return nil
	case t.context > 0 && isWindow(read, t.context), t.context == 0 && isUsualWindow(read, EstimateTokens(text)),
		muchShorter(text, read):
		return cut
	case t.context > 0 && read+t.usage.OutputTokens > t.context:
		cut.Err = fmt.Errorf("the prompt and the answer passed the server's context of %d tokens", t.context)
		cut.promptTokens = read
		return cut
	}
	return nil
}

// kept is how many tokens a server may keep for itself when it cuts a prompt.
const kept = 4

// isWindow reports whether a count is what Ollama leaves of a prompt that is too long for a context: all of the
// context, or in later versions half of it and a few tokens more.
func isWindow(read, context int) bool {
	return read >= context-kept || read >= context/2 && read <= context/2+kept
}

// isUsualWindow reports whether a count is a power of two, as context sizes are. A prompt of that very length is
// taken for a cut one, which costs a request or two. No estimate could tell them apart. A count that is only next
// to a power of two must also be well below the estimate.
func isUsualWindow(read, estimate int) bool {
	if read < 2048-kept {
		return false
	}
	window := 1 << (bits.Len(uint(read+kept)) - 1)
	return read == window || read <= window+kept && read < estimate*9/10
}

// muchShorter reports whether a count is too low for a text. Indented code can take far fewer tokens than estimated, so
// the count must also be below the number of words.
func muchShorter(text string, read int) bool {
	const smallestContext = 256
	estimate := EstimateTokens(text)
	return estimate >= smallestContext && read > 0 && read < estimate*6/10 && read < words(text)
}

func words(text string) int {
	n, inWord := 0, false
	for i := range len(text) {
		letter := 'a' <= text[i]|0x20 && text[i]|0x20 <= 'z' || '0' <= text[i] && text[i] <= '9' || text[i] >= 0x80
		if letter && !inWord {
			n++
		}
		inWord = letter
	}
	return n
}

// withFits sets e.Fits to the size of prompt that would fit. If the server counted this prompt's tokens, that count
// corrects our estimate.
func (a *session) withFits(e *TooLargeError, d dialect) error {
	if e.ContextTokens == 0 {
		return e
	}
	sent := EstimateTokens(a.transcript(d))
	own := EstimateTokens(a.Prefix + a.Tail)
	fits := e.ContextTokens - min(e.ContextTokens/4, defaultOutputLimit)
	if e.promptTokens > 0 {
		fits = int(float64(fits) * float64(sent) / float64(e.promptTokens))
	}
	e.Fits = max(0, min(fits-(sent-own), own*9/10))
	return e
}
