#include "compare/trees.h"

#include "base/embed.h"
#include "base/file.h"
#include "compare/script.h"
#include "exec/git.h"
#include "suite/paths.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

EMBED(check_out_script, "runner/compare/check_out.sh");

/* As in "1a2b3c4 (Subject)"; NULL if git cannot tell. */
static char *describe(const char *top, const char *commit)
{
	return git_line(top, GIT_ARGUMENTS("-c", "log.showSignature=false", "log", "-1",
					   "--format=%h (%s)", commit, "--"));
}

static char *name_of(const char *top)
{
	char *commit = describe(top, "HEAD");
	char *name = commit ? xasprintf("%s%s", commit, git_has_changes(top) ? " with changes" : "")
			    : xstrdup(top);

	free(commit);
	return name;
}

static char *find_merge_base(const char *top, const char *ref, struct error *err)
{
	char *wanted = xasprintf("%s^{commit}", ref);
	char *commit = git_line(top, GIT_ARGUMENTS("rev-parse", "-q", "--verify", wanted));
	char *base = commit ? git_line(top, GIT_ARGUMENTS("merge-base", commit, "HEAD")) : NULL;

	if (!commit)
		error_format(err, "git knows no commit '%s'; fetch it, or try 'origin/%s'", ref,
			     ref);
	else if (!base)
		error_format(err,
			     "'%s' and HEAD have no common ancestor here; if the clone is "
			     "shallow, run `git fetch --unshallow`",
			     ref);
	free(commit);
	free(wanted);
	return base;
}

int trees_from_ref(struct trees *trees, const char *ref, struct error *err)
{
	if (!(trees->top = git_find_top(".")))
		return error_set(err,
				 "`git rev-parse --show-toplevel` finds no checkout here; name "
				 "another tree with --baseline-dir");
	if (!(trees->commit = find_merge_base(trees->top, ref, err)))
		return -1;
	trees->name = name_of(trees->top);
	trees->old_name = describe(trees->top, trees->commit) ?: xstrdup(trees->commit);
	return 0;
}

int trees_from_folder(struct trees *trees, const char *folder, struct error *err)
{
	if (!(trees->old_top = realpath(folder, NULL)))
		return error_errno(err, "--baseline-dir: cannot find %s", folder);
	if (!(trees->top = git_find_top(".") ?: realpath(".", NULL)))
		return error_errno(err, "cannot find the working folder");
	if (strcmp(trees->top, trees->old_top) == 0)
		return error_set(err, "--baseline-dir names this tree; name a copy of it");
	trees->name = name_of(trees->top);
	trees->old_name = name_of(trees->old_top);
	return 0;
}

static bool holds_commit(const char *tree, const char *commit)
{
	char *head = git_line(tree, GIT_ARGUMENTS("rev-parse", "HEAD"));
	bool holds = head && strcmp(head, commit) == 0 && !git_has_changes(tree);

	free(head);
	return holds;
}

int trees_check_out(struct trees *trees, const char *build, void (*waiting)(const char *tree),
		    struct error *err)
{
	struct stat status;

	if (cache_open(&trees->kept, trees->top, trees->commit, build, waiting, err) < 0)
		return -1;
	trees->old_top = xstrdup(trees->kept.tree);
	if (cache_take(&trees->kept) && holds_commit(trees->old_top, trees->commit))
		return 0;
	if (lstat(trees->old_top, &status) == 0 && path_remove(trees->old_top, err) < 0)
		return error_wrap(err, "the baseline needs a fresh tree");
	const char *const arguments[] = {trees->top, trees->old_top, trees->commit, NULL};

	if (!script_run(check_out_script, arguments, environ))
		return error_set(err, "cannot check out %s in %s", trees->commit, trees->old_top);
	return 0;
}

int trees_build(const char *top, const char *command, char **environment, struct error *err)
{
	const char *const arguments[] = {top, command, NULL};

	if (!script_run("cd \"$1\" && exec /bin/sh -c \"$2\"", arguments, environment))
		return error_set(err, "--build failed in %s", top);
	return 0;
}

int trees_build_old(struct trees *trees, const char *command, char **environment, struct error *err)
{
	clock_gettime(CLOCK_REALTIME_COARSE, &trees->old_build_began);
	if (trees_build(trees->old_top, command, environment, err) < 0)
		return -1;
	return cache_keep(&trees->kept, err);
}

char *trees_map(const struct trees *trees, const char *absolute)
{
	const char *rest = path_within(trees->top, absolute);

	return !rest ? NULL : *rest ? path_join(trees->old_top, rest) : xstrdup(trees->old_top);
}

int trees_check_inside(const struct trees *trees, const char *path, struct error *err)
{
	char *real = realpath(path, NULL);
	bool outside = real && !path_within(trees->top, real);

	free(real);
	return outside ? error_set(err,
				   "%s is outside %s, so the baseline's tree has nothing in its "
				   "place; build inside the tree",
				   path, trees->top)
		       : 0;
}

bool trees_track(const struct trees *trees, const char *absolute)
{
	char *first = git_line(trees->top, GIT_ARGUMENTS("ls-files", "--", absolute));
	bool tracked = first && *first;

	free(first);
	return tracked;
}

void trees_add_moved(const struct trees *trees, const char *absolute, struct strlist *old_files)
{
	struct buf out = {0};

	if (trees->commit)
		git_run(trees->top,
			GIT_ARGUMENTS("diff-index", "-M", "--diff-filter=R", "--name-status", "-z",
				      trees->commit, "--"),
			&out);
	/* Each move is three texts: its score, the old path and the new one. */
	const char *texts[3], *end = buf_text(&out) + out.length;
	size_t count = 0;

	for (const char *at = buf_text(&out); at < end; at += strlen(at) + 1) {
		texts[count++ % 3] = at;
		if (count % 3)
			continue;
		char *from = path_join(trees->top, texts[1]), *to = path_join(trees->top, texts[2]);

		if (path_within(absolute, to) && !path_within(absolute, from))
			strlist_adopt(old_files, trees_map(trees, from));
		free(from);
		free(to);
	}
	buf_clear(&out);
}

void trees_clear(struct trees *trees)
{
	free(trees->top);
	free(trees->old_top);
	free(trees->name);
	free(trees->old_name);
	free(trees->commit);
	cache_close(&trees->kept);
}
