#!/bin/sh
# check_out.sh CHECKOUT TREE COMMIT: makes the new folder TREE, with a commit of CHECKOUT and the
# submodules that are checked out there. TREE is a repository of its own, so that a build may use
# git, and borrows the objects of CHECKOUT.
#
# Each git command names its repository. Left to search, git passes over a damaged one and works in
# whichever lies above it.
set -e
check_out() (
	own=$1 tree=$2
	read_own() { git --git-dir="$own/.git" "$@"; }
	in_tree() { git -C "$tree" --git-dir="$tree/.git" --work-tree="$tree" -c core.hooksPath=/dev/null "$@"; }

	from=$(cd "$own" && cd "$(read_own rev-parse --git-common-dir)" && pwd)
	format=$(read_own config extensions.objectformat) || format=sha1
	mkdir "$tree"
	GIT_DEFAULT_HASH=$format git -c init.defaultBranch=lull init -q "$tree"
	printf '%s/objects\n' "$from" >"$tree/.git/objects/info/alternates"
	if [ -f "$from/shallow" ]; then cp "$from/shallow" "$tree/.git/"; fi
	read_own for-each-ref --format='update %(refname) %(objectname)' refs/tags | in_tree update-ref --stdin
	in_tree checkout -q --detach "$3"
	in_tree -c core.quotePath=false ls-tree -r -d HEAD | while read -r _ kind commit path; do
		if [ "$kind" = commit ] && [ -e "$own/$path/.git" ]; then
			rmdir "$tree/$path"
			check_out "$own/$path" "$tree/$path" "$commit" </dev/null
		fi
	done
)
check_out "$@"
