#!/bin/bash
# old-system.sh FOLDER [ARGUMENT...]: `make check`, or make with those arguments, by the tools in
# FOLDER/toolchain. lull and its unit tests also run on that toolchain's glibc, and everything
# with the system calls of Linux 4.18.
set -euo pipefail
build=$1 tools=$(realpath "$1")/toolchain
shift

export PATH=$tools/bin:$PATH PKG_CONFIG_LIBDIR=$tools/lib/pkgconfig \
	C_INCLUDE_PATH=$tools/include CPLUS_INCLUDE_PATH=$tools/include
unset MAKEFLAGS PKG_CONFIG_PATH
glibc=$(realpath "$(gcc -print-sysroot)/lib64")
loader=$glibc/ld-2.28.so
gcc -Irunner tests/system/old_kernel.c -o "$build/old_kernel"
exec "$build/old_kernel" make -j"${JOBS:-$(nproc)}" BUILD="$build" CC="${CC_LAUNCHER-} gcc" \
	PYTHON=python3 WERROR=1 \
	LDLIBS="-Wl,--dynamic-linker=$loader,--disable-new-dtags,-rpath,$glibc" "${@:-check}"
