#!/usr/bin/env bash
# Installs a .deb in a clean root of this machine's own release, and plays scripts/package/story.sh there.
# Usage, as root: test-package.sh DEB
set -euo pipefail

if ((EUID != 0)); then
  echo "This makes a chroot, so it needs root: sudo $0 $*" >&2
  exit 1
fi
root=$(mktemp -d)
trap 'rm -rf --one-file-system "$root"' EXIT
chmod 755 "$root"

# inside [UNSHARE_OPTION...] -- COMMAND... runs a command in the root. Its mounts and processes end with it.
inside() {
  local options=()
  while [[ $1 != -- ]]; do options+=("$1") && shift; done
  # shellcheck disable=SC2016 # the inner shell expands these
  unshare --mount --pid --fork --kill-child "${options[@]}" sh -ec '
    mount --bind "$0" "$0"
    mount -t proc proc "$0/proc"
    exec chroot "$0" env -i PATH=/usr/sbin:/usr/bin DEBIAN_FRONTEND=noninteractive "$@"' "$root" "${@:2}"
}

install_inside() {
  inside -- apt-get install -y --no-install-recommends "$@" &>"$root/apt.log" || { cat "$root/apt.log" && false; }
}

# shellcheck source=/dev/null
release=$(source /etc/os-release && echo "$VERSION_CODENAME")
echo "Making a clean $release root."
unshare --mount debootstrap --variant=minbase "$release" "$root" >/dev/null
cp "$1" "$root/doltswarm.deb"
cp "$(dirname "$0")/package/story.sh" "$root"

echo "Installing the package."
install_inside /doltswarm.deb
# Before the test's own tools arrive, since they could supply a library that Depends forgot.
inside --net -- sh -ec 'doltswarm --version; ddolt --version'
install_inside iproute2 xvfb jq systemd
inside --net -- timeout 10m bash /story.sh
