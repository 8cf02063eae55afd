#!/bin/sh
# Runs the first clang that has libomp's header. Debian's libomp-N-dev serves only clang-N.
for clang in clang /usr/lib/llvm-*/bin/clang; do
	folder=$("$clang" -print-resource-dir 2>/dev/null) || continue
	[ -f "$folder/include/omp.h" ] && exec "$clang" "$@"
done
echo "no clang with libomp; install clang and libomp-dev" >&2
exit 1
