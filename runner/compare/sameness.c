#include "compare/sameness.h"

#include "base/file.h"
#include "base/text.h"
#include "script/shell_syntax.h"
#include "shell/command.h"
#include "suite/paths.h"

#include <paths.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Any word may be one: `taskset -c 0 ./app` runs two programs. */
static void add_programs(struct strlist *programs, const char *command, const struct shell *shell)
{
	struct shell_list list = {0};

	shell_list_parse(&list, command, &(struct error){0});
	for (size_t i = 0; i < list.pipeline_count; i++) {
		for (size_t j = 0; j < list.pipelines[i].command_count; j++) {
			const struct shell_command *part = &list.pipelines[i].commands[j];

			for (size_t k = 0; k < part->word_count; k++) {
				char *path = command_find(part->words[k].text,
							  env_get(&shell->env, "PATH"), shell->cwd);

				if (path && access(path, X_OK) == 0)
					strlist_adopt(programs, path_absolute(shell->cwd, path));
				free(path);
			}
		}
	}
	shell_list_clear(&list);
}

static bool is_same_file(const char *path, const char *other)
{
	struct stat a, b;

	return stat(path, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
	       a.st_ino == b.st_ino;
}

static bool is_among(const char *program, const struct strlist *programs)
{
	for (size_t i = 0; i < programs->count; i++)
		if (is_same_file(program, programs->items[i]))
			return true;
	return false;
}

static bool was_built(const char *program, struct timespec since)
{
	struct stat status;

	return since.tv_sec && stat(program, &status) == 0 &&
	       (status.st_ctim.tv_sec != since.tv_sec ? status.st_ctim.tv_sec > since.tv_sec
						      : status.st_ctim.tv_nsec >= since.tv_nsec);
}

static bool is_on_path(const char *program)
{
	struct strlist folders = {0};
	bool found = false;

	strlist_split(&folders, getenv("PATH") ?: _PATH_DEFPATH, ":");
	for (size_t i = 0; i < folders.count && !found; i++) {
		char *path = path_join(folders.items[i], path_name(program));

		found = is_same_file(program, path);
		free(path);
	}
	strlist_clear(&folders);
	return found;
}

/* A program that both sides run passes only as an installed tool. */
static int check_shared(const struct trees *trees, const char *program, struct error *err)
{
	char *real = path_real(NULL, program);
	int rc = 0;

	if (path_within(trees->top, real) && !path_within(trees->old_top, real))
		rc = error_set(err,
			       "both sides would run %s, which is in your tree; build the baseline "
			       "with --build, and write paths with %%S or %%t",
			       program);
	else if (was_built(program, trees->old_build_began))
		rc = error_set(err,
			       "both sides would run %s, which --build wrote outside the trees; "
			       "build inside the tree",
			       program);
	else if (!is_on_path(program))
		rc = error_set(err,
			       "both sides would run %s, which is outside the trees; build inside "
			       "the tree, or if that is only a tool, put its folder on PATH",
			       program);
	free(real);
	return rc;
}

static bool names_a_file_here(const char *command, const char *cwd)
{
	struct strlist words = {0};
	bool found = false;

	strlist_split(&words, command, " \t'\"=:;&|<>()");
	for (size_t i = 0; i < words.count && !found; i++) {
		char *path = path_join(cwd, words.items[i]);

		found = words.items[i][0] != '/' && access(path, F_OK) == 0;
		free(path);
	}
	strlist_clear(&words);
	return found;
}

static bool mentions(const struct strlist *texts, const char *top)
{
	for (size_t i = 0; i < texts->count; i++)
		if (strstr(texts->items[i], top) && !text_after(texts->items[i], "PWD="))
			return true;
	return false;
}

static bool has_own_input(const struct trees *trees, struct step_side own, struct step_side old)
{
	return strcmp(own.step->command, old.step->command) != 0 ||
	       names_a_file_here(old.step->command, old.shell->cwd) ||
	       mentions(&old.step->fixtures.services, trees->old_top) ||
	       mentions(&old.step->fixtures.prepare, trees->old_top) ||
	       mentions(&old.shell->env, trees->old_top);
}

static struct strlist programs_of(struct step_side side)
{
	const struct strlist *services = &side.step->fixtures.services;
	struct strlist programs = {0};

	add_programs(&programs, side.step->command, side.shell);
	for (size_t i = 0; i < services->count; i++)
		add_programs(&programs, services->items[i], side.shell);
	return programs;
}

int sameness_check(const struct trees *trees, struct step_side own, struct step_side old,
		   struct error *err)
{
	if (!own.step->command || !old.step->command)
		return 0;
	struct strlist programs = programs_of(own), old_programs = programs_of(old);
	bool differ = false;
	int rc = 0;

	for (size_t i = 0; i < old_programs.count; i++)
		differ |= !is_among(old_programs.items[i], &programs);
	for (size_t i = 0; !differ && rc == 0 && i < old_programs.count; i++)
		rc = check_shared(trees, old_programs.items[i], err);
	if (!differ && rc == 0 && !has_own_input(trees, own, old))
		rc = error_set(err, "both sides would run the same command, which names nothing in "
				    "their trees; name a file with %%S, or start with `cd %%S &&`");
	strlist_clear(&programs);
	strlist_clear(&old_programs);
	return rc;
}
