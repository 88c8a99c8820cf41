package model

import (
	"bufio"
	"bytes"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"

	openai "github.com/sashabaranov/go-openai"

	"github.com/lensreview/lensreview/internal/base/reply"
)

// exchange is one request to an endpoint, and the HTTP client that go-openai is given for it. It adds what the library
// cannot send. It also reads the reply, since the library's stream reader loses errors and drops fields.
type exchange struct {
	*endpoint
	role, lens string
	// api is the protocol that is asked for.
	api api
	// extras is a JSON object, whose fields are added to the request's body or replace those in it.
	extras json.RawMessage
	// reader gets the reply. Without one, the reply is handed to the library.
	reader replyReader

	sent bool
	// body is the reply if that came whole, and otherwise its last event.
	body []byte
	err  error
}

// replyReader puts a model's reply together, whether it comes whole or as events.
type replyReader interface {
	// whole and event return errUnreadable for data that is not of their protocol.
	whole(body []byte) error
	event(data []byte) error
	// ended reports whether the events have reached the end of the reply.
	ended() bool
}

var errUnreadable = errors.New("unreadable")

func decode[T any](data []byte) (value T, err error) {
	if json.Unmarshal(data, &value) != nil {
		return value, errUnreadable
	}
	return value, nil
}

func (x *exchange) client() *openai.Client {
	config := openai.DefaultConfig(x.key.value)
	config.BaseURL = x.destination()
	config.HTTPClient = x
	return openai.NewClientWithConfig(config)
}

// Do implements [openai.HTTPDoer]. Any failure comes back classified.
func (x *exchange) Do(req *http.Request) (*http.Response, error) {
	x.err = x.do(req)
	if x.err != nil {
		return nil, x.err
	}
	body := x.body
	if x.reader != nil {
		body = []byte("{}")
	}
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(bytes.NewReader(body))}, nil
}

func (x *exchange) do(req *http.Request) error {
	if x.key.missing {
		return fatal(fmt.Errorf("%s needs a key, and none is set", x.provider.Title), x.key.remedy)
	}
	if !fitsHeader(x.key.value) {
		return fatal(errors.New("the key holds a line break or another character that no key has"), x.key.remedy)
	}
	x.address(req)
	if err := x.addExtras(req); err != nil {
		return err
	}
	x.sent = true
	resp, err := x.http.Do(req)
	if err != nil {
		return x.unreachable(err)
	}
	defer resp.Body.Close()
	limited := &io.LimitedReader{R: resp.Body, N: longestStream}
	body := bufio.NewReader(limited)
	if x.reader != nil && resp.StatusCode < 300 && isEventStream(body) {
		err = x.readStream(resp, body)
	} else {
		err = x.readWhole(resp, body)
	}
	switch {
	case limited.N == 0:
		return reply.ErrTooLong
	case errors.Is(err, errUnreadable):
		return x.incompatible()
	}
	return err
}

func (x *exchange) readWhole(resp *http.Response, body io.Reader) (err error) {
	x.body, err = io.ReadAll(io.LimitReader(body, reply.Limit+1))
	switch {
	case err != nil:
		return x.unreachable(err)
	case len(x.body) > reply.Limit:
		return reply.ErrTooLong
	case resp.StatusCode >= 300 || holdsError(x.body):
		return x.failure(resp, x.body)
	case x.reader == nil:
		return nil
	}
	return x.reader.whole(x.body)
}

func (x *exchange) readStream(resp *http.Response, body io.Reader) error {
	var refused error
	done, err := readEvents(body, func(data []byte) error {
		x.body = append(x.body[:0], data...)
		if holdsError(data) {
			refused = x.failure(resp, data)
		} else {
			refused = x.reader.event(data)
		}
		return refused
	})
	switch {
	case errors.Is(refused, errLastEvent):
		return nil
	case refused != nil || errors.Is(err, reply.ErrTooLong):
		return err
	case done || x.reader.ended():
		return nil
	case err == nil:
		err = errors.New("the stream stopped before the end of the answer")
	}
	return x.unreachable(err)
}

