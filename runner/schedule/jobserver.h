/* A client of GNU make's jobserver, in its pipe and its fifo form. The first job needs no token. */
#ifndef SCHEDULE_JOBSERVER_H
#define SCHEDULE_JOBSERVER_H

#include "base/buf.h"

#include <stdbool.h>

/* A zeroed struct is not connected, and sets no limit. */
struct jobserver {
	bool connected;
	bool owns_fd; /* a fifo, open for both */
	int read_fd, write_fd;
	struct buf tokens; /* each goes back as the byte that it came as */
};

/* The option of make under which nothing is to be run, 'n', 'q' or 't', or 0. make starts a recipe
 * that is marked with + all the same. MAKEFLAGS may be NULL, here and below. */
char jobserver_idle_option(const char *makeflags);

/* Whether make names a jobserver that cannot be used. */
bool jobserver_is_out_of_reach(const char *makeflags);

/* Call before opening anything that stays open: make names descriptors even to a recipe for which
 * it has closed them. */
void jobserver_connect(struct jobserver *jobserver, const char *makeflags);

/* Takes tokens, without waiting, until there are enough for so many jobs. If there are not, more
 * may come when `read_fd` is readable. */
bool jobserver_cover(struct jobserver *jobserver, unsigned jobs);

/* Gives back the tokens that so many jobs do not need. */
void jobserver_trim(struct jobserver *jobserver, unsigned jobs);

/* Gives back every token. */
void jobserver_close(struct jobserver *jobserver);

#endif
