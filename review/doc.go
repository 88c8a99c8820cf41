// Package review runs lenses over a change, merges what they find, and derives the verdict.
//
// A [Run] hands out tasks and takes answers; the caller makes the requests. Each try
// at a task is an [Attempt] with a deadline, and only the newest attempt may settle
// it, so a slow answer cannot overwrite a retry. The run anchors each finding to the
// code that it quotes, has the serious ones verified, and merges duplicates: the same
// answers in any order give the same findings.
//
// Everything that a run knows comes out as a [Record]. [DecodeRecord] reads and
// validates a stored one, and [Audit] holds it to its change.
//
// Everything returned is a copy. Nothing here does I/O or reads the wall clock, and
// nothing masks a secret in the change: what a [Change] holds goes into the prompts.
package review
