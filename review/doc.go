// Package review runs lenses over a change and derives the verdict.
//
// A [Run] hands out tasks and takes answers. Each try at a task is an [Attempt]
// with a deadline, and only the newest attempt may settle it, so a slow answer
// cannot overwrite a retry. Everything that a run knows comes out as a [Record].
// Nothing here does I/O or reads the wall clock.
package review
