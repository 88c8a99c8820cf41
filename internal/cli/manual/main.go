// Command manual writes lensreview's man pages and shell completions to a folder, for a release.
package main

import (
	"errors"
	"log"
	"os"
	"path/filepath"

	"github.com/spf13/cobra/doc"

	"github.com/lensreview/lensreview/internal/cli"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: manual DIR")
	}
	dir, root := os.Args[1], cli.Commands()
	root.DisableAutoGenTag = true
	name := filepath.Join(dir, root.Name())
	if err := errors.Join(
		os.MkdirAll(dir, 0o777),
		doc.GenManTree(root, &doc.GenManHeader{Section: "1", Source: root.Name()}, dir),
		root.GenBashCompletionFileV2(name+".bash", true),
		root.GenZshCompletionFile(name+".zsh"),
		root.GenFishCompletionFile(name+".fish", true),
		root.GenPowerShellCompletionFileWithDesc(name+".ps1"),
	); err != nil {
		log.Fatal(err)
	}
}
