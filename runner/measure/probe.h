/* Unmeasured runs that show how a command's time depends on the machine. */
#ifndef MEASURE_PROBE_H
#define MEASURE_PROBE_H

#include "measure/sampler.h"

/* Each fills in its part of the traits of the command and of its baseline. -1 is the sampler's
 * failure; a command that fails on the clock or when stalled does not fail the test. */
int probe_on_clock(struct sampler *sampler);
int probe_by_stalling(struct sampler *sampler);

#endif
