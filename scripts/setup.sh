#!/usr/bin/env bash
# Gets what the Makefile's goals need, and does nothing about what is already there.
# Usage: setup.sh NEED...
set -euo pipefail
cd "$(dirname "$0")/.."

tools=$PWD/build/tools
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

source scripts/setup/system.sh
source scripts/setup/go.sh
source scripts/setup/node.sh
source scripts/setup/browser.sh

fetches=()
for need in "$@"; do
  case $need in
    go)
      want g++ command -v c++
      want pkg-config command -v pkg-config
      want libicu-dev pkg-config --exists icu-i18n
      want_certificates
      plan_go
      ;;
    node)
      want_certificates
      plan_node
      ;;
    browser)
      want_on_linux iproute2 command -v ip
      plan_browser
      ;;
    gtk) want_on_linux libwebkit2gtk-4.1-dev pkg-config --exists webkit2gtk-4.1 gtk+-3.0 ;;
    testing)
      want jq command -v jq
      want mariadb-client command -v mariadb-dump
      want_on_linux iproute2 command -v ip
      want_on_linux nftables command -v nft
      want_on_linux strace command -v strace
      want_on_linux xvfb command -v Xvfb
      want_on_linux xdotool command -v xdotool
      want_on_linux xclip command -v xclip
      want_on_linux dbus command -v dbus-daemon
      ;;
    bench)
      want_on_linux xvfb command -v Xvfb
      want_on_linux iproute2 command -v ip
      want_on_linux strace command -v strace
      ;;
    shellcheck) want shellcheck command -v shellcheck ;;
    packaging) want dpkg-dev command -v dpkg-shlibdeps ;;
    debootstrap) want debootstrap command -v debootstrap ;;
    icons)
      want librsvg2-bin command -v rsvg-convert
      want imagemagick command -v mogrify
      ;;
    *) fail "setup.sh knows no need called '$need'." ;;
  esac
done

install_wanted
# The browser is fetched with Node, so it comes last.
for fetch in fetch_go fetch_node fetch_browser; do
  if [[ " ${fetches[*]:-} " == *" $fetch "* ]]; then
    mkdir -p "$tools"
    "$fetch"
  fi
done
