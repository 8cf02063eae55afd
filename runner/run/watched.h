/* Runs part of an attempt in the way that the attempt's mode asks, and gathers the evidence about
 * it. */
#ifndef RUN_WATCHED_H
#define RUN_WATCHED_H

#include "run/context.h"

/* Reserves the test's CPUs, if it needs any, and calls `run`. That starts its programs as the
 * context's shell says, and leaves `context->failure.status`. Returns -1, having concluded, when it
 * could not be called. */
int watched_run(struct context *context, void (*run)(struct context *context, void *argument),
		void *argument);

#endif
