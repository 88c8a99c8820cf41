// Package reply finds the JSON in what a model said: alone, in a fence, or after prose or thinking.
//
// It has its own forgiving parser. Libraries that repair JSON close whatever was left open, which would pass off a
// cut-off answer as whole, and they do not say which strings they guessed at.
package reply

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lensreview/lensreview/internal/base/lazy"
)

// Limit is the most that a model may say at once, in bytes.
const Limit = 4 << 20

var (
	// ErrTooLong is the error for an answer of more than [Limit] bytes.
	ErrTooLong = errors.New("the answer is over the limit of 4 MB")
	// ErrCutOff is the error for an answer that ends inside its thinking or its JSON.
	ErrCutOff = errors.New("the answer was cut off")

	errEmpty    = errors.New("the answer was empty")
	errNoObject = errors.New("the answer held no JSON object of the form asked for")
	errEcho     = errors.New("the answer repeated the prompt or the diff")

	// echo is a line of the prompt or of a diff. An object that follows one may be the change's text, not the model's.
	echo = lazy.Regexp(
		`(?m)^(<<<UNTRUSTED |END UNTRUSTED |# Your answer|diff --git |@@ -\d)|^(\+| *\d+ [+ ] ).*\z`)
	// landmark is a tag around thinking, or the start of an object or of a list of objects.
	landmark = lazy.Regexp(`</?think(ing)?>|(\[\s*)?\{`)
)

// Find returns, in order, the objects and lists that make up a model's answer. Drafts in its thinking are left out.
//
// isAnswer tells a part of the answer from other JSON, such as code that the model mentions. A part that is broken
// or cut off is an error, and so is any broken object that names one of the keys. The parts are returned with that
// error, for what is sound in them.
func Find(said string, isAnswer func(Value) bool, keys ...string) ([]Value, error) {
	said, err := afterThinking(said)
	if err != nil {
		return nil, err
	}
	if whole := (Value{Kind: List, Raw: "[]"}); unfenced(said) == whole.Raw && isAnswer(whole) {
		return []Value{whole}, nil
	}
	var now, beforeThinking found
	var prose strings.Builder // what was said, outside any object, since the last part
	for at := landmark().FindStringIndex(said); at != nil; at = landmark().FindStringIndex(said) {
		prose.WriteString(said[:at[0]])
		mark := said[at[0]:at[1]]
		said = said[at[0]:]
		if mark[0] == '<' {
			said = said[len(mark):]
			if mark[1] == '/' { // some servers drop the opening tag, and then all before this one was thinking
				now = beforeThinking
				prose.Reset()
			}
			beforeThinking = now
			continue
		}
		v, err := parse(said)
		said = said[max(len(v.Raw), 1):]
		switch {
		case !isAnswer(v) && !errors.Is(err, ErrCutOff) && (err == nil || !names(v.Raw+untilBrace(said), keys)):
		case echo().MatchString(prose.String()):
			return nil, errEcho
		default:
			prose.Reset()
			now.add(v, err)
		}
	}
	if len(now.parts) == 0 {
		return nil, errNoObject
	}
	return now.parts, now.err
}

// found holds the parts of an answer, and the first fault in them.
type found struct {
	parts []Value
	err   error
}

func (f *found) add(part Value, err error) {
	if err != nil && !errors.Is(err, ErrCutOff) {
		err = fmt.Errorf("the answer's JSON was not as asked: %w", err)
	}
	f.parts = append(f.parts, part)
	f.err = cmp.Or(f.err, err)
}

// afterThinking returns what follows a leading block of thinking, if that is anything.
// An answer that is one JSON string is taken out of its quotes.
func afterThinking(said string) (string, error) {
	if len(said) > Limit {
		return "", ErrTooLong
	}
	said = strings.TrimSpace(said)
	for _, tag := range []string{"think>", "thinking>"} {
		if !strings.HasPrefix(said, "<"+tag) {
			continue
		}
		var closed bool
		_, said, closed = strings.Cut(said, "</"+tag)
		if !closed {
			return "", ErrCutOff
		}
	}
	var inner string
	if text := unfenced(said); strings.HasPrefix(text, `"`) && json.Unmarshal([]byte(text), &inner) == nil {
		said = inner
	}
	if strings.TrimSpace(said) == "" {
		return "", errEmpty
	}
	return said, nil
}

func untilBrace(text string) string {
	if end := strings.IndexAny(text, "{}"); end >= 0 {
		return text[:end]
	}
	return text
}

func names(text string, keys []string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(keys, func(key string) bool {
		return strings.Contains(text, `"`+key+`"`) || strings.Contains(text, `'`+key+`'`)
	})
}

// Prose returns an answer in plain text without the thinking before it. It returns "" while the thinking goes on.
func Prose(said string) string {
	text, _ := afterThinking(said)
	return strings.TrimSpace(text)
}
