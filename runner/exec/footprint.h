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

/* As execve, but it first unmaps those pages, which come back if used, and resets the peak. That
 * takes some tens of microseconds. */
void footprint_exec(const struct footprint *footprint, const char *path, char *const *argv,
		    char *const *envp);

void footprint_clear(struct footprint *footprint);

#endif
