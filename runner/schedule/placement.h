/* Which cores a reservation gets. Pure. */
#ifndef SCHEDULE_PLACEMENT_H
#define SCHEDULE_PLACEMENT_H

#include "schedule/topology.h"

/* A zeroed struct holds nothing. */
struct reservation {
	cpu_set_t cpus;  /* where the test runs */
	cpu_set_t whole; /* those and their SMT siblings, where nothing else does */
};

/* Chooses the `count` least busy cores that have no CPU in `taken`. They are always of the fastest
 * kind that has so many, free or not, so that a test meets the same kind in every run.
 * `busy` has a figure for each CPU. False when there are too few. */
bool placement_choose(const struct topology *topology, const double *busy, const cpu_set_t *taken,
		      unsigned count, struct reservation *out);

#endif
