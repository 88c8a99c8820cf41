package review

import (
	"slices"

	"github.com/lensreview/lensreview/diffparse"
	"github.com/lensreview/lensreview/lenses"
)

// EstimateInput returns about how many bytes the first requests of a review would send to each model. It builds no
// prompt, and needs neither the checks' results nor the related code. It errs low: a file on which a lens has a cached
// answer counts as read, even if it has been edited since.
func EstimateInput(change *Change, opts Options) (map[string]int, error) {
	opts.Checks, opts.Ledger, opts.Previous, opts.Receipt = nil, nil, nil, nil
	r, err := newRun(change, opts, true)
	if err != nil {
		return nil, err
	}
	readers := slices.Concat(r.router.readers(), r.lenses.all)
	isLater := slices.ContainsFunc(readers, func(l *lensJob) bool { return len(l.reused) > 0 })
	type piece struct {
		path  string
		lines int
	}
	listed, bytes := map[piece]int{}, map[string]int{}
	for _, l := range readers {
		if isLater && l.name == lenses.Spec {
			continue // its answers are kept by the related code, so they cannot be looked up yet
		}
		for _, p := range l.parts {
			bytes[p.model] += len(l.lens.Prompt(lenses.Subject{Background: l.background()}).String())
			for _, f := range p.files {
				bytes[p.model] += remembered(listed, piece{f.Path(), lineCount(&f)}, func() int {
					return len(r.subject([]diffparse.File{f}).Listing())
				})
			}
		}
	}
	return bytes, nil
}

// neverRead is [lensJob.loadReadings] for an estimate. It returns the files on which the lens has no answer at all.
func (l *lensJob) neverRead(files []diffparse.File) (unread []diffparse.File) {
	reader := l.readerKey()
	for _, f := range files {
		_, latest := readingKeys(reader, f.Path(), nil)
		if cached, ok := load[struct{ Fingerprint string }](l.run, latest); ok {
			l.reused[f.Path()] = reading{Fingerprint: cached.Fingerprint}
		} else {
			unread = append(unread, f)
		}
	}
	return unread
}
