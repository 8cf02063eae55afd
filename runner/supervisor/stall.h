/* Stops a launch now and then, and measures for how long. A program that works or sleeps until a
 * deadline gives itself away by making up that time. Runs in the supervisor. */
#ifndef SUPERVISOR_STALL_H
#define SUPERVISOR_STALL_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* A zeroed struct asks for no stop. */
struct stall_plan {
	unsigned stops;    /* at most */
	int64_t length_ns; /* of each */
	int64_t apart_ns;  /* the CPU time between two, unless the program has slept meanwhile */
};

/* Set the first two fields and zero the rest. */
struct stall {
	pid_t child;
	struct stall_plan plan;

	unsigned stops;
	int64_t stopped_ns;
	int64_t last_run_ns; /* its CPU time at the last stop */
	bool has_slept;
};

/* Stops the child if that is due, and may take a pending SIGCHLD, which must be blocked. Returns
 * when to call again. */
int64_t stall_poll(struct stall *stall);

#endif
