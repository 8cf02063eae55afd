/* A file that is written as a stream and then takes effect whole, or not at all. A device, a pipe,
 * and a file that is this process's stdout or stderr, are written in place. */
#ifndef BASE_DRAFT_H
#define BASE_DRAFT_H

#include "base/error.h"

#include <stdio.h>
#include <sys/types.h>

enum draft_mode {
	DRAFT_REPLACE, /* a reader sees the old content or the new, never a part */
	DRAFT_APPEND,  /* from the start of a line, under a lock that other appenders wait for */
};

struct draft {
	FILE *file;
	const char *path;         /* borrowed */
	char *target, *temporary; /* when replacing */
	off_t old_size;           /* when appending; else -1 */
};

/* Refuses a path that could not be written, without changing what is there. */
int draft_check(const char *path, enum draft_mode mode, struct error *err);

int draft_open(struct draft *draft, const char *path, enum draft_mode mode, struct error *err);

/* Closes the draft. If any write to it failed, the file is left as it was. */
int draft_commit(struct draft *draft, struct error *err);

/* Opens, writes and commits a draft that replaces the file. */
int draft_replace(const char *path, const void *bytes, size_t length, struct error *err);

#endif
