/* Several tests in one start of their program. Only what passes there is taken at its word. */
#ifndef RUN_BATCH_H
#define RUN_BATCH_H

#include "run/test.h"

struct batch {
	const struct test *tests;
	size_t count;
	const struct test_options *options;
	/* One for each test. A format gives a code, the times and the output to those that it can
	 * tell about; the others stay SKIPPED. */
	struct result *results;
};

/* Runs a test and its followers. A test without any is left for batch_conclude to run. */
void batch_run(struct batch *batch, const struct test *leader, const struct test_options *options);

/* Gives the result of one of them as test_run does, running it alone unless the batch settled it.
 * One that failed in the batch and passes alone is FLAKYPASS. */
void batch_conclude(struct batch *batch, size_t member, struct broker *broker, struct result *out);

void batch_clear(struct batch *batch);

#endif
