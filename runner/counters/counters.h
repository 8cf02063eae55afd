/* Hardware and software events, counted in one perf group for each sample. */
#ifndef COUNTERS_COUNTERS_H
#define COUNTERS_COUNTERS_H

#include "base/error.h"
#include "base/strlist.h"
#include "counters/event.h"

#include <sched.h>
#include <stdint.h>
#include <sys/types.h>

/* Tries the events as one group. An error gives the cause and the remedy. */
int events_probe(const struct event_list *events, struct error *err);

struct counters {
	int fds[COUNTER_LIMIT];
	size_t count; /* 0: nothing is open */
};

/* Counts `child` and its descendants from its next exec on, or from now without `at_exec`. */
int counters_attach(struct counters *counters, const struct event_list *events, pid_t child,
		    bool at_exec, struct error *err);

/* Fills one raw count for each event. Fails for a multiplexed, partial or missing count. */
int counters_read(const struct counters *counters, uint64_t *counts, struct error *err);

void counters_clear(struct counters *counters);

#endif
