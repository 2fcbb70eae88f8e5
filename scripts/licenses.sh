#!/usr/bin/env bash
# Prints the licences and notices of Go, of each module linked into the programs, and of the window's npm packages.
# Usage: licenses.sh DESKTOP_TAGS
set -euo pipefail
cd "$(dirname "$0")/.."

# terms NAME DIR prints every such file in a dependency, and fails if it has none.
terms() {
  local files
  mapfile -t files < <(find "$2" -mindepth 1 \( -name node_modules -o -name testdata \) -prune -o -type f \
    \( -iname 'licen[sc]e*' -o -iname 'copying*' -o -iname 'notice*' -o -iname 'unlicense*' \) \
    ! -name '*.go' ! -name '*.js' ! -name '*.mjs' -print | sort)
  if ((${#files[@]} == 0)); then
    echo "$1 has no licence file in $2." >&2
    exit 1
  fi
  for file in "${files[@]}"; do
    printf '\n\n======== %s: %s\n\n' "$1" "${file#"$2"/}"
    cat "$file"
  done
}

echo "DoltSwarm includes the work below. The source of each is published under the name and version shown."

# Debian's and Ubuntu's Go keep no LICENSE in GOROOT. Go's own x/sys has the same text.
terms "Go $(go env GOVERSION)" "$(go list -m -f '{{.Dir}}' golang.org/x/sys)"

go list -deps -tags "$1" -f '{{with .Module}}{{if not .Main}}{{.Path}}@{{.Version}} {{.Dir}}{{end}}{{end}}' . ./app/cmd/ddolt |
  sort -u | while read -r name dir; do terms "$name" "$dir"; done

(cd frontend && npm query .prod | node --eval '
  for (const { name, version, path, location } of JSON.parse(fs.readFileSync(0)))
    if (location) console.log("%s@%s %s", name, version, path)') |
  sort -u | while read -r name dir; do terms "$name" "$dir"; done
