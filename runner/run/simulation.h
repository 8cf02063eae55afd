/* sim-instructions: a step's commands, counted by valgrind's cachegrind. */
#ifndef RUN_SIMULATION_H
#define RUN_SIMULATION_H

#include "run/context.h"
#include "run/stage.h"

/* Adds a finding for each of the step's lines, which are all about that metric, and one for its
 * gate. Returns -1, having concluded, when a command failed. */
int simulation_run(struct context *context, struct stage *stage, const struct step *step,
		   struct measurement *measurement);

#endif
