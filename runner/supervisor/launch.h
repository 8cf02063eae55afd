/* One fresh process of a measured command, started and timed with the kernel's evidence about it.
 * Runs in the supervisor. */
#ifndef SUPERVISOR_LAUNCH_H
#define SUPERVISOR_LAUNCH_H

#include "kernel/machine.h"
#include "shell/program.h"
#include "supervisor/order.h"
#include "supervisor/witness.h"

/* How long a launch waits for what its command left running. */
#define ORPHAN_WAIT_S 2

/* What lasts from one launch to the next. */
struct launcher {
	int output_fd, error_fd;
	struct quota quota;
	struct witness witness;
	struct child_start *start;   /* shared with the child */
	struct machine_reading mark; /* where the next launch's window starts */
};

/* Also blocks SIGCHLD, and makes this process quick to wake. */
int launcher_init(struct launcher *launcher, int output_fd, int error_fd, struct error *err);

void launch_run(struct launcher *launcher, const struct program *program,
		const struct launch_order *order, struct launch_report *report);

#endif
