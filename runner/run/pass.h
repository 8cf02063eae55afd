/* One pass over a step: against its own baseline, if it has one, or against another tree's. */
#ifndef RUN_PASS_H
#define RUN_PASS_H

#include "measure/stage.h"
#include "run/context.h"

/* Measures the stage's sides, and adds one measurement. `compared` brings in the pairing's gate.
 * Returns -1 when that left no findings; the result then says why. */
int pass_run(struct context *context, struct stage *stage, bool compared);

/* Makes the result's code and reason those of a finding that is worse. */
void pass_conclude(struct context *context, const struct measurement *measurement);

#endif
