/* Gives this process's standard input to one program after another, each from its start. */
#ifndef FORMAT_FEED_H
#define FORMAT_FEED_H

#include "base/buf.h"

#include <poll.h>
#include <stdbool.h>
#include <sys/types.h>

#define FEED_LIMIT (1 << 30) /* bytes of input that may be remembered */

/* A terminal or a device is passed as it is, and a file is rewound. A pipe or a socket is copied a
 * page at a time, and remembered. Only what a program has read is taken from it. */
struct feed {
	bool is_stream, is_socket, has_ended;
	off_t start; /* of a file; else -1 */
	struct buf seen;
	size_t taken;    /* of those, from the input */
	size_t given;    /* of those, to the present program */
	bool is_drained; /* it has read all that it was given */
	int pipe;        /* to it, or -1 */
};

void feed_init(struct feed *feed);

/* A descriptor for the next program, which the caller closes; or -1. */
int feed_open(struct feed *feed);
/* What to wait for before feed_step; the descriptor is -1 when nothing is left to do. */
struct pollfd feed_need(struct feed *feed);
void feed_step(struct feed *feed);
void feed_close(struct feed *feed);

#endif
