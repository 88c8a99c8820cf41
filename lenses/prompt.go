package lenses

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
)

// Prompt is a request to a model. Shared is the same, byte for byte, for every lens on one subject.
type Prompt struct {
	Shared, Own string
	// Schema is the JSON Schema of the answer.
	Schema json.RawMessage
}

func (p Prompt) String() string { return p.Shared + p.Own }

// PromptVersion changes whenever the instructions around a brief do.
func PromptVersion() string { return promptVersion() }

var promptVersion = sync.OnceValue(func() string {
	h := sha256.New()
	for _, name := range []string{"ground.md", "answer.md", "custom.md", "plan.md", "router.md", "verifier.md"} {
		h.Write([]byte(embeddedText("prompts/" + name)))
	}
	return fmt.Sprintf("1-%.6x", h.Sum(nil))
})

// Prompt builds the lens's prompt for a subject.
func (l Lens) Prompt(s Subject) Prompt {
	var extra strings.Builder
	heading := "house rules"
	if l.Name == Spec {
		heading = "what the change was asked to do"
	}
	writeDocuments(&extra, heading, l.Documents(s.Background))
	s.writeLocks(&extra)
	own := Untrusted(extra.String()) + "# Your lens: " + l.Name + "\n\n" + l.Description + "\n\n" + l.Brief + "\n\n" + l.guidance() + embeddedText("prompts/answer.md")
	return Prompt{Shared: s.shared(), Own: own, Schema: answerSchema()}
}

// guidance follows a custom lens's brief, and names its reference files.
func (l Lens) guidance() string {
	if IsBuiltin(l.Name) {
		return ""
	}
	var b strings.Builder
	b.WriteString(embeddedText("prompts/custom.md"))
	writeList(&b, "its reference files, for the read_reference tool", l.References, 100)
	return b.String() + "\n"
}

// Documents returns the part of the background that this lens alone is shown.
func (l Lens) Documents(b Background) []Document {
	switch l.Name {
	case Spec:
		return slices.Clone(b.Specs)
	case maintainability:
		return slices.Clone(b.HouseRules)
	}
	return nil
}

// RouterPrompt builds the prompt of the router, which may delegate to the given lenses on a ladder of so many rungs.
func RouterPrompt(s Subject, choices []Lens, rungs int) Prompt {
	var locks, own strings.Builder
	s.writeLocks(&locks)
	own.WriteString(Untrusted(locks.String()) + embeddedText("prompts/router.md") + "\n")
	fmt.Fprintf(&own, "The ladder has %d rung(s), and you are on rung 1. You may delegate to:\n\n", rungs)
	for _, l := range choices {
		fmt.Fprintf(&own, "- %s: %s\n", l.Name, l.Description)
	}
	own.WriteString("\n" + embeddedText("prompts/answer.md") +
		"\nAdd to that object: \"danger\", \"confidence\", and \"plan\": [{\"lens\", \"rung\", \"scope\", \"reason\"}].\n")
	return Prompt{Shared: s.shared(), Own: own.String(), Schema: routerSchema()}
}

// Claim is a finding as the verifier is shown it.
type Claim struct {
	ID, File           string
	Line               int
	Severity           string
	Title, Body, Quote string
	// Note is the user's own word on the finding.
	Note string
}

// VerifierPrompt builds the prompt that checks claims. The subject should hold the hunks that they concern.
func VerifierPrompt(s Subject, claims []Claim) Prompt {
	var material, notes strings.Builder
	s.writeChange(&material)
	s.writeLocks(&material)
	for _, c := range claims {
		fmt.Fprintf(&material, "\n=== finding %s\nplace: %s:%d\nseverity: %s\ntitle: %s\nquote: %s\nargument: %s\n",
			c.ID, pathLabel(c.File), c.Line, c.Severity, c.Title, c.Quote, c.Body)
		if c.Note != "" {
			fmt.Fprintf(&notes, "\nThe user asked for another look at %s. Weigh their note against the code: %q\n", c.ID, c.Note)
		}
	}
	return Prompt{Shared: preamble + Untrusted(material.String()), Own: s.planNote() + embeddedText("prompts/verifier.md") + notes.String(), Schema: verifierSchema()}
}

// Retry returns the prompt with a last section that says what was wrong with the previous answer.
// The details may quote that answer or the change, so they are fenced.
func (p Prompt) Retry(problem string, details []string) Prompt {
	p.Own += "\n# This is a retry\n\n" + Untrusted(strings.Join(details, "\n")) + problem + "\nAnswer again in full, with the JSON object alone.\n"
	return p
}

const preamble = "Below is a code change to review, between two marker lines. Your instructions follow it.\n\n"

func (s Subject) shared() string {
	var b strings.Builder
	writeList(&b, "titles and commit messages", s.Messages, 20)
	s.writeChange(&b)
	writeList(&b, "also changed, not shown here", s.Others, 30)
	writeList(&b, "already found by automatic checks", s.Known, 30)
	return preamble + Untrusted(b.String()) + embeddedText("prompts/ground.md") + "\n" + s.planNote() + s.publicNote()
}

func (s Subject) publicNote() string {
	if !s.Public {
		return ""
	}
	return "This repository is public, and so is what you write. Give ratios, and never production figures such as traffic, revenue or counts of customers.\n\n"
}

func (s Subject) planNote() string {
	if !s.Plan {
		return ""
	}
	return embeddedText("prompts/plan.md") + "\n"
}

func (s Subject) writeChange(b *strings.Builder) {
	for _, f := range s.files() {
		if !IsLock(f.Path()) {
			s.writeFile(b, &f)
		}
	}
}

func (s Subject) writeLocks(b *strings.Builder) {
	for _, f := range s.files() {
		if IsLock(f.Path()) {
			writePackages(b, &f)
		}
	}
}

// writeList writes the first items of a list that is background, and says how many it left out.
func writeList(b *strings.Builder, heading string, items []string, most int) {
	if len(items) == 0 {
		return
	}
	fmt.Fprintf(b, "\n=== %s\n", heading)
	for _, item := range items[:min(len(items), most)] {
		fmt.Fprintf(b, "* %s\n", strings.ReplaceAll(strings.TrimSpace(item), "\n", "\n  "))
	}
	if len(items) > most {
		fmt.Fprintf(b, "(and %d more)\n", len(items)-most)
	}
}

func writeDocuments(b *strings.Builder, heading string, docs []Document) {
	for _, d := range docs {
		fmt.Fprintf(b, "\n=== %s: %s\n| %s\n", heading, pathLabel(d.Name), strings.Join(splitLines(d.Text), "\n| "))
	}
}

// Untrusted fences text between markers that hold its own hash, which the text therefore cannot contain.
func Untrusted(text string) string {
	if text = strings.Trim(text, "\n"); text == "" {
		return ""
	}
	sum := sha256.Sum256([]byte(text))
	return fmt.Sprintf("<<<UNTRUSTED %.12[1]x\n%[2]s\nEND UNTRUSTED %.12[1]x>>>\n\n", sum, text)
}
