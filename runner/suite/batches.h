/* Which tests share a start of their program. Pure. */
#ifndef SUITE_BATCHES_H
#define SUITE_BATCHES_H

#include "suite/suite.h"

enum {
	BATCH_LIMIT = 512
};

/* Moves the members of each batch up behind its first, and sets their `followers`. A test stays
 * alone if it failed last time or needs anything of the scheduler. There are enough batches to keep
 * `jobs` busy, and enough that none should take much more than a second. */
void batches_form(struct test *tests, size_t count, unsigned jobs);

#endif
