package answer

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/lensreview/lensreview/internal/base/lazy"
	"github.com/lensreview/lensreview/internal/base/reply"
)

// Place is where a model says that a finding is. Any of it may be missing.
type Place struct {
	File          string
	Line, EndLine int
}

// or fills in what a place lacks from another.
func (p Place) or(other Place) Place {
	return Place{cmp.Or(p.File, other.File), cmp.Or(p.Line, other.Line), cmp.Or(p.EndLine, other.EndLine)}
}

// placeOf reads the place of a finding, or of the object that is its location.
func placeOf(v reply.Value) Place {
	place := Place{EndLine: linesOf(v.Get(endLineNames...)).Line}.or(linesOf(v.Get(lineNames...)))
	if file := v.Get(fileNames...); file.Kind == reply.Object {
		place = place.or(placeOf(file))
	} else {
		place = place.or(placeIn(first(file)))
	}
	location := v.Get(locationNames...)
	if location.Kind == reply.List && location.Items[0].Kind != reply.Bare {
		location = location.Items[0]
	}
	if named := placeIn(location.Text); strings.ContainsAny(named.File, "./") || named.Line > 0 {
		place = place.or(named)
	} else if location.Nests() || onlyLines().MatchString(location.Text) {
		place = place.or(linesOf(location))
	}
	return place.or(Place{
		Line: linesOf(v.Get("start", "begin", "from")).Line, EndLine: linesOf(v.Get("end", "to")).Line,
	})
}

const lineRange = `(\d+)(?:\.\d+|:\d+)?(?:\s*(?:[-–—~,]|\.\.+|to|and)\s*L?(\d+))?`

var (
	someLines = lazy.Regexp(`(?i)` + lineRange)
	onlyLines = lazy.Regexp(`(?i)^\s*(?:L|lines?\s*)?\d`)
	// pathAndLines is "db.go:7", "db.go:7-8", "db.go#L7" or "db.go (line 7)".
	pathAndLines = lazy.Regexp(`(?i)^(.+?)(?::\s*L?|#L?|\(|[\s,:(]+(?:at |on )?(?:lines?:?\s*|L))` + lineRange +
		`(?:\)|[\s:,].*)?$`)
	linesAndPath = lazy.Regexp(`(?i)^lines? ` + lineRange + ` (?:of|in) (\S+)$`)
)

// placeIn reads a path, which may have lines with it.
func placeIn(text string) Place {
	bare := strings.Trim(text, "` \t\n")
	if m := linesAndPath().FindStringSubmatch(bare); m != nil {
		return Place{m[3], number(m[1]), number(m[2])}
	}
	if m := pathAndLines().FindStringSubmatch(bare); m != nil {
		return Place{strings.Trim(m[1], "` "), number(m[2]), number(m[3])}
	}
	return Place{File: bare}
}

// linesOf reads a line or a range: 7, "7-8", "L7", [7, 8] or {"start": 7, "end": 8}.
func linesOf(v reply.Value) Place {
	switch {
	case v.Kind == reply.Object:
		return placeOf(v)
	case len(v.Items) == 1:
		return linesOf(v.Items[0])
	case len(v.Items) > 1:
		last := linesOf(v.Items[len(v.Items)-1])
		return Place{EndLine: max(last.Line, last.EndLine)}.or(linesOf(v.Items[0]))
	}
	if named := placeIn(v.Text); named.Line > 0 && strings.ContainsAny(named.File, "./") {
		return named
	}
	m := someLines().FindStringSubmatch(v.Text)
	if m == nil || strings.HasPrefix(v.Text, "-") {
		return Place{}
	}
	return Place{Line: number(m[1]), EndLine: number(m[2])}
}

func number(digits string) int {
	n, _ := strconv.ParseFloat(digits, 64)
	return int(min(n, 1e9))
}
