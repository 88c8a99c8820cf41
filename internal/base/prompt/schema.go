package prompt

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/lensreview/lensreview/internal/base/lists"
)

// The providers' strict mode requires every property, so an optional value is written as one that may be null.

type property struct{ name, schema string }

const (
	textType     = `{"type":"string"}`
	booleanType  = `{"type":"boolean"}`
	numberType   = `{"type":"number"}`
	integerType  = `{"type":"integer"}`
	severityType = `{"type":"string","enum":["CRITICAL","HIGH","MEDIUM","LOW","NIT"]}`
	scopeType    = `{"anyOf":[{"type":"string","enum":["full"]},{"type":"array","items":{"type":"string"}}]}`
)

func object(properties ...property) string {
	names := lists.Map(properties, func(p property) string { return strconv.Quote(p.name) })
	entries := lists.Map(properties, func(p property) string { return strconv.Quote(p.name) + ":" + p.schema })
	return fmt.Sprintf(`{"type":"object","properties":{%s},"required":[%s],"additionalProperties":false}`,
		strings.Join(entries, ","), strings.Join(names, ","))
}

func list(item string) string       { return `{"type":"array","items":` + item + `}` }
func optional(schema string) string { return `{"anyOf":[` + schema + `,{"type":"null"}]}` }

func answerProperties() []property {
	finding := object(
		property{"file", textType}, property{"line", integerType}, property{"quote", textType},
		property{"title", textType}, property{"body", textType}, property{"category", textType},
		property{"severity", severityType}, property{"confidence", numberType}, property{"fix", textType},
		property{"rule", optional(textType)}, property{"end_line", optional(integerType)},
		property{"old", optional(booleanType)}, property{"replacement", optional(textType)},
	)
	redelegation := object(property{"lens", textType}, property{"scope", scopeType}, property{"reason", textType})
	// Only the general lens gives an overview. A schema of its own would keep it out of the providers' caches.
	overview := object(property{"summary", textType}, property{"risk", textType},
		property{"groups", list(object(property{"name", textType}, property{"files", list(textType)}))})
	return []property{
		{"status", `{"type":"string","enum":["ok","skipped"]}`}, {"findings", list(finding)},
		{"reason", optional(textType)}, {"redelegate", optional(redelegation)}, {"overview", optional(overview)},
	}
}

// AnswerSchema returns the JSON Schema of a lens's answer.
func AnswerSchema() json.RawMessage { return json.RawMessage(object(answerProperties()...)) }

// RouterSchema returns that of the router's.
func RouterSchema() json.RawMessage {
	step := object(property{"lens", textType}, property{"rung", integerType}, property{"scope", scopeType},
		property{"reason", textType})
	return json.RawMessage(object(slices.Concat(answerProperties(), []property{
		{"danger", `{"type":"string","enum":["LOW","MEDIUM","HIGH","CRITICAL"]}`}, {"confidence", numberType}, {"plan",
			list(step)},
	})...))
}

func resultsProperty() property {
	const outcomeType = `{"type":"string","enum":["confirmed","downgraded","refuted","fixed","unsettled"]}`
	return property{"results", list(object(
		property{"id", textType}, property{"quote", textType}, property{"reason", textType},
		property{"outcome", outcomeType}, property{"severity", severityType},
	))}
}

func problemsProperty() property {
	return property{"problems", list(object(
		property{"reports", list(textType)}, property{"reason", textType}, property{"show", booleanType},
		property{"title", optional(textType)}, property{"severity", optional(severityType)},
	))}
}

// VerifierSchema returns that of the verifier's.
func VerifierSchema() json.RawMessage { return json.RawMessage(object(resultsProperty())) }

// EditorSchema returns that of the editor's.
func EditorSchema() json.RawMessage { return json.RawMessage(object(problemsProperty())) }

// CommonSchema returns one that a lens, the editor and the verifier can all answer in. Each leaves the others' lists
// empty.
func CommonSchema() json.RawMessage {
	return json.RawMessage(object(append(answerProperties(), problemsProperty(), resultsProperty())...))
}

// FixerSchema returns that of the fixer's.
func FixerSchema() json.RawMessage {
	edit := object(property{"path", textType}, property{"old", textType}, property{"new", textType})
	return json.RawMessage(object(property{"edits", list(edit)}, property{"reason", textType}))
}

// ProverSchema returns that of the prover's.
func ProverSchema() json.RawMessage {
	test := object(property{"path", textType}, property{"name", textType}, property{"content", textType})
	return json.RawMessage(object(property{"test", optional(test)}, property{"reason", textType}))
}
