/* Linux counts the memory that a process had before exec towards the program's max-rss. Most of
 * what a forked copy of lull has is the code that it has run, which it can give back. */
#ifndef EXEC_FOOTPRINT_H
#define EXEC_FOOTPRINT_H

#include <stddef.h>

/* The parts of this process that are unchanged copies of files. A zeroed struct has none. */
struct footprint {
	struct pages {
		char *start;
		size_t length;
	} * parts;
	size_t count;
};

void footprint_find(struct footprint *footprint);

/* Unmaps those pages, which come back if used, and resets the peak. Call right before exec.
 * It takes some tens of microseconds. */
void footprint_shed(const struct footprint *footprint);

void footprint_clear(struct footprint *footprint);

#endif
