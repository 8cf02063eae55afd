#!/bin/sh
# deb.sh BUILD VERSION: packs BUILD/lull and what is installed with it as a Debian package.
set -eu
build=$1 version=$2
umask 022

command -v dpkg-shlibdeps >/dev/null || {
	echo "This needs Debian's package dpkg-dev." >&2
	exit 2
}

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
root=$work/debian/lull
config/package/install.sh install "$root/usr" "$build/lull" "$version" >/dev/null
strip --remove-section=.comment "$root/usr/bin/lull"
python3 config/package/add-launcher.py "$root/usr/bin/lull"
gzip -9n "$root/usr/share/man/man1/lull.1"
mv "$root/usr/share/zsh/site-functions" "$root/usr/share/zsh/vendor-completions"

# dpkg-shlibdeps wants to be in a source package, however empty.
mkdir "$root/DEBIAN"
touch "$work/debian/control"
libraries=$(cd "$work" && dpkg-shlibdeps -O debian/lull/usr/bin/lull)

# Whoever builds the package answers for it.
user=$(id -un 2>/dev/null) || user=$(id -u)
name=${DEBFULLNAME:-$(git config user.name 2>/dev/null || echo "$user")}
email=${DEBEMAIL:-$(git config user.email 2>/dev/null || echo "$user@$(uname -n)")}
architecture=$(dpkg --print-architecture)

cat >"$root/DEBIAN/control" <<END
Package: lull
Version: $version
Architecture: $architecture
Maintainer: $name <$email>
Installed-Size: $(du -sk "$root/usr" | cut -f1)
Depends: ${libraries#shlibs:Depends=}, libpfm4
Suggests: gcc | c-compiler, python3, slurm-client
Section: devel
Priority: optional
Description: parallel test runner for tests that measure time or hardware events
 lull runs lit-style suites. It repeats a measured step, records the
 interference that each sample met, and judges the step against its bounds.
END
(cd "$root" && find usr -type f | LC_ALL=C sort | xargs md5sum >DEBIAN/md5sums)

package=$build/lull_${version}_$architecture.deb
dpkg-deb --root-owner-group --build "$root" "$package" >/dev/null
echo "$package"
