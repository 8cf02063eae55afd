/* Starts one process: a program, or a function of lull's that acts as one. */
#ifndef EXEC_SPAWN_H
#define EXEC_SPAWN_H

#include "base/error.h"
#include "exec/footprint.h"

#include <stdbool.h>
#include <sys/resource.h>
#include <sys/types.h>

struct corrected_clock;

enum {
	STATUS_NOT_RUN = 127
};

typedef int tool_main(int argc, char **argv);

/* What umask and ulimit have set. A zeroed struct changes nothing. */
struct shell_limits {
	bool has_umask;
	mode_t umask;
	bool has_limit[RLIM_NLIMITS];
	rlim_t limit[RLIM_NLIMITS];
};

/* All borrowed. */
struct spawn {
	const char *path; /* unused with a tool */
	tool_main *tool;
	char **argv, **envp;
	const char *cwd;
	int fds[3]; /* become 0 to 2; every other descriptor is closed */
	struct shell_limits limits;
	struct footprint footprint;          /* shed before exec */
	const struct corrected_clock *clock; /* for a program that spawn_start starts; or NULL */
	bool keeps_real_clock; /* it reads real time, but its delay counts on `clock` */
	pid_t group;           /* from group_get; 0: this process's */
	bool own_session; /* a program gets a new session, and a new group in place of `group` */
};

/* Returns the child, which is killed if this process dies, or -1 with errno set too. */
pid_t spawn_start(const struct spawn *spawn, struct error *err);

/* Turns this process into it. A failure is told on descriptor 2, with STATUS_NOT_RUN. */
_Noreturn void spawn_become(const struct spawn *spawn);

/* Ends a forked child that could not start its command. */
_Noreturn void spawn_give_up(const struct error *err);

#endif
