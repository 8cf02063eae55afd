#include "exec/git.h"

#include "base/file.h"
#include "base/strlist.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define OUTPUT_LIMIT ((size_t)64 << 20)

/* What `git rev-parse --local-env-vars` lists, but for settings: CI gives safe.directory so. */
static const char *const repository_variables[] = {
	"GIT_DIR",
	"GIT_WORK_TREE",
	"GIT_IMPLICIT_WORK_TREE",
	"GIT_COMMON_DIR",
	"GIT_INDEX_FILE",
	"GIT_OBJECT_DIRECTORY",
	"GIT_ALTERNATE_OBJECT_DIRECTORIES",
	"GIT_CONFIG",
	"GIT_GRAFT_FILE",
	"GIT_SHALLOW_FILE",
	"GIT_PREFIX",
	"GIT_NAMESPACE",
};

void git_forget_repository(void)
{
	for (size_t i = 0; i < COUNT_OF(repository_variables); i++)
		unsetenv(repository_variables[i]);
}

static bool start(char **argv, int out_fd, pid_t *child)
{
	struct strlist env = {0};
	posix_spawn_file_actions_t actions;

	for (char **entry = environ; *entry; entry++)
		strlist_add(&env, *entry);
	for (size_t i = 0; i < COUNT_OF(repository_variables); i++)
		env_unset(&env, repository_variables[i]);
	env_set(&env, "GIT_OPTIONAL_LOCKS", "0"); /* or `git status` would write the index */
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, out_fd, STDOUT_FILENO);
	posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
	bool started = posix_spawnp(child, "git", &actions, NULL, argv, env.items) == 0;

	posix_spawn_file_actions_destroy(&actions);
	strlist_clear(&env);
	return started;
}

static bool run(const char *folder, const char *const *options, const char *const *arguments,
		struct buf *out)
{
	struct strlist argv = {0};
	int ends[2], status = -1;
	pid_t child;

	if (pipe2(ends, O_CLOEXEC) < 0)
		return false;
	strlist_split(&argv, "git -C", " ");
	strlist_add(&argv, folder);
	for (; *options; options++)
		strlist_add(&argv, *options);
	for (; *arguments; arguments++)
		strlist_add(&argv, *arguments);
	bool started = start(argv.items, ends[1], &child);

	fd_close(&ends[1]);
	bool read = fd_read_all(ends[0], OUTPUT_LIMIT, out) == 0;

	fd_close(&ends[0]);
	if (started)
		TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
	strlist_clear(&argv);
	return read && status == 0;
}

static char *take_line(struct buf *out, bool succeeded)
{
	char *line = succeeded ? xstrndup(buf_text(out), strcspn(buf_text(out), "\n")) : NULL;

	buf_clear(out);
	return line;
}

char *git_find_top(const char *folder)
{
	struct buf out = {0};
	char *line = take_line(&out, run(folder, GIT_ARGUMENTS("rev-parse"),
					 GIT_ARGUMENTS("--show-toplevel"), &out));
	char *top = line ? realpath(line, NULL) : NULL;

	free(line);
	return top;
}

char *git_find_head(const char *folder)
{
	struct buf out = {0};

	return take_line(&out, run(folder, GIT_ARGUMENTS("rev-parse"),
				   GIT_ARGUMENTS("-q", "--verify", "HEAD"), &out));
}

bool git_run(const char *top, const char *const *arguments, struct buf *out)
{
	return run(top, GIT_ARGUMENTS("--git-dir=.git", "--work-tree=.", "--literal-pathspecs"),
		   arguments, out);
}

char *git_line(const char *top, const char *const *arguments)
{
	struct buf out = {0};

	return take_line(&out, git_run(top, arguments, &out));
}

bool git_has_changes(const char *top)
{
	char *change = git_line(top, GIT_ARGUMENTS("status", "--porcelain", "-uno",
						   "--ignore-submodules=untracked"));
	bool changed = !change || *change;

	free(change);
	return changed;
}
