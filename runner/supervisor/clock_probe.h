/* Finds out whether a program that does not keep to the corrected clock works to a deadline, in one
 * unmeasured run under ptrace.
 *
 * Under load, a program that spins or sleeps until a deadline looks like one that does a little
 * work and waits a lot. With its clock held still it gives itself away: it keeps asking the time,
 * or it asks and then sleeps. The clock is released as soon as that is seen. */
#ifndef SUPERVISOR_CLOCK_PROBE_H
#define SUPERVISOR_CLOCK_PROBE_H

#include "exec/program.h"
#include "supervisor/child.h"

/* True too when the program cannot be traced. */
bool clock_probe(const struct child_streams *streams, const struct program *program);

#endif
