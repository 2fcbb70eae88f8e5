#!/usr/bin/env bash
# Prints the version to stamp: the one in app/version.go, and which commit this is unless it has that version's tag.
set -euo pipefail
cd "$(dirname "$0")/.."

release=$(sed -n 's/^var Version = "\(.*\)"$/\1/p' app/version.go)
if [[ -e .git ]] && commit=$(git rev-parse --short HEAD 2>/dev/null) && ! git tag --points-at HEAD | grep -qxF "v$release"; then
  echo "$release+$(git rev-list --count HEAD).g$commit"
else
  echo "$release"
fi
