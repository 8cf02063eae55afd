/* Closer looks at a running launch, for when the totals at its end leave the verdict open.
 *
 * Watching samples whether any of its tasks can run, which tells sleep from waiting where threads
 * and children hide their waits. Pacing runs it in turns too short to be preempted in, so that its
 * threads have their CPUs together even on a busy machine. */
#ifndef MEASURE_WATCH_H
#define MEASURE_WATCH_H

#include "judge/finding.h"
#include "measure/task.h"
#include "measure/witness.h"

#include <sched.h>

enum watch_mode {
	WATCH_NONE,
	WATCH_LOOK,
	WATCH_PACE,
	WATCH_STALL, /* stop it once, for long: does it then need less CPU time? */
};

enum {
	WATCHED_TASK_LIMIT = 512
};

/* Set the first five fields and zero the rest. */
struct watch {
	enum watch_mode mode;
	pid_t child; /* leads its process group */
	const cpu_set_t *cpus;
	struct witness *witness;
	int64_t stall_ns;

	unsigned looks, widths;
	double width_sum;
	int64_t last_ns; /* of the last look, or the start of this turn */
	bool was_asleep, spoilt;
	int64_t asleep_ns, together_ns, active_ns, seen_run_ns;
	struct watched_task {
		pid_t thread;
		struct task_times times;
	} tasks[WATCHED_TASK_LIMIT];
	size_t task_count;
};

/* When to call watch_look next, or NO_DEADLINE. Call it first with the child's start time. */
int64_t watch_begin(struct watch *watch, int64_t start_ns);
int64_t watch_look(struct watch *watch);

/* Call while the child is a zombie. */
void watch_end(struct watch *watch, int64_t end_ns);

/* Adds what was seen to a launch whose CPU time is known. */
void watch_report(const struct watch *watch, struct launch *launch);

/* The n-th CPU of a set, going round. */
int cpus_nth(const cpu_set_t *cpus, unsigned n);

#endif
