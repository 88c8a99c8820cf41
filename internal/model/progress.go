package model

import (
	"strings"

	"github.com/lensreview/lensreview/internal/base/lazy"
	"github.com/lensreview/lensreview/internal/base/reply"
)

// draft gathers one reply as it arrives, and reports the request's progress.
type draft struct {
	c    *conversation
	d    dialect
	text strings.Builder
	// thought counts the bytes of reasoning.
	thought int
}

// newDraft starts a reply. If an earlier one was shown and has come to nothing, the caller is told.
func (c *conversation) newDraft(d dialect) *draft {
	if c.progress.Text != "" {
		c.show("", 0)
	}
	return &draft{c: c, d: d}
}

// add takes some more of the answer and of the reasoning. With neither, it says that the model has begun.
func (r *draft) add(text, thought string) error {
	r.text.WriteString(text)
	r.thought += len(thought)
	if r.text.Len()+r.thought > reply.Limit {
		return reply.ErrTooLong
	}
	if r.c.onBegin != nil {
		r.c.onBegin()
	}
	if r.c.OnProgress != nil {
		r.c.show(r.c.answerIn(r.text.String(), r.d, false), (r.text.Len()+r.thought+3)/4)
	}
	return nil
}

func (c *conversation) show(text string, tokens int) {
	c.progress = Progress{Text: text, Tokens: tokens, Lookups: min(c.calls, c.MaxToolCalls)}
	if c.OnProgress != nil {
		c.OnProgress(c.progress)
	}
}

// answerIn returns the part of a reply that is meant for the caller. An answer in JSON is left whole, for its parser.
// One in plain text loses the thinking that opens it, and the look-ups that end it. Until the reply is complete,
// anything that may turn out to be either is held back.
func (c *conversation) answerIn(text string, d dialect, complete bool) string {
	if c.Schema != nil {
		return text
	}
	const opening, closing = "<think>", "</think>"
	text = strings.TrimLeft(text, " \r\n")
	if strings.HasPrefix(text, opening) {
		_, text, _ = strings.Cut(text, closing)
	} else if !complete && strings.HasPrefix(opening, text) {
		return ""
	}
	if c.asksInAnswer(d) {
		text = withoutLookups(text, complete)
	}
	return strings.TrimLeft(text, " \r\n")
}

var (
	lookupsStart = lazy.Regexp("\\s*(```\\w*\\s*)?\\{\\s*\"lookups\"")
	// lookupsSoFar is the end of a text that more text could make a lookupsStart.
	lookupsSoFar = lazy.Regexp("\\s*(`{1,3}\\w*\\s*)?(\\{\\s*(\"[lokups]*)?)?$")
)

func withoutLookups(text string, complete bool) string {
	if strings.Contains(text, `"lookups"`) {
		if at := lookupsStart().FindStringIndex(text); at != nil {
			return text[:at[0]]
		}
	}
	if complete {
		return text
	}
	const longest = 40
	from := max(len(text)-longest, 0)
	return text[:from+lookupsSoFar().FindStringIndex(text[from:])[0]]
}
