package e2e

import (
	"flag"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/cli"
)

var release = flag.Bool("release", false, "add what is new to the lists of what was released")

// TestWhatWasReleasedStays holds each command, flag and exported Go name to the form in which it was released.
func TestWhatWasReleasedStays(t *testing.T) {
	now := slices.Concat(commandLine(), goNames(t, "diffparse", "lenses", "review", "theme", "ui"))
	holdToReleased(t, "testdata/released.txt", now, func(string) bool { return true })
}

// holdToReleased fails on each line of a file that applies to this build, and is not among those of today.
// With -release it then adds today's lines to the file.
func holdToReleased(t *testing.T, file string, now []string, applies func(line string) bool) {
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	now = lists.SortedSet(now)
	released := strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' || r == '\r' })
	for _, line := range lists.Filter(released, applies) {
		if _, ok := slices.BinarySearch(now, line); !ok {
			t.Errorf("released, and now gone or changed: %s", line)
		}
	}
	if *release && !t.Failed() {
		all := lists.SortedSet(slices.Concat(released, now))
		if err := os.WriteFile(file, []byte(strings.Join(all, "\n")+"\n"), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

func commandLine() (lines []string) {
	eachCommand(cli.Commands(), func(cmd *cobra.Command) {
		lines = append(lines, cmd.CommandPath())
		cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
			if lines = append(lines, cmd.CommandPath()+" --"+f.Name); f.Shorthand != "" {
				lines = append(lines, cmd.CommandPath()+" -"+f.Shorthand)
			}
		})
	})
	return lines
}

// goNames lists the exported names of packages, with their fields and methods, and the type of each.
func goNames(t *testing.T, dirs ...string) (lines []string) {
	compiled := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) {
		cmd := exec.Command("go", "list", "-export", "-f", "{{.Export}}", path)
		name, err := cmd.Output()
		if err != nil {
			return nil, fmt.Errorf("%v: %w", cmd, err)
		}
		return os.Open(strings.TrimSpace(string(name)))
	})
	for _, dir := range dirs {
		p, err := compiled.Import(module + "/" + dir)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range p.Scope().Names() {
			lines = append(lines, describe(dir, p.Scope().Lookup(name))...)
		}
	}
	return lines
}

func describe(owner string, o types.Object) []string {
	if !o.Exported() {
		return nil
	}
	name := owner + "." + o.Name()
	switch o := o.(type) {
	case *types.Const:
		return []string{name + " " + typeText(o.Type()) + " = " + o.Val().ExactString()}
	case *types.TypeName:
		lines := []string{name + " " + typeText(o.Type().Underlying())}
		if s, ok := o.Type().Underlying().(*types.Struct); ok {
			lines[0] = name + " struct" // which may gain fields
			for field := range s.Fields() {
				lines = append(lines, describe(name, field)...)
			}
		}
		for method := range types.NewMethodSet(types.NewPointer(o.Type())).Methods() {
			lines = append(lines, describe(name, method.Obj())...)
		}
		return lines
	}
	return []string{name + " " + typeText(o.Type())}
}

// typeText leaves out the names of parameters, on which no caller depends.
func typeText(typ types.Type) string {
	s, ok := typ.(*types.Signature)
	if !ok {
		return types.TypeString(typ, (*types.Package).Name)
	}
	unnamed := func(list *types.Tuple) *types.Tuple {
		var all []*types.Var
		for v := range list.Variables() {
			all = append(all, types.NewParam(token.NoPos, nil, "", v.Type()))
		}
		return types.NewTuple(all...)
	}
	return types.TypeString(types.NewSignatureType(nil, nil, nil, unnamed(s.Params()), unnamed(s.Results()),
		s.Variadic()), (*types.Package).Name)
}
