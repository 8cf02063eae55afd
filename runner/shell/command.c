#include "shell/command.h"

#include "base/file.h"
#include "base/text.h"
#include "builtin/tools.h"
#include "check/filecheck.h"

#include <glob.h>
#include <paths.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
	NEGATION_NOT = 'n',
	NEGATION_BANG = '!',
	NEGATION_CRASH = 'c',
};

/* The kernel takes no longer argument. */
#define READFILE_LIMIT ((size_t)128 << 10)

static bool is_file(const char *path, mode_t any_permission)
{
	struct stat status;

	return stat(path, &status) == 0 && !S_ISDIR(status.st_mode) &&
	       status.st_mode & any_permission;
}

char *command_find(const char *name, const char *folders, const char *cwd)
{
	if (strchr(name, '/')) {
		char *path = path_join(cwd, name);

		if (is_file(path, ACCESSPERMS))
			return path;
		free(path);
	}
	for (const char *at = folders && *folders ? folders : _PATH_DEFPATH;; at++) {
		int length = (int)strcspn(at, ":");
		char *path = *at == '/' ? xasprintf("%.*s/%s", length, at, name)
					: xasprintf("%s/%.*s/%s", cwd, length, at, name);

		if (name[0] != '/' && is_file(path, S_IXUSR | S_IXGRP | S_IXOTH))
			return path;
		free(path);
		at += length;
		if (!*at)
			return NULL;
	}
}

void command_add_matches(struct strlist *out, const struct shell_word *word, const char *cwd)
{
	struct buf pattern = {0};
	struct strlist matches = {0};
	glob_t found;

	if (!word->pattern) {
		strlist_add(out, word->text);
		return;
	}
	if (word->pattern[0] != '/') {
		shell_add_unglobbed(&pattern, cwd, strlen(cwd));
		buf_add_char(&pattern, '/');
	}
	buf_add_text(&pattern, word->pattern);
	if (glob(pattern.data, GLOB_NOSORT, NULL, &found) == 0) {
		for (size_t i = 0; i < found.gl_pathc; i++) {
			const char *path = found.gl_pathv[i];

			if (!text_ends_with(path, "/.") && !text_ends_with(path, "/.."))
				strlist_add(&matches, path);
		}
		globfree(&found);
	}
	if (!matches.count)
		strlist_add(&matches, word->text);
	strlist_sort(&matches);
	strlist_add_all(out, &matches);
	strlist_clear(&matches);
	buf_clear(&pattern);
}

static int add_with_files_read(struct strlist *out, const char *text, const char *cwd,
			       struct error *err)
{
	struct buf word = {0};
	int rc = 0;

	for (char *name; rc == 0 && (name = shell_next_readfile(&text, &word));) {
		char *path = path_join(cwd, name);
		struct stat status;

		if (stat(path, &status) == 0 && S_ISFIFO(status.st_mode))
			rc = error_set(err, "%s is a FIFO; copy it to a file first", path);
		else
			rc = file_read(path, READFILE_LIMIT, &word, err);
		if (rc == 0 && word.length > READFILE_LIMIT)
			rc = error_set(err, "the word is longer than %zu KiB",
				       READFILE_LIMIT >> 10);
		free(path);
		free(name);
	}
	strlist_add(out, buf_text(&word));
	buf_clear(&word);
	return rc < 0 ? error_wrap(err, "%%{readfile}") : 0;
}

static int expand_words(struct strlist *out, const struct shell_command *syntax, const char *cwd,
			struct error *err)
{
	for (size_t i = 0; i < syntax->word_count; i++) {
		const struct shell_word *word = &syntax->words[i];

		if (word->pattern)
			command_add_matches(out, word, cwd);
		else if (!word->reads_file)
			strlist_add(out, word->text);
		else if (add_with_files_read(out, word->text, cwd, err) < 0)
			return -1;
	}
	return 0;
}

static struct strlist *own_env(struct command *command, const struct shell *shell)
{
	if (!command->has_env)
		strlist_add_all(&command->env, &shell->env);
	command->has_env = true;
	return &command->env;
}

static bool is_word(const char *word, const char *text)
{
	return word && strcmp(word, text) == 0;
}

static bool expects_crash(const struct command *command)
{
	return strchr(buf_text(&command->negations), NEGATION_CRASH);
}

/* Returns the words after `env`, `not` and `!`, which are none only after `env`; or NULL. */
static char **take_prefixes(struct command *command, const struct shell *shell, char **words,
			    struct error *err)
{
	while (*words) {
		const char *prefix = *words;

		if (is_word(prefix, "env")) {
			words = builtin_edit_env(own_env(command, shell), words + 1);
			continue;
		}
		if (!is_word(prefix, "not") && !is_word(prefix, "!"))
			break;
		char negation = *prefix == '!' ? NEGATION_BANG : NEGATION_NOT;

		if (is_word(*++words, "--crash") && negation == NEGATION_NOT) {
			negation = NEGATION_CRASH;
			words++;
		}
		buf_add_char(&command->negations, negation);
		if (!*words) {
			error_format(err, "'%s' requires a subcommand", prefix);
			return NULL;
		}
	}
	return words;
}

