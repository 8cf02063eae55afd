/* The commands that run inside the shell: cd pushd popd export umask ulimit : echo mkdir rm. */
#ifndef EXEC_BUILTIN_H
#define EXEC_BUILTIN_H

#include "exec/shell.h"

struct builtin_call {
	struct shell *shell;
	int argc;
	char **argv;
	struct buf out, errors; /* what it prints */
};

/* Returns the exit status, or -1 for a misuse, which ends the test. */
typedef int builtin_main(struct builtin_call *call, struct error *err);

/* NULL when there is none of that name. */
builtin_main *builtin_find(const char *name);

builtin_main builtin_echo, builtin_mkdir, builtin_rm;

/* Applies env's leading arguments (-i, -u NAME, NAME=VALUE) and returns the words after them. */
char **builtin_edit_env(struct strlist *env, char **words);

/* Words the refusal of the option for which getopt has just returned '?'. Returns -1. */
int builtin_refuse_option(char **argv, const char *accepted, struct error *err);

#endif
