package answer

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/lensreview/lensreview/internal/base/lazy"
)

const (
	low  = "LOW"
	high = "HIGH"
)

// severityWords holds the words for each severity, mildest first. The first of each row is our own.
var severityWords = [][]string{
	strings.Fields(`NIT nitpick info informational information note notice hint trivial cosmetic style suggestion
		optional negligible p4 p5 提示 建议`),
	strings.Fields("LOW minor lowest nonblocking noncritical p3 s4 sev4 低 低危 轻微 낮음"),
	strings.Fields("MEDIUM med mid moderate normal warning warn p2 s3 sev3 中 中等 中危 警告 중간"),
	strings.Fields("HIGH major error severe serious important blocking p1 s2 sev2 高 高危 높음"),
	strings.Fields(`CRITICAL crit blocker fatal highest urgent emergency catastrophic showstopper p0 s0 s1 sev0 sev1
		严重 致命 重大 심각`),
}

// rank returns the row of a word in severityWords, or -1.
func rank(word string) int {
	return slices.IndexFunc(severityWords, func(row []string) bool {
		return slices.ContainsFunc(row, func(known string) bool { return strings.EqualFold(known, word) })
	})
}

// severityOf returns the worst severity that a text names, or "". A bare number names none, since scales run both ways.
func severityOf(text string) string {
	worst := rank(plain(text))
	if worst < 0 {
		for _, word := range strings.FieldsFunc(text, isSeparator) {
			if isNegation(word) {
				return ""
			}
			worst = max(worst, rank(word))
		}
	}
	if worst < 0 {
		return ""
	}
	return severityWords[worst][0]
}

func isNegation(word string) bool {
	return slices.Contains([]string{"no", "non", "not"}, strings.ToLower(word))
}

// worse returns the worse of two severities, or whichever is not empty.
func worse(a, b string) string {
	if a == "" || rank(b) > rank(a) {
		return b
	}
	return a
}

var confidenceWords = map[string]float64{
	"certain": 1, "definite": 1, "veryhigh": 0.95, "high": 0.9, "sure": 0.9, "confident": 0.9, "strong": 0.9,
	"likely": 0.8, "probable": 0.8, "mediumhigh": 0.8, "medium": 0.7, "moderate": 0.7,
	"low": 0.3, "weak": 0.3, "unsure": 0.3, "uncertain": 0.3, "unlikely": 0.2, "speculative": 0.2, "verylow": 0.1,
}

// fraction is a number, and what it is out of.
var fraction = lazy.Regexp(`(?i)(-?\d*[.,]?\d+(?:e-?\d+)?)\s*(?:(%|percent)|(?:/|out of|of)\s*(\d+))?`)

// confidenceOf reads a confidence as a number from 0 to 1. A number with no scale is taken on the smallest of
// 1, 10 and 100 that holds it, which is the reading that is least likely to defer a finding.
func confidenceOf(text string) (confidence float64, ok bool) {
	m := fraction().FindStringSubmatch(text)
	if m == nil {
		confidence, ok = confidenceWords[strings.TrimSuffix(plain(text), "confidence")]
		return confidence, ok
	}
	n, _ := strconv.ParseFloat(strings.Replace(m[1], ",", ".", 1), 64)
	switch {
	case m[3] != "":
		n /= float64(number(m[3]))
	case m[2] != "" || n > 10:
		n /= 100
	case n > 1:
		n /= 10
	}
	if n >= 0 && n <= 1 {
		return n, true
	}
	return 0, false
}

func isSeparator(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// plain returns the letters and digits of a text, in lower case.
func plain(text string) string {
	return strings.ToLower(strings.Join(strings.FieldsFunc(text, isSeparator), ""))
}
