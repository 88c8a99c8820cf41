package ui

import (
	"path"
	"strings"

	"github.com/alecthomas/chroma/v2"
	"github.com/alecthomas/chroma/v2/lexers"

	"github.com/lensreview/lensreview/diffparse"
)

// A block is lines that are highlighted together, so that most strings and comments keep their colour across lines.
type block struct {
	path  string
	lines []diffparse.Line
	// tokens is nil until the block has been in view.
	tokens [][]token
}

const blockLines = 128

// A token ends at a byte of the line as [safe] gives it.
type token struct {
	end  int
	kind chroma.TokenType
}

func (m *model) tokens(b *block, line int) []token {
	if b.tokens != nil {
		return b.tokens[line]
	}
	if !m.renders.running {
		b.tokens = make([][]token, len(b.lines))
		m.renders.want(func() func() {
			tokens := highlight(b.path, b.lines)
			return func() { b.tokens = tokens }
		})
	}
	return nil
}

// highlight reads the old and the new side of some lines apart, since each is a program and their mixture is not.
func highlight(file string, lines []diffparse.Line) (tokens [][]token) {
	tokens = make([][]token, len(lines))
	defer func() { _ = recover() }() // a lexer that panics leaves the code plain
	lexer := lexers.Match(path.Base(file))
	if lexer == nil {
		return tokens
	}
	for _, otherSide := range []diffparse.Kind{diffparse.Added, diffparse.Removed} {
		var source strings.Builder
		var indexes []int
		for i, line := range lines {
			if line.Kind != otherSide && len(line.Text) <= longestLine {
				source.WriteString(safe(line.Text) + "\n")
				indexes = append(indexes, i)
			}
		}
		all, err := chroma.Tokenise(chroma.Coalesce(lexer), nil, source.String())
		if err != nil {
			continue
		}
		for n, ofLine := range chroma.SplitTokensIntoLines(all) {
			var ends []token
			end := 0
			for _, t := range ofLine {
				end += len(t.Value)
				ends = append(ends, token{end, t.Type})
			}
			if n < len(indexes) {
				tokens[indexes[n]] = ends
			}
		}
	}
	return tokens
}
