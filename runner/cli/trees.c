#include "cli/trees.h"

#include "base/embed.h"
#include "base/file.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>

EMBED(check_out_script, "runner/cli/check_out.sh");

/* Runs a script with two arguments. Its output goes to `out`, or to stderr if that is NULL. */
static bool run_script(const char *script, const char *first, const char *second, struct buf *out)
{
	const char *argv[] = {"sh", "-c", script, "lull", first, second, NULL};
	posix_spawn_file_actions_t actions;
	int ends[2] = {-1, -1}, status = -1;
	pid_t child;

	if (out && pipe2(ends, O_CLOEXEC) < 0)
		return false;
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, out ? ends[1] : STDERR_FILENO, STDOUT_FILENO);
	bool started = posix_spawn(&child, "/bin/sh", &actions, NULL, (char **)argv, environ) == 0;

	posix_spawn_file_actions_destroy(&actions);
	fd_close(&ends[1]);
	if (out)
		fd_read_all(ends[0], 1 << 20, out);
	fd_close(&ends[0]);
	if (started)
		TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
	return status == 0;
}

/* The line that a script prints, or NULL if it fails. */
static char *ask(const char *script, const char *argument)
{
	struct buf out = {0};
	char *line = run_script(script, argument, NULL, &out)
			     ? xstrndup(buf_text(&out), strcspn(buf_text(&out), "\n"))
			     : NULL;

	buf_clear(&out);
	return line;
}

/* As in "1a2b3c4 (Subject) with changes". Only a checkout's top has such a name. */
static char *name_of(const char *top)
{
	return ask("exec 2>/dev/null; cd \"$1\" && [ -e .git ] && unset $(git rev-parse "
		   "--local-env-vars) && "
		   "name=$(git -c log.showSignature=false log -1 --format='%h (%s)') && printf "
		   "'%s%s' \"$name\" "
		   "\"$(git --no-optional-locks status --porcelain -uno | sed 's/.*/ with "
		   "changes/;q')\"",
		   top)
		       ?: xstrdup(top);
}

static char *find_checkout(void)
{
	return ask("top=$(git rev-parse --show-toplevel 2>/dev/null) && cd \"$top\" && pwd -P",
		   NULL);
}

static char *find_merge_base(const char *ref, struct error *err)
{
	char *commit = ask("git rev-parse -q --verify \"$1^{commit}\"", ref);
	char *base = commit ? ask("git merge-base \"$1\" HEAD", commit) : NULL;

	if (!commit)
		error_format(err, "git knows no commit '%s'; fetch it, or try 'origin/%s'", ref,
			     ref);
	else if (!base)
		error_format(err,
			     "'%s' and HEAD have no common ancestor here; if the clone is "
			     "shallow, run `git fetch --unshallow`",
			     ref);
	free(commit);
	return base;
}

static char *kept_folder(const char *top)
{
	const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
	uint32_t hash = 5381;

	for (const char *at = top; *at; at++)
		hash = hash * 33 + (unsigned char)*at;
	bool own = cache && *cache == '/';

	return xasprintf("%s%s/lull/%.100s-%08" PRIx32, own ? cache : home ?: "", own ? "" : "/.cache", path_name(top), hash);
}

static int hold_kept_tree(struct trees *trees, struct error *err)
{
	char *folder = kept_folder(trees->top), *tree = path_join(folder, "tree");
	int rc = folder_create(tree, err);

	if (rc == 0 && ((trees->lock = open(folder, O_RDONLY | O_CLOEXEC)) < 0 ||
			!(trees->old_top = realpath(tree, NULL))))
		rc = error_errno(err, "cannot open %s", folder);
	if (rc == 0 && flock(trees->lock, LOCK_EX | LOCK_NB) < 0) {
		fprintf(stderr, "lull: note: waiting for another comparison to leave %s\n", tree);
		flock(trees->lock, LOCK_EX);
	}
	free(folder);
	free(tree);
	return rc < 0 ? error_wrap(err, "the baseline needs a tree; XDG_CACHE_HOME says where") : 0;
}

int trees_from_ref(struct trees *trees, const char *ref, struct error *err)
{
	if (!(trees->top = find_checkout()))
		return error_set(err,
				 "`git rev-parse --show-toplevel` finds no checkout here; name "
				 "another tree with --baseline-dir");
	char *base = find_merge_base(ref, err);
	int rc = base ? hold_kept_tree(trees, err) : -1;

	if (rc == 0 && !run_script(check_out_script, trees->old_top, base, NULL))
		rc = error_set(err, "cannot check out %s in %s; remove that folder to start afresh",
			       base, trees->old_top);
	free(base);
	if (rc < 0)
		return -1;
	trees->name = name_of(trees->top);
	trees->old_name = name_of(trees->old_top);
	return 0;
}

int trees_from_folder(struct trees *trees, const char *folder, struct error *err)
{
	if (!(trees->old_top = realpath(folder, NULL)))
		return error_errno(err, "--baseline-dir: cannot find %s", folder);
	if (!(trees->top = find_checkout() ?: realpath(".", NULL)))
		return error_errno(err, "cannot find the working folder");
	if (strcmp(trees->top, trees->old_top) == 0)
		return error_set(err, "--baseline-dir names this tree; name a copy of it");
	trees->name = name_of(trees->top);
	trees->old_name = name_of(trees->old_top);
	return 0;
}

static const char *below(const char *top, const char *path)
{
	const char *rest = text_after(path, top);

	return rest && (!*rest || *rest == '/') ? rest : NULL;
}

char *trees_map(const struct trees *trees, const char *absolute)
{
	const char *rest = below(trees->top, absolute);

	return rest ? xasprintf("%s%s", trees->old_top, rest) : NULL;
}

bool trees_track(const char *path)
{
	return run_script("git ls-files --error-unmatch -- \"$1\" >/dev/null 2>&1", path, NULL,
			  NULL);
}

int trees_build(const char *top, const char *command, struct error *err)
{
	fprintf(stderr, "lull: note: building in %s\n", top);
	if (!run_script("cd \"$1\" && exec /bin/sh -c \"$2\"", top, command, NULL))
		return error_set(err, "--build failed in %s", top);
	return 0;
}

void trees_clear(struct trees *trees)
{
	free(trees->top);
	free(trees->old_top);
	free(trees->name);
	free(trees->old_name);
	fd_close(&trees->lock);
}
