# Go: any version from 1.21 on can fetch a newer toolchain, and checks it against Go's checksum database.

go_toolchain=go1.26.8
go_needed=$(sed -n 's/^go //p' go.mod)

# go_is_at_least VERSION tests the go on PATH itself, and not one that it would switch to.
go_is_at_least() {
  local version
  version=$(cd / && GOTOOLCHAIN=local go env GOVERSION 2>/dev/null) &&
    printf '%s\n' "go$1" "$version" | sort --version-sort --check=quiet
}

# Debian 12's own Go is 1.19.
needs_backported_go() { [[ $(distribution VERSION_CODENAME) == bookworm ]]; }

plan_go() {
  go_is_at_least "$go_needed" && return
  fetches+=(fetch_go)
  needs_backported_go || want golang-go go_is_at_least 1.21
}

fetch_go() {
  local root
  echo "Fetching $go_toolchain, as build/tools/go."
  if ! go_is_at_least 1.21 && needs_backported_go; then
    unpack_backported_go
  fi
  go_is_at_least 1.21 || fail "Install Go $go_needed or newer, then try again."
  root=$(cd / && GOTOOLCHAIN=$go_toolchain go env GOROOT)
  ln -sfn "$root" "$tools/go"
}

# unpack_backported_go puts a Go from bookworm-backports on this script's PATH.
# apt checks its signature as usual, but works in the scratch folder, so the system's sources stay as they are.
unpack_backported_go() {
  local package=golang-1.23-go dir=$scratch/backports mirror
  local apt=(apt-get -qq -o "Dir::Etc::SourceList=$dir/sources.list" -o Dir::Etc::SourceParts=-
    -o "Dir::State::Lists=$dir/lists" -o "Dir::Cache=$dir" -o "APT::Sandbox::User=$(id -un)")
  # shellcheck disable=SC2016 # apt fills in the format
  mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' | grep -m1 '/debian/\?$' || true)
  [[ $mirror ]] || fail "apt lists no Debian mirror. Install Go $go_needed or newer, then try again."

  mkdir -p "$dir/lists/partial"
  echo "deb $mirror bookworm-backports main" >"$dir/sources.list"
  "${apt[@]}" update
  (cd "$dir" && "${apt[@]}" download "$package" && dpkg-deb --extract "$package"_*.deb .)
  PATH=$dir/usr/lib/go-1.23/bin:$PATH
}
