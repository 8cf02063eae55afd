/* Several tests in one start of their program. A failure there stands: a test is run alone only to
 * tell more about it. */
#ifndef RUN_BATCH_H
#define RUN_BATCH_H

#include "run/test.h"

/* A failure of the program that belongs to none of its tests, such as a leak. */
struct stray_failure {
	char *reason, *output; /* NULL once one of its suspects has failed */
	size_t last_suspect;   /* which bears it if none does, and owns this */
};

struct batch {
	const struct test *tests;
	size_t count;
	const struct test_options *options;
	/* One for each test. A format gives a code, the times and the output to those that it can
	 * tell about; the others stay SKIPPED. */
	struct result *results;
	struct stray_failure **strays; /* for each test, the one that it is a suspect of, or NULL */
};

/* Runs a test and its followers. A test without any is left for batch_conclude to run. */
void batch_run(struct batch *batch, const struct test *leader, const struct test_options *options);

/* Gives the result of one of them as test_run does, running it alone unless it simply passed or
 * skipped itself. Call it for each member in turn. */
void batch_conclude(struct batch *batch, size_t member, struct broker *broker, struct result *out);

void batch_clear(struct batch *batch);

#endif
