/* A stretch of RUN lines, and for a timing-sensitive test the evidence about a failure. */
#ifndef RUN_LINES_H
#define RUN_LINES_H

#include "run/context.h"

/* What a failing stretch leaves for the decision to rerun. */
struct lines_failure {
	int status;          /* as lit shows it: the exit status, or minus the signal */
	struct error excuse; /* the interference that was measured; empty for none, or a crash */
};

/* Returns -1, having concluded, when a line does not succeed. `rerun` counts the excused failures
 * so far; each further try is later, and alone. */
int lines_run(struct context *context, const struct action *actions, size_t count, unsigned rerun,
	      struct lines_failure *failure);

#endif
