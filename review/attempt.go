package review

import "time"

// Attempt is one try of a lens on one part of its scope, or of the verifier on one batch.
type Attempt struct {
	Number int
	Scope  Scope
	Status LensStatus
	// Reason says what went wrong.
	Reason string
	Model  string
	// Started, Expires and Ended are zero until each is known.
	Started, Expires, Ended time.Time
	// Prompt is the exact text sent, and Answer the raw text that came back.
	Prompt, Answer string
}
