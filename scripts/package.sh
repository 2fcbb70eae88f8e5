#!/usr/bin/env bash
# Packs the programs in build/bin as a .deb and a tarball, which hold the same tree.
# Usage: package.sh VERSION DESKTOP_TAGS
set -euo pipefail
cd "$(dirname "$0")/.."
umask 022

version=$1
architecture=$(dpkg --print-architecture)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
tree=$work/debian/doltswarm
usr=$tree/usr
docs=$usr/share/doc/doltswarm

# put PATH writes standard input to a file.
put() { install -D --mode 644 /dev/stdin "$1"; }

install -D --strip --target-directory "$usr/bin" build/bin/doltswarm build/bin/ddolt
put "$usr/share/applications/doltswarm.desktop" <build/linux/doltswarm.desktop
put "$usr/share/icons/hicolor/scalable/apps/doltswarm.svg" <build/icon.svg
put "$usr/share/pixmaps/doltswarm.png" <build/appicon.png
put "$usr/lib/systemd/user/ddolt.service" <build/linux/ddolt.service
build/bin/ddolt completion bash | put "$usr/share/bash-completion/completions/ddolt"
build/bin/ddolt completion zsh | put "$usr/share/zsh/vendor-completions/_ddolt"
build/bin/ddolt completion fish | put "$usr/share/fish/vendor_completions.d/ddolt.fish"
put "$docs/copyright" <build/linux/copyright
put "$docs/LICENSE" <LICENSE
gzip -9n <CHANGELOG.md | put "$docs/changelog.gz"
scripts/licenses.sh "$2" | put "$docs/third-party-licenses.txt"

# dpkg-shlibdeps wants to run in a source package.
touch "$work/debian/control"
mkdir "$tree/DEBIAN"
depends=$(cd "$work" && dpkg-shlibdeps -O --warnings=0 "$usr"/bin/*)
cat build/linux/control - >"$tree/DEBIAN/control" <<CONTROL
Version: $version
Architecture: $architecture
Installed-Size: $(du --summarize --apparent-size -k "$usr" | cut -f1)
Depends: ${depends#shlibs:Depends=}
CONTROL
(cd "$tree" && find usr -type f -exec md5sum {} + >DEBIAN/md5sums)

deb=build/bin/doltswarm_${version}_$architecture.deb
name=doltswarm-$version-linux-$architecture
rm -f build/bin/doltswarm_*.deb build/bin/doltswarm-*.tar.gz
dpkg-deb --root-owner-group -Zzstd --build "$tree" "$deb" >/dev/null
mv "$usr" "$work/$name"
tar --create --gzip --owner 0 --group 0 --file "build/bin/$name.tar.gz" --directory "$work" "$name"
du -h "$deb" "build/bin/$name.tar.gz"
