/* What this machine can measure, how noisy it is, and how to improve it. */
#ifndef POOL_CHECKUP_H
#define POOL_CHECKUP_H

#include "base/strlist.h"

#include <sched.h>

struct checkup_item {
	const char *topic;
	char *text;
	char *remedy; /* NULL when there is nothing to mend */
};

/* A zeroed struct is empty. */
struct checkup {
	struct checkup_item *items;
	size_t count;
};

/* All that `lull doctor` shows. */
void checkup_whole(struct checkup *checkup, const cpu_set_t *cpus);
void checkup_clear(struct checkup *checkup);

/* Adds a line for each of its warnings that bears on timing, from a shorter check. That leaves out
 * the load, which a run observes itself, and the counters, which tests report themselves. */
void checkup_warnings(struct strlist *warnings, const cpu_set_t *cpus);

#endif
