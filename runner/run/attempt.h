/* One run of a whole test, in a fresh shell. */
#ifndef RUN_ATTEMPT_H
#define RUN_ATTEMPT_H

#include "run/context.h"

/* Runs the test once in `context->shell`. It leaves the result's code at PASS or concludes
 * another. */
typedef void attempt_function(struct context *context, void *argument);

struct attempt_plan {
	const char *folder, *tmp_base; /* the second may be NULL */
	attempt_function *once;
};

/* Runs it as `context->mode` says. Sets the result's code and output, which is framed as lit frames
 * it, and adds to its times. No process of the test is left, and `context->clock` has ended but is
 * still open. Returns how long it took, in seconds. */
double attempt_run(struct context *context, const struct attempt_plan *plan);

/* Empties the result for another attempt. */
void attempt_forget(struct result *result);

#endif
