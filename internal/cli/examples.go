package cli

import (
	_ "embed"
	"strings"

	"github.com/spf13/cobra"
)

// examplesText has one command line on each line, and a remark after " # ". A test parses each.
//
//go:embed examples.txt
var examplesText string

// addExamples gives each command the examples that run it. The root's are those above the first empty line, and a
// group shows the first example of each of its first commands.
func addExamples(root *cobra.Command) {
	const mostOfGroup = 4
	tour, others, _ := strings.Cut(strings.ReplaceAll(examplesText, "\r", ""), "\n\n")
	lines := map[*cobra.Command][]string{root: strings.Split(tour, "\n")}
	for line := range strings.SplitSeq(strings.TrimSpace(others), "\n") {
		cmd, _, _ := root.Find(strings.Fields(line)[1:]) // it is the root if there is no such command
		for parent := cmd.Parent(); len(lines[cmd]) == 0 && parent.HasParent(); parent = parent.Parent() {
			if len(lines[parent]) < mostOfGroup {
				lines[parent] = append(lines[parent], line)
			}
		}
		lines[cmd] = append(lines[cmd], line)
	}
	for cmd, own := range lines {
		cmd.Example = aligned(own)
	}
}

// aligned indents some examples, and lines up their remarks.
func aligned(lines []string) string {
	width := 0
	for _, line := range lines {
		width = max(width, strings.Index(line, " # "))
	}
	var text strings.Builder
	for _, line := range lines {
		if typed, remark, ok := strings.Cut(line, " # "); ok {
			line = typed + strings.Repeat(" ", width-len(typed)) + "   # " + remark
		}
		text.WriteString("  " + line + "\n")
	}
	return strings.TrimSuffix(text.String(), "\n")
}
