package review

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"sync"
)

// maxAnswer is the most that a model may say at once, in bytes.
const maxAnswer = 4 << 20

// answer is the JSON object of a lens, the router or the verifier.
type answer struct {
	Status     string            `json:"status"`
	Reason     string            `json:"reason"`
	Findings   []json.RawMessage `json:"findings"`
	Redelegate json.RawMessage   `json:"redelegate"`
	Danger     string            `json:"danger"`
	Plan       []json.RawMessage `json:"plan"`
	Results    []json.RawMessage `json:"results"`
}

func (a *answer) says() bool { return a.Status != "" || a.Findings != nil || a.Results != nil }

var (
	errEmptyAnswer = errors.New("the answer was empty")
	errCutOff      = errors.New("the answer was cut off")
	errNoObject    = errors.New("the answer held no JSON object of the form asked for")

	// echo is a line of the prompt or of a diff. An object that follows one may be the change's text, not the model's.
	echo = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)^(<<<UNTRUSTED |END UNTRUSTED |# Your answer|diff --git |@@ -\d)|^(\+| *\d+ [+ ] ).*\z`)
	})
)

// parseAnswer finds the answer in what a model said: alone, in a fence, or after prose or thinking.
func parseAnswer(said string) (answer, error) {
	if len(said) > maxAnswer {
		return answer{}, errors.New("the answer was over the limit of 4 MB")
	}
	said = strings.TrimSpace(said)
	if strings.HasPrefix(said, "<think>") {
		var closed bool
		if _, said, closed = strings.Cut(said, "</think>"); !closed {
			return answer{}, errCutOff
		}
	}
	if strings.TrimSpace(said) == "" {
		return answer{}, errEmptyAnswer
	}
	var best answer
	var prose strings.Builder // what was said outside any object
	problem := errNoObject
	for {
		before, _, found := strings.Cut(said, "{")
		if _, after, thought := strings.Cut(before, "</think>"); thought {
			best, problem, before = answer{}, errNoObject, after
			prose.Reset()
		}
		if !found {
			break
		}
		prose.WriteString(before)
		said = said[strings.IndexByte(said, '{'):]
		a, length, err := decodeObject(said)
		said = said[length:]
		switch {
		case errors.Is(err, io.ErrUnexpectedEOF):
			return answer{}, errCutOff
		case err != nil && a.says():
			best, problem = answer{}, fmt.Errorf("the answer's JSON was not as asked: %w", err)
		case !a.says():
		case echo().MatchString(prose.String()):
			return answer{}, errors.New("the answer repeated the prompt or the diff")
		case len(a.Findings)+len(a.Results) >= len(best.Findings)+len(best.Results):
			best = a
			prose.Reset()
		}
	}
	if !best.says() {
		return answer{}, problem
	}
	return best, nil
}

// decodeObject reads the object that s starts with, and says how many bytes to move on, at least one.
func decodeObject(s string) (a answer, length int, err error) {
	dec := json.NewDecoder(strings.NewReader(s))
	err = dec.Decode(&a)
	var syntax *json.SyntaxError
	if !errors.As(err, &syntax) {
		return a, max(int(dec.InputOffset()), 1), err
	}
	length = max(int(syntax.Offset)-1, 1)
	if strings.Contains(s[:length], `"findings"`) {
		a.Findings = []json.RawMessage{} // a broken answer, which no earlier draft may stand in for
	}
	return a, length, err
}

// reported is a finding as a model writes it. Numbers may come as strings, and names in camel case.
type reported struct {
	File, Quote, Severity, Category, Rule string
	Title, Body, Fix, Replacement         string
	Line, Confidence                      json.Number
	EndLine                               json.Number
	Principle                             *string
	DispositionReason                     string
	Origin, OriginClass                   string
	SinceRound                            *int
}

// parseFinding reads one finding of an answer.
func parseFinding(raw json.RawMessage) (report, error) {
	in, err := decodeReported(raw)
	if err != nil {
		return report{}, err
	}
	severity, err := ParseSeverity(in.Severity)
	if err != nil {
		return report{}, err
	}
	confidence, _ := in.Confidence.Float64()
	if confidence > 1 {
		confidence /= 100 // a percentage
	}
	title := cmp.Or(strings.Join(strings.Fields(in.Title), " "), headline(in.Body))
	switch {
	case title == "":
		return report{}, errors.New("it has neither a title nor a body")
	case confidence < 0 || confidence > 1:
		return report{}, fmt.Errorf("confidence %s is not between 0 and 1", in.Confidence)
	case in.Principle != nil && strings.TrimSpace(*in.Principle) == "":
		return report{}, errors.New("its principle is blank")
	}
	f := Finding{
		File: in.File, Line: lineNumber(in.Line), EndLine: lineNumber(in.EndLine), Quote: in.Quote,
		Severity: severity, Category: slug(in.Category), Rule: slug(in.Rule), Confidence: confidence,
		Title: title, Body: in.Body, Fix: in.Fix, Replacement: in.Replacement,
		Claims: Claims{DispositionReason: in.DispositionReason, Origin: in.Origin, OriginClass: in.OriginClass, SinceRound: in.SinceRound},
	}
	if in.Principle != nil {
		f.Principle = *in.Principle
	}
	return report{Finding: f, Rated: in.Confidence != ""}, nil
}

func decodeReported(raw json.RawMessage) (in reported, err error) {
	var fields map[string]json.RawMessage
	if json.Unmarshal(raw, &fields) != nil {
		return in, errors.New("it is not an object")
	}
	plain := make(map[string]json.RawMessage, len(fields))
	for name, value := range fields {
		plain[strings.ReplaceAll(name, "_", "")] = value
	}
	if raw, err = json.Marshal(plain); err == nil {
		err = json.Unmarshal(raw, &in)
	}
	return in, err
}

func lineNumber(n json.Number) int {
	f, _ := n.Float64()
	return int(min(max(f, 0), 1e9))
}

func slug(s string) string {
	return strings.Join(strings.Fields(strings.ReplaceAll(strings.ToLower(s), "_", " ")), "-")
}

// headline makes a title from the start of a body.
func headline(body string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(body), "\n")
	line, _, _ = strings.Cut(line, ". ")
	return clip(strings.TrimSpace(line), 100)
}

func clip(s string, most int) string {
	if len(s) <= most {
		return s
	}
	return clipBytes(s, most) + "…"
}

func clipBytes(s string, most int) string { return strings.ToValidUTF8(s[:min(len(s), most)], "") }
