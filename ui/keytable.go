package ui

// An action is one row of the key table, which feeds dispatch, the footer, help, rebinding and the manual.
// What the action does is up to the [bindings] that have its name.
type action struct {
	section, name string
	// keys are separated by spaces.
	keys, help string
	// yields says that the action gives up its key if the user has bound that key to another action.
	// Every action added since the first release does, so that no configuration stops working.
	yields bool
}

// keyTable lists the actions. The footer drops those that come last when it runs out of room.
func keyTable() []action {
	const triage, look, move, whole = "Triage", "Look", "Move", "Review"
	const keeps, yields = false, true
	return []action{
		{triage, "accept", "a", "accept: it counts until you fix it", keeps},
		{triage, "dismiss", "d", "dismiss: it stops counting, and stays so", keeps},
		{triage, "fix", "f", "show a patch, and ask before writing it", keeps},
		{whole, "post", "p", "post the review to its pull request", keeps},
		{triage, "talk", "t", "ask the model about it, or about lines", yields},
		{look, "return", "<", "back from a definition or a caller", yields},
		{whole, "send", "A", "send the accepted findings to your agent", yields},
		{look, "since", "L", "only what changed since your last look", yields},
		{triage, "instruct", "I", "accept, with a note on how to fix it", yields},
		{triage, "dismiss-reason", "D", "dismiss, with a reason", yields},
		{triage, "remember", "M", "dismiss, and tell later reviews why", yields},
		{look, "viewed", "space", "mark as viewed, or select a finding", yields},
		{triage, "comment", "c", "comment on lines, or reword your comment", keeps},
		{look, "select", "V", "select lines, or several findings", yields},
		{triage, "select-below", "*", "select all findings below a severity", yields},
		{triage, "retry", "r", "retry this finding or this lens", keeps},
		{triage, "undo", "u", "undo the last thing that you did", keeps},
		{triage, "reopen", "o", "take back the decision on this finding", keeps},
		{triage, "waive", "w", "waive an unreadable file, or unwaive it", yields},
		{whole, "export", "x", "export the record, for CI to verify", keeps},
		{look, "open", "enter", "open a finding, fold, file or lens", keeps},
		{look, "back", "esc", "go back, or clear the search", keeps},
		{look, "view", "v", "switch between findings and files", keeps},
		{triage, "prove", "P", "have a test written for it, and run that", yields},
		{look, "tree", "Z", "the tree of files", yields},
		{look, "split", "s", "diff side by side, or unified", keeps},
		{look, "follow", ">", "go to a definition or a caller", yields},
		{look, "overview", "K", "the overview: what it does, in what order", yields},
		{look, "lenses", "T", "open or fold the lenses", yields},
		{look, "whole", "E", "the entire file, or only its hunks", yields},
		{look, "wrap", "W", "wrap long lines, or cut them", yields},
		{look, "fold", "z", "fold moved code and white space changes", yields},
		{look, "focus", "tab", "next pane: list, detail, lenses", keeps},
		{look, "focus-back", "shift+tab", "previous pane", keeps},
		{look, "context", "+ =", "show more code around this hunk", keeps},
		{triage, "edit", "e", "open your editor at this line", keeps},
		{look, "search", "/", "filter the findings, or search the diff", keeps},
		{triage, "copy", "y", "copy this finding for a coding agent", keeps},
		{triage, "copy-accepted", "Y", "copy all accepted findings", keeps},

		{move, "down", "j down", "down", keeps},
		{move, "up", "k up", "up", keeps},
		{move, "page-down", "ctrl+d pgdown", "page down", keeps},
		{move, "page-up", "ctrl+u pgup", "page up", keeps},
		{move, "top", "g home", "to the top", keeps},
		{move, "bottom", "G end", "to the bottom", keeps},
		{move, "left", "h left", "left", keeps},
		{move, "right", "l right", "right", keeps},
		{move, "next-hunk", "]", "next hunk", keeps},
		{move, "previous-hunk", "[", "previous hunk", keeps},
		{move, "next-file", "}", "next file", keeps},
		{move, "previous-file", "{", "previous file", keeps},
		{move, "next", "n", "next match, or next open finding", keeps},
		{move, "previous", "N", "previous match or open finding", keeps},

		{whole, "summary", "i", "why this verdict, and what was not read", keeps},
		{whole, "again", "R", "review the files again, as they are now", keeps},
		{whole, "scope", "B", "review the branch, a commit or the edits", yields},
		{whole, "add-focus", "F", "review again, with a concern of yours", yields},
		{whole, "log", "H", "the earlier rounds", yields},
		{whole, "notes", "O", "what later reviews are told", yields},
		{whole, "setup", "m", "choose a model", keeps},
		{whole, "proceed", "S", "go ahead with a review that costs a lot", keeps},
		{whole, "cheaper", "$", "send it at a cheaper depth", yields},
		{whole, "reach", "b", "callers, and what else this can break", keeps},
		{whole, "consent", "C", "allow checks that run the project's code", keeps},
		{whole, "palette", ":", "find any action by name", yields},
		{whole, "help", "?", "this help", keeps},
		{whole, "quit", "q", "quit; every decision is already saved", keeps},
	}
}

// unlimited is larger than any real number of lines or cells, and small enough to add to.
const unlimited = 1 << 30

// distance returns how many lines an action moves a cursor in a window of the given height.
// It returns 0 for an action that is not a vertical movement.
func distance(action string, height int) int {
	return map[string]int{
		"down": 1, "page-down": height / 3, "bottom": unlimited,
		"up": -1, "page-up": -height / 3, "top": -unlimited,
	}[action]
}

// bindings say what actions do at this moment. Each key is the name of a row in the key table.
type bindings map[string]binding

type binding struct {
	run func()
	// label is the action's name in the footer. The footer leaves out an action that has none.
	label string
}

// pair binds two opposite actions to one function, which gets 1 for forward and -1 for backward.
func (b bindings) pair(forward, backward string, run func(dir int)) {
	b[forward] = binding{run: func() { run(1) }}
	b[backward] = binding{run: func() { run(-1) }}
}
