#!/usr/bin/env bash
# Prints the browser that the frontend's tests drive, and fails if there is none.
# Ubuntu's chromium is a snap, which cannot see the tests' temporary files.
set -euo pipefail
cd "$(dirname "$0")/.."

for name in "${CHROMIUM:-}" chromium google-chrome "$PWD/build/tools/chromium"; do
  if path=$(command -v "$name") && [[ $path != /snap/* ]]; then
    echo "$path"
    exit
  fi
done
exit 1
