- id: lensreview-check
  name: lensreview check
  description: Run the deterministic checks on what is staged.
  entry: lensreview check --staged
  language: system
  stages: [pre-commit]
  pass_filenames: false
  always_run: true
  minimum_pre_commit_version: 3.2.0
- id: lensreview-verify
  name: lensreview verify
  description: Refuse to push a branch that has no passing review.
  entry: lensreview hook pre-push
  language: system
  stages: [pre-push]
  pass_filenames: false
  always_run: true
  minimum_pre_commit_version: 3.2.0
