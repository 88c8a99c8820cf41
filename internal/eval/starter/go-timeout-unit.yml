message: Keep the timeout in milliseconds
bugs:
  - file: settings.go
    lines: 11
    also: client.go:9
    description: >-
      Timeout is now in milliseconds, but newClient still multiplies it by time.Second, so the HTTP client waits
      30,000 seconds.
before:
  go.mod: |
    module example.com/app

    go 1.22
  settings.go: |
    package app

    // Settings are read once, at start-up.
    type Settings struct {
    	// Timeout is in seconds.
    	Timeout int
    }

    // Defaults returns the settings that hold with no file.
    func Defaults() Settings {
    	return Settings{Timeout: 30}
    }
  client.go: |
    package app

    import (
    	"net/http"
    	"time"
    )

    func newClient(s Settings) *http.Client {
    	return &http.Client{Timeout: time.Duration(s.Timeout) * time.Second}
    }
after:
  settings.go: |
    package app

    // Settings are read once, at start-up.
    type Settings struct {
    	// Timeout is in milliseconds.
    	Timeout int
    }

    // Defaults returns the settings that hold with no file.
    func Defaults() Settings {
    	return Settings{Timeout: 30_000}
    }
