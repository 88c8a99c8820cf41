package cli

import (
	"context"
	"errors"

	"github.com/lensreview/lensreview/internal/engine"
	"github.com/lensreview/lensreview/review"
)

// await runs a review to its end, or until a signal stops it.
func (a *app) await(ctx context.Context, opts engine.Options) engine.State {
	session := engine.Start(opts)
	progress := a.newProgress()
	for seen, asked := 0, false; ; {
		state, err := session.After(ctx, seen)
		if q := state.Consent; err == nil && q != nil && !q.Refused && !asked {
			progress.clear()
			asked = true
			if yes, answered := a.putQuestion(ctx, q); answered {
				if _, err := session.Consent(yes); err != nil {
					a.warn(err.Error())
				}
			}
			continue
		}
		if err != nil || state.Phase == engine.Done || state.Phase == engine.Broken {
			break
		}
		seen = state.Seq
		progress.show(state)
	}
	progress.clear()
	return session.Close()
}

// headless runs a review, and prints the record.
func (a *app) headless(ctx context.Context, opts engine.Options, output *outputFlags) error {
	state := a.await(ctx, opts)
	record, err := a.ended(state)
	if err != nil {
		return err
	}
	a.printUnrecorded(state, output)
	return a.conclude(output, opts.Workspace, record)
}

// ended returns the record of a session that is closed, and passes its notices on.
func (a *app) ended(state engine.State) (*review.Record, error) {
	switch state.Phase {
	case engine.Broken:
		return nil, state.Err
	case engine.Done:
	default:
		return nil, errors.New("stopped before the change was captured and checked; nothing was reviewed")
	}
	for _, notice := range state.Notices {
		a.warn(notice)
	}
	if state.NoModel {
		a.warn(chooseModel)
	}
	return &state.Record, nil
}

const chooseModel = "no model is chosen, so no lens ran; run lensreview setup, or pass --base-url and --model"
