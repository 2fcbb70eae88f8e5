# Node: Debian 12 and Ubuntu 24.04 have version 18, too old for Vite and ESLint, so it comes from its makers.

node_version=22.22.0

node_is_suitable() {
  command -v npm >/dev/null && node -e '
    const [major, minor] = process.versions.node.split(".").map(Number)
    process.exit(major >= 24 || minor >= { 20: 19, 22: 13 }[major] ? 0 : 1)' 2>/dev/null
}

plan_node() {
  node_is_suitable && return
  case $(uname -sm) in
    "Linux x86_64") node_platform=linux-x64 node_sha256=9aa8e9d2298ab68c600bd6fb86a6c13bce11a4eca1ba9b39d79fa021755d7c37 ;;
    "Linux aarch64") node_platform=linux-arm64 node_sha256=1bf1eb9ee63ffc4e5d324c0b9b62cf4a289f44332dfef9607cea1a0d9596ba6f ;;
    *) fail "Install Node.js 22.13 or newer, with npm, then try again." ;;
  esac
  fetches+=(fetch_node)
  want curl command -v curl
  want xz-utils command -v xz
}

fetch_node() {
  local name=node-v$node_version-$node_platform
  local url=${NODEJS_ORG_MIRROR:-https://nodejs.org/dist}/v$node_version/$name.tar.xz
  echo "Fetching Node.js $node_version, as build/tools/node."
  curl --fail --silent --show-error --location --output "$scratch/node.tar.xz" "$url" ||
    fail "Cannot download $url." "Set NODEJS_ORG_MIRROR, or install Node.js 22.13 or newer with npm, then try again."
  echo "$node_sha256  $scratch/node.tar.xz" | sha256sum --check --status ||
    fail "$url has the wrong checksum, so it was not used."
  tar --extract --no-same-owner --file "$scratch/node.tar.xz" --directory "$scratch"
  rm -rf "$tools/node"
  mv "$scratch/$name" "$tools/node"
}
