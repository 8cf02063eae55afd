/* How timing tests are written without lull: read the clock, and assert. */
#ifndef BENCH_SELF_TIMED_H
#define BENCH_SELF_TIMED_H

#include "self_notes.h"
#include "workload.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

/* A limit of 0 leaves the judging to lull. */
static inline int report(double elapsed_s, const char *limit_us, const char *notes)
{
	double limit_s = strtod(limit_us, NULL) / 1e6;

	printf("lull-sample: elapsed %.1f us\n", elapsed_s * 1e6);
	fflush(stdout);
	assert(!limit_s || elapsed_s < limit_s);
	note(notes, "passed");
	return 0;
}

#endif
