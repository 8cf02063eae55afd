# shellcheck shell=bash
# For the checks in this folder: a scratch folder, `$work`, and a way to state what must hold.
set -euo pipefail

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# expect STATUS DESCRIPTION COMMAND...: leaves the command's output in $work/output.
expect() {
	local wanted=$1 description=$2 status=0
	shift 2
	"$@" >"$work/output" 2>&1 || status=$?
	if ((status != wanted)); then
		cat "$work/output"
		echo "FAILED: $description: exit status $status, not $wanted: $*"
		exit 1
	fi
	echo "ok: $description"
}

# said DESCRIPTION REGEX: the last command printed a match.
said() {
	grep -Eq "$2" "$work/output" || {
		cat "$work/output"
		echo "FAILED: $1: nothing matches $2"
		exit 1
	}
	echo "ok: $1"
}
