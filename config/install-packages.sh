#!/bin/sh
# Installs the Debian packages that the given lists name and this machine lacks.
set -eu

wanted=$(sed 's/#.*//' "$@")
if ! command -v dpkg-query >/dev/null || ! command -v apt-get >/dev/null; then
	echo "This is not Debian. Install your distribution's equivalents of:"
	# shellcheck disable=SC2086 # one word a package
	printf '  %s\n' $wanted
	exit 0
fi

set --
for package in $wanted; do
	dpkg-query -W -f '${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' ||
		set -- "$@" "$package"
done
[ $# -gt 0 ] || exit 0

as_root() {
	if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}
echo "Installing: $*"
as_root apt-get update -q
as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qy --no-install-recommends "$@"
