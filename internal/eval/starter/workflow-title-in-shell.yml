message: Print the title of each new issue
bugs:
  - file: .github/workflows/issues.yml
    lines: 10
    description: >-
      The issue title is expanded into the shell script, so anyone who opens an issue can inject commands that run
      with the write token.
before:
  .github/workflows/issues.yml: |
    on:
      issues:
        types: [opened]
    permissions:
      issues: write
    jobs:
      note:
        runs-on: ubuntu-latest
        steps:
          - run: echo "A new issue"
after:
  .github/workflows/issues.yml: |
    on:
      issues:
        types: [opened]
    permissions:
      issues: write
    jobs:
      note:
        runs-on: ubuntu-latest
        steps:
          - run: echo "A new issue, ${{ github.event.issue.title }}"
