/* Attempts at one test until it is decided: the retries that it allows, and the experiment. */
#ifndef RUN_ATTEMPTS_H
#define RUN_ATTEMPTS_H

#include "run/attempt.h"

/* Sets the result's code, output, attempts and trials. No process of the test is left on return. */
void attempts_run(struct context *context, const struct attempt_plan *plan);

#endif
