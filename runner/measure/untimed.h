/* A command that runs for a step's sake, and is neither timed nor one of the test's lines. */
#ifndef MEASURE_UNTIMED_H
#define MEASURE_UNTIMED_H

#include "shell/shell.h"

struct untimed {
	const char *command;
	unsigned line;
	const struct strlist *wrapper; /* put before each program, or NULL */
	bool may_fail;                 /* a failure is not logged */
};

/* Leaves the shell's folder and environment as they were, and logs only a failure. Returns 0 on
 * success. */
int untimed_run(struct shell *shell, const struct untimed *untimed, struct outcome *outcome);

#endif
