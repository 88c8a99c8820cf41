// Package prompt holds what prompts are made of: the instructions, the schemas of the answers, and the fence around
// outside text.
package prompt

import (
	"crypto/sha256"
	_ "embed"
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/lensreview/lensreview/internal/base/charset"
)

// Preamble opens every prompt.
const Preamble = "Below is a code change to review, between two marker lines. Your instructions follow it.\n\n"

// AfterLenses comes before the instructions of a role whose prompt has the same start as the lenses'.
const AfterLenses = "The ground rules above were for the reviewers, who have finished. You report no findings of " +
	"your own: where the answer's form has fields that your role does not name, leave them empty.\n\n"

// NotForLenses tells a lens which lists of the common schema are for other roles.
const NotForLenses = "\nIf the answer's form has `problems` and `results`, leave them empty.\n"

// The instructions.
var (
	//go:embed texts/ground.md
	Ground string
	//go:embed texts/answer.md
	Answer string
	//go:embed texts/overview.md
	Overview string
	//go:embed texts/specialist.md
	Specialist string
	//go:embed texts/custom.md
	Custom string
	//go:embed texts/plan.md
	Plan string
	//go:embed texts/router.md
	Router string
	//go:embed texts/verifier.md
	Verifier string
	//go:embed texts/recheck.md
	Recheck string
	//go:embed texts/editor.md
	Editor string
	//go:embed texts/fixer.md
	Fixer string
	//go:embed texts/chat.md
	Chat string
	//go:embed texts/prover.md
	Prover string
	//go:embed texts/witness.md
	Witness string
	//go:embed texts/tested.md
	Tested string
)

// Version changes whenever the instructions do.
var Version = sync.OnceValue(func() string {
	all := Ground + Answer + Overview + Specialist + Custom + Plan + Router + Verifier + Recheck + Editor
	return fmt.Sprintf("1-%.6x", sha256.Sum256([]byte(all)))
})

// Untrusted fences text between markers that hold its own hash, which the text therefore cannot contain.
// Bytes that are not UTF-8 are escaped.
func Untrusted(text string) string {
	text = strings.Trim(charset.Escape(text), "\n")
	if text == "" {
		return ""
	}
	sum := sha256.Sum256([]byte(text))
	return fmt.Sprintf("<<<UNTRUSTED %.12[1]x\n%[2]s\nEND UNTRUSTED %.12[1]x>>>\n\n", sum, text)
}

// Path keeps a path on one line, so that it cannot pose as another file's heading. Odd bytes are escaped.
func Path(path string) string {
	if strings.ContainsAny(path, "\r\n") {
		return strconv.Quote(path)
	}
	return charset.Escape(path)
}

// Language returns the instruction to write in a language, or "" if none is chosen.
func Language(name string) string {
	if name == "" {
		return ""
	}
	return "\n# Language\n\nWrite every text that a person will read, such as a title, a body, a fix or a reason, in " +
		name + ". Leave as they are the JSON's keys, its fixed values, ids, categories, paths, quotes and code.\n"
}
