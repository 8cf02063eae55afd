#!/bin/sh
# dist.sh BUILD VERSION: packs the sources as BUILD/lull-VERSION.tar.gz.
set -eu
build=$1 name=lull-$2

list=$(mktemp)
trap 'rm -f "$list"' EXIT
if [ -e .git ]; then
	git ls-files -z >"$list"
	date=$(git log -1 --format=%ct)
else
	find .ci .clang-* .gitignore CHANGELOG.md CONTRIBUTING.md Makefile README.md \
		config docs runner suites tests \
		\( -name Output -o -name __pycache__ -o -name .lit_test_times.txt \) -prune -o \
		! -type d -print0 | LC_ALL=C sort -z >"$list"
	date=$(stat -c %Y Makefile)
fi

# The same sources give the same bytes, whoever packs them.
mkdir -p "$build"
tar --create --file "$build/$name.tar.gz" --use-compress-program 'gzip -9n' --format=gnu \
	--transform "s,^,$name/,S" --owner=0 --group=0 --numeric-owner --mode=u+w,go=u-w \
	--mtime="@${SOURCE_DATE_EPOCH:-$date}" --null --files-from "$list"
echo "$build/$name.tar.gz"
