/* A command that runs for a step's sake, and is neither timed nor one of the test's lines. */
#ifndef RUN_ASIDE_H
#define RUN_ASIDE_H

#include "exec/shell.h"

struct aside {
	const char *command;
	unsigned line;
	const struct strlist *wrapper; /* put before each program, or NULL */
	bool may_fail;                 /* a failure is not logged */
};

/* Leaves the shell's folder and environment as they were, and logs only a failure. Returns 0 on
 * success. */
int aside_run(struct shell *shell, const struct aside *aside, struct outcome *outcome);

#endif
