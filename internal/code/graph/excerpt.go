package graph

import (
	"go/scanner"
	"go/token"
	"slices"
	"strings"
)

// A declaration is a run of whole lines at the top level of a Go file, with the comments above it.
type declaration struct {
	text string
	// keyword is the one that it starts with. It is [token.ILLEGAL] if the lines hold several declarations.
	keyword token.Token
	// name is set for a function or a method.
	name string
}

// splitGo returns the declarations of a Go file, which together are its text. Go's own scanner finds them in a small
// part of the time that a parse takes. A file that it cannot make sense of is one declaration.
func splitGo(text string) (all []declaration) {
	file := token.NewFileSet().AddFile("", -1, len(text))
	var s scanner.Scanner
	s.Init(file, []byte(text), nil, 0)
	var d declaration
	start, depth, isOpen := 0, 0, false
	for depth >= 0 {
		pos, t, literal := s.Scan()
		switch {
		case t == token.EOF && depth == 0 && s.ErrorCount == 0:
			return append(all, declaration{text: text[start:]})
		case t == token.EOF:
			depth = -1
		case !isOpen && !slices.Contains(keywords, t):
			depth = -1
		case !isOpen:
			d, isOpen = declaration{keyword: t}, true
		case t == token.LPAREN, t == token.LBRACE, t == token.LBRACK:
			depth++
		case t == token.RPAREN, t == token.RBRACE, t == token.RBRACK:
			depth--
		case depth > 0:
		case t == token.IDENT && d.keyword == token.FUNC && d.name == "":
			d.name = literal
		case t == token.SEMICOLON:
			// The scanner puts one at the end of the line. At any other, more may follow on that line.
			end := file.Offset(pos)
			if end < len(text) && text[end] == '\n' && isOutsideComment(text[start:end]) {
				d.text, start, isOpen = text[start:end+1], end+1, false
				all = append(all, d)
			} else {
				d.keyword = token.ILLEGAL
			}
		}
	}
	return []declaration{{text: text}}
}

var keywords = []token.Token{token.PACKAGE, token.IMPORT, token.FUNC, token.TYPE, token.VAR, token.CONST}

// isOutsideComment reports whether a text's last line opens no block comment that goes on below.
func isOutsideComment(text string) bool {
	line := text[strings.LastIndexByte(text, '\n')+1:]
	return strings.LastIndex(line, "/*") <= strings.LastIndex(line, "*/")
}

// excerpt returns a Go file with only its package clause, its imports and the wanted declarations. The others are
// left as empty lines, so that each line keeps its number.
func excerpt(all []declaration, isWanted func(declaration) bool) string {
	var text strings.Builder
	skipped := 0
	for _, d := range all {
		switch {
		case d.text == "":
		case d.keyword == token.PACKAGE, d.keyword == token.IMPORT, d.keyword == token.ILLEGAL, isWanted(d):
			text.WriteString(strings.Repeat("\n", skipped))
			text.WriteString(d.text)
			skipped = 0
		default:
			skipped += strings.Count(d.text, "\n")
		}
	}
	return text.String()
}

// mayDeclare reports whether the declaration may be, or hold, that of a name.
func (d declaration) mayDeclare(name string) bool {
	if d.keyword == token.FUNC {
		return d.name == name
	}
	return hasWord(d.text, name, nil)
}

// showsUses reports whether the declaration is needed to find the uses of some names. Types and variables always
// are, since they say what a method is called on.
func (d declaration) showsUses(names *wordSet) bool {
	return d.keyword == token.TYPE || d.keyword == token.VAR || len(names.in(d.text)) > 0
}
