package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// waysOut lists the calls by which text can leave the process, and the only files that may make them.
// Each of those files masks what it sends, or sends nothing of a repository's. To add an exit, write
// through one of them, or give the new one a secret.Masker and list it here.
var waysOut = []struct{ names, files []string }{
	{
		[]string{
			"os.Stdout", "os.Stderr", "fmt.Print", "fmt.Printf", "fmt.Println", "log.Print", "log.Printf",
			"log.Println",
		},
		[]string{"internal/cli/cli.go", "ui/ui.go"},
	},
	{
		[]string{
			"http.NewRequest", "http.NewRequestWithContext", "http.Get", "http.Post", "net.Dial",
			"openai.NewClientWithConfig",
		},
		// The forges' clients send through their transport.
		[]string{
			"internal/model/exchange.go", "internal/model/messages.go", "internal/model/endpoint.go",
			"internal/forge/transport.go", "internal/forge/github/client.go", "internal/forge/gitlab/client.go",
		},
	},
	{[]string{"sdk.AddTool"}, []string{"internal/agent/mcp/server.go"}},
}

// forTestsOnly lists the packages that are no part of the program.
var forTestsOnly = []string{"testdata", "gittest", "forgetest", "modeltest", "noise", "manual"}

func TestTextLeavesOnlyByTheKnownWays(t *testing.T) {
	seen := 0
	err := filepath.WalkDir(".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && slices.Contains(forTestsOnly, entry.Name()) {
			return fs.SkipDir
		}
		if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for _, used := range qualifiedNames(file) {
			for _, way := range waysOut {
				if !slices.Contains(way.names, used) {
					continue
				}
				seen++
				if !slices.Contains(way.files, filepath.ToSlash(name)) {
					t.Errorf("%s uses %s, by which text could leave unmasked", name, used)
				}
			}
		}
		return nil
	})
	if err != nil || seen < len(waysOut) {
		t.Errorf("saw %d ways out: %v", seen, err)
	}
}

// qualifiedNames returns each name such as os.Stdout that a file uses.
func qualifiedNames(file *ast.File) (names []string) {
	for node := range ast.Preorder(file) {
		if selector, ok := node.(*ast.SelectorExpr); ok {
			if owner, ok := selector.X.(*ast.Ident); ok {
				names = append(names, owner.Name+"."+selector.Sel.Name)
			}
		}
	}
	return names
}
