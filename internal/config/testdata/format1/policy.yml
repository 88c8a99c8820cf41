extends: []
lenses:
  money: {skill: .lensreview/lenses/money, applies_to: ['billing/**'], description: Amounts}
  react: react-patterns
required: [tests, api]
models: {router: 2}
depth: quick
checks:
  lint: {command: make lint}
  test: make test
checks_only: true
scanners:
  trivy: {enabled: true, min_severity: LOW, config: trivy.yaml}
  osv-scanner: off
warm_files: main.go
exclude: ['gen/**']
min_confidence: 0.5
always_block: [secrets]
never_block: [slop]
per_branch: true
fail_on: MEDIUM
signers: [a@example.com]
test_commands:
  go: go test -tags sqlite
