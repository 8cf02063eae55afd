/* Runs consecutive RUN lines. */
#ifndef RUN_LINES_H
#define RUN_LINES_H

#include "run/context.h"

/* Returns -1, having concluded, when a line does not succeed. */
int lines_run(struct context *context, const struct action *actions, size_t count);

#endif
