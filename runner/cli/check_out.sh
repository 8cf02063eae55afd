#!/bin/sh
# check_out.sh TREE COMMIT: puts a commit of the repository here into another tree, with the
# submodules that are checked out here. That tree is a repository of its own, so that a build may
# use git, and borrows the objects of this one, in which nothing is written.
set -e
top=$(git rev-parse --show-toplevel)
# shellcheck disable=SC2046 # one name a word
unset $(git rev-parse --local-env-vars)
check_out() (
	cd "$1"
	from=$(cd "$(git rev-parse --git-common-dir)" && pwd)
	format=$(git config extensions.objectformat) || format=sha1
	mkdir -p "$2" && cd "$2"
	GIT_DEFAULT_HASH=$format git -c init.defaultBranch=lull init -q
	printf '%s/objects\n' "$from" >.git/objects/info/alternates
	rm -f .git/shallow .git/index.lock
	if [ -f "$from/shallow" ]; then cp "$from/shallow" .git/; fi
	git -C "$1" for-each-ref --format='update %(refname) %(objectname)' refs/tags |
		git update-ref --stdin
	git checkout -q --force --detach "$3"
	git -c core.quotePath=false ls-tree -r -d HEAD | while read -r _ kind commit path; do
		if [ "$kind" = commit ] && [ -e "$1/$path/.git" ]; then
			check_out "$1/$path" "$2/$path" "$commit" </dev/null
		fi
	done
)
check_out "$top" "$1" "$2"
