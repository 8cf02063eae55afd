/* Any bytes as text that a report can hold. */
#ifndef RECORD_LEGIBLE_H
#define RECORD_LEGIBLE_H

#include "base/buf.h"

enum controls {
	CONTROLS_ALL,    /* for JSON */
	CONTROLS_LAYOUT, /* tab, line feed and carriage return, as XML allows */
	CONTROLS_NONE,   /* for a name or a message on one line */
};

/* Appends text as valid UTF-8. A byte that is no part of a character, or a control character other
 * than those `kept`, is spelt \xNN, so that different texts stay different. On one line,
 * characters that cannot be seen, such as U+202E, are spelt \uNNNN. */
void legible_add(struct buf *out, const char *text, enum controls kept);

/* The same into `scratch`, which is emptied first. Returns its text. */
const char *legible(struct buf *scratch, const char *text, enum controls kept);

/* Appends formatted text as one line, and a line feed. */
PRINTF_LIKE(2) void legible_line(struct buf *out, const char *format, ...);

/* A copy for one line, which the caller frees. */
char *legible_copy(const char *text);

/* A path from the working folder when it lies below that, else as it is. */
const char *legible_path(const char *path);

#endif