static int check_builtin(const struct command *command, const char *name, enum command_place place,
			 struct error *err)
{
	if (command->has_env)
		return error_set(err, "'env' cannot call '%s'", name);
	if (expects_crash(command))
		return error_set(err, "'not --crash' cannot call '%s'", name);
	if (place == COMMAND_IN_PIPELINE)
		return error_set(err, "'%s' cannot be part of a pipeline", name);
	return 0;
}

static int report_missing(const char *name, struct error *err)
{
	const char *equals = strchr(name, '='), *hint = "";

	if (equals && !memchr(name, '/', (size_t)(equals - name)))
		hint = "; write 'env NAME=VALUE COMMAND' to set a variable";
	else if (name[0] == '%')
		hint = "; no substitution has that name";
	else if (name[0] && strchr("$`({", name[0]))
		hint = "; for variables and groups use sh -c '...'";
	return error_set(err, "'%s': command not found%s", name, hint);
}

static int choose_program(struct command *command, const struct shell *shell, const char *name,
			  enum command_place place, struct error *err)
{
	bool piped_echo = place == COMMAND_IN_PIPELINE && is_word(name, "echo");

	if (place != COMMAND_MEASURED && !piped_echo) {
		command->builtin = builtin_find(name);
		if (command->builtin)
			return check_builtin(command, name, place, err);
		command->tool = is_word(name, "cat")    ? cat_main
				: is_word(name, "diff") ? diff_main
							: NULL;
		if (command->tool)
			return 0;
	}
	const char *folders = env_get(&command->env, "PATH");

	command->path =
		command_find(name, folders ? folders : env_get(&shell->env, "PATH"), shell->cwd);
	if (!command->path && is_word(name, "FileCheck"))
		command->tool = filecheck_main;
	return command->path || command->tool ? 0 : report_missing(name, err);
}

/* Makes the wrapper the program, and the program its argument. */
static int wrap(struct command *command, const struct shell *shell, struct error *err)
{
	const char *name = shell->wrapper->items[0];

	strlist_add_all(&command->argv, shell->wrapper);
	strlist_adopt(&command->argv, command->path);
	command->path = command_find(name, env_get(&shell->env, "PATH"), shell->cwd);
	return command->path ? 0 : report_missing(name, err);
}

static int prepare_words(struct command *command, const struct shell *shell, char **words,
			 enum command_place place, struct error *err)
{
	words = take_prefixes(command, shell, words, err);
	if (!words)
		return -1;
	if (!*words) {
		command->tool = env_main;
		strlist_add(&command->argv, "env");
		return 0;
	}
	if (choose_program(command, shell, *words, place, err) < 0)
		return -1;
	if (expects_crash(command)) {
		/* LLVM's programs then skip their slow backtrace, as they do under LLVM's `not`. */
		env_set(own_env(command, shell), "LLVM_DISABLE_CRASH_REPORT", "1");
		env_set(&command->env, "LLVM_DISABLE_SYMBOLIZATION", "1");
	}
	if (command->path && place != COMMAND_MEASURED && shell->wrapper && shell->wrapper->count) {
		if (wrap(command, shell, err) < 0)
			return -1;
		words++;
	}
	while (*words)
		strlist_add(&command->argv, *words++);
	return 0;
}

int command_prepare(struct command *command, const struct shell *shell,
		    const struct shell_command *syntax, enum command_place place, struct error *err)
{
	struct strlist words = {0};

	*command = (struct command){.syntax = syntax};
	for (size_t i = 0; i < syntax->redirection_count; i++) {
		const struct shell_redirection *redirection = &syntax->redirections[i];

		if (redirection->kind == REDIRECT_UNSUPPORTED)
			return error_set(err, "unsupported redirection '%s%s'; use sh -c '...'",
					 redirection->spelling, redirection->target.text);
	}
	int rc = expand_words(&words, syntax, shell->cwd, err);

	if (rc == 0 && words.count)
		rc = prepare_words(command, shell, words.items, place, err);
	strlist_clear(&words);
	return rc;
}

struct spawn command_spawn(const struct command *command, const struct shell *shell)
{
	static char *no_variables[] = {NULL};
	const struct strlist *env = command->has_env ? &command->env : &shell->env;
	struct spawn spawn = {
		.path = command->path,
		.tool = command->tool,
		.argv = command->argv.items,
		.envp = env->count ? env->items : no_variables,
		.cwd = shell->cwd,
		.fds = {0, 1, 2},
		.limits = shell->limits,
	};

	if (expects_crash(command))
		spawn.limits.has_limit[RLIMIT_CORE] = true;
	return spawn;
}

int command_status(const struct command *command, int raw_status)
{
	const struct buf *negations = &command->negations;
	/* As in lit, a crash is an ordinary failure to `!` and to a chain of plain `not`s. */
	bool minds_crash = expects_crash(command) ||
			   (negations->length == 1 && negations->data[0] == NEGATION_NOT);
	int status = raw_status;

	for (size_t i = negations->length; i--;) {
		if (negations->data[i] == NEGATION_CRASH)
			status = status >= 0;
		else
			status = status == 0 || (minds_crash && status < 0);
	}
	return status;
}

void command_clear(struct command *command)
{
	strlist_clear(&command->argv);
	strlist_clear(&command->env);
	buf_clear(&command->negations);
	free(command->path);
	*command = (struct command){0};
}
