#!/usr/bin/env bash
# Prints the browser that the frontend's tests drive, and fails if there is none.
# The headless shell needs a third less CPU than the whole browser.
# Ubuntu's chromium is a snap, which cannot see the tests' temporary files.
set -euo pipefail
cd "$(dirname "$0")/.."

for name in "${CHROMIUM:-}" chromium-headless-shell chromium google-chrome "$PWD/build/tools/chromium"; do
  if path=$(command -v "$name") && [[ $path != /snap/* ]]; then
    echo "$path"
    exit
  fi
done
echo "There is no Chromium on PATH: install it, or set CHROMIUM to a browser." >&2
exit 1
