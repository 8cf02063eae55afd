#!/bin/sh
# toolchain.sh FOLDER [PACKAGE...]: makes a conda-forge environment with the oldest compiler, glibc
# and kernel headers that lull supports, and with the given packages.
set -eu
folder=$1
shift

command -v micromamba >/dev/null || {
	echo "This needs micromamba on PATH, to fetch glibc 2.28 from conda-forge." >&2
	exit 2
}
platform=linux-$(uname -m | sed s/x86_64/64/)
rm -rf "$folder"
micromamba create --quiet --yes --prefix "$folder" --override-channels --channel conda-forge \
	gcc=8.5 "sysroot_$platform=2.28" "kernel-headers_$platform=4.18" "$@"
