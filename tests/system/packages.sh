#!/bin/bash
# Installs lull from the tarball, from a clone and from the .deb, deletes the sources, and runs a
# copied suite with each. It takes what is committed, and changes nothing outside a scratch folder.
top=$(realpath "$(dirname "$0")/../..")
# shellcheck source=tests/system/common.sh
. "$top/tests/system/common.sh"
cd "$work"
unset MAKEFLAGS
make=(make -j"${JOBS:-$(nproc)}")

expect 0 "clone" git clone "file://$top" clone
cp -r clone/suites/timing suite
cp -r clone/config/example example
expect 0 "make dist" make -C clone dist
mkdir tarball
tar -xzf clone/build/lull-*.tar.gz -C tarball --strip-components=1
expect 0 "install from the clone" "${make[@]}" -C clone install PREFIX="$work/from-clone"
expect 0 "install from the tarball" "${make[@]}" -C tarball install PREFIX="$work/from-tarball"
expect 0 "make deb, from the tarball" make -C tarball deb

# dpkg installs into a root of its own, whose database lists this machine's packages, so that
# the dependencies are checked.
mkdir -p root/var/lib/dpkg/{info,updates}
cp /var/lib/dpkg/status root/var/lib/dpkg
dpkg=(env PATH="$PATH:/usr/sbin:/sbin" dpkg --root="$work/root" --log="$work/dpkg.log"
	--force-not-root)
expect 0 "install the .deb" "${dpkg[@]}" --install tarball/build/lull_*.deb
rm -rf clone tarball

for prefix in from-clone from-tarball root/usr; do
	installed=(env PATH="$work/$prefix/bin:$PATH" PKG_CONFIG_PATH="$work/$prefix/share/pkgconfig")
	expect 0 "$prefix runs the copied suite" "${installed[@]}" lull suite
	said "and tests pass" '^PASS: '
	expect 0 "$prefix builds with lull.h" "${installed[@]}" make -B -C example -f plain.mk check
done

expect 0 "remove the .deb" "${dpkg[@]}" --remove lull
expect 0 "nothing of it is left" test ! -e root/usr/bin/lull
