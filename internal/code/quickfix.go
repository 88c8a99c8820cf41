package code

import (
	"context"
	"errors"
	"strings"

	"github.com/lensreview/lensreview/internal/lsp"
)

// QuickFixes asks a file's server afresh for the problem on a line whose message starts so, and returns its fixes for it.
func (p *Project) QuickFixes(ctx context.Context, file string, line int, message string) ([]lsp.Fix, error) {
	found, err := p.Diagnostics(ctx, file)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, UsualTimeout)
	defer cancel()
	jobs, _ := Assign(p.Servers.Table, p.root, []string{file})
	for _, d := range found.Diagnostics {
		if d.File == file && d.Line == line && strings.HasPrefix(d.Message, strings.TrimSuffix(message, "…")) {
			return p.Servers.Pool.QuickFixes(ctx, jobs[0].Launch, d)
		}
	}
	return nil, errors.New("the language server does not report it now")
}
