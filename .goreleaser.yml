version: 2
project_name: lensreview

builds:
  - env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/lensreview/lensreview/internal/cli.version={{ .Version }}"]

archives:
  - files: [LICENSE, README.md, docs/*]
    format_overrides:
      - goos: windows
        formats: [zip]

checksum:
  name_template: checksums.txt

# Naming the repository lets a clone with no remote build a snapshot.
release:
  github:
    owner: lensreview
    name: lensreview
