#!/bin/sh
# install.sh install|uninstall ROOT BINARY VERSION, from the top of the source tree.
# ROOT is DESTDIR and PREFIX together. No installed file names it, so the tree can be moved.
set -eu
action=$1 root=$2 binary=$3 version=$4

# place MODE PATH COMMAND...: the file at PATH is what COMMAND prints.
place() {
	mode=$1 path=$root/$2
	shift 2
	if [ "$action" = uninstall ]; then
		rm -fv "$path"
	else
		"$@" >"$draft"
		install -D -m "$mode" "$draft" "$path"
		printf 'installed %s\n' "$path"
	fi
}

draft=$(mktemp)
trap 'rm -f "$draft"' EXIT

place 755 bin/lull cat "$binary"
place 755 bin/lull-slurm cat config/integration/lull-slurm.sh
place 644 include/lull.h cat runner/include/lull.h
place 644 share/pkgconfig/lull.pc sed "s/@VERSION@/$version/" config/package/lull.pc.in
place 644 share/man/man1/lull.1 config/package/man-page.sh "$binary" "$version"
place 644 share/bash-completion/completions/lull cat config/package/completion.bash
place 644 share/zsh/site-functions/_lull cat config/package/completion.zsh
place 644 share/lull/cmake/LullConfig.cmake cat config/integration/LullConfig.cmake
place 644 share/lull/cmake/LullConfigVersion.cmake \
	sed "s/@VERSION@/$version/" config/integration/LullConfigVersion.cmake.in
place 755 share/lull/automake-driver cat config/integration/automake-driver.sh
for page in README.md CHANGELOG.md docs/*.md docs/*.png; do
	place 644 "share/doc/lull/$page" cat "$page"
done

if [ "$action" = uninstall ]; then
	for folder in share/lull/cmake share/lull share/doc/lull/docs share/doc/lull; do
		[ ! -d "$root/$folder" ] || rmdir --ignore-fail-on-non-empty "$root/$folder"
	done
fi
