package model

import (
	"context"
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"
)

// caching is what a provider needs in order to charge less for the start of a prompt that it has just read.
type caching int

const (
	// noCaching is also for a server that we do not know, and for a local one, which charges nothing.
	noCaching caching = iota
	// byBreakpoint is OpenAI's marker from GPT-5.6 on, byCacheControl is Anthropic's, and byKey is the hint that
	// OpenAI's older models take.
	byBreakpoint
	byCacheControl
	byKey
	cachesUnasked
)

func (c caching) sendsHints() bool { return c != noCaching && c != cachesUnasked }

// cachingOf takes a model's name in lower case. A gateway passes on the marker of the model's maker.
func (p Provider) cachingOf(model string) caching {
	named := func(pattern string) bool { return regexp.MustCompile(pattern).MatchString(model) }
	switch own := p.dialect.caching; {
	case own == byBreakpoint && named(`^(gpt-[34]|gpt-5($|-|\.[0-5]($|-))|o\d)`):
		return byKey
	case own.sendsHints() || p.Local || p.agent != nil:
		return own
	case strings.Contains(model, "claude"):
		return byCacheControl
	case named(`gpt-(5\.[6-9]|[6-9])`):
		return byBreakpoint
	default:
		return own
	}
}

// CachesStart reports whether the provider charges less for the start of a prompt that a model has just read.
// An agent program is left out: it checks an answer against the schema afterwards, and runs again for each field that
// the model omits, so a schema that all roles share could cost more than it saves.
func (c *Client) CachesStart(model string) bool {
	return c.provider.agent == nil && c.provider.cachingOf(strings.ToLower(model)) != noCaching
}

// leastCached is the size, in tokens, below which no provider that needs a marker caches a start.
const leastCached = 1024

func (c *conversation) hasLargePrefix() bool { return EstimateTokens(c.Prefix) >= leastCached }

// cacheKey is the same for the requests that can share a cache. Providers put the tools and the schema before the
// prompt, so those must be the same too.
func (c *conversation) cacheKey() string {
	h := sha256.New()
	fmt.Fprintf(h, "%q %q %s", c.Model, c.Schema, c.Prefix)
	for _, t := range c.Tools {
		fmt.Fprintf(h, "%q %q %q", t.Name, t.Description, t.Parameters)
	}
	return fmt.Sprintf("%.16x", h.Sum(nil))
}

// textPart is a part of a message, in the shape that all three protocols share.
type textPart struct {
	Type         string        `json:"type"`
	Text         string        `json:"text"`
	CacheControl *cacheControl `json:"cache_control,omitempty"`
	Breakpoint   *cacheMode    `json:"prompt_cache_breakpoint,omitempty"`
}

type cacheControl struct {
	Type string `json:"type"`
}

type cacheMode struct {
	Mode string `json:"mode"`
}

func ephemeral() *cacheControl { return &cacheControl{"ephemeral"} }

// markedParts returns the text of the first message as two parts of a type, with a marker on the shared one.
// It returns nil if there is nothing to mark.
func (c *conversation) markedParts(text, partType string, d dialect) []textPart {
	shared := textPart{Type: partType, Text: c.Prefix}
	switch {
	case !c.hasLargePrefix():
		return nil
	case d.caching == byBreakpoint:
		shared.Breakpoint = &cacheMode{"explicit"}
	case d.caching == byCacheControl:
		shared.CacheControl = ephemeral()
	default:
		return nil
	}
	if rest := text[len(c.Prefix):]; strings.TrimSpace(rest) != "" {
		return []textPart{shared, {Type: partType, Text: rest}}
	}
	return []textPart{shared}
}

// cacheHints are the fields of a request to OpenAI that concern its cache.
type cacheHints struct {
	Key     string     `json:"prompt_cache_key,omitempty"`
	Options *cacheMode `json:"prompt_cache_options,omitempty"`
}

func (c *conversation) cacheHints(d dialect) (hints cacheHints) {
	if d.caching == byBreakpoint || d.caching == byKey {
		hints.Key = c.cacheKey()
	}
	// Left to itself, OpenAI also writes the end of each prompt to its cache, at a premium. That pays only in a
	// conversation that goes on.
	if d.caching == byBreakpoint && !c.goesOn() {
		hints.Options = &cacheMode{"explicit"}
	}
	return hints
}

// longestHold bounds the wait for a first request, from when that is sent. A server may say nothing until its model
// has finished thinking, long after it has read and cached the prompt.
const longestHold = 20 * time.Second

// leaders lets the first request with some start go ahead of the others. A provider's cache holds a start only once a
// response to it has begun, so requests that leave together would each pay for it in full.
type leaders struct {
	mu sync.Mutex
	// begun holds a channel for each cache key whose first request is under way.
	begun map[string]chan struct{}
}

// lead is the role of a first request. The zero value is that of any other.
type lead struct{ release, resign func() }

// follow waits until the response to the first request with a key has begun. The first request itself does not wait.
// It must call release at that point, and resign when it has ended.
func (l *leaders) follow(ctx context.Context, key string) (lead, error) {
	l.mu.Lock()
	begun, led := l.begun[key]
	if !led {
		begun = make(chan struct{})
		l.begun[key] = begun
	}
	l.mu.Unlock()
	if led {
		select {
		case <-begun:
		case <-ctx.Done():
		}
		return lead{}, ctx.Err()
	}
	release := sync.OnceFunc(func() { close(begun) })
	return lead{release: release, resign: func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		delete(l.begun, key)
		release()
	}}, nil
}
