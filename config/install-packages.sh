#!/bin/sh
# Installs, with apt or dnf, the packages that the given lists name and this machine lacks.
# A line has Debian's name and then, where it differs, that of Fedora and RHEL.
set -eu

as_root() {
	if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

debian_names() {
	sed 's/#.*//' "$@" | awk 'NF { print $1 }'
}

dnf_names() {
	# RHEL 8's python3 is too old.
	[ "$(rpm --eval '%{?rhel}')" = 8 ] && python=python3.11 || python=python3
	sed 's/#.*//' "$@" | awk 'NF { print $NF }' | sed "s/^python3/$python/"
}

dpkg_has() {
	dpkg-query -W -f '${Status}\n' "$1" 2>/dev/null | grep -q 'ok installed'
}

rpm_has() {
	rpm --quiet --query --whatprovides "$1"
}

# lacking CHECK: those of the names on standard input that fail it.
lacking() {
	while read -r package; do
		"$1" "$package" || printf '%s ' "$package"
	done
}

# shellcheck disable=SC2086 # one word a package
if command -v dpkg-query >/dev/null && command -v apt-get >/dev/null; then
	missing=$(debian_names "$@" | lacking dpkg_has)
	[ "$missing" ] || exit 0
	echo "Installing: $missing"
	as_root apt-get update -q
	# An older release lacks some of what only the tests use.
	known=$(apt-cache show $missing 2>/dev/null | sed -n 's/^Package: //p')
	as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qy --no-install-recommends $known
	missing=$(debian_names "$@" | lacking dpkg_has)
	[ -z "$missing" ] || echo "Not in this machine's repositories: $missing"
elif command -v dnf >/dev/null; then
	missing=$(dnf_names "$@" | lacking rpm_has)
	[ "$missing" ] || exit 0
	echo "Installing: $missing"
	# RHEL and its rebuilds keep some headers in a repository that is off by default.
	headers=$(dnf --quiet repolist --all | awk 'tolower($1) ~ \
		/^(crb|powertools|ol[0-9]+_codeready_builder|codeready-builder-for-rhel-[0-9]+-[^-]+-rpms)$/ {
		print "--enablerepo=" $1 }')
	as_root dnf install --assumeyes --setopt=strict=0 $headers $missing
	missing=$(dnf_names "$@" | lacking rpm_has)
	[ -z "$missing" ] || echo "Not in this machine's repositories (EPEL may have them): $missing"
else
	echo "There is neither apt nor dnf. Install your distribution's equivalents of:"
	debian_names "$@" | sed 's/^/  /'
fi
