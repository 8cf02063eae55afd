/* Attempts at one test until it is decided: retries, and reruns after measured interference. */
#ifndef RUN_ATTEMPTS_H
#define RUN_ATTEMPTS_H

#include "run/context.h"

/* Runs the test once in `context->shell`, which is fresh. It leaves the result's code at PASS or
 * concludes another. */
typedef void attempt_function(struct context *context, void *argument);

/* Sets the result's code, output and attempts. No process of the test is left on return. */
void attempts_run(struct context *context, const char *folder, const char *tmp_base,
		  attempt_function *once, void *argument);

#endif
