/* One attempt at a plan: its RUN lines and steps, in order. */
#ifndef RUN_ACTIONS_H
#define RUN_ACTIONS_H

#include "run/context.h"

/* An attempt_function, which takes no argument. */
void actions_run(struct context *context, void *unused);

#endif
