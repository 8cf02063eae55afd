/* One command made ready to start: its words expanded, its `env`, `not` and `!` taken off, and its
 * program found. */
#ifndef SHELL_COMMAND_H
#define SHELL_COMMAND_H

#include "builtin/builtin.h"
#include "exec/spawn.h"
#include "script/shell_syntax.h"
#include "shell/shell.h"

enum command_place {
	COMMAND_ALONE,
	COMMAND_IN_PIPELINE,
	COMMAND_MEASURED, /* no builtin stands in for a program, and no wrapper is put before it */
};

struct command {
	const struct shell_command *syntax; /* borrowed */
	struct strlist argv;
	bool has_env;
	struct strlist env;   /* with has_env, used instead of the shell's */
	struct buf negations; /* one character for each, outermost first; empty without any */

	/* Exactly one of these is set. */
	char *path;
	tool_main *tool;
	builtin_main *builtin;
};

/* Clear the command either way. */
int command_prepare(struct command *command, const struct shell *shell,
		    const struct shell_command *syntax, enum command_place place,
		    struct error *err);

/* How to start it on descriptors 0 to 2. Borrows from both arguments. */
struct spawn command_spawn(const struct command *command, const struct shell *shell);

/* The status once the negations are applied. In both, a signal is its negated number. */
int command_status(const struct command *command, int raw_status);

void command_clear(struct command *command);

/* The path of the program `name`, or NULL. `folders` is a value of PATH, or NULL for the default.
 */
char *command_find(const char *name, const char *folders, const char *cwd);

/* Adds the sorted, absolute paths that a word matches; or its text, when none does. */
void command_add_matches(struct strlist *out, const struct shell_word *word, const char *cwd);

#endif
