#!/usr/bin/env bash
# Runs the engine's examples as a separate Go module. Its only replace points at this checkout,
# so it fails if the engine comes to need a fork of a dependency, or anything of the window's.
set -euo pipefail
cd "$(dirname "$0")/.."

repo=$PWD
module=$(go list -m)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp go.sum engine/example_test.go "$work"
cd "$work"

go mod init example.com/embedder 2>/dev/null
go mod edit -require "$module@v0.0.0" -replace "$module=$repo"
go test -mod=mod -ldflags=-w -vet=off -run '^Example' -v . | tee output
grep -q -- '^--- PASS: Example ' output

go list -deps -test . >imports
if grep -E "wailsapp|^$module/app" imports; then
  echo "The engine imports the packages above, which belong to the window." >&2
  exit 1
fi
