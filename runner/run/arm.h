/* Gives a test's own commands the CPUs and the clock that the attempt's arm asks for. */
#ifndef RUN_ARM_H
#define RUN_ARM_H

#include "run/context.h"

/* Calls `run`, which starts its programs as the context's shell says, and leaves
 * `context->failure.status`. Returns -1, having concluded, when it could not be called. */
int arm_run(struct context *context, void (*run)(struct context *context, void *argument),
	    void *argument);

/* For the clock that `arm_run` has left in the context, once the attempt has ended. */
void arm_close_clock(struct context *context);

#endif
