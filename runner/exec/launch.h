/* Starts one process: a program, or a function of lull's that acts as one. */
#ifndef EXEC_LAUNCH_H
#define EXEC_LAUNCH_H

#include "base/error.h"

#include <stdbool.h>
#include <sys/resource.h>
#include <sys/types.h>

enum {
	STATUS_NOT_RUN = 127
};

typedef int tool_main(int argc, char **argv);

/* What umask and ulimit have set. A zeroed struct changes nothing. */
struct launch_limits {
	bool has_umask;
	mode_t umask;
	bool has_limit[RLIM_NLIMITS];
	rlim_t limit[RLIM_NLIMITS];
};

/* All borrowed. */
struct launch {
	const char *path; /* unused with a tool */
	tool_main *tool;
	char **argv, **envp;
	const char *cwd;
	int fds[3]; /* become 0 to 2; every other descriptor is closed */
	struct launch_limits limits;
	bool own_group; /* so that its `kill 0` hits nobody else */
};

/* Returns the child, which is killed if this process dies, or -1 with errno set too. */
pid_t launch_start(const struct launch *launch, struct error *err);

/* Turns this process into it. A failure is told on descriptor 2, with STATUS_NOT_RUN. */
_Noreturn void launch_become(const struct launch *launch);

/* Ends a forked child that could not start its command. */
_Noreturn void launch_give_up(const struct error *err);

#endif
