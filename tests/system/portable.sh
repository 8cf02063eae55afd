#!/bin/bash
# portable.sh FOLDER WHEEL: tries FOLDER/lull alone with glibc 2.28, and the wheel in a new venv.
top=$(realpath "$(dirname "$0")/../..")
portable=$(realpath "$1") wheel=$(realpath "$2")
# shellcheck source=tests/system/common.sh
. "$top/tests/system/common.sh"
cd "$work"
unset MAKEFLAGS

expect 0 "its dynamic section can be read" readelf --dynamic "$portable/lull"
mv output dynamic
expect 1 "it needs no library but glibc's, and no folder" \
	grep -P '\(R(UN)?PATH\)|NEEDED.*\[(?!(lib(c|m|dl|rt|pthread|util)\.so|ld-linux))' dynamic

# A system that has nothing but glibc 2.28, lull and a program to measure.
compiler=$portable/toolchain/bin/gcc
mkdir -p old/{lib64,bin,proc,sys,dev,tmp,timing}
ln -s lib64 old/lib
cp -L "$("$compiler" -print-sysroot)"/lib64/{ld-linux*,lib{c,m,dl,rt,pthread,util}.so.?} old/lib64
cp "$portable/lull" old/bin
"$compiler" "$top/config/example/nap.c" -I"$top/runner/include" -o old/bin/nap
cp "$top"/config/example/timing/* old/timing
printf 'RUN: nap\nTIMING-SENSITIVE.\n' >old/timing/sensitive.test
printf 'MEASURE: nap\nEXPECT: task-clock < 1s\n' >old/timing/event.test
on_old_system() {
	# shellcheck disable=SC2016 # for the inner shell
	PATH=$PATH:/usr/sbin:/sbin unshare --map-root-user --mount sh -ec '
		for folder in proc sys dev; do mount --rbind "/$folder" "old/$folder"; done
		exec env -i PATH=/bin "$(command -v chroot)" old "$@"' sh "$@"
}
expect 0 "it runs a suite on glibc 2.28" on_old_system lull -a --junit results.xml timing
said "and every test passes" 'Passed: 4 \(100'
expect 0 "its JUnit report is whole" grep -c '<testcase ' old/results.xml
said "with each test" '^4$'

# Beside two rivals for its CPU, this passes only on the corrected clock.
"$compiler" -x c - -o old/bin/budget <<'END'
#include <sys/time.h>
#include <time.h>
int main(void)
{
	struct timeval start, end;

	gettimeofday(&start, 0);
	for (clock_t until = clock() + CLOCKS_PER_SEC / 10; clock() < until;)
		continue;
	gettimeofday(&end, 0);
	return (end.tv_sec - start.tv_sec) * 1000000 + end.tv_usec - start.tv_usec > 140000;
}
END
printf 'RUN: budget\nTIMING-SENSITIVE.\n' >old/timing/budget.test
beside_rivals() (
	taskset -pc "$(taskset -pc $$ | grep -o '[0-9]*$')" "$BASHPID" >/dev/null
	for _ in 1 2; do
		timeout 60 sh -c 'while :; do :; done' &
	done
	trap 'jobs -p | xargs kill' EXIT
	"$@"
)
expect 0 "it holds the corrected clock" beside_rivals on_old_system lull -a timing/budget.test
said "which works on glibc 2.28" 'passed [34] of [34] with it taken out'
expect 0 "it carries the licences" on_old_system lull --licenses
for library in hwloc jansson libpfm libxml2 pcre2; do
	said "of $library" "^==== $library"
done

expect 0 "make a venv" python3 -m venv venv
expect 0 "install the wheel" venv/bin/pip install --no-index "$wheel"
installed=(env PATH="$work/venv/bin:$PATH" PKG_CONFIG_PATH="$work/venv/share/pkgconfig")
cp -r "$top/suites/timing" suite
cp -r "$top/config/example" example
expect 0 "the wheel's lull runs a copied suite" "${installed[@]}" lull suite
said "and tests pass" '^PASS: '
expect 0 "the wheel builds with lull.h" "${installed[@]}" make -C example -f plain.mk check
expect 0 "remove the wheel" venv/bin/pip uninstall --yes lull
expect 0 "nothing of it is left" test ! -e venv/bin/lull
