package engine

import (
	"errors"

	"github.com/lensreview/lensreview/internal/base/hint"
	"github.com/lensreview/lensreview/review"
)

// The most that the lenses of one review read. Every prompt is kept until the review ends, and up to here they fit
// in 4 GB.
const mostBytes, mostLines = 32 << 20, 1_000_000

var errOverLimit = hint.With(errors.New("the change is over a review's limit of 32 MB, or a million lines"),
	"add build output to .gitignore, choose a nearer base with --base, or name the paths to review; "+
		"lensreview check takes a larger change")

// readableSize returns the size of the hunks that lenses would read.
func readableSize(change *review.Change) (bytes, lines int) {
	for _, f := range change.Readable() {
		for _, h := range f.Hunks {
			lines += len(h.Lines)
			for _, l := range h.Lines {
				bytes += len(l.Text) + 1
			}
		}
	}
	return bytes, lines
}

func checkSize(change *review.Change) error {
	if bytes, lines := readableSize(change); bytes > mostBytes || lines > mostLines {
		return errOverLimit
	}
	return nil
}
