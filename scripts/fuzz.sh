#!/usr/bin/env bash
# Runs each fuzz test in turn, since go test takes only one at a time.
# Usage: fuzz.sh TIME_FOR_EACH
set -euo pipefail
cd "$(dirname "$0")/.."

grep --recursive --include '*_test.go' --exclude-dir node_modules --only-matching '^func Fuzz\w*' app engine |
  while IFS=': ' read -r file _ name; do
    echo "$name, in $file"
    go test -ldflags=-w -vet=off -run '^$' -fuzz "^$name\$" -fuzztime "$1" -fuzzminimizetime 5s "./$(dirname "$file")"
  done
