//go:build unix

package model

import (
	"io"
	"os"
	"os/exec"
	"testing"
)

func TestAGroupEndsWhenThisProcessIsKilled(t *testing.T) {
	if os.Getenv("PLAY_THE_PARENT") != "" {
		child := exec.CommandContext(t.Context(), "/bin/sh", "-c", "echo; /bin/sleep 600")
		child.Stdout = os.Stdout
		t.Fatal(runAsGroup(child))
	}
	parent := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	parent.Env = []string{"PLAY_THE_PARENT=1"}
	output, err := parent.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := parent.Start(); err != nil {
		t.Fatal(err)
	}
	if _, err := output.Read(make([]byte, 1)); err != nil {
		t.Fatal(err)
	}
	_ = parent.Process.Kill()
	// The pipe ends only when the last process that holds it has.
	if rest, err := io.ReadAll(output); err != nil || len(rest) > 0 {
		t.Errorf("after the kill: %q, %v", rest, err)
	}
	_ = parent.Wait()
}
