version: 2
project_name: lensreview

before:
  hooks:
    - go run ./internal/cli/manual manual
    - .ci/notices manual/NOTICES

# The parsers need cgo. zig is the C compiler for Linux and Windows, from any
# machine; macOS needs Apple's, so those builds are made only on a Mac.
builds:
  - id: linux
    goos: [linux]
    goarch: [amd64, arm64]
    env:
      - CGO_ENABLED=1
      - CC=zig cc -target {{ if eq .Arch "amd64" }}x86_64{{ else }}aarch64{{ end }}-linux-musl
    flags: &flags [-trimpath]
    ldflags: &ldflags ["-s -w -extldflags=-s -X github.com/lensreview/lensreview/internal/cli.version={{ .Version }}"]
  - id: windows
    goos: [windows]
    goarch: [amd64]
    env: [CGO_ENABLED=1, CC=zig cc -target x86_64-windows-gnu]
    flags: *flags
    ldflags: *ldflags
  - id: macos
    skip: '{{ ne .Runtime.Goos "darwin" }}'
    goos: [darwin]
    goarch: [amd64, arm64]
    env: [CGO_ENABLED=1]
    flags: *flags
    ldflags: ["-s -w -X github.com/lensreview/lensreview/internal/cli.version={{ .Version }}"]

archives:
  - files: [LICENSE, README.md, docs/*, manual/*]
    format_overrides:
      - goos: windows
        formats: [zip]

nfpms:
  - ids: [linux]
    formats: [deb]
    description: Review a git change with deterministic checks and model lenses
    maintainer: The lensreview authors <maintainers@users.noreply.lensreview.example>
    license: MIT
    section: devel
    recommends: [git]
    contents:
      - {src: manual/*.1, dst: /usr/share/man/man1/}
      - {src: manual/lensreview.bash, dst: /usr/share/bash-completion/completions/lensreview}
      - {src: manual/lensreview.zsh, dst: /usr/share/zsh/vendor-completions/_lensreview}
      - {src: manual/lensreview.fish, dst: /usr/share/fish/vendor_completions.d/lensreview.fish}
      - {src: docs/*, dst: /usr/share/doc/lensreview/}
      - {src: manual/NOTICES, dst: /usr/share/doc/lensreview/NOTICES}
      - {src: LICENSE, dst: /usr/share/doc/lensreview/copyright}

checksum:
  name_template: checksums.txt

# Naming the repository lets a clone with no remote build a snapshot.
release:
  github:
    owner: lensreview
    name: lensreview
