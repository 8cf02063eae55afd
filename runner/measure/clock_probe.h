/* Finds out whether a program works to a deadline, in one unmeasured run under ptrace.
 *
 * Under load, a program that spins or sleeps until a deadline looks like one that does a little
 * work and waits a lot. With its clock held still it gives itself away: it keeps asking the time,
 * or it asks and then sleeps. The clock is released as soon as that is seen. */
#ifndef MEASURE_CLOCK_PROBE_H
#define MEASURE_CLOCK_PROBE_H

#include "judge/series.h"
#include "measure/launch.h"

/* CLOCK_USE_DEADLINE too when the program cannot be traced. */
enum clock_use clock_probe(const struct launcher *launcher, const struct program *program);

#endif
