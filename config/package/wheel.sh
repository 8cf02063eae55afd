#!/bin/sh
# wheel.sh BINARY VERSION FOLDER: packs a portable lull, and what is installed with it, for pip.
set -eu
binary=$1 version=$2 folder=$3
umask 022

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
data=$work/lull-$version.data info=$work/lull-$version.dist-info
tag=py3-none-manylinux_2_28_$(uname -m)

config/package/install.sh install "$data/data" "$binary" "$version" >/dev/null
mv "$data/data/bin" "$data/scripts"
mkdir "$info"
"$binary" --licenses >"$info/LICENSES.txt"
cat >"$info/WHEEL" <<END
Wheel-Version: 1.0
Generator: lull
Root-Is-Purelib: false
Tag: $tag
END
cat - README.md >"$info/METADATA" <<END
Metadata-Version: 2.1
Name: lull
Version: $version
Summary: A parallel test runner for tests that measure time or hardware events
Description-Content-Type: text/markdown

END
"${PYTHON:-python3}" -m wheel pack --dest-dir "$folder" "$work" >/dev/null
echo "$folder/lull-$version-$tag.whl"
