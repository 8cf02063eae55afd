/* How long a stretch of real time would have been on an idle machine. Pure. */
#ifndef CLOCK_STRETCH_H
#define CLOCK_STRETCH_H

#include "clock/page.h"

/* Set the first four fields, zero the rest, and add each task of the test. */
struct stretch {
	int64_t real_ns;
	unsigned cpus;
	bool in_step; /* it is one turn of a paced team, whose tasks all had a CPU at its start */
	bool has_servers;

	struct task_times sum;
	int64_t least_run_ns, most_run_ns;
	unsigned active, steady; /* tasks that wanted a CPU at all, and throughout */
};

/* The stretch is its idle time, in which no task wanted a CPU, plus from `least_ns` to `most_ns`.
 */
struct stretch_length {
	int64_t idle_ns, least_ns, most_ns;
};

/* A steady task never slept, so it waited whenever it did not run, even for the hypervisor. */
void stretch_add(struct stretch *stretch, struct task_times times, bool steady);
struct stretch_length stretch_length(const struct stretch *stretch);

#endif
