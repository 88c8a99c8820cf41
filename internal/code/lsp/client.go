package lsp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/lensreview/lensreview/internal/base/charset"
	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/sys/proc"
)

const ourCapabilities = `{
	"window": {"workDoneProgress": true}, "experimental": {"serverStatusNotification": true},
	"workspace": {
		"configuration": true, "workspaceFolders": true, "didChangeWatchedFiles": {"dynamicRegistration": true},
		"workspaceEdit": {"documentChanges": true, "resourceOperations": ["rename"]},
		"fileOperations": {"willRename": true, "didRename": true}},
	"textDocument": {
		"publishDiagnostics": {"versionSupport": true}, "diagnostic": {}, "definition": {}, "references": {},
		"rename": {}, "callHierarchy": {}, "hover": {"contentFormat": ["plaintext", "markdown"]},
		"documentSymbol": {"hierarchicalDocumentSymbolSupport": true},
		"codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix"]}}}}}`

// client is the connection to one server, with the state that the server has been sent. The fields after mu are guarded
// by it, and the others by [slot.turn].
type client struct {
	*conn
	Launch
	files
	// dialled is closed once conn is set.
	dialled chan struct{}
	// capabilities is nil until the server is initialised.
	capabilities map[string]json.RawMessage
	open         map[string]*document
	// scanned is set once the server has sent diagnostics, which shows that it has loaded the project.
	scanned bool

	mu sync.Mutex
	// pushed holds the newest diagnostics of each file, and working the progress reports that have not ended.
	pushed    map[string]pushed
	working   map[string]bool
	lastHeard time.Time
	status    status
}

// status is what rust-analyzer says of itself. It is quiescent once it has loaded the project, or failed to.
type status struct {
	Quiescent       bool
	Health, Message string
}

type document struct {
	version int
	text    string
}

type pushed struct {
	URI         string
	Version     *int
	Diagnostics []diagnostic
}

func start(root string, l Launch) (c *client, err error) {
	c = &client{
		Launch: l, files: files{root: root}, open: map[string]*document{}, pushed: map[string]pushed{},
		working: map[string]bool{}, dialled: make(chan struct{}),
	}
	defer close(c.dialled)
	command := proc.Command{
		Path: l.Program, Args: l.Command[1:], Dir: filepath.Join(root, l.Dir), Env: append(os.Environ(), l.Env...),
	}
	names := c.files
	c.conn, err = dial(command, func(method string, params json.RawMessage) json.RawMessage {
		return c.handle(names, method, params)
	})
	return c, err
}

func (c *client) initialize(ctx context.Context) error {
	params := object(`{"processId":%s,"clientInfo":{"name":"lensreview"},"rootUri":%[2]s,`+
		`"workspaceFolders":[{"uri":%[2]s,"name":"root"}],"capabilities":%s,"initializationOptions":%s}`,
		encode(os.Getpid()), encode(c.uri(c.Dir)), json.RawMessage(ourCapabilities),
		json.RawMessage(cmp.Or(c.Options, "{}")))
	result, err := call[struct{ Capabilities map[string]json.RawMessage }](ctx, c.conn, "initialize", params)
	if err != nil {
		return err
	}
	if result.Capabilities == nil {
		return errors.New("it did not answer as a language server does")
	}
	c.capabilities = result.Capabilities
	return c.notify(ctx, "initialized", object("{}"))
}

func (c *client) can(capability string) bool {
	value := string(c.capabilities[capability])
	return value != "" && value != "false" && value != "null"
}

// handle handles a request or notification from the server. It refuses the server's edits.
func (c *client) handle(names files, method string, params json.RawMessage) json.RawMessage {
	if method == "tsserver/request" {
		c.declineRelay(params)
		return nil
	}
	var p struct {
		pushed
		status
		Items []struct{ Section string }
		Token json.RawMessage
		Value struct{ Kind string }
	}
	if json.Unmarshal(params, &p) != nil {
		return object("null")
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	switch method {
	case "textDocument/publishDiagnostics":
		c.pushed[names.name(p.URI)] = p.pushed
		c.lastHeard = time.Now()
	case "$/progress":
		c.working[string(p.Token)] = true
		c.lastHeard = time.Now()
		if p.Value.Kind == "end" {
			delete(c.working, string(p.Token))
		}
	case "experimental/serverStatus":
		c.status = p.status
	case "workspace/configuration":
		var sections map[string]json.RawMessage
		_ = json.Unmarshal([]byte(c.Settings), &sections) // most rows have none
		settings := make([]json.RawMessage, len(p.Items))
		for i, item := range p.Items {
			if settings[i] = sections[item.Section]; settings[i] == nil {
				settings[i] = object("{}")
			}
		}
		return encode(settings)
	case "workspace/workspaceFolders":
		return object(`[{"uri":%s,"name":"root"}]`, encode(names.uri(c.Dir)))
	case "workspace/applyEdit":
		return object(`{"applied":false}`)
	}
	return object("null")
}

// declineRelay answers Vue's server, which waits for the editor to put its questions to tsserver. With no answers it
// still reports on the template and the styles.
func (c *client) declineRelay(params json.RawMessage) {
	var requests [][]json.RawMessage
	_ = json.Unmarshal(params, &requests) // there is nothing to answer then
	for _, request := range requests {
		if len(request) > 0 {
			<-c.dialled
			_ = c.notify(c.life, "tsserver/response", object("[[%s,null]]", request[0]))
		}
	}
}

// sendText sends a file's text to the server, and discards the diagnostics received for that file so far.
func (c *client) sendText(ctx context.Context, name, content string) error {
	c.mu.Lock()
	delete(c.pushed, name)
	c.mu.Unlock()
	d, known := c.open[name]
	if !known {
		d = &document{}
		c.open[name] = d
	}
	d.version++
	d.text = content
	c.texts[name] = newText(content)
	uri := encode(c.uri(name))
	version := encode(d.version)
	text := encode(strings.TrimPrefix(content, charset.BOM))
	if known {
		return c.notify(ctx, "textDocument/didChange",
			object(`{"textDocument":{"uri":%s,"version":%s},"contentChanges":[{"text":%s}]}`, uri, version, text))
	}
	return c.notify(ctx, "textDocument/didOpen",
		object(`{"textDocument":{"uri":%s,"version":%s,"text":%s,"languageId":%s}}`, uri, version, text,
			encode(c.Language(name))))
}

// sync sends the server any change on disk to its open files, and opens the files in more.
func (c *client) sync(ctx context.Context, more ...string) (err error) {
	for _, name := range lists.SortedSet(slices.AppendSeq(slices.Clone(more), maps.Keys(c.open))) {
		data, unread := os.ReadFile(c.full(name))
		switch d := c.open[name]; {
		case unread != nil && slices.Contains(more, name):
			return fmt.Errorf("%s: %w", name, errors.Unwrap(unread))
		case unread != nil:
			delete(c.open, name)
			err = c.notify(ctx, "textDocument/didClose", c.documentParams(name))
		case d == nil || d.text != string(data):
			err = c.sendText(ctx, name, string(data))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *client) documentParams(name string) json.RawMessage {
	return object(`{"textDocument":{"uri":%s}}`, encode(c.uri(name)))
}

// stop asks the server to shut down, and kills it after at most 200 ms.
func (c *client) stop() {
	ctx, cancel := context.WithTimeout(context.Background(), 200*time.Millisecond)
	defer cancel()
	_, _ = call[json.RawMessage](ctx, c.conn, "shutdown", nil)
	c.kill(errors.New("it was stopped"))
	<-c.ended
}
