//go:build integration && linux

package e2e

import (
	"os"
	"path/filepath"
	"testing"
)

// TestIntegrationProof runs the stories that need the real sandbox.
func TestIntegrationProof(t *testing.T) {
	t.Setenv("PATH", os.Getenv("PATH")+":"+filepath.Join(os.Getenv("LENSREVIEW_TEST_RUNNERS"), "bin"))
	runScripts(t, "testdata/proof")
}
