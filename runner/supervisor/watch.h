/* What the supervisor does to a launch while it runs, where the corrected clock cannot help. */
#ifndef SUPERVISOR_WATCH_H
#define SUPERVISOR_WATCH_H

#include "judge/finding.h"

#include <sys/types.h>

/* Set the first three fields and zero the rest. */
struct watch {
	pid_t child;
	bool polls;       /* sample whether any task can run, which tells sleep from waiting */
	int64_t stall_ns; /* stop it once, for so long; or 0 */

	unsigned polls_made;
	int64_t last_ns, asleep_ns;
	bool was_asleep;
};

static inline bool watch_is_needed(const struct watch *watch)
{
	return watch->polls || watch->stall_ns;
}

/* When to call watch_poll next, or NO_DEADLINE. Call it first with the child's start time. */
int64_t watch_begin(struct watch *watch, int64_t start_ns);
int64_t watch_poll(struct watch *watch);

void watch_report(struct watch *watch, int64_t end_ns, struct launch *launch);

#endif
