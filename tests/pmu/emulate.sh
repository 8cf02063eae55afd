#!/usr/bin/env bash
# Runs the hardware-counter tests on QEMU's emulated AArch64 PMU, for machines without a real one.
# Usage: tests/pmu/emulate.sh FOLDER, from the project's root. Needs Debian with qemu-system-arm,
# cpio and gcc-aarch64-linux-gnu, and downloads an arm64 system into FOLDER; root is not needed.
set -euo pipefail

mkdir -p "$1"
work=$(realpath "$1")
root=$work/root

download_system() {
	local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64
		-o "Dir::State=$work/apt" -o "Dir::State::status=$work/apt/status"
		-o "Dir::Cache=$work/apt" -o Debug::NoLocking=1 -o APT::Sandbox::User="$(id -un)")

	mkdir -p "$work"/apt/{lists,archives}/partial "$root"
	: >"$work/apt/status"
	"${apt[@]}" update
	"${apt[@]}" install --download-only --no-install-recommends linux-image-cloud-arm64 \
		busybox-static gcc libc6-dev lib{hwloc,jansson,pcre2,pfm4,xml2,cmocka}-dev
	for package in "$work"/apt/archives/*.deb; do
		dpkg-deb --fsys-tarfile "$package" | tar -x -C "$root" --keep-directory-symlink \
			--exclude=./usr/share --exclude=modules
	done
	mv "$root"/boot/vmlinuz-* "$work/kernel"
}

build_guest() {
	local libraries=$root/usr/lib/aarch64-linux-gnu

	MAKEFLAGS='' PKG_CONFIG_SYSROOT_DIR=$root PKG_CONFIG_LIBDIR=$libraries/pkgconfig \
		make -j"${JOBS:-$(nproc)}" BUILD="$work/build" \
		CC="aarch64-linux-gnu-gcc --sysroot=$root" AR=aarch64-linux-gnu-ar \
		"$work/build/lull" "$work/build/tests/unit/test_counters"
	rm -rf "$root/lull"
	mkdir -p "$root"/{lull/build,proc,sys,dev,tmp}
	cp "$work/build/lull" "$work/build/tests/unit/test_counters" "$root/lull/build"
	cp -r suites tests "$root/lull"
	cp tests/pmu/guest.sh "$root/init"
	ln -sf gcc "$root/usr/bin/cc"
	(cd "$root" && find . ! -name 'libicu*.a' ! -name lto1 ! -name '*lto-dump*' |
		cpio --quiet -o -H newc -R 0:0) >"$work/initrd"
}

[ -f "$work/kernel" ] || download_system
build_guest
# A fixed -icount shift turns the instruction counter on, and makes each instruction one cycle.
# --foreground lets a signal that ends this script end the emulator too.
timeout --foreground 900 qemu-system-aarch64 -M virt -cpu cortex-a57 -icount shift=0,sleep=off \
	-m 2G -nic none -nographic -no-reboot -kernel "$work/kernel" -initrd "$work/initrd" \
	-append 'console=ttyAMA0 quiet panic=-1 cryptomgr.notests' </dev/null | tee "$work/console.log"
grep -q '^guest: all as expected' "$work/console.log"
