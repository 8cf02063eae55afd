/* Closer looks at a running launch, for when the totals at its end leave the verdict open.
 *
 * A look consults the witness, and samples whether any task can run, which tells sleep from
 * waiting where threads and children hide their waits. For pacing see measure/pace.h. */
#ifndef MEASURE_WATCH_H
#define MEASURE_WATCH_H

#include "measure/pace.h"
#include "measure/witness.h"

#include <sched.h>

enum watch_mode {
	WATCH_NONE,
	WATCH_LOOK,
	WATCH_PACE,          /* the child stops itself before exec */
	WATCH_PRIVATE_CLOCK, /* no looks: see measure/private_clock.h */
	WATCH_STALL,         /* stop it once, for long: does it then need less CPU time? */
};

/* Set the first six fields and zero the rest. */
struct watch {
	enum watch_mode mode;
	pid_t child; /* leads its process group */
	const cpu_set_t *cpus;
	struct witness *witness;
	int64_t stall_ns;
	bool finds_sleep; /* worth the time only with several tasks on one CPU */

	unsigned looks;
	struct core_readings cores;
	int64_t last_ns, asleep_ns;
	bool was_asleep;
	struct pace pace;
};

/* When to call watch_look next, or NO_DEADLINE. Call it first with the child's start time. */
int64_t watch_begin(struct watch *watch, int64_t start_ns);
int64_t watch_look(struct watch *watch);

/* Adds what was seen to a launch whose wall and CPU times are known. */
void watch_report(struct watch *watch, int64_t end_ns, struct launch *launch);

#endif
