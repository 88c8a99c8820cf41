// Package lenses holds the reviewers: their briefs, when each runs, and the prompts that they are sent.
//
// A [Lens] is a SKILL.md file. Whether it applies to a change is decided here,
// by tables, and never by the lens. Everything returned is a copy. Nothing here
// does I/O: the change comes in as a [Subject].
package lenses
