/* Which tests share a start of their program. Pure. */
#ifndef SUITE_BATCHES_H
#define SUITE_BATCHES_H

#include "suite/suite.h"

/* Moves the members of each batch up behind its first, and sets their `followers`. A test stays
 * alone if it is deflaked or needs anything of the scheduler. For several jobs there are enough
 * batches to keep them busy, but a suite is split only when it is very large, or passed
 * slowly last time. */
void batches_form(struct test *tests, size_t count, unsigned jobs);

#endif
