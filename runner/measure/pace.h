/* Runs a program in turns, so that its threads have their CPUs together on a busy machine.
 *
 * Threads that meet at barriers need that: while one waits for a CPU the others spin, and neither
 * wall time nor CPU time says how long the work would have taken. Between turns the program is
 * stopped, and each of its threads queues behind the other load without running. The scheduler then
 * owes them all time, and gives them their CPUs at once. They get no more than their fair share.
 *
 * Nothing rests on that working: each thread's own record shows how much of a turn it had. */
#ifndef MEASURE_PACE_H
#define MEASURE_PACE_H

#include "judge/finding.h"
#include "measure/task.h"

#include <sched.h>

enum {
	PACED_TASK_LIMIT = 256
};

/* Set the first two fields and zero the rest. */
struct pace {
	pid_t child; /* leads its process group */
	const cpu_set_t *cpus;

	unsigned turns;
	bool spoilt; /* it slept, and a timer runs on while a program is stopped */
	int64_t together_ns, active_ns, seen_run_ns;
	struct paced_task {
		pid_t process, thread;
		struct task_times times;
	} tasks[PACED_TASK_LIMIT];
	size_t task_count;
};

/* Gives one turn to a program that is stopped, or is stopping itself. Returns false, leaving it
 * running, once there is no point in another. */
bool pace_turn(struct pace *pace);

/* Adds what was seen to a launch whose wall and CPU times are known. */
void pace_report(const struct pace *pace, struct launch *launch);

#endif
