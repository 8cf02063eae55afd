/* What each of a supervisor's children starts with. */
#ifndef SUPERVISOR_CHILD_H
#define SUPERVISOR_CHILD_H

#include <signal.h>

struct child_streams {
	int output_fd, error_fd;
};

/* The set that holds SIGCHLD, which a supervisor blocks. */
sigset_t child_signal(void);

/* In a forked child: takes the streams, the usual signals and the usual time slice. */
void child_enter(const struct child_streams *streams);

#endif
