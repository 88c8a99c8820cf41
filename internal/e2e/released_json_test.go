package e2e

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/lensreview/lensreview/internal/agent/claudehook"
	"github.com/lensreview/lensreview/internal/agent/events"
	"github.com/lensreview/lensreview/internal/code"
	"github.com/lensreview/lensreview/internal/code/syntax"
	"github.com/lensreview/lensreview/internal/engine/hosted"
	"github.com/lensreview/lensreview/internal/eval"
)

var releasedProgram = flag.String("program", "", "tell the stories in testdata/released to this `file`")

// resultTypes are the results that have fields which no story reaches, as when they take a language server.
var resultTypes = map[string]any{
	"code outline": code.Outline{}, "code read": code.Reading{}, "code search": code.Found{},
	"code impact": code.Impact{}, "code grep": code.Matches{}, "code replace": code.Edit{}, "code dump": code.Dump{},
	"code references": code.Locations{}, "code hover": code.Hover{}, "code capabilities": code.Capabilities{},
	"code diagnostics": code.Diagnostics{}, "eval": eval.Score{}, "diagnostics of a file": events.File{},
	"hook claude": claudehook.Answer{}, "lens_review_start": hosted.Started{},
	"lens_review_get_prompt": hosted.Prompt{}, "lens_review_complete": hosted.Outcome{},
}

// TestReleasedJSONStays tells the stories in testdata/released, which use the program as scripts and agents do. They
// hold it to its exit codes, and it must give every field of JSON, MCP tool and argument that a release has given.
func TestReleasedJSONStays(t *testing.T) {
	var seen seenFields
	for name, result := range resultTypes {
		seen.add(fieldsOfType("type "+name+": ", reflect.TypeOf(result), nil))
	}
	commands := maps.Clone(scriptCommands)
	commands["fields"], commands["schema"], commands["tool"] = seen.cmdFields, seen.cmdSchema, seen.cmdTool
	commands["keep"] = cmdKeep
	t.Run("stories", func(t *testing.T) {
		testscript.Run(t, testscript.Params{
			Dir: "testdata/released", Setup: setUpReleased, Cmds: commands, Condition: condition,
			RequireExplicitExec: true,
		})
	})
	if t.Failed() {
		return
	}
	// A finding has members in most stories only because a structural rule reports it too.
	needsParsers := regexp.MustCompile(`^(code |tool (module_report|read_symbol|symbol_search):)|\.members\b`)
	holdToReleased(t, "testdata/released-json.txt", seen.lines, func(line string) bool {
		return syntax.Available || !needsParsers.MatchString(line)
	})
}

func setUpReleased(env *testscript.Env) error {
	env.Values[connection{}] = &connection{}
	if *releasedProgram != "" {
		bin := filepath.Join(env.WorkDir, "bin")
		env.Setenv("PATH", bin+string(os.PathListSeparator)+env.Getenv("PATH"))
		if err := cmp.Or(os.Mkdir(bin, 0o777), os.Symlink(*releasedProgram, bin+"/lensreview")); err != nil {
			return err
		}
	}
	return setUpScript(env)
}

// seenFields collects what the stories, which run side by side, have been given.
type seenFields struct {
	mu    sync.Mutex
	lines []string
}

func (s *seenFields) add(lines []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lines = append(s.lines, lines...)
}

// fields NAME... notes the fields of the JSON that was just printed. Each event is noted under its type.
func (s *seenFields) cmdFields(ts *testscript.TestScript, _ bool, args []string) {
	values := json.NewDecoder(strings.NewReader(ts.ReadFile("stdout")))
	for n := 0; ; n++ {
		var value any
		err := values.Decode(&value)
		if errors.Is(err, io.EOF) && n > 0 {
			return
		}
		ts.Check(err)
		name := strings.Join(args, " ")
		if name == "event" {
			name += " " + value.(map[string]any)["type"].(string)
		}
		s.add(fieldsOfValue(name+": ", value))
	}
}

// schema NAME notes the fields of the JSON Schema that was just printed.
func (s *seenFields) cmdSchema(ts *testscript.TestScript, _ bool, args []string) {
	var schema jsonSchema
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &schema))
	s.add(schema.fields("schema " + args[0] + ": "))
}

// connection is a story's MCP session, once it has one.
type connection struct{ session *mcp.ClientSession }

// connect starts the story's MCP server in its current folder, and notes each tool's arguments.
func (s *seenFields) connect(ts *testscript.TestScript) *mcp.ClientSession {
	server := exec.Command(cmp.Or(*releasedProgram, "lensreview"), "mcp")
	server.Dir = ts.MkAbs(".")
	for _, name := range []string{"PATH", "HOME", "GIT_CONFIG_NOSYSTEM"} {
		server.Env = append(server.Env, name+"="+ts.Getenv(name))
	}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).
		Connect(context.Background(), &mcp.CommandTransport{Command: server}, nil)
	ts.Check(err)
	ts.Defer(func() { session.Close() })
	for tool, err := range session.Tools(context.Background(), nil) {
		ts.Check(err)
		var schema jsonSchema
		data, _ := json.Marshal(tool.InputSchema) // it was decoded from JSON
		ts.Check(json.Unmarshal(data, &schema))
		s.add(schema.fields("arguments of " + tool.Name + ": "))
	}
	return session
}

// tool NAME ARGUMENTS calls an MCP tool, prints its result, and notes its fields. With !, the tool must refuse.
func (s *seenFields) cmdTool(ts *testscript.TestScript, mustFail bool, args []string) {
	c := ts.Value(connection{}).(*connection)
	if c.session == nil {
		c.session = s.connect(ts)
	}
	result, err := c.session.CallTool(context.Background(),
		&mcp.CallToolParams{Name: args[0], Arguments: json.RawMessage(os.Expand(args[1], ts.Getenv))})
	ts.Check(err)
	text := result.Content[0].(*mcp.TextContent).Text
	_, err = io.WriteString(ts.Stdout(), text)
	ts.Check(err)
	if result.IsError != mustFail {
		ts.Fatalf("%s gives %s", args[0], text)
	}
	if !mustFail {
		s.add(fieldsOfValue("tool "+args[0]+": ", result.StructuredContent))
	}
}

// keep NAME PATTERN sets $NAME to the pattern's first group in what was just printed.
func cmdKeep(ts *testscript.TestScript, _ bool, args []string) {
	groups := found(args[1], ts.ReadFile("stdout"))
	if len(groups) == 0 {
		ts.Fatalf("stdout has no match for %s", args[1])
	}
	ts.Setenv(args[0], groups[0])
}
