/* The stdout or stderr of a step's launches: a pipe that the worker reads.
 *
 * The worker shares the command's CPUs, so it reads as seldom and copies as little as it can. */
#ifndef SUPERVISOR_OUTPUT_PIPE_H
#define SUPERVISOR_OUTPUT_PIPE_H

#include "exec/capture.h"

#include <stdbool.h>

struct output_pipe {
	int fd, null_fd;
	size_t capacity;    /* of the pipe */
	uint64_t most;      /* that any launch has written */
	size_t whole_limit; /* up to so many bytes of a launch are kept in `whole` */
	struct buf whole;
	struct capture ends; /* `total` counts all of the launch's bytes */
};

/* Returns the end to write to, or -1 with errno set. Close the stream either way. */
int output_pipe_open(struct output_pipe *stream, size_t whole_limit);

/* Forgets the last launch's bytes. */
void output_pipe_restart(struct output_pipe *stream);

/* Reads what the pipe holds now, and returns whether that was anything. */
bool output_pipe_drain(struct output_pipe *stream);

/* Whether a launch has written so much that the next might fill the pipe. */
bool output_pipe_is_loud(const struct output_pipe *stream);

void output_pipe_close(struct output_pipe *stream);

#endif
