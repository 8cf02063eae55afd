/* sim-instructions: a step's commands, counted by valgrind's cachegrind. */
#ifndef MEASURE_SIMULATION_H
#define MEASURE_SIMULATION_H

#include "judge/finding.h"
#include "measure/stage.h"

/* Adds a finding for each of the step's lines, which are all about that metric, and one for its
 * gate. Returns -1, with *failure filled, when a command failed. */
int simulation_run(struct stage *stage, const struct step *step, struct measurement *measurement,
		   struct outcome *failure);

#endif
