/* The part of a shell that only exec/ sees. */
#ifndef EXEC_STATE_H
#define EXEC_STATE_H

#include "exec/capture.h"
#include "exec/shell.h"

struct pipe_ends {
	int read, write;
};

struct shell_private {
	struct strlist folders; /* pushd's stack */

	/* Commands use this process's descriptors 0 to 2 and its process group; there is no log. */
	bool transparent;

	/* Opened on first use, else -1. */
	int null_fd, child_signal_fd;
	/* The first takes standard output, the rest the errors of a pipeline's commands. They stay
	 * open, so that a command's end wakes the shell once and a daemon may go on writing. */
	struct pipe_ends *outlets;
	size_t outlet_count;
	struct capture background; /* read from them between commands, and not yet logged */
};

/* ENDING_TIMEOUT or ENDING_INTERRUPTED when nothing more may run, else ENDING_EXIT. */
enum ending shell_must_stop(const struct shell *shell);

/* Gives the shell its private part, unless it has one. */
void shell_open(struct shell *shell);

#endif
