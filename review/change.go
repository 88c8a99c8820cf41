package review

import "github.com/lensreview/lensreview/diffparse"

// Change is a snapshot of what is under review. Nothing alters it once it is made.
type Change struct {
	Fingerprint string
	// BaseRef names what the change is compared with, and BaseSHA is that commit.
	BaseRef, BaseSHA string
	// HeadSHA and Branch are empty where there is none.
	HeadSHA, Branch string
	// Files lists every changed path, sorted, without rename guesses.
	Files []File
	// Excluded lists the changed files that no lens reads.
	Excluded []Exclusion
	// Oversized lists the code files that were too large to read. They make the review incomplete.
	Oversized []string
	// Diff covers every changed file, the excluded ones too.
	Diff *diffparse.Diff
	// Read returns a file as it is after the change, whether or not the change
	// touches it, and must be safe for concurrent use. It is nil when the diff
	// is the only context.
	Read func(path string) (text string, ok bool)
}

// File is a changed path as git would commit it. A side that lacks the file has no blob and no mode.
type File struct {
	Path    string `json:"path"`
	OldBlob string `json:"old_blob"`
	NewBlob string `json:"new_blob"`
	OldMode string `json:"old_mode"`
	NewMode string `json:"new_mode"`
}

// Exclusion names a changed file that no lens reads, and why.
type Exclusion struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}
