package lenses

import (
	"errors"
	"fmt"
	"strings"

	"github.com/goccy/go-yaml"

	"github.com/lensreview/lensreview/internal/base/blob"
	"github.com/lensreview/lensreview/internal/base/frontmatter"
	"github.com/lensreview/lensreview/internal/base/lazy"
)

var ruleLine = lazy.Regexp(`^[-*+][ \t]+\*\*([\w.-]+)(?:\*\*[ \t]*:|:\*\*)`)

// Parse reads a SKILL.md. An error starts with the line at fault.
func Parse(text string) (Lens, error) {
	clean := strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n")
	front, body, found := frontmatter.Cut(clean)
	if !found {
		return Lens{}, errors.New("line 1: no front matter between two --- lines")
	}
	rules, err := ruleIDs(body, strings.Count(clean[:len(clean)-len(body)], "\n"))
	if err != nil {
		return Lens{}, err
	}
	return Lens{
		Name: frontValue(front, "name"), Description: frontValue(front, "description"),
		Brief: strings.TrimSpace(body), Rules: rules, Blob: blob.ID([]byte(text)),
	}, nil
}

// frontValue reads one key alone. Agents accept front matter that is not YAML, such as
// a description with a colon in it, so a value that does not parse is taken as it stands.
func frontValue(front, key string) string {
	var entry strings.Builder
	for line := range strings.Lines(front) {
		name, rest, _ := strings.Cut(line, ":")
		continues := line[0] == ' ' || line[0] == '\t' || line[0] == '\n'
		if entry.Len() > 0 && !continues {
			break
		}
		if entry.Len() > 0 {
			entry.WriteString(line)
		} else if !continues && strings.EqualFold(strings.Trim(name, `"' `), key) {
			entry.WriteString("value:" + rest)
		}
	}
	var parsed struct{ Value string }
	if yaml.Unmarshal([]byte(entry.String()), &parsed) != nil {
		parsed.Value = strings.TrimPrefix(entry.String(), "value:")
	}
	return strings.Join(strings.Fields(parsed.Value), " ")
}

// ruleIDs returns the ids in the Review section of a brief that starts after so many lines.
func ruleIDs(brief string, n int) (ids []string, err error) {
	inReview, inCode, firstAt := false, false, map[string]int{}
	for line := range strings.Lines(brief) {
		n++
		switch heading, isHeading := strings.CutPrefix(line, "## "); {
		case strings.HasPrefix(line, "```"):
			inCode = !inCode
		case inCode:
		case isHeading:
			inReview = strings.EqualFold(strings.TrimSpace(heading), "review")
		case inReview:
			m := ruleLine().FindStringSubmatch(line)
			if m == nil {
				continue
			}
			if at := firstAt[m[1]]; at > 0 {
				return nil, fmt.Errorf("line %d: duplicate rule id %q, first used on line %d", n, m[1], at)
			}
			ids = append(ids, m[1])
			firstAt[m[1]] = n
		}
	}
	return ids, nil
}
