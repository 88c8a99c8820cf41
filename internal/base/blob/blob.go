// Package blob names a text as git does, so that a record can say which instructions ran.
package blob

import (
	"crypto/sha1"
	"fmt"
)

// ID returns the id that git gives a file's content.
func ID(data []byte) string {
	return fmt.Sprintf("%x", sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(data), data)))
}
