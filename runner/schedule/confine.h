/* Keeps a worker and all below it on a set of CPUs. A thread that chose CPUs of its own keeps
 * those that are in the set, and gets the others back when the set allows. */
#ifndef SCHEDULE_CONFINE_H
#define SCHEDULE_CONFINE_H

#include "schedule/cpus.h"

#include <sys/types.h>

/* A zeroed struct knows nothing of the worker's affinity. */
struct confinement {
	cpu_set_t cpus;
	struct pinned *pinned; /* owned */
	size_t pinned_count;
};

/* For a worker that is blocked. What its test has left running stays where it is. */
void confine_worker(struct confinement *confinement, pid_t worker, const cpu_set_t *cpus);

void confine_tree(struct confinement *confinement, pid_t worker, const cpu_set_t *cpus);

void confinement_clear(struct confinement *confinement);

#endif
