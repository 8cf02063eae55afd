/* A measured step, from reserving its cores through its rounds to its findings. */
#ifndef RUN_STEP_H
#define RUN_STEP_H

#include "run/context.h"

/* Adds a measurement to the result and folds the step's code into the result's. Returns -1 when
 * the test cannot go on. */
int step_run(struct context *context, const struct step *step);

#endif
