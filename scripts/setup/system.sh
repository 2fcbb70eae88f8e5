# System packages: which are missing, and installing them on Debian and Ubuntu.

missing=()

fail() {
  printf '%s\n' "$@" >&2
  exit 1
}

# distribution prints one field of os-release, or nothing where there is no such file.
distribution() {
  # shellcheck source=/dev/null
  (test -r /etc/os-release && source /etc/os-release && echo "${!1:-}") || true
}

has_apt() { command -v apt-get >/dev/null && [[ -e /etc/debian_version ]]; }

# want PACKAGE COMMAND... marks a package as missing unless the command succeeds.
want() {
  if ! "${@:2}" &>/dev/null && [[ " ${missing[*]:-} " != *" $1 "* ]]; then
    missing+=("$1")
  fi
}

want_on_linux() {
  if [[ $(uname -s) == Linux ]]; then want "$@"; fi
}

want_certificates() {
  if has_apt; then want ca-certificates test -s /etc/ssl/certs/ca-certificates.crt; fi
}

# as_root WHAT SCRIPT runs a shell script as root, with the person's consent if that takes sudo.
as_root() {
  local what=$1 script=$2 answer
  if ((EUID == 0)); then
    DEBIAN_FRONTEND=noninteractive sh -ec "$script"
    return
  fi
  if [[ ! -t 0 ]] || ! command -v sudo >/dev/null; then
    fail "This needs $what. Run the following as root, then try again:" "  $script"
  fi
  read -rp "This needs $what. Install with sudo? [Y/n] " answer
  [[ $answer =~ ^([Yy].*)?$ ]] || fail "Nothing was installed. To do it yourself, run as root:" "  $script"
  sudo DEBIAN_FRONTEND=noninteractive sh -ec "$script"
}

install_wanted() {
  ((${#missing[@]})) || return 0
  has_apt || fail "Install your system's equivalents of these Debian packages, then try again:" "  ${missing[*]}"
  # One dead source in the list fails the update, but need not stop the install.
  as_root "these system packages: ${missing[*]}" \
    "apt-get update || true; apt-get install -y --no-install-recommends ${missing[*]}"
}
