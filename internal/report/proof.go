package report

import (
	"fmt"
	"strings"

	"github.com/lensreview/lensreview/internal/base/phrase"
	"github.com/lensreview/lensreview/review"
)

// ProofLine says in one line what a proof came to.
func ProofLine(p *review.Proof) string { return fmt.Sprintf("%s: %s", p.Outcome, p.Reason) }

// TestLine names a proof's test, with its file and its runner.
func TestLine(p *review.Proof) string {
	return fmt.Sprintf("%s in %s, run by %s", p.Test.Name, p.Test.Path, p.Command)
}

// RerunLine says what became of a proved test in this round.
func RerunLine(p *review.Proof) string {
	if p.Rerun.Outcome == review.Reproduced {
		return "it still fails"
	}
	return p.Rerun.Reason
}

// ProofOutput returns what a proof's test printed when it last ran.
func ProofOutput(p *review.Proof) string {
	if p.Rerun != nil && p.Rerun.Output != "" {
		return p.Rerun.Output
	}
	return p.Output
}

func (p *page) proof(proof *review.Proof) {
	if proof == nil {
		return
	}
	p.block("proof: ", ProofLine(proof))
	if proof.Rerun != nil {
		p.block("this round: ", RerunLine(proof))
	}
	if proof.Test.Name != "" {
		p.block("test: ", TestLine(proof)+"\n"+proof.Test.Content)
		p.block("output: ", ProofOutput(proof))
	}
}

// Proofs returns the plain report of some findings' proofs.
func Proofs(findings []review.Finding) string {
	if len(findings) == 0 {
		return "There is no HIGH or CRITICAL finding to prove; name any other by its id.\n"
	}
	var p page
	proved := 0
	for _, f := range findings {
		p.line(Summary(&f))
		p.proof(f.Proof)
		if v := f.Verification; v != nil && f.Proof != nil && f.Proof.Outcome == review.NotReproduced {
			p.block("verifier: ", fmt.Sprintf("%s: %s", v.Outcome, v.Reason))
		}
		if p.line(""); f.Proof != nil && f.Proof.Outcome == review.Proved {
			proved++
		}
	}
	p.line(fmt.Sprintf("%d of %s proved", proved, phrase.Count(len(findings), "finding")))
	return p.String()
}

// plainProof returns a proof as a model is shown it.
func plainProof(p *review.Proof) string {
	parts := []string{ProofLine(p)}
	if p.Rerun != nil {
		parts = append(parts, "In this round: "+RerunLine(p))
	}
	if p.Test.Name != "" {
		parts = append(parts, "The test "+TestLine(p)+":", p.Test.Content, "Its output:", ProofOutput(p))
	}
	return strings.Join(parts, "\n")
}

// markdownProof returns a proof's blocks of Markdown, which are of a bounded size.
func markdownProof(p *review.Proof) []string {
	const longestTest, longestOutput = 6000, 2000
	blocks := []string{"**Proof** " + Inline(phrase.Clip(ProofLine(p), 1000))}
	if p.Rerun != nil {
		blocks = append(blocks, "In this round: "+Inline(phrase.Clip(RerunLine(p), 300)))
	}
	if p.Test.Name != "" {
		blocks = append(blocks, Inline(phrase.Clip(TestLine(p), 600)),
			Fenced("", phrase.Clip(p.Test.Content, longestTest)),
			Fenced("", phrase.Clip(ProofOutput(p), longestOutput)))
	}
	return blocks
}