// holdsError reports whether a body or an event is an error, although its status was not.
func holdsError(data []byte) bool {
	object, err := decode[struct {
		Type  string
		Error json.RawMessage
	}](data)
	return err == nil && (isSet(object.Error) || object.Type == "error")
}

func (x *exchange) failure(resp *http.Response, body []byte) error {
	return errorResponse{
		from: x.base.Host, status: resp.StatusCode, header: resp.Header, body: x.scrub(string(body)),
		hasFallback: x.api == responsesAPI || x.api == messagesAPI,
		keyRemedy:   x.key.remedy, contextRemedy: x.provider.contextRemedy(),
	}.classify()
}

// address completes the URL of req, and sets its headers.
func (x *exchange) address(req *http.Request) {
	req.URL.User = x.base.User
	req.URL.RawQuery = x.base.RawQuery
	set := func(name, value string) {
		if value != "" {
			req.Header.Set(name, value)
		}
	}
	set("User-Agent", "lensreview")
	set("Accept", "application/json, text/event-stream")
	set("X-Lensreview-Role", x.role)
	set("X-Lensreview-Lens", x.lens)
	switch {
	case x.provider.Name == "azure":
		set("Api-Key", x.key.value)
	case x.api == messagesAPI:
		if x.provider.hosts(x.base) {
			req.Header.Del("Authorization") // a gateway may read either header, but Anthropic checks both
		}
		set("X-Api-Key", x.key.value)
		set("Anthropic-Version", "2023-06-01")
	}
	for name, value := range x.headers {
		set(name, value)
	}
}

func (x *exchange) addExtras(req *http.Request) error {
	if x.extras == nil {
		return nil
	}
	var fields map[string]json.RawMessage
	if err := errors.Join(json.NewDecoder(req.Body).Decode(&fields), json.Unmarshal(x.extras, &fields)); err != nil {
		return err
	}
	body, err := json.Marshal(fields)
	req.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	req.Body, _ = req.GetBody()
	req.ContentLength = int64(len(body))
	return err
}

// unreachable classifies a failure of the connection itself.
func (x *exchange) unreachable(err error) error {
	var (
		stopped     *FatalError
		withURL     *url.Error
		network     *net.OpError
		dns         *net.DNSError
		certificate *tls.CertificateVerificationError
	)
	if errors.As(err, &withURL) {
		err = withURL.Err
	}
	described := fmt.Errorf("cannot reach %s: %s", x.destination(), x.scrub(err.Error()))
	switch {
	case errors.As(err, &stopped):
		return stopped
	case errors.As(err, &certificate) || errors.Is(err, http.ErrSchemeMismatch):
		return fatal(described, "check the base URL's scheme and the server's certificate")
	case errors.As(err, &dns) && dns.IsTemporary:
	case errors.As(err, &network) && (network.Op == "dial" || network.Op == "proxyconnect"):
		return fatal(described, "start the server, or check the base URL and the network")
	}
	return &transient{
		error: fmt.Errorf("lost the connection to %s: %s", x.base.Host, x.scrub(err.Error())), cause: "connection lost",
	}
}

// explain turns an error of go-openai into one of ours.
func (x *exchange) explain(err error) error {
	switch {
	case x.err != nil:
		return x.err
	case x.sent:
		return x.incompatible()
	case errors.Is(err, openai.ErrReasoningToolsRequireResponses):
		return &rejection{error: err, text: "/responses"}
	case errors.Is(err, openai.ErrChatCompletionInvalidModel):
		return fatal(err, "choose a chat model")
	}
	return &rejection{error: err, text: err.Error()} // the library refuses some parameters by the model's name
}

func (x *exchange) incompatible() error {
	kind := "an OpenAI-compatible server"
	if x.api == messagesAPI {
		kind = "Anthropic's API"
	}
	return fmt.Errorf("%s did not answer as %s does: %q", x.destination(), kind, excerpt(x.scrub(string(x.body))))
}

// fitsHeader reports whether a value is printable ASCII.
func fitsHeader(value string) bool {
	return !strings.ContainsFunc(value, func(r rune) bool { return r < ' ' || r > '~' })
}
