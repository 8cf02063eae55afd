/* A call of a command that runs inside the shell. */
#ifndef EXEC_BUILTIN_CALL_H
#define EXEC_BUILTIN_CALL_H

#include "exec/shell.h"

struct builtin_call {
	struct shell *shell;
	int argc;
	char **argv;
	struct buf out, errors; /* what it prints */
};

/* Returns the exit status, or -1 for a misuse, which ends the test. */
typedef int builtin_main(struct builtin_call *call, struct error *err);

/* Words the refusal of the option for which getopt has just returned '?'. Returns -1. */
int builtin_refuse_option(char **argv, const char *accepted, struct error *err);

#endif
