message: Cope with spaces in the folder's name
bugs: []
before:
  backup.sh: |
    #!/bin/sh
    set -eu
    source_dir=$1
    tar -czf backup.tar.gz -C $source_dir .
after:
  backup.sh: |
    #!/bin/sh
    set -eu
    source_dir=$1
    tar -czf backup.tar.gz -C "$source_dir" .
