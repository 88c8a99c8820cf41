package model

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"

	"github.com/lensreview/lensreview/internal/base/reply"
)

// longestStream bounds all that a stream may send. Each token comes wrapped in an event of some hundred bytes.
const longestStream = 16 * reply.Limit

// isEventStream looks at how a body starts, because gateways get the content type wrong. It skips the blank lines
// with which some keep a connection alive, and a byte order mark.
func isEventStream(body *bufio.Reader) bool {
	if first, _, err := body.ReadRune(); err == nil && first != '\ufeff' {
		_ = body.UnreadRune() // it has just been read
	}
	for {
		next, err := body.Peek(1)
		if err != nil || len(bytes.TrimSpace(next)) > 0 {
			break
		}
		_, _ = body.Discard(1) // it has just been peeked at
	}
	start, _ := body.Peek(len("event:"))
	return slices.ContainsFunc([]string{"data:", "event:", "id:", "retry:", ":"}, func(field string) bool {
		return bytes.HasPrefix(start, []byte(field))
	})
}

// errLastEvent is how a reader says that its protocol has no more to come.
// A gateway may keep the stream open all the same.
var errLastEvent = errors.New("the last event")

// readEvents passes each data line of a server-sent event stream to take, and reports whether the stream ended with
// [DONE]. No provider spreads an event over several lines, while some leave out the blank line between two.
func readEvents(body io.Reader, take func(data []byte) error) (done bool, err error) {
	lines := bufio.NewScanner(body)
	lines.Buffer(nil, reply.Limit)
	lines.Split(wholeLines)
	isPing := false
	for lines.Scan() {
		name, isName := bytes.CutPrefix(lines.Bytes(), []byte("event:"))
		data, ok := bytes.CutPrefix(lines.Bytes(), []byte("data:"))
		data = bytes.TrimSpace(data)
		switch {
		case isName:
			isPing = slices.Contains([]string{"ping", "keepalive", "heartbeat"}, string(bytes.TrimSpace(name)))
		case !ok || len(data) == 0:
		case string(data) == "[DONE]":
			return true, nil
		case isPing && data[0] != '{':
			isPing = false
		default:
			if err := take(data); err != nil {
				return false, err
			}
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return false, reply.ErrTooLong
	}
	return false, lines.Err()
}

// wholeLines is [bufio.ScanLines], but drops a last line that a broken connection has cut short.
func wholeLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	advance, line, err = bufio.ScanLines(data, atEOF)
	if advance > 0 && data[advance-1] != '\n' && !isWholeEvent(line) {
		return advance, nil, err
	}
	return advance, line, err
}

func isWholeEvent(line []byte) bool {
	data := bytes.TrimSpace(bytes.TrimPrefix(line, []byte("data:")))
	return string(data) == "[DONE]" || json.Valid(data)
}
