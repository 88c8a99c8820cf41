package store

// Touch is one batch of files that lensreview itself wrote.
type Touch struct {
	// Number rises with every batch.
	Number int `json:"number"`
	// Reason is "autofix" or "format".
	Reason string     `json:"reason"`
	Paths  []string   `json:"paths"`
	Fixes  []TouchFix `json:"fixes"`
}

// TouchFix says where one fix of a batch came from.
type TouchFix struct {
	Path   string `json:"path"`
	Tool   string `json:"tool"`
	RuleID string `json:"ruleId"`
	Kind   string `json:"kind"`
}

func (s *Store) touches() Note[[]Touch] { return OwnNote[[]Touch](s, "touches") }

// Touched tells every process that watches this worktree of a batch that was written.
func (s *Store) Touched(t Touch) error {
	const kept = 20
	return s.touches().Update(func(all *[]Touch) {
		if t.Number = 1; len(*all) > 0 {
			t.Number += (*all)[len(*all)-1].Number
		}
		*all = append((*all)[max(len(*all)-kept, 0):], t)
	})
}

// Touches returns the latest batches, oldest first.
func (s *Store) Touches() []Touch { return s.touches().Read() }
