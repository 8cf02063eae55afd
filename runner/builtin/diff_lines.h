/* The differences between two lists of lines, and their usual printed forms. No I/O. */
#ifndef BUILTIN_DIFF_LINES_H
#define BUILTIN_DIFF_LINES_H

#include "base/buf.h"

#include <stdbool.h>

/* With its newline, if it has one. */
struct diff_line {
	const char *text; /* borrowed */
	size_t length;
};

struct diff_side {
	const char *name;
	struct diff_line *lines;
	size_t count;
};

/* Appends a unified or a context diff, and returns whether the sides differ. The diff is a shortest
 * one up to 1,024 changed lines; past that, all between the first and last change is replaced. */
bool diff_lines(const struct diff_side sides[2], bool unified, size_t context, struct buf *out);

#endif
