/* The head and the tail of a stream of any length, in constant memory. A zeroed struct is empty. */
#ifndef EXEC_CAPTURE_H
#define EXEC_CAPTURE_H

#include "base/buf.h"

#include <stdint.h>
#include <sys/types.h>

enum {
	CAPTURE_END_BYTES = 32 << 10 /* kept at each end */
};

struct capture {
	struct buf kept;
	uint64_t total; /* bytes seen */
};

void capture_add(struct capture *capture, const void *bytes, size_t length);

/* Reads once, and returns what read does. */
ssize_t capture_read(struct capture *capture, int fd);

/* Reads what a pipe holds now, without waiting for more. */
void capture_drain(struct capture *capture, int fd);

/* Appends the text: a NUL is spelt \0, and a line in the middle counts the bytes left out. */
void capture_show(const struct capture *capture, struct buf *out);

void capture_clear(struct capture *capture);

#endif
