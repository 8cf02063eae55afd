/* A measured step, from reserving its cores to its findings. It does what the judge says. */
#ifndef RUN_STEP_H
#define RUN_STEP_H

#include "measure/stage.h"
#include "run/context.h"

/* Adds a measurement to the result. Returns -1, having concluded, when the step was cut short. */
int step_run(struct context *context, struct stage *stage, const struct step *step);

#endif
