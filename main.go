// Command lensreview reviews the local change of a git repository.
package main

import (
	"os"

	"github.com/lensreview/lensreview/internal/cli"
)

func main() { os.Exit(cli.Main()) }
