/* Skipping sleeps: when nothing can happen before the test's next deadline, the clock jumps to it.
 *
 * That needs two looks, between which no task did anything, since one look is not of one moment. A
 * timed wait wakes every few milliseconds to read the clock, which counts as doing nothing. */
#ifndef CLOCK_SKIP_H
#define CLOCK_SKIP_H

#include "clock/page.h"

/* What the keeper last saw of the task in the same slot. */
struct sighting {
	pid_t thread;
	enum awaited awaited; /* unknown: it was not asleep */
	int64_t run_ns, since_ns;
	uint32_t waits;
};

/* A zeroed struct has seen nothing. */
struct skip {
	struct sighting sightings[CLOCK_TASK_LIMIT];
	uint64_t progress; /* stands for all that the tasks had done at `quiet_ns` */
	int64_t quiet_ns;
	bool may_poll; /* its sleeps may be for the sake of another program */
};

/* How far the clock can jump at a real time, so that no wait wakes after its deadline; 0 if any
 * task may have something to do. Pure. */
int64_t skip_length_ns(struct clock_page *page, const struct sighting *sightings, int64_t real_ns);

/* Call it after each look. `owner` is the thread of lull's that could start another command.
 * Returns whether the test has just come to rest: any task that is still unknown has to be found
 * now. */
bool skip_consider(struct skip *skip, struct clock_page *page, pid_t owner);

#endif
