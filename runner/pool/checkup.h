/* What this machine can measure, how noisy it is, and how to improve it. */
#ifndef POOL_CHECKUP_H
#define POOL_CHECKUP_H

#include "base/buf.h"
#include "base/strlist.h"

#include <sched.h>

/* Adds all that `lull doctor` shows. */
void checkup_table(struct buf *table, const cpu_set_t *cpus);

/* Adds a line for each of its warnings that bears on timing, from a shorter check. That leaves out
 * the load, which a run observes itself, and the counters, which tests report themselves. */
void checkup_warnings(struct strlist *warnings, const cpu_set_t *cpus);

#endif
