#!/bin/sh
# man-page.sh BINARY VERSION: prints lull(1). Its commands and flags are those of --help.
set -eu
binary=$1 version=$2
here=$(dirname "$0")

section() {
	help=$("$binary" "$@" --help)
	printf '%s\n' "$help" | awk -v command="$*" -f "$here/help-to-man.awk"
}

printf '.TH LULL 1 "" "lull %s" "User Commands"\n' "$version"
printf '.SH NAME\nlull \\- run tests that measure time or hardware events\n'
section
for command in $("$binary" --help | sed -nE 's/^(usage:)? +lull ([a-z]+).*/\2/p'); do
	section "$command"
done
cat "$here/man-page-end.roff"
