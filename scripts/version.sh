#!/usr/bin/env bash
# Prints the version to stamp: the one in app/version.go, and which commit this is unless it has that version's tag.
set -euo pipefail
cd "$(dirname "$0")/.."

release=$(sed -n 's/^var Version = "\(.*\)"$/\1/p' app/version.go)
if [[ -e .git ]] && ! git tag --points-at HEAD | grep -qxF "v$release"; then
  echo "$release+$(git rev-list --count HEAD).g$(git rev-parse --short HEAD)"
else
  echo "$release"
fi
