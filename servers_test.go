//go:build integration

package main

import "testing"

// TestIntegrationLanguageServers needs gopls, pyright, typescript-language-server and ast-grep.
func TestIntegrationLanguageServers(t *testing.T) { runScripts(t, "testdata/servers") }
